/* An SVG file's XML as a tree, in the loader's scratch arena. */
#ifndef ANIM_CODEC_SVG_XML_H
#define ANIM_CODEC_SVG_XML_H

#include "codec/svg/loader.h"

#define SVG_ANIMATIONS "animate animateTransform animateMotion animateColor set"

typedef struct SvgElement SvgElement;
typedef struct SvgDeclarations SvgDeclarations;
typedef struct SvgStyle SvgStyle;

typedef struct {
    const Symbol *name; /* as written, but XLink's `href` has no prefix */
    Str value;
} SvgAttribute;

/* Or, without a name, a run of characters. */
struct SvgElement {
    const Symbol *name; /* without its prefix */
    Str text;
    Span span; /* its `<` and name */
    SvgElement *parent, *first, *next;
    SvgElement *previous; /* the element before it, passing over characters */
    SvgAttribute *attributes;
    uint32_t attribute_count;
    uint32_t position; /* among its parent's elements, from 1 */
    bool is_foreign;   /* it is not in SVG's namespace */

    /* These are worked out when they are first needed. */
    bool is_open; /* it is being built, so a reference to it is circular */
    const SvgDeclarations *declarations;
    const SvgStyle *style;
    const void *made; /* by its kind: a path, a gradient's stops, a picture */
};

typedef struct {
    const char *path; /* which links start from; NULL in an embedded file, which has none */
    SvgElement *root;
    Symbols ids;
    ARENA_LIST(SvgElement *) named;  /* the first with each id, by the id's number */
    ARENA_LIST(SvgElement *) sheets; /* the `style` elements */
} SvgTree;

/* `name` is for messages. */
void svg_parse_xml(SvgLoader *loader, const char *name, Str bytes, SvgTree *tree);

/* `data` is NULL if there is none. */
Str svg_attribute(SvgLoader *loader, const SvgElement *element, const char *name);
SvgElement *svg_tree_find(const SvgTree *tree, Str id);

static inline bool svg_element_is(const SvgElement *element, const char *name) {
    return element->name && !element->is_foreign && strcmp(element->name->text.data, name) == 0;
}

#endif
