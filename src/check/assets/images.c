/* Loads the images and sprite sheets that a scene names, and cuts images into cells. */
#include "base/limits.h"
#include "base/number.h"
#include "check/assets/assets.h"
#include "check/expr/convert.h"
#include "check/properties.h"
#include "codec/format.h"
#include "codec/image_reader.h"
#include "codec/sheet/json.h"
#include "codec/sheet/sheet.h"
#include "scene/placement.h"

/* The context of a SheetLoader. */
typedef struct {
    Checker *checker;
    Span named_at;
} Linker;

static Value value_or_error(const void *internal) {
    return internal ? value_internal(internal) : (Value){0};
}

static const void *load_internal(Checker *checker, const char *path, size_t limit, Span named_at,
                                 FileLoader *loader) {
    Value value = load_path(checker, path, limit, named_at, loader);
    return value.kind == TYPE_INTERNAL ? value.internal : NULL;
}

static void report_unknown_format(Checker *checker, const char *path, Span named_at, const char *wanted) {
    Str bytes = buffer_str(&checker->file_bytes);
    if (bytes.length == 0) {
        checker_error(checker, named_at, "`%s` is empty", path);
        return;
    }
    Diagnostic *error = checker_error(checker, named_at, "`%s` is not %s", path, wanted);
    const Format *format = format_of_content(bytes);
    if (bytes.length >= 6 && memcmp(bytes.data + 4, "\xE0\xA5", 2) == 0) {
        diagnostic_hint(error, "it is Aseprite's own file: use File > Export Sprite Sheet, with JSON data");
    } else if (format && format->recording) {
        diagnostic_hint(error, "it is a recording: play it with `video`");
    } else if (format && format->sniff_drawing) {
        diagnostic_hint(error, "it is a drawing: show it with `svg`, or play a folder of them with `video`");
    }
}

static Value decode_image(Checker *checker, const char *path, Span named_at) {
    Str bytes = buffer_str(&checker->file_bytes);
    if (!image_sniff(bytes)) {
        report_unknown_format(checker, path, named_at,
                              checker_text(checker, "a %s image", format_titles(CAN_READ).text));
        return (Value){0};
    }
    size_t before = checker->scene_arena->size;
    const Sheet *sheet = sheet_from_image(checker->scene_arena, path, bytes, checker->diagnostics);
    size_t pixels = (checker->scene_arena->size - before) / sizeof(Pixel) + (sheet ? sheet->extra_pixels : 0);
    checker_charge(checker, pixels / PIXELS_PER_OPERATION, named_at);
    return value_or_error(sheet);
}

const Sheet *load_image(Checker *checker, const char *path, Span named_at) {
    return load_internal(checker, path, IMAGE_FILE_BYTES, named_at, decode_image);
}

static Value decode_text(Checker *checker, const char *path, Span named_at) {
    if (checker->file_bytes.length > LIMIT_FILE_BYTES) {
        checker_error(checker, named_at, "cannot read `%s`: it is larger than the limit of %zu MiB for JSON",
                      path, LIMIT_FILE_BYTES >> 20);
        return (Value){0};
    }
    return value_or_error(
        source_decode(&checker->work, path, buffer_str(&checker->file_bytes), checker->diagnostics));
}

static bool is_available(const Linker *linker, const char *path) {
    checker_charge(linker->checker, 16, linker->named_at);
    return files_has_named(linker->checker->request->files, path);
}

static const char *base_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

static const char *with_forward_slashes(Checker *checker, const char *path) {
    char *copy = arena_copy(&checker->work, path, strlen(path) + 1);
    for (char *slash = strchr(copy, '\\'); slash; slash = strchr(slash, '\\')) {
        *slash = '/';
    }
    return copy;
}

static const char *own_image_name(Checker *checker, const char *json_path) {
    const char *name = base_name(json_path), *dot = strrchr(name, '.');
    return checker_text(checker, "%.*s.png", (int)(dot ? (size_t)(dot - name) : strlen(name)), name);
}

/* `names` are those that were looked for beside the JSON; either may be NULL. */
static void report_lost_file(const Linker *linker, SheetLink link, const char *what,
                             const char *const names[2]) {
    Checker *checker = linker->checker;
    const char *first = names[0] ? names[0] : names[1];
    if (!first) {
        checker_error(checker, linker->named_at, "`%s` gives no file name for %s", link.from->name, what);
        return;
    }
    const char *second =
        names[1] && strcmp(first, names[1]) != 0 ? checker_text(checker, " or `%s`", names[1]) : "";
    Diagnostic *error =
        checker_error(checker, linker->named_at, "cannot find %s of `%s`: there is no `%s`%s beside it", what,
                      link.from->name, first, second);
    if (link.written && strpbrk(link.written, "/\\")) {
        diagnostic_hint(error, "the folder that the JSON names is used only below a root; see `--root DIR`");
    }
    /* So that its arrival can be watched for. */
    if (!files_record(checker->request->files,
                      path_beside(&checker->work, link.from->name, str_from(first)))) {
        report_no_memory(checker->diagnostics);
    }
}

