/* CSS selectors. */
#ifndef ANIM_CODEC_SVG_SELECTORS_H
#define ANIM_CODEC_SVG_SELECTORS_H

#include "codec/svg/xml.h"

typedef struct SvgTest SvgTest;

typedef struct {
    const SvgTest *tests;
    uint32_t specificity;
    Str key; /* an id, a class or a name that every match has; or empty */
} SvgSelector;

/* False if it is not one that we know. */
bool svg_parse_selector(SvgLoader *loader, Str text, SvgSelector *selector);
bool svg_selector_matches(SvgLoader *loader, const SvgSelector *selector, const SvgElement *element);

#endif
