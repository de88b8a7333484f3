#include "text/font_data.h"

/* The build embeds these with anim_embed. */
extern const char font_sans[], font_sans_bold[], font_mono[], font_mono_bold[], font_inter[],
    font_inter_italic[];
extern const size_t font_sans_size, font_sans_bold_size, font_mono_size, font_mono_bold_size, font_inter_size,
    font_inter_italic_size;

Str font_data(BuiltinFont which, bool bold) {
    if (which == FONT_INTER) {
        return bold ? (Str){0} : (Str){font_inter, font_inter_size};
    }
    if (which == FONT_MONO) {
        return bold ? (Str){font_mono_bold, font_mono_bold_size} : (Str){font_mono, font_mono_size};
    }
    return bold ? (Str){font_sans_bold, font_sans_bold_size} : (Str){font_sans, font_sans_size};
}

Str font_data_inter_italic(void) {
#ifdef ANIM_INTER_HAS_ITALIC_FILE
    return (Str){font_inter_italic, font_inter_italic_size};
#else
    return (Str){0};
#endif
}
