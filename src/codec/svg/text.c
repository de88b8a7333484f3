/* `text` with its spans and paths, and the plain text of a `foreignObject`. Characters are gathered, shaped
 * into clusters, placed, and turned into a path for each stretch of one style. */
#include "codec/svg/glyphs.h"

#include "base/number.h"
#include "base/utf8.h"
#include "codec/svg/outline.h"
#include "draw/cubic.h"

#include <stdlib.h>
#include <utf8proc.h>

/* In ems; near enough for the built-in fonts. */
#define ASCENT 0.93
#define DESCENT 0.24
#define X_HEIGHT 0.546
#define RULE_THICKNESS 0.06
#define LABEL_LINE_HEIGHT 1.5
#define LABEL_SLACK 1.25 /* how much wider than its box a label's line may be, as its font may differ */

/* An element that holds characters. */
typedef struct Piece {
    SvgScope scope;
    SvgStyle style;
    const struct Piece *parent;
    const struct Piece *on_path; /* the `textPath` that it is, or is in */
    const Symbol *id;
    double rise;       /* of its baseline */
    size_t first, end; /* its characters */
    struct Piece *next;
} Piece;

enum {
    AT_X,
    AT_Y,
    BY_X,
    BY_Y,
    TURN,
    ADJUSTMENT_COUNT
};

typedef struct {
    const Piece *piece;
    size_t offset;                     /* in the text */
    double adjusted[ADJUSTMENT_COUNT]; /* NAN where not given */
    bool starts_line;                  /* in a label */
} Character;

/* A grapheme. Those of one run are in the order in which they show. */
typedef struct {
    const Character *character; /* its first */
    const Character *placer;    /* the run's first, if this shows first: it may start a chunk */
    const TextLayout *layout;
    const PlacedGrapheme *grapheme;
    double advance, stretch;
    Vec2 at; /* the start of its baseline */
    double degrees;
    bool is_lost; /* past an end of its path */
} Cluster;

typedef struct {
    SvgLoader *loader;
    bool is_label, breaks_line;
    ARENA_LIST(char) bytes;
    ARENA_LIST(Character) characters;
    ARENA_LIST(Cluster) clusters;
    Piece *pieces; /* each before those that it lies in */
    Piece **last_piece;
} Text;

/* Gathering */

static bool ends_in_space(const Text *text) {
    return text->bytes.count == 0 || text->bytes.items[text->bytes.count - 1] == ' ';
}

static void add_characters(Text *text, const Piece *piece, Str written) {
    const SvgInherited *style = &piece->style.inherited;
    svg_charge(text->loader, 8 * written.length);
    for (size_t at = 0; at < written.length;) {
        int32_t c = utf8_next(written, &at);
        c = c < ' ' || c == 0x85 || c == 0x2028 || c == 0x2029 ? ' ' : c;
        if (c == ' ' && !style->keeps_spaces && (ends_in_space(text) || text->breaks_line)) {
            continue;
        }
        c = style->letter_case == SVG_UPPERCASE   ? utf8proc_toupper(c)
            : style->letter_case == SVG_LOWERCASE ? utf8proc_tolower(c)
                                                  : c;
        Character character = {piece, text->bytes.count, {NAN, NAN, NAN, NAN, NAN}, text->breaks_line};
        ARENA_PUSH(&text->loader->scratch, text->characters, character);
        text->breaks_line = false;
        char bytes[4];
        for (size_t i = 0, length = utf8_encode(c, bytes); i < length; i++) {
            ARENA_PUSH(&text->loader->scratch, text->bytes, bytes[i]);
        }
    }
}

