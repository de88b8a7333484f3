/* Reads text as rows of tiles, and looks each character up in a legend. */
#include "scene/kinds/tile_rows.h"

#include "base/utf8.h"

TileRows *tile_rows_create(const Call *call, size_t rows, size_t cells) {
    call_charge(call, rows + cells / 4);
    TileRows *tile_rows = ARENA_NEW(call->arena, TileRows);
    tile_rows->row_starts = arena_array(call->arena, rows + 1, sizeof *tile_rows->row_starts);
    tile_rows->cells = arena_array(call->arena, cells, sizeof *tile_rows->cells);
    return tile_rows;
}

void tile_rows_end_row(TileRows *tile_rows, size_t length) {
    tile_rows->row_starts[tile_rows->height + 1] = tile_rows->row_starts[tile_rows->height] + length;
    tile_rows->height++;
    tile_rows->width = length > tile_rows->width ? length : tile_rows->width;
}

/* The character's slot, or the empty one that it would take. */
static uint32_t *find_slot(const Call *call, const TileRows *tile_rows, Str text) {
    for (size_t at = (size_t)str_hash(text);; at++) {
        uint32_t *slot = &tile_rows->slots[at & (tile_rows->slot_count - 1)];
        if (!*slot || str_equal(tile_rows->characters.items[*slot - 1].text, text)) {
            return slot;
        }
        call_charge(call, 1);
    }
}

static void resize_slots(const Call *call, TileRows *tile_rows, size_t count) {
    tile_rows->slots = arena_array(call->arena, count, sizeof *tile_rows->slots);
    tile_rows->slot_count = count;
    for (size_t i = 0; i < tile_rows->characters.count; i++) {
        *find_slot(call, tile_rows, tile_rows->characters.items[i].text) = (uint32_t)i + 1;
    }
}

static uint32_t place_character(const Call *call, TileRows *tile_rows, Str text, size_t column) {
    uint32_t *slot = find_slot(call, tile_rows, text);
    if (*slot) {
        return *slot - 1;
    }
    ARENA_PUSH(call->arena, tile_rows->characters,
               ((TileCharacter){text, tile_rows->height + 1, column + 1}));
    *slot = (uint32_t)tile_rows->characters.count;
    if (tile_rows->characters.count * 2 > tile_rows->slot_count) {
        resize_slots(call, tile_rows, tile_rows->slot_count * 2);
    }
    return (uint32_t)tile_rows->characters.count - 1;
}

TileRows *tile_rows_from_text(const Call *call, Str text) {
    size_t lines = 1;
    for (size_t i = 0; i < text.length; i++) {
        lines += text.data[i] == '\n';
    }
    TileRows *tile_rows = tile_rows_create(call, lines, text.length);
    resize_slots(call, tile_rows, text.length < 64 ? 8 : 128);
    uint32_t *next = tile_rows->cells;
    size_t column = 0;
    for (size_t offset = 0; offset < text.length;) {
        Str character = utf8_next_grapheme(text, &offset);
        if (character.data[character.length - 1] == '\n') { /* CR LF is one character */
            tile_rows_end_row(tile_rows, column);
            column = 0;
        } else {
            *next++ = place_character(call, tile_rows, character, column++);
        }
    }
    if (column > 0) {
        tile_rows_end_row(tile_rows, column);
    }
    return tile_rows;
}

Span call_property_span(const Call *call, int property) {
    const Node *node = call->data;
    const Expr *written = node->values[property];
    return written && written->span.source ? written->span : call->span;
}

static _Noreturn void fail_on_character(const Call *call, const Legend *legend,
                                        const TileCharacter *character) {
    const Node *node = call->data;
    eval_fail(call->eval, call_property_span(call, legend->text_property),
              "the `legend` has no \"%.*s\", which `%s` has in row %zu, column %zu",
              STR_ARGS(character->text), kind_property(node->kind, legend->text_property)->name,
              character->row, character->column);
}

const uint32_t *legend_apply(const Call *call, const Legend *legend, const TileRows *tile_rows) {
    size_t count = tile_rows->characters.count;
    call_charge(call, count + legend->record->count);
    uint32_t *meanings = arena_array(call->arena, count, sizeof *meanings);
    bool *named = arena_array(call->arena, count, sizeof *named);
    for (size_t i = 0; i < legend->record->count; i++) {
        Str key = legend->record->keys[i];
        call_charge(call, key.length / 16);
        if (utf8_grapheme_count(key) != 1) {
            eval_fail(call->eval, call_property_span(call, legend->property),
                      "each key of `legend` must be one character, but one is \"%.*s\"", STR_ARGS(key));
        }
        uint32_t meaning = legend->read(call, key, legend->record->values[i]);
        uint32_t slot = *find_slot(call, tile_rows, key);
        if (slot) {
            meanings[slot - 1] = meaning;
            named[slot - 1] = true;
        }
    }
    for (size_t i = 0; i < count; i++) {
        const TileCharacter *character = &tile_rows->characters.items[i];
        if (!named[i] && !str_is(character->text, ".") && !str_is(character->text, " ")) {
            fail_on_character(call, legend, character);
        }
    }
    return meanings;
}
