#include "text/font_data.h"

/* The build embeds these with anim_embed. */
extern const char font_sans[], font_sans_bold[], font_mono[], font_mono_bold[];
extern const size_t font_sans_size, font_sans_bold_size, font_mono_size, font_mono_bold_size;

Str font_data(BuiltinFont which, bool bold) {
    if (which == FONT_MONO) {
        return bold ? (Str){font_mono_bold, font_mono_bold_size} : (Str){font_mono, font_mono_size};
    }
    return bold ? (Str){font_sans_bold, font_sans_bold_size} : (Str){font_sans, font_sans_size};
}
