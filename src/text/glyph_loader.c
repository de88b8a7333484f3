#include "text/glyph_loader.h"

#include FT_MODULE_H
#include FT_MULTIPLE_MASTERS_H
#include FT_PARAMETER_TAGS_H

#include <errno.h>
#include <math.h>
#include <stddef.h>
#include <stdlib.h>

/* What a made-up bold adds to upright and to level strokes, as fractions of the em. */
enum {
    THICKEN_X_PARTS = 22,
    THICKEN_Y_PARTS = 44
};

/* As in browsers: a made-up italic leans by a quarter of its height, and a slant axis by up to 14 degrees. */
#define SHEAR_16_16 0x4000
#define SLANT_DEGREES (-14)

/* Glyphs made of glyphs can double at each level, and FreeType lists every part. This has room for about
 * 100,000 parts, and for the most points that an outline can have. */
#define LARGEST_GLYPH_BLOCK (6L << 20)

typedef struct {
    const char *bytes;
    FT_Face face;
    hb_font_t *tables; /* made on first use */
    uint64_t varied;   /* the variation_bits of the axes that `face` is set to */
} OpenFace;

unsigned variation_axes(Variation variation, hb_variation_t axes[VARIATION_MOST_AXES]) {
    unsigned count = 0;
    if (variation.weight) {
        axes[count++] = (hb_variation_t){AXIS_WEIGHT, (float)variation.weight / WEIGHT_STEPS};
    }
    if (variation.optical_size) {
        axes[count++] =
            (hb_variation_t){AXIS_OPTICAL_SIZE, (float)variation.optical_size / OPTICAL_SIZE_STEPS};
    }
    if (variation.italic) {
        axes[count++] = variation.italic == ITALIC_BY_ITALIC_AXIS
                            ? (hb_variation_t){AXIS_ITALIC, 1}
                            : (hb_variation_t){AXIS_SLANT, SLANT_DEGREES};
    }
    return count;
}

/* FreeType works around some failed allocations, which would change the picture, so they are noted here.
 * Version 2.12 also crashes in closing a variable font after one, so its blocks are listed, to be freed
 * without it. */
struct FreeTypeBlock {
    _Alignas(max_align_t) FreeTypeBlock *next;
    FreeTypeBlock **link; /* what points to this one */
};

/* Makes its neighbours point to where it now lies. */
static void *block_settle(FreeTypeBlock *block) {
    *block->link = block;
    if (block->next) {
        block->next->link = &block->next;
    }
    return block + 1;
}

static void *memory_allocate(FT_Memory memory, long size) {
    GlyphLoader *loader = memory->user;
    FreeTypeBlock *block = malloc(sizeof *block + (size_t)size);
    if (!block) {
        loader->out_of_memory = true;
        return NULL;
    }
    *block = (FreeTypeBlock){loader->blocks, &loader->blocks};
    return block_settle(block);
}

static void *memory_resize(FT_Memory memory, long old_size, long size, void *data) {
    (void)old_size;
    if (!data) {
        return memory_allocate(memory, size);
    }
    GlyphLoader *loader = memory->user;
    if (loader->largest_block > 0 && size > loader->largest_block) {
        return NULL; /* FreeType gives up on the glyph, as on a damaged one */
    }
    FreeTypeBlock *block = realloc((FreeTypeBlock *)data - 1, sizeof *block + (size_t)size);
    loader->out_of_memory |= !block;
    return block ? block_settle(block) : NULL;
}

static void memory_release(FT_Memory memory, void *data) {
    (void)memory;
    if (data) {
        FreeTypeBlock *block = (FreeTypeBlock *)data - 1;
        *block->link = block->next;
        if (block->next) {
            block->next->link = block->link;
        }
        free(block);
    }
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
    const OpenFace *faces = (const OpenFace *)loader->faces.data;
    for (size_t i = 0; i < loader->faces.length / sizeof *faces; i++) {
        hb_font_destroy(faces[i].tables);
    }
    if (loader->library && !loader->out_of_memory) {
        FT_Done_Library(loader->library);
    }
    for (FreeTypeBlock *block = loader->blocks, *next; block; block = next) {
        next = block->next;
        free(block);
    }
    buffer_free(&loader->faces);
    buffer_free(&loader->coverage);
    glyph_table_free(&loader->bitmaps);
    *loader = (GlyphLoader){0};
}

FT_Face glyph_loader_open(GlyphLoader *loader, Str bytes, unsigned number) {
    FT_Open_Args source = {.flags = FT_OPEN_MEMORY,
                           .memory_base = (const FT_Byte *)bytes.data,
                           .memory_size = (FT_Long)bytes.length};
#ifdef FT_PARAM_TAG_IGNORE_SBIX
    /* Otherwise FreeType hides the outlines of a font that also has these bitmaps. */
    FT_Parameter outlines_too = {FT_PARAM_TAG_IGNORE_SBIX, NULL};
    source.flags |= FT_OPEN_PARAMS;
    source.num_params = 1;
    source.params = &outlines_too;
#endif
    FT_Face face = NULL;
    errno = 0;
    if (loader_start(loader) && FT_Open_Face(loader->library, &source, number, &face) == 0) {
        return face;
    }
    loader->out_of_memory |= errno == ENOMEM; /* Brotli, which unpacks WOFF2, allocates by itself */
    return NULL;
}

