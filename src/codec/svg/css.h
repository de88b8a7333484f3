/* Style sheets, and the cascade: which declarations apply to an element, and in what order. */
#ifndef ANIM_CODEC_SVG_CSS_H
#define ANIM_CODEC_SVG_CSS_H

#include "codec/svg/xml.h"

typedef struct {
    const Symbol *name;
    Str value;
    bool is_important, is_attribute;
} SvgDeclaration;

/* The weakest first. */
struct SvgDeclarations {
    SvgDeclaration *items;
    size_t count, capacity;
};

typedef struct SvgRule SvgRule;

/* An `@font-face`. */
typedef struct {
    Str family, sources;
    bool is_bold, is_italic;
    Span span;
    bool is_tried;
    const Font *font; /* once tried; NULL if it can't be used */
} SvgFontFace;

typedef struct {
    /* Rules are filed under an id, a class or a name that the element must have. */
    Symbols keys;
    ARENA_LIST(SvgRule *) filed; /* by a key's number */
    SvgRule *unfiled;
    uint32_t rule_count;
    ARENA_LIST(SvgFontFace) faces;
    ARENA_LIST(const SvgRule *) matched; /* for one element after another */
} SvgSheet;

void svg_read_sheets(SvgLoader *loader, const SvgTree *tree, SvgSheet *sheet);
/* Its attributes are among them, whether or not they are properties. */
const SvgDeclarations *svg_cascade(SvgLoader *loader, SvgSheet *sheet, SvgElement *element);

#endif