/* What the pieces within it have set stands. */
static void adjust_characters(Text *text, const Piece *piece) {
    static const char *const names[] = {"x", "y", "dx", "dy", "rotate"};
    for (int which = 0; which < ADJUSTMENT_COUNT; which++) {
        Str list = svg_text_of(&piece->scope, names[which]);
        SvgLength length = {NAN, SVG_PIXELS};
        /* The last angle goes on to the end. */
        for (size_t i = piece->first;
             i < piece->end && (svg_read_length(&list, &length) || (which == TURN && !isnan(length.number)));
             i++) {
            double *value = &text->characters.items[i].adjusted[which];
            *value =
                isnan(*value) ? svg_pixels(&piece->scope, length, which % 2 ? SVG_DOWN : SVG_ACROSS) : *value;
            svg_charge(text->loader, 1);
        }
    }
}

static Piece *new_piece(const SvgScope *outer, SvgElement *element, const Piece *parent) {
    Piece *piece = ARENA_NEW(&outer->loader->scratch, Piece);
    *piece = (Piece){.scope = *outer, .style = *outer->style, .parent = parent};
    piece->scope.element = element;
    piece->scope.style = &piece->style;
    if (parent) {
        svg_compute_style(outer->loader, &outer->document->sheet, element, outer->style, &piece->style);
        piece->id = svg_note_id(outer, element);
        piece->on_path = svg_element_is(element, "textPath") ? piece : parent->on_path;
        double em = parent->style.inherited.font_size;
        piece->rise = parent->rise + svg_length_pixels(piece->style.baseline_shift, em, em);
    }
    return piece;
}

static void gather(Text *text, Piece *piece) {
    piece->first = text->characters.count;
    for (SvgElement *child = piece->scope.element->first; child; child = child->next) {
        svg_charge(text->loader, 16);
        if (!child->name) {
            add_characters(text, piece, child->text);
        } else if (svg_word_index(child->name->text, "title desc metadata style script " SVG_ANIMATIONS) >=
                       0 ||
                   (child->is_foreign && !text->is_label)) {
            continue;
        } else if (!text->is_label && svg_word_index(child->name->text, "tspan a textPath") < 0) {
            svg_warn_of_element(&piece->scope, child);
        } else if (svg_enter(&piece->scope, child)) {
            bool is_block =
                text->is_label && svg_word_index(child->name->text, "br p div li tr h1 h2 h3") >= 0;
            Piece *inner = new_piece(&piece->scope, child, piece);
            SvgInherited *style = &inner->style.inherited;
            style->font_weight =
                svg_word_index(child->name->text, "b strong") >= 0 ? 700 : style->font_weight;
            style->is_italic |= svg_word_index(child->name->text, "i em") >= 0;
            text->breaks_line |= is_block;
            if (!inner->style.is_undisplayed) {
                gather(text, inner);
            }
            text->breaks_line |= is_block;
            svg_leave(&piece->scope, child);
        }
    }
    piece->end = text->characters.count;
    if (text->is_label) {
        piece->style.inherited.fill = (SvgPaint){SVG_PAINT_COLOR, piece->style.inherited.color, {0}};
        piece->style.inherited.stroke = (SvgPaint){0};
    } else {
        adjust_characters(text, piece);
    }
    *text->last_piece = piece;
    text->last_piece = &piece->next;
}

/* Shaping */

static bool is_placed(const Character *character) {
    return !isnan(character->adjusted[AT_X]) || !isnan(character->adjusted[AT_Y]) || character->starts_line;
}

static int compare_clusters(const void *first, const void *second) {
    const PlacedGrapheme *a = ((const Cluster *)first)->grapheme, *b = ((const Cluster *)second)->grapheme;
    return a->left != b->left ? (a->left < b->left ? -1 : 1)
                              : (a->offset > b->offset) - (a->offset < b->offset);
}