/* Exports often keep a path from the machine that made them. NULL after a report. */
static const char *follow_link(const Linker *linker, SheetLink link, const char *what) {
    Checker *checker = linker->checker;
    const char *written = link.written ? with_forward_slashes(checker, link.written) : "";
    bool names_file = base_name(written)[0] != '\0';
    const char *const names[] = {names_file ? written : NULL, names_file ? base_name(written) : NULL,
                                 link.is_only_image ? own_image_name(checker, link.from->name) : NULL};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const char *path = names[i] ? path_beside(&checker->work, link.from->name, str_from(names[i])) : NULL;
        if (path && is_available(linker, path)) {
            return path;
        }
    }
    report_lost_file(linker, link, what, names + 1);
    return NULL;
}

static const Pixmap *link_image(void *context, SheetLink link) {
    const Linker *linker = context;
    const char *path = follow_link(linker, link, "the image");
    const Sheet *image = path ? load_image(linker->checker, path, linker->named_at) : NULL;
    if (image && !image->is_plain) {
        checker_error(linker->checker, linker->named_at,
                      "the image of `%s` must be a still, but `%s` has %zu frames", link.from->name, path,
                      image->count);
        return NULL;
    }
    return image ? image->frames[0].piece.pixmap : NULL;
}

static const Source *link_pack(void *context, SheetLink link) {
    const Linker *linker = context;
    const char *path = follow_link(linker, link, "a related pack");
    return path ? load_internal(linker->checker, path, LIMIT_FILE_BYTES, linker->named_at, decode_text)
                : NULL;
}

/* Looks past spaces, a byte order mark and the zero bytes of UTF-16. A comment counts, to get JSON's error.
 */
static bool looks_like_json(Str bytes) {
    static const char skipped[] = " \t\r\n\xEF\xBB\xBF\xFE\xFF";
    size_t start = 0;
    while (start < bytes.length && memchr(skipped, bytes.data[start], sizeof skipped)) {
        start++;
    }
    return start < bytes.length && strchr("{[/", bytes.data[start]);
}

static Value decode_sheet(Checker *checker, const char *path, Span named_at) {
    Str bytes = buffer_str(&checker->file_bytes);
    if (image_sniff(bytes)) {
        /* Through the loader that JSON files use, so that they share its pixels. */
        return load_path(checker, path, IMAGE_FILE_BYTES, named_at, decode_image);
    }
    if (!looks_like_json(bytes)) {
        report_unknown_format(
            checker, path, named_at,
            checker_text(checker, "a %s image, nor a sprite sheet's JSON", format_titles(CAN_READ).text));
        return (Value){0};
    }
    Value text = decode_text(checker, path, named_at);
    if (text.kind != TYPE_INTERNAL) {
        return text;
    }
    SheetLoader loader = {.arena = checker->scene_arena,
                          .scratch = &checker->work,
                          .diagnostics = checker->diagnostics,
                          .load_image = link_image,
                          .load_pack = link_pack,
                          .context = &(Linker){checker, named_at}};
    return value_or_error(sheet_from_json(&loader, text.internal));
}

/* A file's name to a constant whose `internal` is its Sheet. Each file is decoded once. */
static Term load_sheet(Checker *checker, Term name) {
    const char *path = named_path(checker, name);
    if (!path) {
        return TERM_ERROR;
    }
    size_t first = diagnostics_count(checker->diagnostics);
    checker->at = name.span;
    Value sheet = load_path(checker, path, IMAGE_FILE_BYTES, name.span, decode_sheet);
    trail_to_name(checker, first, name.span, "image");
    return sheet.kind == TYPE_INTERNAL ? term_constant(sheet, name.span) : TERM_ERROR;
}

Term form_sheet(Checker *checker, const Node *node, Term term) {
    (void)node;
    return load_sheet(checker, term);
}

/* The divisors of `whole` that are nearest to `wanted` from below and from above; 1 or `whole` for none. */
static void near_divisors(int whole, double wanted, int *below, int *above) {
    *below = 1;
    *above = whole;
    for (int small = 1; small <= whole / small; small++) {
        const int pair[] = {small, whole / small};
        for (size_t i = 0; whole % small == 0 && i < COUNT_OF(pair); i++) {
            *below = !number_less(wanted, pair[i]) && pair[i] > *below ? pair[i] : *below;
            *above = !number_less(pair[i], wanted) && pair[i] < *above ? pair[i] : *above;
        }
    }
}

