/* A *field* is the part of a name that says where a frame belongs. All the names of a sequence are the same
 * before it. Each kind of field is tried at each number in one name, until one fits them all. */
#include "reel/order.h"

#include "base/number.h"
#include "reel/names.h"

#include <limits.h>
#include <stdlib.h>

#define DAY_SECONDS 86400

typedef struct {
    double value;
    Str rest;       /* of the stem, after the field */
    Str fraction;   /* of a decimal */
    int copy;       /* the 2 of `9.41.07 AM (2)` */
    bool is_minus;  /* it is written with one */
    bool is_marked; /* a copy that says so, with brackets or the word */
    ListedFile file;
    size_t index; /* among the files */
} Field;

/* These take what they read off the start of `text`, and leave it alone when they fail. */

static void skip(Str *text, size_t length) {
    *text = (Str){text->data + length, text->length - length};
}

static bool take_one_of(Str *text, const char *bytes) {
    bool found = text->length > 0 && strchr(bytes, text->data[0]);
    skip(text, found);
    return found;
}

static bool take_word(Str *text, const char *word) {
    size_t length = strlen(word);
    bool found = text->length >= length && str_is_any_case((Str){text->data, length}, word);
    skip(text, found ? length : 0);
    return found;
}

static size_t count_digits(Str text) {
    size_t count = 0;
    while (count < text.length && is_decimal_digit(text.data[count])) {
        count++;
    }
    return count;
}

/* A whole run of from `least` to `most` digits, which is at most 9. */
static bool take_number(Str *text, size_t least, size_t most, int *number) {
    size_t count = count_digits(*text);
    if (count < least || count > most) {
        return false;
    }
    *number = 0;
    for (size_t i = 0; i < count; i++) {
        *number = *number * 10 + (text->data[i] - '0');
    }
    skip(text, count);
    return true;
}

static bool take_month(Str *text, int *month) {
    static const char *const names[] = {"january",   "february", "march",    "april",
                                        "may",       "june",     "july",     "august",
                                        "september", "october",  "november", "december"};
    for (*month = 1; *month <= 12; ++*month) {
        const char *name = names[*month - 1], brief[] = {name[0], name[1], name[2], '\0'};
        if (take_word(text, name) || take_word(text, brief)) {
            return true;
        }
    }
    return take_number(text, 1, 2, month);
}

/* `9.41.07`, `09-41-07` or `9.41 PM`. macOS puts a narrow no-break space before the letters. */
static bool take_time(Str *text, double *seconds) {
    Str at = *text;
    int hour, minute, second = 0;
    if (!take_number(&at, 1, 2, &hour) || !take_one_of(&at, ".:-_h") || !take_number(&at, 2, 2, &minute)) {
        return false;
    }
    Str longer = at;
    bool has_seconds = take_one_of(&longer, ".:-_m") && take_number(&longer, 2, 2, &second);
    at = longer = has_seconds ? longer : at;
    if (!take_one_of(&longer, " _-")) {
        take_word(&longer, "\xe2\x80\xaf");
    }
    bool is_am = take_word(&longer, "am") || take_word(&longer, "a.m.");
    bool is_pm = !is_am && (take_word(&longer, "pm") || take_word(&longer, "p.m."));
    if (minute > 59 || second > 60 || (is_am || is_pm ? hour > 12 : hour > 23 || !has_seconds)) {
        return false;
    }
    *seconds = ((is_am || is_pm ? hour % 12 + 12 * is_pm : hour) * 60 + minute) * 60 + second;
    *text = is_am || is_pm ? longer : at;
    return true;
}

/* Screenshots taken within one second end in ` (2)`. */
static void cut_copy_number(Field *field) {
    const char *open = str_find_last(field->rest, '(');
    Str tail = field->rest;
    skip(&tail, open ? (size_t)(open + 1 - tail.data) : 0);
    int copy;
    if (open && take_number(&tail, 1, 9, &copy) && str_is(tail, ")")) {
        field->copy = copy;
        field->rest.length = (size_t)(open - field->rest.data) - (open > field->rest.data && open[-1] == ' ');
    }
}

static bool read_time(Field *field) {
    bool found = take_time(&field->rest, &field->value);
    cut_copy_number(field);
    return found;
}

/* A time may follow, after a word such as " at ". Any other numbers there only break ties. */
static bool finish_date(Field *field, int year, int month, int day) {
    Str at = field->rest;
    while (at.length > 0 && !is_decimal_digit(at.data[0]) && at.data - field->rest.data < 8) {
        skip(&at, 1);
    }
    if (take_time(&at, &field->value)) {
        field->rest = at;
    }
    cut_copy_number(field);
    field->value += (double)((year * 12 + month) * 31 + day) * DAY_SECONDS;
    return year >= 1800 && year < 2200 && month >= 1 && month <= 12 && day >= 1 && day <= 31;
}

