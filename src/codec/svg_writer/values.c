#include "codec/svg_writer/values.h"

#include "base/number.h"

#include <stdlib.h>

#define FARTHEST 1e9 /* browsers keep floats, so larger numbers mean nothing more */

static const int64_t powers[MOST_DECIMALS + 1] = {1,      10,      100,      1000,      10000,
                                                  100000, 1000000, 10000000, 100000000, 1000000000};

int decimals_within(double error) {
    int decimals = 0;
    while (decimals < MOST_DECIMALS - 1 && 0.5 > error * (double)powers[decimals]) {
        decimals++;
    }
    return decimals;
}

/* In units of the last decimal. */
static int64_t to_units(double number, int decimals) {
    return isnan(number) ? 0 : llround(number_clamp(number, -FARTHEST, FARTHEST) * (double)powers[decimals]);
}

static void write_units(Buffer *out, int64_t units, int decimals) {
    char text[32], *end = text + sizeof text, *at = end;
    int64_t rest = llabs(units);
    for (int i = 0; i < decimals; i++, rest /= 10) {
        if (at != end || rest % 10 != 0) {
            *--at = (char)('0' + rest % 10);
        }
    }
    if (at != end) {
        *--at = '.';
    }
    for (; rest > 0 || at == end; rest /= 10) {
        *--at = (char)('0' + rest % 10);
    }
    if (units < 0) {
        *--at = '-';
    }
    buffer_append(out, at, (size_t)(end - at));
}

void write_number(Buffer *out, double number, int decimals) {
    write_units(out, to_units(number, decimals), decimals);
}

void write_number_attribute(Buffer *out, const char *name, double number, int decimals) {
    buffer_format(out, " %s=\"", name);
    write_number(out, number, decimals);
    buffer_append_byte(out, '"');
}

void write_color(Buffer *out, Pixel color) {
    unsigned r = color & 255, g = color >> 8 & 255, b = color >> 16 & 255;
    if (r % 17 == 0 && g % 17 == 0 && b % 17 == 0) {
        buffer_format(out, "#%x%x%x", r / 17, g / 17, b / 17);
    } else {
        buffer_format(out, "#%02x%02x%02x", r, g, b);
    }
}

void write_fill(Buffer *out, Pixel color) {
    buffer_append_text(out, " fill=\"");
    write_color(out, color);
    buffer_append_byte(out, '"');
    if (pixel_alpha(color) < 255) {
        write_number_attribute(out, "fill-opacity", pixel_alpha(color) / 255.0, 3);
    }
}

/* Path data */

TrackValue path_value(const Path *path, Arena *arena) {
    static const char letters[] = {
        [PATH_MOVE] = 'm', [PATH_LINE] = 'l', [PATH_CUBIC] = 'c', [PATH_CLOSE] = 'z'};
    char *word = arena_alloc(arena, path->verb_count + 1);
    for (size_t i = 0; i < path->verb_count; i++) {
        word[i] = letters[path->verbs[i]];
    }
    return (TrackValue){word, .numbers = (const double *)path->points, .count = 2 * path->point_count};
}

/* Commands are relative. Points are rounded before they are subtracted, so that errors don't add up. */
typedef struct {
    Buffer *out;
    int decimals;
    char command; /* the latest */
    int64_t pen[2], start[2];
} PathWriter;

static void write_command(PathWriter *writer, char command, const int64_t *numbers, int count) {
    bool repeats = command == writer->command && command != 'm' && count > 0;
    if (!repeats) {
        buffer_append_byte(writer->out, command);
    }
    writer->command = command;
    for (int i = 0; i < count; i++) {
        if ((i > 0 || repeats) && numbers[i] >= 0) {
            buffer_append_byte(writer->out, ' ');
        }
        write_units(writer->out, numbers[i], writer->decimals);
    }
}

/* Whether the cubic from `points[-2]` is a quadratic, as the curves of TrueType fonts are. */
static bool find_quadratic(const PathWriter *writer, const double *points, int64_t control[2]) {
    for (int i = 0; i < 2; i++) {
        double early = (3 * points[i] - points[i - 2]) / 2, late = (3 * points[i + 2] - points[i + 4]) / 2;
        if (!(fabs(early - late) * (double)powers[writer->decimals] < 0.1)) {
            return false;
        }
        control[i] = to_units(early, writer->decimals) - writer->pen[i];
    }
    return true;
}

void write_path(Buffer *out, const TrackValue *path, int decimals, bool is_blended) {
    PathWriter writer = {out, .decimals = decimals};
    const double *points = path->numbers;
    for (const char *verb = path->word; *verb; verb++) {
        int count = *verb == 'c' ? 6 : *verb == 'z' ? 0 : 2;
        int64_t steps[6] = {0}, control[2];
        for (int i = 0; i < count; i++) {
            steps[i] = to_units(points[i], decimals) - writer.pen[i % 2];
        }
        if (!is_blended && *verb == 'l' && (steps[0] == 0 || steps[1] == 0)) {
            write_command(&writer, steps[1] == 0 ? 'h' : 'v', &steps[steps[1] != 0], 1);
        } else if (!is_blended && *verb == 'c' && verb[-1] != 'z' &&
                   find_quadratic(&writer, points, control)) {
            write_command(&writer, 'q', (int64_t[]){control[0], control[1], steps[4], steps[5]}, 4);
        } else {
            write_command(&writer, *verb, steps, count);
        }
        for (int i = 0; i < 2; i++) {
            writer.pen[i] = count > 0 ? writer.pen[i] + steps[count - 2 + i] : writer.start[i];
            writer.start[i] = *verb == 'm' ? writer.pen[i] : writer.start[i];
        }
        points += count;
    }
}