static void hint_near_cells(Diagnostic *error, const Pixmap *image, Vec2 cell) {
    int narrow, wide, low, high;
    near_divisors(image->width, cell.x, &narrow, &wide);
    near_divisors(image->height, cell.y, &low, &high);
    if (narrow == wide && low == high) {
        diagnostic_hint(error, "the nearest cell that fits is %dx%d", wide, high);
    } else {
        diagnostic_hint(error, "the nearest cells that fit are %dx%d and %dx%d", narrow, low, wide, high);
    }
}

/* The far margin may be narrower than the near one, or follow one more gap. 0 if no count fits. */
static int count_cells(int length, double cell, double margin, double spacing) {
    double count = fmax(ceil((length - 2 * margin) / (cell + spacing)), 1);
    return margin + count * (cell + spacing) - spacing <= length ? (int)count : 0;
}

/* Completes "a cell … the sheet"; NULL if it may fit. */
static const char *cell_problem(const Pixmap *image, Vec2 cell) {
    if (number_less(image->width, cell.x) || number_less(image->height, cell.y)) {
        return "is larger than";
    }
    if (number_less(cell.x, 1) || number_less(cell.y, 1)) {
        return "is less than a pixel, so it doesn't fit";
    }
    return number_is_whole(cell.x) && number_is_whole(cell.y) ? NULL
                                                              : "is not whole pixels, so it doesn't fit";
}

static Term read_named(Checker *checker, const Node *node, const char *name) {
    return property_read(checker, node, kind_find_property(node->kind, str_from(name)), (Span){0});
}

static Vec2 whole_axes(Term term) {
    Vec2 axes = scale_axes(term.value);
    return (Vec2){number_round(axes.x), number_round(axes.y)};
}

static void report_cell(Checker *checker, const Pixmap *image, Term cell, const char *problem,
                        bool has_gaps) {
    char width[NUMBER_TEXT_SIZE], height[NUMBER_TEXT_SIZE];
    Vec2 size = cell.value.vector;
    Diagnostic *error =
        checker_error(checker, cell.span, "a cell of %sx%s %s the %dx%d sheet%s", number_text(size.x, width),
                      number_text(size.y, height), problem, image->width, image->height,
                      has_gaps ? ", with this `margin` and `spacing`" : "");
    if (has_gaps) {
        diagnostic_hint(error,
                        "`margin` is the border before the first cell, and `spacing` lies between cells");
    } else {
        hint_near_cells(error, image, size);
    }
}

bool sheet_grid(Checker *checker, const Sheet *sheet, const Node *node, SheetGrid *grid) {
    Term cell = read_named(checker, node, "cell");
    Term border = read_named(checker, node, "margin"), gaps = read_named(checker, node, "spacing");
    if (term_failed(cell) || term_failed(border) || term_failed(gaps)) {
        return false;
    }
    if (!sheet->is_plain) {
        diagnostic_hint(checker_error(checker, cell.span,
                                      "`cell` cuts a still image, but this file has frames of its own"),
                        "leave `cell` out, or name a still image");
        return false;
    }
    const Pixmap *image = sheet->frames[0].piece.pixmap;
    Vec2 size = whole_axes(cell), margin = whole_axes(border), spacing = whole_axes(gaps);
    const char *problem = cell_problem(image, cell.value.vector);
    int columns = problem ? 0 : count_cells(image->width, size.x, margin.x, spacing.x);
    int rows = problem ? 0 : count_cells(image->height, size.y, margin.y, spacing.y);
    if (columns == 0 || rows == 0) {
        report_cell(checker, image, cell, problem ? problem : "doesn't fit evenly into",
                    margin.x + margin.y + spacing.x + spacing.y > 0);
        return false;
    }
    *grid = (SheetGrid){(int)size.x,
                        (int)size.y,
                        (int)margin.x,
                        (int)margin.y,
                        (int)(size.x + spacing.x),
                        (int)(size.y + spacing.y),
                        columns,
                        rows};
    return true;
}

Term form_sheet_grid(Checker *checker, const Node *node, Term term) {
    SheetGrid grid;
    if (term_failed(term) || !sheet_grid(checker, term.value.internal, node, &grid)) {
        return TERM_ERROR;
    }
    return term_constant(value_internal(arena_copy(checker->scene_arena, &grid, sizeof grid)), node->span);
}