#define DATE_PARTS "-_. "

static bool read_year_first(Field *field) {
    Str *at = &field->rest;
    int year, month, day;
    if (take_number(at, 8, 8, &day)) {
        return finish_date(field, day / 10000, day / 100 % 100, day % 100);
    }
    if (!take_number(at, 4, 4, &year) || !take_one_of(at, DATE_PARTS)) {
        return false;
    }
    bool may_lack_day = count_digits(*at) != 1; /* `2024_7` is more likely a counter */
    if (!take_month(at, &month)) {
        return false;
    }
    Str after = *at;
    bool has_day = take_one_of(&after, DATE_PARTS) && take_number(&after, 1, 2, &day);
    *at = has_day ? after : *at;
    return (has_day || may_lack_day) && finish_date(field, year, month, has_day ? day : 1);
}

static bool read_day_first(Field *field) {
    Str *at = &field->rest;
    int year, month, day;
    return take_number(at, 1, 2, &day) && take_one_of(at, DATE_PARTS) && take_month(at, &month) &&
           take_one_of(at, DATE_PARTS) && take_number(at, 4, 4, &year) &&
           finish_date(field, year, month, day);
}

static bool read_month_first(Field *field) {
    Str *at = &field->rest;
    int year, month, day = 1;
    if (!take_month(at, &month) || !take_one_of(at, DATE_PARTS)) {
        return false;
    }
    if (take_number(at, 1, 2, &day) && !take_word(at, ", ") && !take_one_of(at, DATE_PARTS)) {
        return false;
    }
    return take_number(at, 4, 4, &year) && finish_date(field, year, month, day);
}

static bool read_decimal(Field *field) {
    Str start = field->rest, *at = &field->rest;
    field->is_minus = take_one_of(at, "-");
    if (!field->is_minus) {
        take_one_of(at, "+");
    }
    size_t whole = count_digits(*at);
    skip(at, whole);
    Str after = *at;
    if (take_one_of(&after, ".") && count_digits(after) > 0) {
        field->fraction = (Str){after.data, count_digits(after)};
        skip(at, 1 + field->fraction.length);
    }
    return whole > 0 && number_scan((Str){start.data, start.length - at->length}, &field->value) > 0;
}

#define COPY_PARTS " -_("

/* Nothing at all, which is the first, or ` (2)`, ` copy`, ` - Copy (2)`, `_2`. */
static bool read_copy(Field *field) {
    Str *at = &field->rest;
    bool has_word = false;
    while (take_one_of(at, COPY_PARTS) || (!has_word && (has_word = take_word(at, "copy")))) {
    }
    int number = has_word;
    take_number(at, 1, 9, &number);
    field->value = number;
    field->is_marked = take_one_of(at, ")") || has_word;
    return at->length == 0;
}

/* The files whose names have one kind of field after one prefix. */
typedef struct {
    ListedFile *files;
    size_t count;
    const ListedFile *model;
    Field *fields; /* with room for all the files */
    size_t found;
    const char *input;
    Diagnostics *diagnostics;
} Search;

static int compare_places(const Field *a, const Field *b) {
    int order = (a->value > b->value) - (a->value < b->value);
    if (order == 0) {
        stem_first_difference(a->rest, b->rest, &order);
    }
    return order ? order : (a->copy > b->copy) - (a->copy < b->copy);
}

static int compare_fields(const void *left, const void *right) {
    const Field *a = left, *b = right;
    int order = compare_places(a, b);
    return order ? order : strcmp(a->file.path, b->file.path);
}

static bool field_read(Field *field, const ListedFile *file, Str prefix, bool (*read)(Field *)) {
    *field = (Field){.rest = file->stem, .file = *file};
    if (file->stem.length < prefix.length || memcmp(file->stem.data, prefix.data, prefix.length) != 0) {
        return false;
    }
    skip(&field->rest, prefix.length);
    return read(field);
}

/* Fills `fields`, in order. False if a frame has no such field, if two files take one place, or if the field
 * never changes. */
static bool search_gather(Search *search, size_t start, bool (*read)(Field *)) {
    Str prefix = {search->model->stem.data, start};
    Field model, *fields = search->fields;
    if (!field_read(&model, search->model, prefix, read)) {
        return false;
    }
    search->found = 0;
    for (size_t i = 0; i < search->count; i++) {
        const ListedFile *file = &search->files[i];
        Field *field = &fields[search->found];
        bool is_kin = file->is_frame ||
                      (file->class == model.file.class && have_one_extension(file->path, model.file.path));
        if (is_kin && field_read(field, file, prefix, read) &&
            stem_compare_shapes(field->rest, model.rest) == 0) {
            field->index = i;
            search->found++;
        } else if (file->is_frame) {
            return false;
        }
    }
    qsort(fields, search->found, sizeof *fields, compare_fields);
    for (size_t i = 1; i < search->found; i++) {
        if (compare_places(&fields[i - 1], &fields[i]) == 0) {
            return false;
        }
    }
    return fields[0].value < fields[search->found - 1].value || fields[search->found - 1].copy > 0;
}

