/* Reads JSON in one pass. It is our own code because cJSON keeps no places, names no causes, and lets
 * mistakes such as `01` and `\u0000` through; making up for that takes a second parser. */
#include "base/json.h"

#include "base/limits.h"
#include "base/number.h"
#include "base/utf8.h"

#include <float.h>
#include <stdlib.h>

#define DIGITS "0123456789"
/* Room for a map's cells and all else in it. A file of the largest size could hold 33 million, whose tree
 * takes seconds to make. */
#define MOST_ITEMS 12000000

#define TEXT_OF(number) #number
#define NUMBER_TEXT(macro) TEXT_OF(macro)

typedef struct {
    Arena *arena;
    JsonFault *fault;
    bool is_output;               /* as for json_parse_output */
    const char *start, *at, *end; /* a NUL stands at `end` */
    size_t items_left;
} JsonReader;

static uint32_t offset_of(const JsonReader *reader, const char *at) {
    return (uint32_t)(at - reader->start);
}

static bool fail(const JsonReader *reader, const char *start, size_t length, const char *message) {
    uint32_t offset = offset_of(reader, start);
    *reader->fault = (JsonFault){offset, offset + (uint32_t)length, message};
    return false;
}

static bool fail_expecting(const JsonReader *reader, const char *expectation) {
    const char *at = reader->at;
    size_t length = 0;
    int32_t found = utf8_next((Str){at, (size_t)(reader->end - at)}, &length);
    if (strncmp(at, "```", 3) == 0) {
        return fail(reader, at, 3, "a Markdown code fence is no part of JSON; remove the fences");
    }
    if (found >= 0x2018 && found <= 0x201f) {
        return fail(reader, at, length, "JSON strings take straight double quotes, not curly ones");
    }
    if (found == 0xa0) {
        return fail(reader, at, length, "JSON does not allow a no-break space (U+00A0); type a plain one");
    }
    if (at[0] == '#' || (at[0] == '/' && (at[1] == '/' || at[1] == '*'))) {
        return fail(reader, at, at[0] == '#' ? 1 : 2, "JSON does not allow comments");
    }
    return fail(reader, at, length,
                at[0] == '\'' ? "JSON strings take double quotes, not single ones" : expectation);
}

static void skip_space(JsonReader *reader) {
    while (*reader->at == ' ' || *reader->at == '\n' || *reader->at == '\t' || *reader->at == '\r') {
        reader->at++;
    }
}

/* The value of the `\uXXXX` at `at`, or -1. */
static long escaped_unit(const char *at) {
    if (at[0] != '\\' || at[1] != 'u') {
        return -1;
    }
    long unit = 0;
    for (int i = 2; i < 6; i++) {
        char digit = char_lower(at[i]);
        if (!(digit >= '0' && digit <= '9') && !(digit >= 'a' && digit <= 'f')) {
            return -1;
        }
        unit = unit * 16 + (digit <= '9' ? digit - '0' : digit - 'a' + 10);
    }
    return unit;
}

/* Writes the character at `*out`, and steps past it. It is never longer than its escape. */
static bool read_escape(JsonReader *reader, char **out) {
    static const char letters[] = "\"\\/bfnrt", meanings[] = "\"\\/\b\f\n\r\t";
    const char *at = reader->at;
    const char *letter = at[1] ? strchr(letters, at[1]) : NULL;
    if (letter) {
        *(*out)++ = meanings[letter - letters];
        reader->at += 2;
        return true;
    }
    long unit = escaped_unit(at);
    if (unit < 0) {
        return fail(reader, at, 1,
                    at[1] == 'u' ? "`\\u` needs four hex digits"
                                 : "JSON has no such escape; write a backslash as `\\\\`");
    }
    if (unit == 0) {
        reader->at += 6;
        return reader->is_output || fail(reader, at, 6, "a string cannot hold a NUL character");
    }
    long low = (unit & 0xfc00) == 0xd800 ? escaped_unit(at + 6) : 0;
    bool paired = (low & 0xfc00) == 0xdc00;
    if ((unit & 0xf800) == 0xd800 && !paired && !reader->is_output) {
        return fail(reader, at, 6, "half of a surrogate pair is not a character");
    }
    *out += utf8_encode((int32_t)(paired ? 0x10000 + (unit & 0x3ff) * 0x400 + (low & 0x3ff) : unit), *out);
    reader->at += paired ? 12 : 6;
    return true;
}

/* The bytes before the closing quote, or before the end of the line if there is none. */
static size_t written_length(const char *text) {
    size_t length = 0;
    while (text[length] && text[length] != '"' && text[length] != '\n') {
        length += text[length] == '\\' && text[length + 1] ? 2 : 1;
    }
    return length;
}

