/* Compares text frames, and the JSON beside a sheet. */
#include "base/json.h"
#include "base/limits.h"
#include "output/verify_compare.h"

#include <inttypes.h>

typedef struct {
    int64_t frame, line;
    bool is_separator; /* the line so far is a form feed */
} TextPlace;

/* Git may check text out with CRLF. */
static int text_take(ByteStream *stream) {
    int byte = byte_stream_take(stream);
    return byte == '\r' && byte_stream_peek(stream) == '\n' ? byte_stream_take(stream) : byte;
}

static void describe_text(Buffer *out, TextPlace place, int found, int wanted) {
    if ((found < 0 && wanted == '\f') || (found == '\f' && wanted < 0)) {
        buffer_format(out, "frame %" PRId64 " is %s", place.frame + 1, found < 0 ? "missing" : "extra");
    } else {
        buffer_format(out, "frame %" PRId64 " differs in its line %" PRId64, place.frame, place.line);
    }
}

static void streams_compare(Comparison *comparison, ByteStream *found, ByteStream *wanted) {
    TextPlace place = {comparison->first_number, 1, false};
    for (int byte = 0; byte >= 0;) {
        byte = text_take(wanted);
        int other = text_take(found);
        if (other != byte) {
            describe_text(&comparison->difference, place, other, byte);
            return;
        }
        if (byte == '\n') {
            place.frame += place.is_separator;
            place.line = place.is_separator ? 1 : place.line + 1;
        }
        place.is_separator = byte == '\f';
    }
}

static bool stream_is_sound(const ByteStream *stream, Diagnostics *diagnostics) {
    if (stream->error) {
        char cause[128];
        report_file(diagnostics, SEVERITY_ERROR, NULL, "cannot read the file: %s",
                    strerror_r(stream->error, cause, sizeof cause));
    }
    return !stream->error;
}

bool compare_text(Comparison *comparison) {
    ByteStream found = {0}, wanted = {0};
    bool ok = (contents_stream(comparison->found, &found) && contents_stream(comparison->wanted, &wanted)) ||
              report_no_memory(comparison->scratch);
    if (ok) {
        streams_compare(comparison, &found, &wanted);
        ok = stream_is_sound(&found, comparison->scratch) && stream_is_sound(&wanted, comparison->scratch);
    }
    byte_stream_free(&found);
    byte_stream_free(&wanted);
    return ok;
}

static cJSON *contents_json(Contents contents, Diagnostics *diagnostics) {
    if (contents.size > LIMIT_FILE_BYTES) {
        report_file(diagnostics, SEVERITY_ERROR, NULL,
                    "its bytes differ, and it is past the limit of %zu MiB for JSON", LIMIT_FILE_BYTES >> 20);
        return NULL;
    }
    Arena arena = {0};
    ByteStream stream = {0};
    const Source *source = NULL;
    char *bytes = arena_alloc(&arena, contents.size + 1);
    if (!bytes || !contents_stream(contents, &stream)) {
        report_no_memory(diagnostics);
    } else if (byte_stream_read(&stream, bytes, contents.size) || stream_is_sound(&stream, diagnostics)) {
        source = source_decode(&arena, "", (Str){bytes, contents.size}, diagnostics);
    }
    cJSON *tree = source ? json_parse(source, diagnostics) : NULL;
    byte_stream_free(&stream);
    arena_free(&arena);
    return tree;
}

static void trees_compare(Comparison *comparison, const cJSON *found, const cJSON *wanted) {
    const cJSON *has = cJSON_GetArrayItem(cJSON_GetObjectItemCaseSensitive(found, "frames"), 0);
    const cJSON *needs = cJSON_GetArrayItem(cJSON_GetObjectItemCaseSensitive(wanted, "frames"), 0);
    int64_t frame = comparison->first_number;
    for (; has && needs && cJSON_Compare(has, needs, true); has = has->next, needs = needs->next) {
        frame++;
    }
    if (has || needs) {
        buffer_format(&comparison->difference, "frame %" PRId64 " %s", frame,
                      !has     ? "is missing"
                      : !needs ? "is extra"
                               : "differs in its place, size or duration");
    } else if (!cJSON_Compare(wanted, found, true)) {
        buffer_append_text(&comparison->difference, "it differs outside its `frames`");
    }
}

bool compare_atlas(Comparison *comparison) {
    cJSON *wanted = contents_json(comparison->wanted, comparison->scratch);
    cJSON *found = wanted ? contents_json(comparison->found, comparison->scratch) : NULL;
    bool ok = found != NULL;
    if (ok) {
        trees_compare(comparison, found, wanted);
    }
    cJSON_Delete(found);
    cJSON_Delete(wanted);
    return ok;
}