static void shape_run(Text *text, const Character *first, const Character *end, size_t end_offset) {
    const SvgScope *scope = &first->piece->scope;
    const SvgInherited *style = &scope->style->inherited;
    double em = style->font_size, spacing = svg_length_pixels(style->letter_spacing, em, em);
    Str run = {text->bytes.items + first->offset, end_offset - first->offset};
    const TextLayout *layout = svg_shape_text(scope, run, spacing != 0 || first->piece->on_path);
    size_t start = text->clusters.count;
    const Character *character = first;
    for (size_t i = 0; i < layout->index->grapheme_count; i++) {
        const PlacedGrapheme *grapheme = &layout->index->graphemes[i];
        while (character + 1 < end && character->offset < first->offset + grapheme->offset) {
            character++;
        }
        double gap = spacing +
                     (run.data[grapheme->offset] == ' ' ? svg_length_pixels(style->word_spacing, em, em) : 0);
        Cluster cluster = {.character = character,
                           .layout = layout,
                           .grapheme = grapheme,
                           .advance = grapheme->right - grapheme->left + gap,
                           .stretch = 1};
        ARENA_PUSH(&text->loader->scratch, text->clusters, cluster);
    }
    if (text->clusters.count > start) {
        qsort(&text->clusters.items[start], text->clusters.count - start, sizeof(Cluster), compare_clusters);
        text->clusters.items[start].placer = first;
    }
}

static void shape_runs(Text *text) {
    const Character *all = text->characters.items;
    size_t count = text->characters.count;
    if (count > 0 && ends_in_space(text) && !all[count - 1].piece->style.inherited.keeps_spaces) {
        count--;
        text->bytes.count--;
    }
    for (size_t first = 0, end; first < count; first = end) {
        for (end = first + 1; end < count && all[end].piece == all[first].piece && !is_placed(&all[end]);) {
            end++;
        }
        shape_run(text, &all[first], &all[end], end < count ? all[end].offset : text->bytes.count);
    }
}

/* Placing */

static bool lies_in(const Text *text, const Cluster *cluster, const Piece *piece) {
    size_t index = (size_t)(cluster->character - text->characters.items);
    return index >= piece->first && index < piece->end;
}

static void fit_length(Text *text, const Piece *piece) {
    double wanted = svg_pixels_of(&piece->scope, "textLength", SVG_ACROSS, 0), natural = 0;
    size_t first = 0, end;
    if (wanted <= 0) {
        return;
    }
    svg_charge(text->loader, text->clusters.count);
    Cluster *all = text->clusters.items;
    while (first < text->clusters.count && !lies_in(text, &all[first], piece)) {
        first++;
    }
    for (end = first; end < text->clusters.count && lies_in(text, &all[end], piece); end++) {
        natural += all[end].advance;
    }
    bool stretches = str_is(svg_text_of(&piece->scope, "lengthAdjust"), "spacingAndGlyphs");
    for (size_t i = first; i < end && natural > 0; i++) {
        if (stretches) {
            all[i].stretch *= wanted / natural;
            all[i].advance *= wanted / natural;
        } else if (i + 1 < end) {
            all[i].advance += (wanted - natural) / (double)(end - first - 1);
        }
    }
}

static double given_or(double value, double otherwise) {
    return isnan(value) ? otherwise : value;
}

static double baseline_drop(const Piece *piece) {
    static const double drops[] = {[SVG_MIDDLE] = X_HEIGHT / 2,
                                   [SVG_CENTRAL] = (ASCENT - DESCENT) / 2,
                                   [SVG_HANGING] = 0.8 * ASCENT,
                                   [SVG_TEXT_TOP] = ASCENT,
                                   [SVG_TEXT_BOTTOM] = -DESCENT};
    return drops[piece->style.inherited.baseline] * piece->style.inherited.font_size - piece->rise;
}

