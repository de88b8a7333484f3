/* The built-in functions on lists and strings. */
#include "base/limits.h"
#include "base/number.h"
#include "base/utf8.h"
#include "scene/builtins/groups.h"

double range_count(const Call *call, double *first, double *step) {
    double end = call->args[call->count > 1].number;
    *first = call->count > 1 ? call->args[0].number : 0;
    *step = call->count > 2 ? call->args[2].number : 1;
    if (number_equal(*step, 0)) {
        call_fail(call, "the step of a `range` cannot be 0");
    }
    /* An item within the tolerance of the end is the end, and so is left out. */
    double reach = (*step > 0 ? end - *first : *first - end) - NUMBER_TOLERANCE;
    return reach > 0 ? ceil(reach / fabs(*step)) : 0;
}

static Value call_range(const Call *call) {
    double first, step;
    Items *items = call_new_items(call, range_count(call, &first, &step));
    for (size_t i = 0; i < items->count; i++) {
        items->values[i] = value_number(first + (double)i * step);
    }
    return value_list(items);
}

static size_t index_argument(const Call *call, size_t argument, size_t lowest, size_t highest) {
    return (size_t)number_clamp(number_floor(call->args[argument].number), (double)lowest, (double)highest);
}

static size_t skip_graphemes(Str text, size_t offset, size_t count) {
    for (; count > 0 && offset < text.length; count--) {
        utf8_next_grapheme(text, &offset);
    }
    return offset;
}

static Value call_slice_string(const Call *call) {
    Str text = call->args[0].string;
    size_t from = index_argument(call, 1, 0, text.length), to = index_argument(call, 2, from, text.length);
    size_t start = skip_graphemes(text, 0, from), end = skip_graphemes(text, start, to - from);
    call_charge(call, end / 4);
    return value_string(end > start ? (Str){text.data + start, end - start} : str_from(""));
}

static Value call_slice_list(const Call *call) {
    const Items *list = call->args[0].items;
    size_t from = index_argument(call, 1, 0, list->count), to = index_argument(call, 2, from, list->count);
    Items *part = call_new_items(call, (double)(to - from));
    memcpy(part->values, list->values + from, part->count * sizeof(Value));
    return value_list(part);
}

static Value call_len(const Call *call) {
    if (call->args[0].kind != TYPE_STRING) {
        return value_number((double)call->args[0].items->count);
    }
    call_charge(call, value_walk_work(call->args[0]));
    return value_number((double)utf8_grapheme_count(call->args[0].string));
}

static Value call_sum_numbers(const Call *call) {
    const Items *list = call->args[0].items;
    call_charge(call, list->count);
    double total = 0;
    for (size_t i = 0; i < list->count; i++) {
        total += list->values[i].number;
    }
    return value_number(total);
}

static Value call_sum_angles(const Call *call) {
    return value_angle(call_sum_numbers(call).number);
}

static Value call_sum_vectors(const Call *call) {
    const Items *list = call->args[0].items;
    call_charge(call, list->count);
    Vec2 total = {0, 0};
    for (size_t i = 0; i < list->count; i++) {
        total.x += list->values[i].vector.x;
        total.y += list->values[i].vector.y;
    }
    return value_vector(total.x, total.y);
}

/* The order of UTF-8 bytes is that of code points. */
static bool is_lower(const Call *call, const Value *a, const Value *b) {
    if (a->kind != TYPE_STRING) {
        return a->number < b->number;
    }
    size_t shared = a->string.length < b->string.length ? a->string.length : b->string.length;
    call_charge(call, shared / 16);
    int order = shared ? memcmp(a->string.data, b->string.data, shared) : 0;
    return order ? order < 0 : a->string.length < b->string.length;
}

typedef bool Order(const Call *call, const Value *a, const Value *b);

/* Not qsort, which need not be stable and cannot be left by longjmp. `spare` holds half of `count`. */
static void merge_sort(const Call *call, Value *values, size_t count, Value *spare, Order *comes_before) {
    if (count < 2) {
        return;
    }
    size_t half = count / 2;
    call_charge(call, count);
    merge_sort(call, values, half, spare, comes_before);
    merge_sort(call, values + half, count - half, spare, comes_before);
    memcpy(spare, values, half * sizeof *spare);
    for (size_t left = 0, right = half, next = 0; left < half; next++) {
        bool take_right = right < count && comes_before(call, &values[right], &spare[left]);
        values[next] = take_right ? values[right++] : spare[left++];
    }
}

static Value call_sort(const Call *call) {
    const Items *list = call->args[0].items;
    Items *sorted = call_new_items(call, (double)list->count);
    memcpy(sorted->values, list->values, list->count * sizeof(Value));
    merge_sort(call, sorted->values, sorted->count, arena_array(call->arena, list->count / 2, sizeof(Value)),
               is_lower);
    return value_list(sorted);
}

