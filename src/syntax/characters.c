#include "syntax/characters.h"

#include <utf8proc.h>

/* Letters by category that Unicode's annex 31 keeps out of identifiers. */
static bool is_excluded(int32_t c) {
    return c == 0x37a || c == 0x2e2f || (c >= 0xfc5e && c <= 0xfc63) || c == 0xfdfa || c == 0xfdfb ||
           (c >= 0xfe70 && c <= 0xfe7e && c % 2 == 0);
}

static bool is_letter(int32_t c) {
    utf8proc_category_t category = utf8proc_category(c);
    if ((category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_LO) ||
        category == UTF8PROC_CATEGORY_NL) {
        return !is_excluded(c);
    }
    return c == 0x1885 || c == 0x1886 || c == 0x2118 || c == 0x212e;
}

bool code_point_starts_word(int32_t code_point) {
    int32_t c = code_point;
    return is_letter(c) && c != 0xe33 && c != 0xeb3 && c != 0xff9e && c != 0xff9f;
}

bool code_point_is_mark(int32_t code_point) {
    utf8proc_category_t category = utf8proc_category(code_point);
    return category == UTF8PROC_CATEGORY_MN || category == UTF8PROC_CATEGORY_MC;
}

bool code_point_continues_word(int32_t code_point) {
    int32_t c = code_point;
    utf8proc_category_t category = utf8proc_category(c);
    return is_letter(c) || code_point_is_mark(c) || category == UTF8PROC_CATEGORY_ND ||
           category == UTF8PROC_CATEGORY_PC || c == 0xb7 || c == 0x387 || (c >= 0x1369 && c <= 0x1371) ||
           c == 0x19da || c == 0x200c || c == 0x200d || c == 0x30fb || c == 0xff65;
}

/* A BOM in mid-file is what joining two files leaves behind. */
bool code_point_is_space(int32_t code_point) {
    return utf8proc_category(code_point) == UTF8PROC_CATEGORY_ZS || code_point == 0xfeff;
}
