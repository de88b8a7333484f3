#include "draw/path_svg.h"

#include "base/number.h"
#include "base/utf8.h"
#include "draw/cubic.h"

#include <stdio.h>

#define MOST_ARGUMENTS 7
#define EXCERPT_BYTES 20 /* on each side of a mistake */
#define EXCERPT_SIZE (3 * EXCERPT_BYTES + 16)
/* Cubics per turn of an arc. They stray by 4e-7 radii, and by 6e-12 for a radius above LARGE_RADIUS. */
#define ARC_PIECES 12
#define LARGE_ARC_PIECES 76
#define LARGE_RADIUS 1e4

/* The data is read twice: without arrays to check it and count, then to fill them. */
typedef struct {
    Str data;
    size_t offset;
    char *problem;
    uint8_t *verbs;
    Vec2 *points;
    size_t verb_count, point_count;
    Vec2 at, start; /* the current point, and its subpath's first */
    Vec2 control;   /* the last control point of the previous command */
    char previous;  /* that command, in upper case */
    bool overflowed;
} PathReader;

/* In `arguments`, x and y are coordinates, r is a radius, a an angle and f a flag. */
static const struct {
    char letter;
    const char *arguments;
} commands[] = {{'M', "xy"},   {'L', "xy"},   {'H', "x"},  {'V', "y"},       {'C', "xyxyxy"},
                {'S', "xyxy"}, {'Q', "xyxy"}, {'T', "xy"}, {'A', "rraffxy"}, {'Z', ""}};

/* Errors */

static bool starts_character(Str text, size_t offset) {
    return offset == text.length || (text.data[offset] & 0xc0) != 0x80;
}

/* Includes the no-break spaces and the BOM that copied text picks up. */
static bool is_space(int32_t c) {
    return c == ' ' || (c >= '\t' && c <= '\r') || c == 0x85 || c == 0xa0 || (c >= 0x2000 && c <= 0x200b) ||
           c == 0x2028 || c == 0x2029 || c == 0x202f || c == 0x3000 || c == 0xfeff;
}

/* On one line, and safe to print. */
static const char *excerpt(Str data, size_t from, size_t to, char out[EXCERPT_SIZE]) {
    size_t length = 0;
    while (from < to) {
        int32_t c = utf8_next(data, &from);
        length += utf8_encode(is_space(c) ? ' ' : c < 0 || utf8_is_control(c) ? 0xfffd : c, out + length);
    }
    out[length] = '\0';
    return out;
}

static bool fail(const PathReader *reader, const char *what) {
    Str data = reader->data;
    size_t at = reader->offset, character = 1, from = at > EXCERPT_BYTES ? at - EXCERPT_BYTES : 0;
    size_t to = data.length - at > EXCERPT_BYTES ? at + EXCERPT_BYTES : data.length;
    for (size_t i = 0; i < at; i++) {
        character += starts_character(data, i);
    }
    while (!starts_character(data, from)) {
        from++;
    }
    char before[EXCERPT_SIZE], after[EXCERPT_SIZE];
    snprintf(reader->problem, PATH_PROBLEM_SIZE, "%.70s at character %zu%s: \"%s%s\u25b6%s%s\"", what,
             character, at == data.length ? ", where it ends" : "", from > 0 ? "\u2026" : "",
             excerpt(data, from, at, before), excerpt(data, at, to, after), to < data.length ? "\u2026" : "");
    return false;
}

/* Geometry */

static void add_point(PathReader *reader, Vec2 point) {
    reader->overflowed |= !isfinite(point.x) || !isfinite(point.y);
    if (reader->points) {
        reader->points[reader->point_count] = point;
    }
    reader->point_count++;
    reader->at = point;
}

static void add_verb(PathReader *reader, PathVerb verb) {
    if (reader->verbs) {
        reader->verbs[reader->verb_count] = (uint8_t)verb;
    }
    reader->verb_count++;
}

static void add_move(PathReader *reader, Vec2 to) {
    add_verb(reader, PATH_MOVE);
    add_point(reader, to);
    reader->start = to;
}

static void add_line(PathReader *reader, Vec2 to) {
    add_verb(reader, PATH_LINE);
    add_point(reader, to);
}

static void add_cubic(PathReader *reader, Vec2 first, Vec2 second, Vec2 to) {
    add_verb(reader, PATH_CUBIC);
    add_point(reader, first);
    add_point(reader, second);
    add_point(reader, to);
    reader->control = second;
}