/* While records are sorted, each value points to one of these. */
typedef struct {
    Value key, record;
} Keyed;

/* Missing values go last, as in a spreadsheet. */
static bool has_lower_key(const Call *call, const Value *a, const Value *b) {
    const Value *first = &((const Keyed *)a->internal)->key, *second = &((const Keyed *)b->internal)->key;
    return first->kind != TYPE_NULL && (second->kind == TYPE_NULL || is_lower(call, first, second));
}

static Value sort_key(const Call *call, Value record, size_t index) {
    Str name = call->args[1].string;
    if (record.kind != TYPE_RECORD) {
        call_fail(call, "`sort` with a key takes a list of records, but the item at index %zu is not one",
                  index);
    }
    const Items *fields = record.items;
    size_t work = 1, position = key_position(fields->keys, fields->count, name, &work);
    call_charge(call, work);
    if (position == fields->count) {
        call_fail(call, "the record at index %zu has no field `%.*s` to sort by", index, STR_ARGS(name));
    }
    return fields->values[position];
}

static Value call_sort_records(const Call *call) {
    const Items *list = call->args[0].items;
    Items *sorted = call_new_items(call, (double)list->count);
    Keyed *keyed = arena_array(call->arena, list->count, sizeof *keyed);
    TypeKind shared = TYPE_NULL;
    for (size_t i = 0; i < list->count; i++) {
        keyed[i] = (Keyed){sort_key(call, list->values[i], i), list->values[i]};
        sorted->values[i] = value_internal(&keyed[i]);
        TypeKind kind = keyed[i].key.kind;
        shared = shared == TYPE_NULL ? kind : shared;
        if (kind != TYPE_NULL &&
            (kind != shared || (kind != TYPE_NUMBER && kind != TYPE_ANGLE && kind != TYPE_STRING))) {
            call_fail(call,
                      "to sort by `%.*s`, it must hold only numbers, only angles or only strings, but the "
                      "record at index %zu doesn't fit",
                      STR_ARGS(call->args[1].string), i);
        }
    }
    merge_sort(call, sorted->values, sorted->count, arena_array(call->arena, list->count / 2, sizeof(Value)),
               has_lower_key);
    for (size_t i = 0; i < list->count; i++) {
        sorted->values[i] = ((const Keyed *)sorted->values[i].internal)->record;
    }
    return value_list(sorted);
}

static Value call_reverse(const Call *call) {
    const Items *list = call->args[0].items;
    Items *reversed = call_new_items(call, (double)list->count);
    for (size_t i = 0; i < list->count; i++) {
        reversed->values[i] = list->values[list->count - 1 - i];
    }
    return value_list(reversed);
}

/* Dividing by a power of ten gives the double that is nearest to 0.3, which multiplying by 0.1 does not. */
static double times_power_of_ten(double value, double exponent) {
    return exponent < 0 ? value / pow(10, -exponent) : value * pow(10, exponent);
}

static Value call_ticks(const Call *call) {
    double from = call->args[0].number, to = call->args[1].number;
    double about = call->count > 2 ? call->args[2].number : 5;
    if (about < 1) {
        call_fail(call, "`ticks` needs a count of at least 1");
    }
    double low = fmin(from, to), high = fmax(from, to), rough = (high - low) / about;
    if (rough <= 1e-14 * fmax(fabs(low), fabs(high)) ||
        rough < 1e-300) { /* no step would change the number */
        Items *only = call_new_items(call, 1);
        only->values[0] = value_number(from);
        return value_list(only);
    }
    /* The step is the round number nearest to `rough` by ratio. */
    double exponent = floor(log10(rough)), ratio = times_power_of_ten(rough, -exponent);
    double digit = ratio >= sqrt(50) ? 10 : ratio >= sqrt(10) ? 5 : ratio >= sqrt(2) ? 2 : 1;
    double first = number_floor(times_power_of_ten(low / digit, -exponent));
    double last = number_ceil(times_power_of_ten(high / digit, -exponent));
    if (!isfinite(times_power_of_ten((fabs(first) + fabs(last)) * digit, exponent))) {
        call_fail(call, "these ends are too large for `ticks`");
    }
    Items *ticks = call_new_items(call, last - first + 1);
    for (size_t i = 0; i < ticks->count; i++) {
        double steps = from < to ? first + (double)i : last - (double)i;
        ticks->values[i] = value_number(times_power_of_ten(steps * digit, exponent));
    }
    return value_list(ticks);
}