static const char *name_at(const Search *search, size_t position) {
    return search->fields[position].file.stem.data;
}

static void warn_of_gap(const Search *search, size_t from) {
    for (size_t i = from + 1; i < search->found; i++) {
        if (search->fields[i].value - search->fields[i - 1].value > 1) {
            report_file(search->diagnostics, SEVERITY_WARNING, search->input,
                        "the numbering has a gap between `%s` and `%s`", name_at(search, i - 1),
                        name_at(search, i));
            return;
        }
    }
}

/* `03-04-2024` can be read two ways, which matters only if they give two orders. */
static OrderResult try_dates(Search *search, size_t start) {
    if (search_gather(search, start, read_year_first)) {
        return ORDER_FOUND;
    }
    if (!search_gather(search, start, read_day_first)) {
        bool found =
            search_gather(search, start, read_month_first) || search_gather(search, start, read_time);
        return found ? ORDER_FOUND : ORDER_BY_COUNTER;
    }
    Field before = {0}, other;
    size_t swapped = 0;
    for (size_t i = 0; i < search->found; before = other, i++) {
        if (!field_read(&other, &search->fields[i].file, (Str){name_at(search, i), start},
                        read_month_first)) {
            return ORDER_FOUND;
        }
        swapped = swapped == 0 && i > 0 && other.value < before.value ? i : swapped;
    }
    if (swapped == 0) {
        return ORDER_FOUND;
    }
    diagnostic_hint(report_file(search->diagnostics, SEVERITY_ERROR, search->input,
                                "`%s` comes before `%s` if the day is first, and after it if the month is",
                                name_at(search, swapped - 1), name_at(search, swapped)),
                    "put the year first, as in `2024-12-31`, or list the files in order on the command line");
    return ORDER_FAILED;
}

static bool is_letter_or_digit(char c) {
    return is_decimal_digit(c) || (char_lower(c) >= 'a' && char_lower(c) <= 'z') || (c & 0x80);
}

/* A dash is more often a separator, as in `f-1`. It is a sign where other frames go without it: after another
 * separator, or leading up to 0. */
static bool has_signs(const Search *search, size_t start, bool has_fractions) {
    const Field *fields = search->fields;
    size_t minus = 0;
    while (minus < search->found && fields[minus].is_minus) {
        minus++;
    }
    bool is_parted = start == 0 || !is_letter_or_digit(name_at(search, 0)[start - 1]);
    if (minus < search->found) {
        return is_parted || fields[minus].value == 0 || name_at(search, minus)[start] == '+';
    }
    if (is_parted && !has_fractions) {
        report_file(search->diagnostics, SEVERITY_NOTE, search->input,
                    "the dash is not read as a minus sign, as every name has it: `%s` comes before `%s`",
                    name_at(search, 1), name_at(search, 0));
    }
    return is_parted && has_fractions;
}

/* `1.9`, `1.10` and `1.11` count after the point, and `0.1`, `0.15` and `0.2` don't. Among fractions of
 * several lengths, a counter shows by a last zero, which a decimal would lack, or by leaving almost no gaps.
 */
static bool counts_after_the_point(const Search *search) {
    bool lengths_differ = false, has_last_zero = false, are_counters = true;
    int least = INT_MAX, most = 0;
    for (size_t i = 0; i < search->found; i++) {
        Str digits = search->fields[i].fraction;
        lengths_differ |= digits.length != search->fields[0].fraction.length;
        has_last_zero |= digits.length > 1 && digits.data[digits.length - 1] == '0';
        int counter = 0;
        are_counters &= floor(search->fields[i].value) == floor(search->fields[0].value) &&
                        !(digits.length > 1 && digits.data[0] == '0') && take_number(&digits, 1, 9, &counter);
        least = counter < least ? counter : least;
        most = counter > most ? counter : most;
    }
    return lengths_differ && (has_last_zero || (are_counters && (size_t)(most - least) <= search->found + 1));
}

static void note_decimal_order(const Search *search) {
    for (size_t i = 1; i < search->found; i++) {
        const Field *a = &search->fields[i - 1], *b = &search->fields[i];
        if (a->value > 0 && floor(a->value) == floor(b->value) &&
            digits_compare(a->fraction, b->fraction) > 0) {
            report_file(search->diagnostics, SEVERITY_NOTE, search->input,
                        "the numbers are read as decimals: `%s` comes before `%s`", name_at(search, i - 1),
                        name_at(search, i));
            return;
        }
    }
}