/* Until now, x was the distance along the path and y that from it. */
static void bend_chunk(const Piece *piece, Cluster *first, const Cluster *end) {
    SvgElement *element = svg_follow(&piece->scope, svg_text_of(&piece->scope, "href"), "path");
    SvgScope scope = element ? svg_scope_apart(&piece->scope, element) : piece->scope;
    const Path *path = element ? svg_path_of(&scope) : NULL;
    path = path ? svg_path_mapped(scope.loader, path, &scope.style->transform) : NULL;
    svg_charge(scope.loader, path ? 32 * path->point_count * (size_t)(end - first + 1) : 0);
    double length = path ? path_length(path) : 0;
    SvgLength offset = {0};
    svg_length_of(&piece->scope, "startOffset", &offset);
    for (Cluster *cluster = first; cluster < end; cluster++) {
        double half = cluster->advance / 2;
        double middle =
            svg_length_pixels(offset, length, piece->style.inherited.font_size) + cluster->at.x + half;
        cluster->is_lost = !(length > 0 && middle >= 0 && middle <= length);
        if (!cluster->is_lost) {
            PathPlace place = path_place(path, middle / length);
            Vec2 way = place.direction;
            cluster->at =
                point_step(point_step(place.point, way, -half), (Vec2){-way.y, way.x}, cluster->at.y);
            cluster->degrees += number_direction(way.x, way.y);
        }
    }
}

static void finish_chunk(Cluster *first, const Cluster *end) {
    const Piece *piece = first->character->piece;
    double share = piece->style.inherited.anchor / 2.0;
    share = piece->style.inherited.is_right_to_left ? 1 - share : share;
    double shift = -share * (end[-1].at.x + end[-1].advance - first->at.x);
    for (Cluster *cluster = first; cluster < end; cluster++) {
        cluster->at.x += shift;
    }
    if (piece->on_path) {
        bend_chunk(piece->on_path, first, end);
    }
}

static void place_text(Text *text) {
    for (const Piece *piece = text->pieces; piece; piece = piece->next) {
        fit_length(text, piece);
    }
    Cluster *chunk = text->clusters.items, *end = chunk + text->clusters.count;
    Vec2 pen = {0, 0};
    for (Cluster *cluster = chunk; cluster < end; cluster++) {
        const Character *character = cluster->character;
        const Piece *path = character->piece->on_path;
        bool changes_path = path != chunk->character->piece->on_path;
        if (cluster > chunk && (changes_path || (cluster->placer && is_placed(cluster->placer)))) {
            finish_chunk(chunk, cluster);
            chunk = cluster;
            pen = !changes_path ? pen
                  : path        ? (Vec2){0, 0}
                                : point_step(cluster[-1].at, (Vec2){1, 0}, cluster[-1].advance);
        }
        if (cluster->placer) {
            pen.x = given_or(cluster->placer->adjusted[AT_X], pen.x);
            pen.y = path ? pen.y : given_or(cluster->placer->adjusted[AT_Y], pen.y);
        }
        pen.x += given_or(character->adjusted[BY_X], 0);
        pen.y += given_or(character->adjusted[BY_Y], 0);
        cluster->at = (Vec2){pen.x, pen.y + baseline_drop(character->piece)};
        cluster->degrees = given_or(character->adjusted[TURN], 0);
        pen.x += cluster->advance;
    }
    finish_chunk(chunk, end);
}

/* Where the label's line that starts at `first` ends. */
static Cluster *end_of_line(const Text *text, Cluster *first, double room) {
    Cluster *end = text->clusters.items + text->clusters.count, *after_space = NULL, *cluster = first;
    double width = 0;
    for (; cluster < end && (cluster == first || !cluster->placer || !cluster->placer->starts_line);
         cluster++) {
        width += cluster->advance;
        if (text->bytes.items[cluster->character->offset] == ' ') {
            after_space = cluster + 1;
        } else if (width > room && after_space) {
            return after_space;
        }
    }
    return cluster;
}

/* Centres the lines in the box. They wrap only if it has room for two. */
static void place_label(Text *text, Box box) {
    Cluster *all = text->clusters.items, *end = all + text->clusters.count;
    Vec2 size = svg_box_size(box);
    double top = 0, first_em = all->character->piece->style.inherited.font_size;
    for (Cluster *first = all, *next; first < end; first = next) {
        next = end_of_line(text, first, size.y >= 2 * first_em ? size.x * LABEL_SLACK : INFINITY);
        double em = first->character->piece->style.inherited.font_size, width = 0;
        for (Cluster *cluster = first; cluster < next; cluster++) {
            cluster->at = (Vec2){width, top + em * (LABEL_LINE_HEIGHT + ASCENT - DESCENT) / 2};
            width += cluster->advance;
        }
        for (Cluster *cluster = first; cluster < next; cluster++) {
            cluster->at.x += box.min.x + (size.x - width) / 2;
        }
        top += em * LABEL_LINE_HEIGHT;
    }
    for (Cluster *cluster = all; cluster < end; cluster++) {
        cluster->at.y += box.min.y + (size.y - top) / 2;
    }
}

