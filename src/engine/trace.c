/* The values of the traced expressions, as CSV. */
#include "base/number.h"
#include "base/utf8.h"
#include "engine/state.h"

/* A spreadsheet runs a cell that starts like this, unless it is a plain number. */
static bool looks_like_formula(Str text) {
    size_t first = 0;
    while (first < text.length && text.data[first] == ' ') {
        first++;
    }
    double number = 0;
    return first < text.length && text.data[first] && strchr("=+-@", text.data[first]) &&
           number_scan(text, &number) != text.length;
}

static void append_text_cell(Buffer *out, Str text, const char *prefix, const char *suffix) {
    Buffer printable = {0};
    utf8_append_printable(&printable, text);
    const char *cell = buffer_text(&printable);
    const char *quote = strpbrk(cell, ",\"") ? "\"" : "";
    buffer_format(out, ",%s%s", quote, prefix);
    for (; *cell; cell++) {
        buffer_append(out, *cell == '"' ? "\"\"" : cell, *cell == '"' ? 2 : 1);
    }
    buffer_format(out, "%s%s", suffix, quote);
    out->failed |= printable.failed;
    buffer_free(&printable);
}

static void append_number_cell(Buffer *out, double number) {
    char text[NUMBER_TEXT_SIZE];
    buffer_format(out, ",%s", number_text(number_equal(number, 0) ? 0 : number, text));
}

static void append_value(Eval *eval, Buffer *out, const Expr *expr) {
    Value value = eval_value(eval, expr);
    if (value.kind == TYPE_NUMBER || value.kind == TYPE_ANGLE) {
        append_number_cell(out, value.number);
    } else if (expr->kind == TYPE_VECTOR) {
        append_number_cell(out, value.vector.x);
        append_number_cell(out, value.vector.y);
    } else if (value.kind == TYPE_COLOR) {
        Pixel pixel = color_to_pixel(value.color);
        buffer_format(out, ",#%02x%02x%02x%02x", pixel & 255, pixel >> 8 & 255, pixel >> 16 & 255,
                      pixel_alpha(pixel));
    } else {
        Call call = {.eval = eval, .arena = eval->arena, .span = expr->span};
        Str text = value_format(&call, value, &(FormatSpec){0});
        append_text_cell(out, text, looks_like_formula(text) ? "'" : "", "");
    }
}

void engine_trace_header(const Engine *engine, Buffer *out) {
    for (size_t i = 0; i < engine->scene->traced.count; i++) {
        const TracedExpr *traced = &engine->scene->traced.items[i];
        bool is_vector = traced->expr->kind == TYPE_VECTOR;
        append_text_cell(out, str_from(traced->text), "", is_vector ? ".x" : "");
        if (is_vector) {
            append_text_cell(out, str_from(traced->text), "", ".y");
        }
    }
}

static void append_traced(Eval *eval, Buffer *out, const TracedExpr *traced) {
    for (size_t i = 0; i < traced->nodes.count; i++) {
        if (!node_exists(eval, traced->nodes.items[i])) {
            buffer_append_text(out, traced->expr->kind == TYPE_VECTOR ? ",," : ",");
            return;
        }
    }
    append_value(eval, out, traced->expr);
}

bool engine_trace_row(Engine *engine, Buffer *out) {
    if (setjmp(engine->failure)) {
        return engine_report_failure(engine);
    }
    engine->eval.operations = 0;
    for (size_t i = 0; i < engine->scene->traced.count; i++) {
        append_traced(&engine->eval, out, &engine->scene->traced.items[i]);
    }
    return !out->failed || report_no_memory(engine->eval.diagnostics);
}
