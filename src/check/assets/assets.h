/* The files that a scene names, and the properties that are computed from them. */
#ifndef ANIM_CHECK_ASSETS_ASSETS_H
#define ANIM_CHECK_ASSETS_ASSETS_H

#include "check/checker.h"
#include "codec/sheet/sheet.h"

/* loading.c */

/* The `origin` of strings written in `source`, whose paths start from the file `path`. */
uint32_t origin_add(Checker *checker, const Source *source, const char *path);
uint32_t origin_of(const Checker *checker, const Source *source);
/* Gives it to every string in freshly read data. */
void origin_spread(Value *value, uint32_t origin);
/* A constant string as a path. NULL after a report. */
const char *named_path(Checker *checker, Term name);

/* Turns the bytes in `checker->file_bytes` into a value. After a report it gives one of kind TYPE_ERROR. */
typedef Value FileLoader(Checker *checker, const char *path, Span named_at);
/* Reads each file once for each loader, under whatever name. */
Value load_path(Checker *checker, const char *path, size_t limit, Span named_at, FileLoader *loader);
Term load_file(Checker *checker, Term name, FileLoader *loader);

/* A constant whose `internal` is the Asset. Each file is loaded once for each type, under whatever name. */
Term load_asset(Checker *checker, Term name, const AssetType *type);
/* Leads from the diagnostics about other files, from number `first` on, back to the scene. */
void trail_to_name(Checker *checker, size_t first, Span named_at, const char *what);

/* data.c */

/* Calls of `data` and `read`. */
Term check_data(Checker *checker, AstExpr *const *args, Span span);
Term check_read(Checker *checker, AstExpr *const *args, Span span);

/* pictures.c */

/* For an `image` or a `video` whose properties have been checked. */
void picture_complete(Checker *checker, const Node *node);

/* shrinking.c */

/* For a scene that has passed. */
void note_shrunk_pictures(Checker *checker);

/* images.c */

/* Decodes each image once. NULL after a report. */
const Sheet *load_image(Checker *checker, const char *path, Span named_at);
/* How the node's `cell`, `margin` and `spacing` cut a plain image. Reports any other file, or a cell that
 * doesn't fit. */
bool sheet_grid(Checker *checker, const Sheet *sheet, const Node *node, SheetGrid *grid);

/* tilemaps.c */

/* When its block has been expanded: one with a `file` becomes a `tiled_kind`. */
void tilemap_close(Checker *checker, Node *node);
void tiled_complete(Checker *checker, const Node *node);

/* Properties that only the checker can compute, as they read files or need its diagnostics. */

/* `term` is the property in the row's `reads[0]`, if it has one. */
typedef Term FormFunction(Checker *checker, const Node *node, Term term);

FormFunction form_fonts, form_sprite, form_sprite_box, form_sheet, form_tiled_map;
/* `term` is a Sheet; gives the node's SheetGrid. */
FormFunction form_sheet_grid;

#endif
