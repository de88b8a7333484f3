/* The `language` and `theme` of code. */
#ifndef ANIM_CHECK_ASSETS_CODE_H
#define ANIM_CHECK_ASSETS_CODE_H

#include "check/assets/assets.h"

Term convert_language(Checker *checker, Term term);
/* A name, or a record of some classes, becomes a record of all. So any theme blends with any other. */
Term convert_theme(Checker *checker, Term term);
FormFunction form_code_cache;

#endif