/* Valid until another font is opened. */
static OpenFace *face_find(GlyphLoader *loader, Str bytes) {
    if (loader->out_of_memory) {
        return NULL;
    }
    OpenFace *faces = (OpenFace *)loader->faces.data;
    size_t count = loader->faces.length / sizeof *faces;
    for (size_t i = 0; i < count; i++) {
        if (faces[i].bytes == bytes.data) {
            return &faces[i];
        }
    }
    OpenFace opened = {bytes.data, .face = glyph_loader_open(loader, bytes, 0)};
    if (!opened.face) {
        return NULL;
    }
    buffer_append(&loader->faces, &opened, sizeof opened);
    loader->out_of_memory |= loader->faces.failed;
    return loader->out_of_memory ? NULL : (OpenFace *)loader->faces.data + count;
}

/* Damaged tables leave the outlines as they are. */
static void axes_set(GlyphLoader *loader, FT_Face face, Variation variation) {
    FT_MM_Var *known = NULL;
    if (FT_Get_MM_Var(face, &known)) {
        return;
    }
    hb_variation_t asked[VARIATION_MOST_AXES];
    unsigned count = variation_axes(variation, asked);
    FT_Fixed *places = memory_allocate(&loader->memory, (long)((known->num_axis + 1) * sizeof *places));
    for (FT_UInt i = 0; places && i < known->num_axis; i++) {
        const FT_Var_Axis *axis = &known->axis[i];
        places[i] = axis->def;
        for (unsigned j = 0; j < count; j++) {
            if (asked[j].tag == axis->tag) {
                places[i] = lround(
                    fmax((double)axis->minimum, fmin(asked[j].value * 65536.0, (double)axis->maximum)));
            }
        }
    }
    if (places) {
        (void)FT_Set_Var_Design_Coordinates(face, known->num_axis, places);
    }
    memory_release(&loader->memory, places);
    FT_Done_MM_Var(loader->library, known);
}

static FT_Face face_varied(GlyphLoader *loader, Str bytes, Variation variation) {
    OpenFace *open = face_find(loader, bytes);
    variation.slanted = false;
    if (open && open->varied != variation_bits(variation)) {
        open->varied = variation_bits(variation);
        axes_set(loader, open->face, variation);
    }
    return open && !loader->out_of_memory ? open->face : NULL;
}

FT_Face glyph_loader_face(GlyphLoader *loader, Str bytes) {
    return face_varied(loader, bytes, (Variation){0});
}

hb_font_t *glyph_loader_tables(GlyphLoader *loader, Str bytes) {
    OpenFace *open = face_find(loader, bytes);
    if (open && !open->tables) {
        errno = 0;
        hb_blob_t *blob =
            hb_blob_create(bytes.data, (unsigned)bytes.length, HB_MEMORY_MODE_READONLY, NULL, NULL);
        hb_face_t *face = hb_face_create(blob, 0);
        open->tables = hb_font_create(face);
        loader->out_of_memory |= blob == hb_blob_get_empty() || face == hb_face_get_empty() ||
                                 open->tables == hb_font_get_empty() || errno == ENOMEM;
        hb_face_destroy(face);
        hb_blob_destroy(blob);
    }
    return open && !loader->out_of_memory ? open->tables : NULL;
}

void glyph_loader_close(GlyphLoader *loader, Str bytes) {
    const OpenFace *faces = (const OpenFace *)loader->faces.data;
    size_t count = loader->faces.length / sizeof *faces;
    if (count > 0 && faces[count - 1].bytes == bytes.data) {
        if (!loader->out_of_memory) {
            FT_Done_Face(faces[count - 1].face);
        }
        hb_font_destroy(faces[count - 1].tables);
        loader->faces.length -= sizeof *faces;
    }
}

static FT_Outline *outline_load(GlyphLoader *loader, FT_Face face, uint32_t glyph, FT_Int32 flags) {
    loader->largest_block = LARGEST_GLYPH_BLOCK;
    bool loaded = FT_Load_Glyph(face, glyph, flags | FT_LOAD_NO_BITMAP) == 0 && !loader->out_of_memory;
    loader->largest_block = 0;
    return loaded && face->glyph->format == FT_GLYPH_FORMAT_OUTLINE ? &face->glyph->outline : NULL;
}

static void outline_thicken(FT_Outline *outline, FT_Pos x, FT_Pos y) {
    if (FT_Outline_EmboldenXY(outline, x, y) == 0) {
        FT_Outline_Translate(outline, -x / 2, -y / 2);
    }
}

FT_Outline *glyph_loader_outline(GlyphLoader *loader, const Typeface *typeface, Variation variation,
                                 uint32_t glyph) {
    FT_Face face = face_varied(loader, typeface->bytes, variation);
    FT_Outline *outline = face ? outline_load(loader, face, glyph, FT_LOAD_NO_SCALE) : NULL;
    if (outline && typeface->thickened) {
        outline_thicken(outline, face->units_per_EM / THICKEN_X_PARTS, face->units_per_EM / THICKEN_Y_PARTS);
    }
    if (outline && variation.slanted) {
        FT_Outline_Transform(outline, &(FT_Matrix){.xx = 0x10000, .xy = SHEAR_16_16, .yy = 0x10000});
    }
    return outline;
}

FT_Outline *glyph_loader_hinted(GlyphLoader *loader, const Typeface *typeface, Variation variation,
                                uint32_t glyph, double em_pixels) {
    FT_Face face = face_varied(loader, typeface->bytes, variation);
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
