/* What declare.c and resolve.c share. */
#ifndef ANIM_CHECK_ANALYSIS_RESOLVER_H
#define ANIM_CHECK_ANALYSIS_RESOLVER_H

#include "check/analysis/state.h"

/* Where the walk stands. Going deeper changes a copy. */
typedef struct {
    AstVisitor visitor;
    Analysis *analysis;
    Document *document;
    Names *scope;
    const Entity *defined; /* a `let` doesn't see itself */
    Shape self;
    const Property *want;
    Span branch;
    bool sets_arguments, in_keys, in_argument, in_scene;
} Resolver;

Resolver resolver_in_scope(const Resolver *outer);
Resolver resolver_in_branch(const Resolver *outer, const AstBlock *block);
void names_add(Analysis *analysis, Names *scope, Visible visible);
Shape shape_of_node(const Resolver *resolver, const AstItem *item);
bool node_has_label(const AstItem *item, Shape shape);
Entity *declare_name(const Resolver *resolver, AstName name, Entity fresh, bool is_list);
Mention *mention_add(const Resolver *resolver, MentionRole role, AstName name);
/* `known` is an earlier entity of that name in the same place, or NULL. */
Entity *entity_declare(const Resolver *resolver, Entity *known, AstName name, Entity fresh);
void declare_item(const Resolver *resolver, const AstItem *item);
void declare_block_names(const Resolver *resolver, const AstBlock *block);
/* Nodes and marks are visible throughout their file, component or pass. */
void declare_members(const Resolver *resolver, const AstBlock *block, bool is_list);

#endif