static void add_quadratic(PathReader *reader, Vec2 control, Vec2 to) {
    add_cubic(reader, point_between(reader->at, control, 2.0 / 3), point_between(to, control, 2.0 / 3), to);
    reader->control = control;
}

/* The previous control point mirrored, if that command was one of the two. */
static Vec2 smooth_control(const PathReader *reader, char one, char other) {
    bool follows = reader->previous == one || reader->previous == other;
    return follows ? point_step(reader->at, point_difference(reader->at, reader->control), 1) : reader->at;
}

static Vec2 arc_vector(const Matrix *axes, double length, double radians) {
    return matrix_apply(axes, (Vec2){length * cos(radians), length * sin(radians)});
}

/* Works in the space where the ellipse is a circle, and from the arc's start, since its centre may be too far
 * off to be precise. */
static void add_arc(PathReader *reader, Vec2 radii, double degrees, bool large, bool clockwise, Vec2 to) {
    Vec2 from = reader->at, step = point_difference(to, from);
    if (step.x == 0 && step.y == 0) {
        return;
    }
    if (radii.x == 0 || radii.y == 0) {
        add_line(reader, to);
        return;
    }
    double radius = fmax(radii.x, radii.y), sine, cosine;
    Vec2 squash = {radii.x / radius, radii.y / radius};
    number_sin_cos(degrees, &sine, &cosine);
    Matrix axes = {cosine * squash.x, sine * squash.x, -sine * squash.y, cosine * squash.y, 0, 0};
    Vec2 chord = {(cosine * step.x + sine * step.y) / squash.x, (cosine * step.y - sine * step.x) / squash.y};
    double half_chord = point_norm(chord) / 2;
    if (!isfinite(half_chord)) {
        reader->overflowed = true;
        return;
    }
    radius = fmax(radius, half_chord); /* radii that can't span the ends grow until they do */
    double sweep = 2 * asin(half_chord / radius), side = clockwise ? 1 : -1;
    sweep = large ? 2 * NUMBER_PI - sweep : sweep;
    int per_turn = radius > LARGE_RADIUS ? LARGE_ARC_PIECES : ARC_PIECES;
    int pieces = (int)fmax(number_ceil(sweep / (2 * NUMBER_PI) * per_turn), 1);
    double handle = tan(sweep / pieces / 4) * 4 / 3 * radius;
    double heading = atan2(chord.y, chord.x) - side * sweep / 2;
    Vec2 leaving = arc_vector(&axes, handle, heading);
    for (int i = 1; i <= pieces; i++) {
        double turn = sweep * i / pieces;
        Vec2 across = arc_vector(&axes, 2 * sin(turn / 2) * radius, heading + side * turn / 2);
        Vec2 end = i == pieces ? to : point_step(from, across, 1);
        Vec2 arriving = arc_vector(&axes, handle, heading + side * turn);
        add_cubic(reader, point_step(reader->at, leaving, 1), point_step(end, arriving, -1), end);
        leaving = arriving;
    }
}

/* `v` holds its arguments, made absolute. */
static void add_command(PathReader *reader, char command, const double *v) {
    Vec2 first = {v[0], v[1]}, second = {v[2], v[3]};
    if (reader->previous == 'Z' && command != 'M') {
        if (command == 'Z') {
            return;
        }
        add_move(reader, reader->start);
    }
    switch (command) {
    case 'M':
        add_move(reader, first);
        break;
    case 'L':
        add_line(reader, first);
        break;
    case 'H':
        add_line(reader, (Vec2){v[0], reader->at.y});
        break;
    case 'V':
        add_line(reader, (Vec2){reader->at.x, v[0]});
        break;
    case 'C':
        add_cubic(reader, first, second, (Vec2){v[4], v[5]});
        break;
    case 'S':
        add_cubic(reader, smooth_control(reader, 'C', 'S'), first, second);
        break;
    case 'Q':
        add_quadratic(reader, first, second);
        break;
    case 'T':
        add_quadratic(reader, smooth_control(reader, 'Q', 'T'), first);
        break;
    case 'A':
        add_arc(reader, (Vec2){fabs(v[0]), fabs(v[1])}, v[2], v[3] != 0, v[4] != 0, (Vec2){v[5], v[6]});
        break;
    default:
        add_verb(reader, PATH_CLOSE);
        reader->at = reader->start;
    }
    reader->previous = command;
}

/* Syntax */

