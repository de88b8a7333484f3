#include "scene/code/listing.h"

#include "base/utf8.h"
#include "text/code/highlight.h"
#include "text/runs.h"

#include <stdio.h>

#define TAB_COLUMNS 4

typedef ARENA_LIST(TextSpan) TextSpans;

/* Only LF, CR LF and CR end a line, so that lines are numbered as in an editor. Returns the bytes that `code`
 * becomes. */
static Str cleaned(int32_t code, bool after_return, Str bytes) {
    if (code == '\r' || code == '\n') {
        return str_from(code == '\n' && after_return ? "" : "\n");
    }
    bool breaks_text = code == '\v' || code == '\f' || code == 0x85 || code == 0x2028 || code == 0x2029;
    return breaks_text ? str_from(" ") : bytes;
}

/* Joins the spans' text in `arena`, and points them into that. A last line break starts no further line. */
static Str join_spans(const Call *call, TextSpan *spans, size_t count, Arena *arena) {
    size_t room = 0, length = 0;
    for (size_t i = 0; i < count; i++) {
        room += spans[i].text.length;
    }
    if (room > LIMIT_STRING_BYTES) {
        call_fail(call, "this code would pass the limit of 16 MiB");
    }
    call_charge(call, room);
    char *text = arena_alloc(arena, room + 1);
    int32_t code = 0;
    for (size_t i = 0; i < count; i++) {
        Str given = spans[i].text;
        size_t first = length;
        for (size_t at = 0; at < given.length;) {
            size_t start = at;
            bool after_return = code == '\r';
            code = utf8_next(given, &at);
            Str bytes = cleaned(code, after_return, (Str){given.data + start, at - start});
            memcpy(text + length, bytes.data, bytes.length);
            length += bytes.length;
        }
        spans[i].text = (Str){text + first, length - first};
    }
    return (Str){text, length - (length > 0 && text[length - 1] == '\n')};
}

/* Cuts `span` where the colour changes. A span's own fill wins, and blanks go with what comes before them. */
static void add_colored(const Call *call, TextSpan span, const Listing *listing, Pixel *colors,
                        TextSpans *out) {
    const Value *theme = call->args[LISTING_THEME].items->values;
    Pixel palette[CLASS_COUNT];
    for (size_t i = 0; i < CLASS_COUNT; i++) {
        palette[i] = color_to_pixel(theme[i].color);
    }
    Str text = listing->passage.text;
    size_t start = (size_t)(span.text.data - text.data), stop = start + span.text.length;
    stop = stop < text.length ? stop : text.length;
    for (size_t end = start; start < stop; start = end) {
        Pixel color = palette[listing->classes[start]];
        while (end < stop &&
               (span.has_fill || text.data[end] == ' ' || palette[listing->classes[end]] == color)) {
            end++;
        }
        TextSpan part = span;
        part.text = (Str){text.data + start, end - start};
        if (!span.has_fill && color != palette[CLASS_PLAIN]) {
            part.has_fill = true;
            part.fill = color;
        }
        for (size_t i = start; i < end; i++) {
            colors[i] = part.has_fill ? part.fill : 0;
        }
        ARENA_PUSH(call->arena, *out, part);
    }
}

static const TextLayout *lay_out(const Call *call, TextRequest request, const TextSpan *spans, size_t count,
                                 Arena *arena) {
    Call lasting = *call;
    lasting.arena = arena;
    request.spans = spans;
    request.span_count = count;
    request.indexed = true;
    request.tab_spaces = TAB_COLUMNS;
    request.left_to_right = true;
    return text_request_layout(&lasting, &request);
}

/* The numbers are set to the right, with two spaces between them and the code. */
static const TextLayout *lay_out_numbers(const Call *call, size_t count, Arena *arena) {
    TextSpan span;
    TextRequest request = text_font_request(call, call->args + 1, &span);
    size_t room = count * sizeof "16777216  \n", length = 0;
    call_charge(call, count);
    char *text = arena_alloc(call->arena, room);
    for (size_t line = 1; line <= count; line++) {
        length += (size_t)snprintf(text + length, room - length, "%zu  \n", line);
    }
    span.text = (Str){text, length - 1};
    span.has_fill = true;
    span.fill = color_to_pixel(call->args[LISTING_THEME].items->values[CLASS_LINE_NUMBER].color);
    request.align = ALIGN_RIGHT;
    return lay_out(call, request, &span, 1, arena);
}

/* The request that a `text` with this content would make. */
static TextRequest plain_request(const Call *call, Value content) {
    Value args[1 + TEXT_FONT_READ_COUNT + 2] = {content};
    memcpy(args + 1, call->args + 1, TEXT_FONT_READ_COUNT * sizeof *args);
    args[1 + TEXT_FONT_READ_COUNT] = (Value){TYPE_WORD, .word = WORD_LEFT};
    args[2 + TEXT_FONT_READ_COUNT] = value_number(0);
    return text_request(&(Call){call->eval, call->arena, args, COUNT_OF(args), call->span, call->data});
}

