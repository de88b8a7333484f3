/* The format after the colon in "{value:>8,.2f}". */
#ifndef ANIM_BASE_FORMAT_SPEC_H
#define ANIM_BASE_FORMAT_SPEC_H

#include <stdbool.h>

/* Zeroed, it is the format of a bare "{value}". */
typedef struct {
    char align;       /* '<', '>', '^' or 0 */
    char style;       /* 'f', 'd', '%' or 0 */
    bool shows_plus;  /* before a number that is not negative */
    bool zero_padded; /* the width was written with a leading 0 */
    bool grouped;     /* commas between thousands */
    bool has_precision;
    int width, precision;
} FormatSpec;

#endif