static char peek(const PathReader *reader) {
    return (char)(reader->offset < reader->data.length ? reader->data.data[reader->offset] : 0);
}

static void skip_spaces(PathReader *reader) {
    size_t next = reader->offset;
    while (next < reader->data.length && is_space(utf8_next(reader->data, &next))) {
        reader->offset = next;
    }
}

static void skip_separator(PathReader *reader) {
    skip_spaces(reader);
    if (peek(reader) == ',') {
        reader->offset++;
        skip_spaces(reader);
    }
}

static bool at_number(const PathReader *reader) {
    char c = peek(reader);
    return (c >= '0' && c <= '9') || c == '.' || c == '-' || c == '+';
}

static bool read_argument(PathReader *reader, char letter, char role, double *value) {
    size_t length = 0;
    if (role != 'f') {
        length = number_scan((Str){reader->data.data + reader->offset, reader->data.length - reader->offset},
                             value);
    } else if (peek(reader) == '0' || peek(reader) == '1') {
        *value = peek(reader) - '0';
        length = 1;
    }
    if (length == 0) {
        char what[64];
        snprintf(what, sizeof what, "expected %s for `%c`",
                 role == 'x'   ? "an x coordinate"
                 : role == 'y' ? "a y coordinate"
                 : role == 'r' ? "a radius"
                 : role == 'a' ? "an angle"
                               : "a flag, 0 or 1,",
                 letter);
        return fail(reader, what);
    }
    if (!isfinite(*value)) {
        return fail(reader, "the number is too large");
    }
    reader->offset += length;
    skip_separator(reader);
    return true;
}

/* One set of arguments. `letter` is as written, and `command` what it stands for this time. */
static bool read_segment(PathReader *reader, char letter, char command, const char *roles) {
    size_t start = reader->offset;
    Vec2 origin = letter >= 'a' ? reader->at : (Vec2){0, 0};
    double values[MOST_ARGUMENTS] = {0};
    for (size_t i = 0; roles[i]; i++) {
        if (!read_argument(reader, letter, roles[i], &values[i])) {
            return false;
        }
        values[i] += roles[i] == 'x' ? origin.x : roles[i] == 'y' ? origin.y : 0;
    }
    add_command(reader, command, values);
    if (reader->overflowed) {
        reader->offset = start;
        return fail(reader, "the coordinates grow too large");
    }
    return true;
}

static bool read_command(PathReader *reader) {
    char letter = peek(reader);
    size_t i = 0;
    while (i < COUNT_OF(commands) && char_lower(letter) != char_lower(commands[i].letter)) {
        i++;
    }
    if (!reader->previous && i != 0) {
        return fail(reader, "expected `M` or `m` to start the path");
    }
    if (i == COUNT_OF(commands)) {
        return fail(reader, "expected a command (one of MLHVCSQTAZ, in either case)");
    }
    reader->offset++;
    skip_separator(reader);
    char command = commands[i].letter;
    do {
        if (!read_segment(reader, letter, command, commands[i].arguments)) {
            return false;
        }
        if (command == 'M') {
            command = 'L';
        }
    } while (command != 'Z' && at_number(reader));
    return true;
}

static bool read_data(PathReader *reader) {
    skip_spaces(reader);
    while (reader->offset < reader->data.length) {
        if (!read_command(reader)) {
            return false;
        }
    }
    return true;
}

static const Path *read_path(Arena *arena, Str data, bool keeps_start, char problem[PATH_PROBLEM_SIZE]) {
    problem[0] = '\0';
    PathReader counter = {.data = data, .problem = problem};
    if (!read_data(&counter) && (!keeps_start || counter.overflowed)) {
        return NULL;
    }
    PathReader reader = {.data = data,
                         .problem = problem,
                         .verbs = arena_alloc(arena, counter.verb_count),
                         .points = arena_array(arena, counter.point_count, sizeof(Vec2))};
    if (!reader.verbs || !reader.points || (!read_data(&reader) && !keeps_start)) {
        return NULL;
    }
    return path_adopt(arena, reader.verbs, reader.verb_count, reader.points, reader.point_count);
}

const Path *path_from_svg(Arena *arena, Str data, char problem[PATH_PROBLEM_SIZE]) {
    return read_path(arena, data, false, problem);
}

const Path *path_from_svg_until_mistake(Arena *arena, Str data, char problem[PATH_PROBLEM_SIZE]) {
    return read_path(arena, data, true, problem);
}