static bool read_string(JsonReader *reader, const char **string) {
    const char *open = reader->at++;
    size_t length = written_length(reader->at);
    char *out = arena_alloc(reader->arena, length + 1);
    if (!out) {
        return false;
    }
    *string = out;
    for (const char *close = reader->at + length; reader->at < close;) {
        if (*reader->at != '\\') {
            *out++ = *reader->at++; /* raw tabs pass, because Aseprite writes them */
        } else if (!read_escape(reader, &out)) {
            return false;
        }
    }
    if (*reader->at != '"') {
        return fail(reader, open, 1, "this string is not closed on its line");
    }
    reader->at++;
    return true;
}

/* What a number or a bare word may hold, right or wrong, so that an error covers all of it. */
static bool is_word_byte(char c) {
    return (c >= '0' && c <= '9') || (char_lower(c) >= 'a' && char_lower(c) <= 'z') || c == '_' || c == '+' ||
           c == '-' || c == '.';
}

static bool is_json_number(Str word, double *value) {
    const char *digits = word.data + (word.data[0] == '-');
    size_t whole = strspn(digits, DIGITS);
    bool bare_point = digits[whole] == '.' && strspn(digits + whole + 1, DIGITS) == 0;
    return whole > 0 && (whole == 1 || digits[0] != '0') && !bare_point &&
           number_scan(word, value) == word.length;
}

/* A number, `true`, `false` or `null`. */
static bool read_word(JsonReader *reader, Json *json) {
    Str word = {reader->at, 0};
    while (is_word_byte(word.data[word.length])) {
        word.length++;
    }
    if (word.length == 0) {
        return fail_expecting(reader, "expected a JSON value");
    }
    reader->at += word.length;
    const char *problem = NULL;
    if (is_json_number(word, &json->number)) {
        json->type = JSON_NUMBER;
        problem = isfinite(json->number) ? NULL : "this number is too large";
    } else if (str_is(word, "true") || str_is(word, "false")) {
        json->type = JSON_BOOL;
        json->boolean = str_is(word, "true");
    } else if (str_is(word, "null")) {
        json->type = JSON_NULL;
    } else if (str_is(word, "NaN") || str_is(word, "Infinity") || str_is(word, "-Infinity")) {
        problem = "JSON has no NaN or Infinity";
    } else if (strchr(DIGITS "+-.", word.data[0])) {
        problem = "this is not a JSON number, such as 12, -0.5 or 1e3";
    } else {
        problem =
            "expected a JSON value; text goes in double quotes, and true, false and null are lower case";
    }
    return !problem || fail(reader, word.data, word.length, problem);
}

static bool read_key(JsonReader *reader, Json *member) {
    if (*reader->at != '"') {
        return fail_expecting(reader, "expected a key in double quotes");
    }
    member->key_start = offset_of(reader, reader->at);
    if (!read_string(reader, &member->key)) {
        return false;
    }
    member->key_end = offset_of(reader, reader->at);
    skip_space(reader);
    if (*reader->at != ':') {
        return fail_expecting(reader, "expected `:` after the key");
    }
    reader->at++;
    return true;
}

static bool read_value(JsonReader *reader, Json *json, int depth);

/* An item of an array, or a member of an object. NULL on failure. */
static Json *read_item(JsonReader *reader, Json *container, int depth) {
    if (reader->items_left == 0) {
        fail(reader, reader->at, 1, "this JSON passes the limit of " NUMBER_TEXT(MOST_ITEMS) " values");
        return NULL;
    }
    reader->items_left--;
    Json *item = ARENA_NEW(reader->arena, Json);
    if (!item) {
        return NULL;
    }
    if (container->type == JSON_ARRAY) {
        item->key_start = container->key_start;
        item->key_end = container->key_end;
    } else if (!read_key(reader, item)) {
        return NULL;
    } else if (!container->key && container->count == 0) {
        container->key_start = item->key_start;
        container->key_end = item->key_end;
    }
    container->count++;
    return read_value(reader, item, depth) ? item : NULL;
}