/* Drawing */

typedef struct {
    ARENA_LIST(uint8_t) verbs;
    ARENA_LIST(Vec2) points;
    SvgNodes pictures;
} Outline;

static void add_path(SvgLoader *loader, Outline *outline, const Path *path, const Matrix *transform) {
    svg_charge(loader, 2 * path->point_count);
    for (size_t i = 0; i < path->verb_count; i++) {
        ARENA_PUSH(&loader->step_arena, outline->verbs, path->verbs[i]);
    }
    for (size_t i = 0; i < path->point_count; i++) {
        Vec2 point = matrix_apply(transform, path->points[i]);
        point = (Vec2){number_clamp(given_or(point.x, 0), -1e30, 1e30),
                       number_clamp(given_or(point.y, 0), -1e30, 1e30)};
        ARENA_PUSH(&loader->step_arena, outline->points, point);
    }
}

static const GlyphRun *run_of(const TextLayout *layout, uint32_t glyph) {
    uint32_t low = 0, high = layout->run_count;
    while (high - low > 1) {
        uint32_t middle = low + (high - low) / 2;
        *(layout->runs[middle].first <= glyph ? &low : &high) = middle;
    }
    return &layout->runs[low];
}

static Matrix cluster_matrix(const Cluster *cluster) {
    return matrix_place(cluster->at, cluster->degrees, (Vec2){1, 1});
}

static void add_glyphs(SvgLoader *loader, Outline *outline, const Cluster *cluster) {
    const TextLayout *layout = cluster->layout;
    Matrix place = matrix_place(cluster->at, cluster->degrees, (Vec2){cluster->stretch, 1});
    for (uint32_t i = cluster->grapheme->first; i < cluster->grapheme->first + cluster->grapheme->count;
         i++) {
        const PlacedGlyph *placed = &layout->glyphs[i];
        const GlyphRun *run = run_of(layout, i);
        const SvgGlyph *glyph = svg_glyph(loader, run, placed);
        Matrix within = {run->scale,
                         0,
                         0,
                         run->scale,
                         run->origin.x + placed->x * run->scale - cluster->grapheme->left,
                         run->origin.y + placed->y * run->scale - layout->baseline};
        Matrix transform = matrix_multiply(&place, &within);
        if (glyph->path) {
            add_path(loader, outline, glyph->path, &transform);
        }
        svg_nodes_add(&outline->pictures, svg_transformed(svg_instance(loader, glyph->picture), &transform));
    }
}

/* An underline and the like. It runs as TrueType's outlines do, so that it cuts no holes in them. */
static void add_rules(SvgLoader *loader, Outline *outline, const Cluster *cluster) {
    static const uint8_t verbs[] = {PATH_MOVE, PATH_LINE, PATH_LINE, PATH_LINE, PATH_CLOSE};
    static const double tops[] = {0.08, -ASCENT, -0.31};
    const SvgInherited *style = &cluster->character->piece->style.inherited;
    Matrix place = cluster_matrix(cluster);
    for (size_t i = 0; i < COUNT_OF(tops); i++) {
        double top = tops[i] * style->font_size, bottom = top + RULE_THICKNESS * style->font_size;
        Vec2 points[] = {{0, top}, {cluster->advance, top}, {cluster->advance, bottom}, {0, bottom}};
        if (style->decoration >> i & 1) {
            add_path(loader, outline,
                     &(Path){.verbs = verbs, .points = points, .verb_count = 5, .point_count = 4}, &place);
        }
    }
}