static Value split_graphemes(const Call *call, Str text) {
    Items *parts = call_new_items(call, (double)utf8_grapheme_count(text));
    for (size_t i = 0, offset = 0; i < parts->count; i++) {
        parts->values[i] = value_string(utf8_next_grapheme(text, &offset));
    }
    return value_list(parts);
}

/* The text up to the next separator. After the last part, `*offset` is past the end. */
static Str next_part(Str text, Str separator, size_t *offset) {
    Str rest = *offset < text.length ? (Str){text.data + *offset, text.length - *offset} : str_from("");
    const char *found = str_find(rest, separator);
    Str part = {rest.data, found ? (size_t)(found - rest.data) : rest.length};
    *offset += part.length + separator.length;
    return part;
}

static Value call_split(const Call *call) {
    Str text = call->args[0].string, separator = call->count > 1 ? call->args[1].string : str_from("");
    call_charge(call, text.length / (separator.length ? 16 : 2));
    if (separator.length == 0) {
        return split_graphemes(call, text);
    }
    size_t count = 0;
    for (size_t offset = 0; offset <= text.length; count++) {
        next_part(text, separator, &offset);
    }
    Items *parts = call_new_items(call, (double)count);
    for (size_t i = 0, offset = 0; i < count; i++) {
        parts->values[i] = value_string(next_part(text, separator, &offset));
    }
    return value_list(parts);
}

static Value call_repeat(const Call *call) {
    Str text = call->args[0].string;
    size_t count =
        text.length ? (size_t)number_clamp(number_floor(call->args[1].number), 0, LIMIT_STRING_BYTES + 1) : 0;
    char *repeated = call_new_string(call, count * text.length);
    for (size_t i = 0; i < count; i++) {
        memcpy(repeated + i * text.length, text.data, text.length);
    }
    return value_string((Str){repeated, count * text.length});
}

const Builtin list_builtins[] = {
    {"range", "n>N", .function = call_range, .usage = "range([from, ]to[, step])",
     .doc = "A list of the numbers from `from` up to but not including `to`, `step` apart. By default `from` "
            "is 0 and `step` is 1, so `range(3)` is `[0, 1, 2]`.",
     .constant_arguments = 0x1},
    {"range", "nn>N", .function = call_range, .constant_arguments = 0x3},
    {"range", "nnn>N", .function = call_range, .constant_arguments = 0x7},
    {"ticks", "nn>N", .function = call_ticks, .usage = "ticks(lo, hi[, about])",
     .doc = "Round numbers for an axis that covers `lo` to `hi`, in about that many steps (5 by default) of "
            "1, 2 or 5 times a power of ten: `ticks(0, 87)` is `[0, 20, 40, 60, 80, 100]`.",
     .constant_arguments = 0x3},
    {"ticks", "nnn>N", .function = call_ticks, .constant_arguments = 0x7},
    {"slice", "snn>s", .function = call_slice_string, .usage = "slice(x, from, to)",
     .doc = "The part of a string or list from `from` up to but not including `to`: `slice(\"hello\", 1, 3)` "
            "is `\"el\"`. Both are rounded down, and kept within its length."},
    {"slice", "lnn>1", .function = call_slice_list, .constant_arguments = 0x6},
    {"repeat", "sn>s", .function = call_repeat, .usage = "repeat(string, count)",
     .doc = "The string that many times over; `count` is rounded down."},
    {"len", "s>n", .function = call_len, .usage = "len(x)",
     .doc = "The number of items in a list, or of characters in a string. An emoji, or a letter with its "
            "accents, counts as one."},
    {"len", "l>n", .function = call_len},
    {"sum", "N>n", .function = call_sum_numbers, .usage = "sum(list)",
     .doc = "The total of a list of numbers, vectors or angles."},
    {"sum", "V>v", .function = call_sum_vectors},
    {"sum", "A>a", .function = call_sum_angles},
    {"sort", "N>N", .function = call_sort, .usage = "sort(list[, key])",
     .doc =
         "The list in rising order. It takes numbers, angles or strings, which are ordered by code point. "
         "With a key, it orders records by that field: equal ones keep their order, and `null` comes last."},
    {"sort", "S>S", .function = call_sort},
    {"sort", "A>A", .function = call_sort},
    {"sort", "ls>1", .function = call_sort_records},
    {"reverse", "l>1", .function = call_reverse, .usage = "reverse(list)",
     .doc = "The list from its last item to its first."},
    {"split", "ss>S", .function = call_split, .usage = "split(string[, separator])",
     .doc = "A list of the parts between separators: `split(\"a,b\", \",\")` is `[\"a\", \"b\"]`. Without a "
            "separator, a list of the characters.",
     .constant_arguments = 0x3},
    {"split", "s>S", .function = call_split, .constant_arguments = 0x1},
    {0},
};
