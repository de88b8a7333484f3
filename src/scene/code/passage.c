/* Finds a string or a line in what a node shows. */
#include "scene/code/passage.h"

#include "base/utf8.h"
#include "scene/kinds/text.h"
#include "text/runs.h"

#include <stdio.h>

static Str span_text_of(Value span) {
    return span.kind == TYPE_STRING ? span.string : items_find(span.items, str_from("text"))->string;
}

Str content_text(const Call *call, Value content) {
    if (content.kind == TYPE_STRING) {
        return content.string;
    }
    size_t length = 0;
    call_charge(call, content.items->count);
    for (size_t i = 0; i < content.items->count; i++) {
        length += span_text_of(content.items->values[i]).length;
    }
    char *text = call_new_string(call, length), *next = text;
    for (size_t i = 0; i < content.items->count; i++) {
        Str part = span_text_of(content.items->values[i]);
        next = part.length ? (char *)memcpy(next, part.data, part.length) + part.length : next;
    }
    return (Str){text, length};
}

Value derive_text_passages(const Call *call) {
    TextRequest request = text_request(call);
    request.indexed = true;
    Passage passage = {content_text(call, call->args[0]), text_request_layout(call, &request), 0};
    Passages passages = {1, {arena_copy(call->arena, &passage, sizeof passage)}, {1}};
    return value_internal(arena_copy(call->arena, &passages, sizeof passages));
}

static Box box_lerp(Box a, Box b, double u) {
    return (Box){{a.min.x + (b.min.x - a.min.x) * u, a.min.y + (b.min.y - a.min.y) * u},
                 {a.max.x + (b.max.x - a.max.x) * u, a.max.y + (b.max.y - a.max.y) * u}};
}

/* A number between two lines gives a box between theirs, so that it can glide. */
static bool find_line(const Passage *passage, double number, Box *box) {
    const TextIndex *index = passage->layout->index;
    double place = (number_is_whole(number) ? number_round(number) : number) - 1;
    if (place < 0 || place > (double)index->line_count - 1) {
        return false;
    }
    *box = box_lerp(index->lines[(size_t)place].box, index->lines[(size_t)ceil(place)].box,
                    place - floor(place));
    return true;
}

/* `text` with each line ending in `ending`, whether it was LF or CR LF. */
static Str with_line_ends(const Call *call, Str text, const char *ending) {
    char *copy = call_new_string(call, 2 * text.length);
    size_t length = 0;
    for (size_t i = 0; i < text.length; i++) {
        if (text.data[i] == '\n') {
            length -= i > 0 && text.data[i - 1] == '\r';
            for (const char *c = ending; *c; c++) {
                copy[length++] = *c;
            }
        } else {
            copy[length++] = text.data[i];
        }
    }
    return (Str){copy, length};
}

static bool find_string(const Call *call, const Passage *passage, Str wanted, Box *box) {
    static const char *const endings[] = {"\n", "\r\n"};
    call_charge(call, passage->text.length / 16 + wanted.length / 4);
    const char *found = str_find(passage->text, wanted);
    for (size_t i = 0; !found && i < COUNT_OF(endings) && memchr(wanted.data, '\n', wanted.length); i++) {
        wanted = with_line_ends(call, wanted, endings[i]);
        found = str_find(passage->text, wanted);
    }
    if (found) {
        size_t start = (size_t)(found - passage->text.data);
        *box = text_layout_range_box(passage->layout, start, start + wanted.length);
    }
    return found != NULL;
}

static _Noreturn void fail_to_locate(const Call *call, const Passage *passage, Value wanted) {
    const Node *node = call->data;
    const char *name = node->name ? node->name : node->kind->name;
    if (wanted.kind == TYPE_NUMBER) {
        char number[NUMBER_TEXT_SIZE];
        size_t count = passage->layout->index->line_count;
        call_fail(call, "`%s` has no line %s: it has %zu, counted from 1", name,
                  number_text(wanted.number, number), count);
    }
    Buffer text = {0};
    char shown[128];
    value_describe(wanted, &text);
    (void)snprintf(shown, sizeof shown, "%s", buffer_text(&text));
    shown[utf8_valid_prefix(str_from(shown))] = '\0';
    buffer_free(&text);
    call_fail(
        call, "`locate` finds no %s in `%s`%s", shown, name,
        node->values[TEXT_CONTENT]->changes
            ? "; while it isn't there, hide what reads this, with `opacity`, `visible`, `start` or `end`"
            : "");
}

/* What only one side of an edit holds is where that side has it, from the edit's first moment to its last. */
Value place_locate(const Call *call) {
    const Passages *passages = call->args[1].internal;
    Value wanted = call->args[2];
    if (wanted.kind == TYPE_STRING && wanted.string.length == 0) {
        call_fail(call, "`locate` can't look for an empty string");
    }
    bool found = false;
    Box blend = {0};
    for (size_t i = 0; i < passages->count; i++) {
        const Passage *passage = passages->items[i];
        Box box;
        if (wanted.kind == TYPE_STRING ? find_string(call, passage, wanted.string, &box)
                                       : find_line(passage, wanted.number, &box)) {
            box.min.x += passage->indent;
            box.max.x += passage->indent;
            blend = found ? box_lerp(blend, box, passages->progress[i]) : box;
            found = true;
        }
    }
    if (!found) {
        fail_to_locate(call, passages->items[passages->count - 1], wanted);
    }
    blend = matrix_apply_box(call->args[0].internal, blend);
    return value_internal(arena_copy(call->arena, &blend, sizeof blend));
}