static bool try_decimals(Search *search, size_t start) {
    if (!search_gather(search, start, read_decimal)) {
        return false;
    }
    bool has_fractions = false;
    for (size_t i = 0; i < search->found; i++) {
        has_fractions |= search->fields[i].fraction.length > 0;
        const Field *field = &search->fields[i];
        int later_order = 0;
        if (i > 0) {
            stem_first_difference(field[-1].rest, field->rest, &later_order);
        }
        if (i > 0 && (field[-1].value == field->value || later_order > 0)) {
            return false; /* a later number may be the one that counts the frames */
        }
    }
    bool has_minus = search->fields[0].is_minus;
    if (counts_after_the_point(search) ||
        !(has_minus ? has_signs(search, start, has_fractions) : has_fractions)) {
        return false;
    }
    if (has_minus) {
        report_file(search->diagnostics, SEVERITY_NOTE, search->input,
                    "the dash is read as a minus sign: `%s` comes before `%s`", name_at(search, 0),
                    name_at(search, 1));
    }
    if (has_fractions) {
        note_decimal_order(search);
    } else {
        warn_of_gap(search, 0);
    }
    return true;
}

/* `a` is the first of `a (1)` or of `a_2`. Beside `a_1` it is more likely a cover or a sheet. */
static bool try_copies(Search *search, size_t start) {
    Str stem = search->model->stem;
    for (size_t cut = 1; cut > 0; start -= cut) {
        bool at_word = start >= 4 && str_is_any_case((Str){stem.data + start - 4, 4}, "copy");
        cut = at_word ? 4 : start > 0 && strchr(COPY_PARTS, stem.data[start - 1]);
    }
    if (!search_gather(search, start, read_copy) || search->fields[0].file.stem.length != start) {
        return false;
    }
    const Field *second = &search->fields[1];
    if (second->value != 2 && !(second->value == 1 && second->is_marked)) {
        return false;
    }
    warn_of_gap(search, 1);
    return true;
}

static OrderResult search_run(Search *search) {
    Str stem = search->model->stem;
    for (size_t at = 0; at < stem.length; at++) {
        bool starts_number =
            is_decimal_digit(stem.data[at]) && (at == 0 || !is_decimal_digit(stem.data[at - 1]));
        bool starts_word = at == 0 || !is_letter_or_digit(stem.data[at - 1]);
        OrderResult result = starts_number || starts_word ? try_dates(search, at) : ORDER_BY_COUNTER;
        if (result != ORDER_BY_COUNTER) {
            return result;
        }
        bool has_sign = at > 0 && strchr("+-", stem.data[at - 1]);
        if (starts_number && ((has_sign && try_decimals(search, at - 1)) || try_decimals(search, at) ||
                              try_copies(search, at))) {
            return ORDER_FOUND;
        }
    }
    return try_copies(search, stem.length) ? ORDER_FOUND : ORDER_BY_COUNTER;
}

/* The common case, which needs no search: every file is a frame, and has one number, with no minus sign. */
static bool are_plain_counters(const ListedFile *files, size_t count) {
    for (size_t i = 0; i < count; i++) {
        Str rest = files[i].stem, first = digits_next(&rest);
        bool may_be_signed = first.data > files[i].stem.data && first.data[-1] == '-';
        if (!files[i].is_frame || may_be_signed || digits_next(&rest).length > 0) {
            return false;
        }
    }
    return true;
}

static void move_to_front(const Search *search) {
    ListedFile *files = search->files;
    for (size_t i = 0; i < search->found; i++) {
        files[search->fields[i].index].path = NULL;
    }
    for (size_t from = search->count, to = search->count; from-- > 0;) {
        if (files[from].path) {
            files[--to] = files[from];
        }
    }
    for (size_t i = 0; i < search->found; i++) {
        files[i] = search->fields[i].file;
        files[i].is_frame = true;
    }
}

OrderResult order_by_meaning(ListedFile *files, size_t count, size_t *found, const char *input,
                             Diagnostics *diagnostics) {
    Search search = {.files = files, .count = count, .input = input, .diagnostics = diagnostics};
    for (size_t i = 0; i < count && !search.model; i++) {
        search.model = files[i].is_frame ? &files[i] : NULL;
    }
    if (!search.model || are_plain_counters(files, count)) {
        return ORDER_BY_COUNTER;
    }
    search.fields = calloc(count, sizeof *search.fields);
    if (!search.fields) {
        report_no_memory(diagnostics);
        return ORDER_FAILED;
    }
    OrderResult result = search_run(&search);
    if (result == ORDER_FOUND) {
        move_to_front(&search);
        *found = search.found;
    }
    free(search.fields);
    return result;
}