static const void *make_listing(const Call *call, Arena *arena, const void *content) {
    const Language *language = language_find(call->args[LISTING_LANGUAGE].string);
    if (!language) {
        const Node *node = call->data;
        Str name = call->args[LISTING_LANGUAGE].string;
        name.length = utf8_valid_prefix((Str){name.data, name.length < 40 ? name.length : 40});
        eval_fail(call->eval, node->span, "there is no built-in language \"%.*s\"", STR_ARGS(name));
    }
    TextRequest request = plain_request(call, *(const Value *)content);
    TextSpan *given = arena_copy(call->arena, request.spans, request.span_count * sizeof *given);
    Str text = join_spans(call, given, request.span_count, arena);
    uint8_t *classes = arena_alloc(arena, text.length);
    Pixel *colors = arena_array(arena, text.length, sizeof *colors);
    highlight(language, text, classes);

    Listing *listing = ARENA_NEW(arena, Listing);
    *listing =
        (Listing){{.text = text}, classes, colors, .cache = (CodeCache *)call->args[LISTING_CACHE].internal};
    TextSpans spans = {0};
    for (size_t i = 0; i < request.span_count; i++) {
        add_colored(call, given[i], listing, colors, &spans);
    }
    listing->passage.layout = lay_out(call, request, spans.items, spans.count, arena);
    if (call->args[LISTING_NUMBERED].boolean) {
        listing->numbers = lay_out_numbers(call, listing->passage.layout->index->line_count, arena);
        listing->passage.indent = text_layout_size(listing->numbers).x;
    }
    listing->lasts = arena != call->arena || arena == &call->eval->scene->arena;
    return listing;
}

/* Keys. */

typedef ARENA_LIST(char) Bytes;

static void add_bytes(const Call *call, Bytes *bytes, const void *data, size_t size) {
    while (bytes->count + size > bytes->capacity) {
        bytes->items = arena_grow(call->arena, bytes->items, bytes->capacity, &bytes->capacity, 1);
    }
    if (size > 0) {
        memcpy(bytes->items + bytes->count, data, size);
        bytes->count += size;
    }
}

/* Values that differ give different bytes. */
static void add_value(const Call *call, Bytes *bytes, Value value) {
    add_bytes(call, bytes, &(char){(char)value.kind}, 1);
    if (value.kind == TYPE_STRING) {
        add_bytes(call, bytes, &value.string.length, sizeof value.string.length);
        add_bytes(call, bytes, value.string.data, value.string.length);
    } else if (value.kind == TYPE_LIST || value.kind == TYPE_RECORD) {
        call_charge(call, value.items->count);
        add_bytes(call, bytes, &value.items->count, sizeof value.items->count);
        for (size_t i = 0; i < value.items->count; i++) {
            if (value.items->keys) {
                add_value(call, bytes, value_string(value.items->keys[i]));
            }
            add_value(call, bytes, value.items->values[i]);
        }
    } else if (value.kind == TYPE_COLOR) {
        add_bytes(call, bytes, &value.color, sizeof value.color);
    } else if (value.kind == TYPE_BOOL) {
        add_bytes(call, bytes, &value.boolean, sizeof value.boolean);
    } else if (value.kind == TYPE_INTERNAL) {
        add_bytes(call, bytes, (const void *)&value.internal, sizeof value.internal);
    } else if (value.kind == TYPE_NUMBER) {
        add_bytes(call, bytes, &value.number, sizeof value.number);
    }
}

static CacheKey listing_key(const Call *call, Value content) {
    Bytes settings = {0}, spans = {0};
    add_bytes(call, &settings, &(char){(char)content.kind}, 1);
    for (size_t i = 1; i < call->count; i++) {
        add_value(call, &settings, call->args[i]);
    }
    if (content.kind != TYPE_STRING) {
        add_value(call, &spans, content);
    }
    return (CacheKey){{settings.items, settings.count},
                      content.kind == TYPE_STRING ? content.string : (Str){spans.items, spans.count}};
}

Value derive_listings(const Call *call) {
    const Node *node = call->data;
    CodeCache *cache = (CodeCache *)call->args[LISTING_CACHE].internal;
    Transition transition = transition_read(call->eval, node->values[TEXT_CONTENT], call->args[0]);
    Passages *passages = ARENA_NEW(call->arena, Passages);
    passages->count = transition.count;
    bool steady = false;
    for (size_t i = transition.count; i-- > 0;) {
        CacheKey key = listing_key(call, transition.values[i]);
        steady = i + 1 == transition.count ? code_cache_is_steady(call, cache, node, key) : steady;
        passages->items[i] = code_cache_get(call, cache, make_listing, &transition.values[i], key, steady);
        passages->progress[i] = transition.progress[i];
    }
    return value_internal(passages);
}

Value derive_listings_size(const Call *call) {
    const Passages *passages = call->args[0].internal;
    Vec2 blend = {0, 0};
    for (size_t i = 0; i < passages->count; i++) {
        Vec2 size = text_layout_size(passages->items[i]->layout);
        blend.x += (size.x + passages->items[i]->indent - blend.x) * passages->progress[i];
        blend.y += (size.y - blend.y) * passages->progress[i];
    }
    return value_vector(fmax(blend.x, 0), fmax(blend.y, 0));
}

/* It has no padding, as it serves as a key. */
typedef struct {
    const TextLayout *layout;
    size_t start, end;
} Slice;

static const void *make_slice(const Call *call, Arena *arena, const void *data) {
    const Slice *slice = data;
    call_charge(call, 4 + (slice->end - slice->start) / 4);
    return text_layout_slice(slice->layout, slice->start, slice->end, true, arena);
}

const TextLayout *listing_slice(const Call *call, const Listing *listing, const TextLayout *layout,
                                size_t start, size_t end) {
    const TextIndex *index = layout->index;
    if (start == 0 && end >= index->lines[index->line_count - 1].end) {
        return layout;
    }
    Slice slice = {layout, start, end};
    return code_cache_get(call, listing->cache, make_slice, &slice,
                          (CacheKey){{(const char *)&slice, sizeof slice}, str_from("")}, listing->lasts);
}
