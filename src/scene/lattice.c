#include "scene/lattice.h"

#include "base/utf8.h"

Lattice *lattice_create(const Call *call, size_t rows, size_t cells) {
    call_charge(call, rows + cells / 4);
    Lattice *lattice = ARENA_NEW(call->arena, Lattice);
    lattice->row_starts = arena_array(call->arena, rows + 1, sizeof *lattice->row_starts);
    lattice->cells = arena_array(call->arena, cells, sizeof *lattice->cells);
    return lattice;
}

void lattice_end_row(Lattice *lattice, size_t length) {
    lattice->row_starts[lattice->height + 1] = lattice->row_starts[lattice->height] + length;
    lattice->height++;
    lattice->width = length > lattice->width ? length : lattice->width;
}

/* The character's slot, or the empty one that it would take. */
static uint32_t *find_slot(const Call *call, const Lattice *lattice, Str text) {
    for (size_t at = (size_t)str_hash(text);; at++) {
        uint32_t *slot = &lattice->slots[at & (lattice->slot_count - 1)];
        if (!*slot || str_equal(lattice->characters.items[*slot - 1].text, text)) {
            return slot;
        }
        call_charge(call, 1);
    }
}

static void resize_slots(const Call *call, Lattice *lattice, size_t count) {
    lattice->slots = arena_array(call->arena, count, sizeof *lattice->slots);
    lattice->slot_count = count;
    for (size_t i = 0; i < lattice->characters.count; i++) {
        *find_slot(call, lattice, lattice->characters.items[i].text) = (uint32_t)i + 1;
    }
}

static uint32_t place_character(const Call *call, Lattice *lattice, Str text, size_t column) {
    uint32_t *slot = find_slot(call, lattice, text);
    if (*slot) {
        return *slot - 1;
    }
    ARENA_PUSH(call->arena, lattice->characters, ((LatticeCharacter){text, lattice->height + 1, column + 1}));
    *slot = (uint32_t)lattice->characters.count;
    if (lattice->characters.count * 2 > lattice->slot_count) {
        resize_slots(call, lattice, lattice->slot_count * 2);
    }
    return (uint32_t)lattice->characters.count - 1;
}

Lattice *lattice_from_text(const Call *call, Str text) {
    size_t lines = 1;
    for (size_t i = 0; i < text.length; i++) {
        lines += text.data[i] == '\n';
    }
    Lattice *lattice = lattice_create(call, lines, text.length);
    resize_slots(call, lattice, text.length < 64 ? 8 : 128);
    uint32_t *next = lattice->cells;
    size_t column = 0;
    for (size_t offset = 0; offset < text.length;) {
        Str character = utf8_next_grapheme(text, &offset);
        if (character.data[character.length - 1] == '\n') { /* CR LF is one character */
            lattice_end_row(lattice, column);
            column = 0;
        } else {
            *next++ = place_character(call, lattice, character, column++);
        }
    }
    if (column > 0) {
        lattice_end_row(lattice, column);
    }
    return lattice;
}

Span call_property_span(const Call *call, int property) {
    const Node *node = call->data;
    const Expr *written = node->values[property];
    return written && written->span.source ? written->span : call->span;
}

static _Noreturn void fail_on_character(const Call *call, const Legend *legend,
                                        const LatticeCharacter *character) {
    const Node *node = call->data;
    eval_fail(call->eval, call_property_span(call, legend->text_property),
              "the `legend` has no \"%.*s\", which `%s` has in row %zu, column %zu",
              STR_ARGS(character->text), kind_property(node->kind, legend->text_property)->name,
              character->row, character->column);
}

const uint32_t *legend_apply(const Call *call, const Legend *legend, const Lattice *lattice) {
    size_t count = lattice->characters.count;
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
        uint32_t slot = *find_slot(call, lattice, key);
        if (slot) {
            meanings[slot - 1] = meaning;
            named[slot - 1] = true;
        }
    }
    for (size_t i = 0; i < count; i++) {
        const LatticeCharacter *character = &lattice->characters.items[i];
        if (!named[i] && !str_is(character->text, ".") && !str_is(character->text, " ")) {
            fail_on_character(call, legend, character);
        }
    }
    return meanings;
}