static bool read_container(JsonReader *reader, Json *json, int depth) {
    const char *open = reader->at++;
    bool object = *open == '{';
    if (depth > LIMIT_NESTING) {
        return fail(reader, open, 1, "JSON is nested more than " NUMBER_TEXT(LIMIT_NESTING) " deep");
    }
    json->type = object ? JSON_OBJECT : JSON_ARRAY;
    const Json **link = &json->first;
    const char *comma = NULL;
    for (bool wants_item = true;; wants_item = !wants_item) {
        skip_space(reader);
        if (reader->at == reader->end) {
            return fail(reader, open, 1, object ? "this `{` is never closed" : "this `[` is never closed");
        }
        if (*reader->at == (object ? '}' : ']')) {
            reader->at++;
            return !(wants_item && comma) || fail(reader, comma, 1, "JSON does not allow a trailing comma");
        }
        if (wants_item) {
            Json *item = read_item(reader, json, depth);
            if (!item) {
                return false;
            }
            *link = item;
            link = &item->next;
        } else if (*reader->at == ',') {
            comma = reader->at++;
        } else {
            return fail_expecting(reader, object ? "expected `,` or `}`" : "expected `,` or `]`");
        }
    }
}

static bool read_value(JsonReader *reader, Json *json, int depth) {
    skip_space(reader);
    json->start = offset_of(reader, reader->at);
    if (*reader->at == '{' || *reader->at == '[') {
        return read_container(reader, json, depth + 1);
    }
    if (*reader->at == '"') {
        json->type = JSON_STRING;
        return read_string(reader, &json->string);
    }
    return read_word(reader, json);
}

static bool read_document(JsonReader *reader, Json *root) {
    skip_space(reader);
    if (reader->at == reader->end) {
        return fail(reader, reader->start, 0, "expected a JSON value, but the file is empty");
    }
    if (!read_value(reader, root, 0)) {
        return false;
    }
    skip_space(reader);
    return reader->at == reader->end ||
           fail_expecting(reader, *reader->at == '{'
                                      ? "unexpected text after the JSON value; put several in one list"
                                      : "unexpected text after the JSON value");
}

static const Json *parse(Str text, bool is_output, size_t most_items, Arena *arena, JsonFault *fault) {
    *fault = (JsonFault){0};
    Json *root = ARENA_NEW(arena, Json);
    JsonReader reader = {arena, fault, is_output, text.data, text.data, text.data + text.length, most_items};
    return root && read_document(&reader, root) ? root : NULL;
}

static const Json *read_source(const Source *source, size_t most_items, Arena *arena,
                               Diagnostics *diagnostics) {
    JsonFault fault;
    const Json *root = parse(source->text, false, most_items, arena, &fault);
    if (!root) {
        json_fault_report(&fault, source, SEVERITY_ERROR, diagnostics);
    }
    return root;
}

const Json *json_read(const Source *source, Arena *arena, Diagnostics *diagnostics) {
    return read_source(source, SIZE_MAX, arena, diagnostics);
}

const Json *json_read_bounded(const Source *source, Arena *arena, Diagnostics *diagnostics) {
    return read_source(source, MOST_ITEMS, arena, diagnostics);
}

const Json *json_parse_output(Str text, Arena *arena, JsonFault *fault) {
    return parse(text, true, MOST_ITEMS, arena, fault);
}

Diagnostic *json_fault_report(const JsonFault *fault, const Source *source, Severity severity,
                              Diagnostics *diagnostics) {
    if (!fault->message) {
        report_no_memory(diagnostics);
        return NULL;
    }
    return report(diagnostics, severity, (Span){source, fault->start, fault->end}, "%s", fault->message);
}

const Json *json_member(const Json *object, const char *key) {
    const Json *member = object->type == JSON_OBJECT ? object->first : NULL;
    while (member && strcmp(member->key, key) != 0) {
        member = member->next;
    }
    return member;
}

static bool has_members_of(const Json *object, const Json *other) {
    for (const Json *member = other->first; member; member = member->next) {
        const Json *own = json_member(object, member->key);
        if (!own || !json_equal(own, member)) {
            return false;
        }
    }
    return true;
}

static bool items_equal(const Json *a, const Json *b) {
    while (a && b && json_equal(a, b)) {
        a = a->next;
        b = b->next;
    }
    return !a && !b;
}

bool json_equal(const Json *a, const Json *b) {
    if (a->type != b->type) {
        return false;
    }
    switch (a->type) {
    case JSON_BOOL:
        return a->boolean == b->boolean;
    case JSON_NUMBER:
        return fabs(a->number - b->number) <= fmax(fabs(a->number), fabs(b->number)) * DBL_EPSILON;
    case JSON_STRING:
        return strcmp(a->string, b->string) == 0;
    case JSON_ARRAY:
        return items_equal(a->first, b->first);
    case JSON_OBJECT:
        return has_members_of(a, b) && has_members_of(b, a);
    default:
        return true;
    }
}
