# Finds the built-in fonts, and embeds them.

find_path(ANIM_FONT_DIR DejaVuSansMono-Bold.ttf REQUIRED
          PATHS /usr/share/fonts /usr/local/share/fonts PATH_SUFFIXES truetype/dejavu dejavu TTF)
anim_embed(anim_objects font_sans "${ANIM_FONT_DIR}/DejaVuSans.ttf")
anim_embed(anim_objects font_sans_bold "${ANIM_FONT_DIR}/DejaVuSans-Bold.ttf")
anim_embed(anim_objects font_mono "${ANIM_FONT_DIR}/DejaVuSansMono.ttf")
anim_embed(anim_objects font_mono_bold "${ANIM_FONT_DIR}/DejaVuSansMono-Bold.ttf")
