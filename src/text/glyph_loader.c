#include "text/glyph_loader.h"

#include FT_MODULE_H

#include <math.h>
#include <stdlib.h>

/* What a made-up bold adds to upright and to level strokes, as fractions of the em. */
enum {
    THICKEN_X_PARTS = 22,
    THICKEN_Y_PARTS = 44
};

typedef struct {
    const char *bytes;
    FT_Face face;
} OpenFace;

/* FreeType works around some failed allocations, which would change the picture, so they are noted here. */
static void *memory_checked(FT_Memory memory, void *block) {
    GlyphLoader *loader = memory->user;
    loader->out_of_memory |= !block;
    return block;
}

static void *memory_allocate(FT_Memory memory, long size) {
    return memory_checked(memory, malloc((size_t)size));
}

static void *memory_resize(FT_Memory memory, long old_size, long size, void *block) {
    (void)old_size;
    return memory_checked(memory, realloc(block, (size_t)size));
}

static void memory_release(FT_Memory memory, void *block) {
    (void)memory;
    free(block);
}

/* FT_Init_FreeType would let the environment change how glyphs look. */
static bool loader_start(GlyphLoader *loader) {
    if (!loader->library && !loader->out_of_memory) {
        loader->memory = (struct FT_MemoryRec_){loader, memory_allocate, memory_release, memory_resize};
        if (FT_New_Library(&loader->memory, &loader->library) == 0) {
            FT_Add_Default_Modules(loader->library);
        }
    }
    return loader->library && !loader->out_of_memory;
}

void glyph_loader_free(GlyphLoader *loader) {
    if (loader->library) {
        FT_Done_Library(loader->library);
    }
    buffer_free(&loader->faces);
    *loader = (GlyphLoader){0};
}

FT_Face glyph_loader_face(GlyphLoader *loader, Str bytes) {
    if (!loader_start(loader)) {
        return NULL;
    }
    const OpenFace *faces = (const OpenFace *)loader->faces.data;
    for (size_t i = 0; i < loader->faces.length / sizeof *faces; i++) {
        if (faces[i].bytes == bytes.data) {
            return faces[i].face;
        }
    }
    OpenFace opened = {bytes.data, NULL};
    if (FT_New_Memory_Face(loader->library, (const FT_Byte *)bytes.data, (FT_Long)bytes.length, 0,
                           &opened.face)) {
        return NULL;
    }
    buffer_append(&loader->faces, &opened, sizeof opened);
    loader->out_of_memory |= loader->faces.failed;
    return loader->out_of_memory ? NULL : opened.face;
}

void glyph_loader_close(GlyphLoader *loader, Str bytes) {
    const OpenFace *faces = (const OpenFace *)loader->faces.data;
    size_t count = loader->faces.length / sizeof *faces;
    if (count > 0 && faces[count - 1].bytes == bytes.data) {
        FT_Done_Face(faces[count - 1].face);
        loader->faces.length -= sizeof *faces;
    }
}

static FT_Outline *outline_load(GlyphLoader *loader, FT_Face face, uint32_t glyph, FT_Int32 flags) {
    bool loaded = FT_Load_Glyph(face, glyph, flags | FT_LOAD_NO_BITMAP) == 0 && !loader->out_of_memory;
    return loaded && face->glyph->format == FT_GLYPH_FORMAT_OUTLINE ? &face->glyph->outline : NULL;
}

static void outline_thicken(FT_Outline *outline, FT_Pos x, FT_Pos y) {
    if (FT_Outline_EmboldenXY(outline, x, y) == 0) {
        FT_Outline_Translate(outline, -x / 2, -y / 2);
    }
}

FT_Outline *glyph_loader_outline(GlyphLoader *loader, const Typeface *typeface, uint32_t glyph) {
    FT_Face face = glyph_loader_face(loader, typeface->bytes);
    FT_Outline *outline = face ? outline_load(loader, face, glyph, FT_LOAD_NO_SCALE) : NULL;
    if (outline && typeface->thickened) {
        outline_thicken(outline, face->units_per_EM / THICKEN_X_PARTS, face->units_per_EM / THICKEN_Y_PARTS);
    }
    return outline;
}

FT_Outline *glyph_loader_hinted(GlyphLoader *loader, const Typeface *typeface, uint32_t glyph,
                                double em_pixels) {
    FT_Face face = glyph_loader_face(loader, typeface->bytes);
    FT_F26Dot6 em = lround(em_pixels * 64);
    if (!face || FT_Set_Char_Size(face, em, em, 72, 72)) {
        return NULL;
    }
    FT_Outline *outline = outline_load(loader, face, glyph, FT_LOAD_TARGET_LIGHT);
    if (outline && typeface->thickened) {
        outline_thicken(outline, em / THICKEN_X_PARTS, 0); /* the heights must stay on their pixels */
    }
    return outline;
}

void glyph_loader_render(GlyphLoader *loader, FT_Outline *outline, uint8_t *coverage, int width, int height) {
    FT_Bitmap bitmap = {.rows = (unsigned)height,
                        .width = (unsigned)width,
                        .pitch = width,
                        .buffer = coverage,
                        .num_grays = 256,
                        .pixel_mode = FT_PIXEL_MODE_GRAY};
    /* It allocates nothing, and refuses only a damaged outline, which then stays blank. */
    (void)FT_Outline_Get_Bitmap(loader->library, outline, &bitmap);
}
