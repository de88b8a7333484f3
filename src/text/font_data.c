#include "text/font_data.h"

#define EMBED_SYMBOL(name) ".globl " #name "\n.hidden " #name "\n" #name ":\n"
#define EMBED_FONT(name, file)                                                                               \
    __asm__(".pushsection .rodata\n.balign 16\n" EMBED_SYMBOL(                                               \
        name) ".incbin \"" ANIM_FONT_DIR "/" file "\"\n" EMBED_SYMBOL(name##_end) ".popsection\n");          \
    extern __attribute__((visibility("hidden"))) const char(name)[], name##_end[]
#define EMBEDDED(name) ((Str){name, (uintptr_t)name##_end - (uintptr_t)(name)})

EMBED_FONT(anim_font_sans, "DejaVuSans.ttf");
EMBED_FONT(anim_font_sans_bold, "DejaVuSans-Bold.ttf");
EMBED_FONT(anim_font_mono, "DejaVuSansMono.ttf");
EMBED_FONT(anim_font_mono_bold, "DejaVuSansMono-Bold.ttf");

Str font_data(BuiltinFont which, bool bold) {
    if (which == FONT_MONO) {
        return bold ? EMBEDDED(anim_font_mono_bold) : EMBEDDED(anim_font_mono);
    }
    return bold ? EMBEDDED(anim_font_sans_bold) : EMBEDDED(anim_font_sans);
}