static SvgNode *draw_clusters(const Cluster *first, const Cluster *end, Box box) {
    const Piece *piece = first->character->piece;
    SvgLoader *loader = piece->scope.loader;
    Outline outline = {0};
    arena_reset(&loader->step_arena);
    for (const Cluster *cluster = first; cluster < end; cluster++) {
        if (!cluster->is_lost) {
            add_glyphs(loader, &outline, cluster);
            add_rules(loader, &outline, cluster);
        }
    }
    SvgNodes nodes = {0};
    if (outline.verbs.count > 0) {
        SvgStyle style = piece->style;
        SvgScope scope = piece->scope;
        style.inherited.fill_even_odd = style.inherited.clip_even_odd = false;
        scope.style = &style;
        const Path *path = path_create(&loader->svg->arena, outline.verbs.items, outline.verbs.count,
                                       outline.points.items, outline.points.count);
        svg_nodes_add(&nodes, svg_painted(&scope, (SvgGeometry){path, DRAW_PATH, 0}, box, NULL));
    }
    if (!piece->style.inherited.is_invisible) {
        svg_nodes_add(&nodes, svg_group(loader, outline.pictures));
    }
    SvgNode *node = svg_group(loader, nodes);
    for (; piece->parent; piece = piece->parent) {
        svg_charge(loader, 1);
        node =
            svg_named(loader, svg_faded(loader, node, piece->style.opacity), piece->id, piece->scope.is_copy);
    }
    return node;
}

static SvgBuilt draw_text(const Text *text) {
    const Cluster *all = text->clusters.items, *end = all + text->clusters.count;
    Box box = BOX_NONE;
    for (const Cluster *cluster = all; cluster < end; cluster++) {
        Matrix place = cluster_matrix(cluster);
        double em = cluster->character->piece->style.inherited.font_size;
        Box cell = matrix_apply_box(&place, (Box){{0, -ASCENT * em}, {cluster->advance, DESCENT * em}});
        box = cluster->is_lost ? box : box_union(box, cell);
    }
    SvgNodes nodes = {0};
    for (const Cluster *first = all, *next; first < end; first = next) {
        for (next = first; next < end && next->character->piece == first->character->piece;) {
            next++;
        }
        svg_nodes_add(&nodes, draw_clusters(first, next, box));
    }
    return (SvgBuilt){svg_group(text->loader, nodes), box};
}

/* False if there is nothing to show. */
static bool read_text(Text *text, const SvgScope *scope, bool is_label) {
    *text = (Text){.loader = scope->loader, .is_label = is_label, .last_piece = &text->pieces};
    gather(text, new_piece(scope, scope->element, NULL));
    shape_runs(text);
    return text->clusters.count > 0;
}

SvgBuilt svg_build_text(const SvgScope *scope) {
    Text text;
    if (!read_text(&text, scope, false)) {
        return SVG_NOTHING;
    }
    place_text(&text);
    return draw_text(&text);
}

/* Diagram tools write their labels as HTML in a box that fits them. */
SvgBuilt svg_build_label(const SvgScope *scope) {
    Vec2 corner = svg_point_of(scope, "x", "y");
    Box box = svg_box_at(corner, svg_point_of(scope, "width", "height"));
    if (!svg_box_has_area(box) || !scope->element->first) {
        return SVG_NOTHING;
    }
    SvgLength width = {0};
    Text text;
    svg_length_of(scope, "width", &width);
    if (width.unit == SVG_FRACTION || !read_text(&text, scope, true)) {
        svg_warn_of_element(scope, scope->element);
        return SVG_NOTHING;
    }
    diagnostic_hint(
        svg_warn(scope->loader, scope->element->span,
                 "`<foreignObject>` is not supported, so only its text is drawn, centred in its box"),
        "have labels exported as SVG text; in Mermaid, set `htmlLabels: false`");
    place_label(&text, box);
    return draw_text(&text);
}
