/* The answers about an input: what it is, when it changes, its pictures and its nodes. */
#include "cli/serve/request.h"
#include "platform/signals.h"

#include <inttypes.h>
#include <math.h>
#include <stdatomic.h>
#include <stdlib.h>

/* In seconds. A page that drags a slider drops many young watches, which must not linger. */
#define FIRST_HEARTBEAT 0.02
#define LONGEST_HEARTBEAT 0.5

#define MAX_SIDE 16384 /* of a canvas, in browsers */
#define MAX_PIXELS (1 << 25)
#define PIXEL_BYTES 4
#define MAX_PATH_POINTS 4000

static void reply_add_strings(Reply *reply, const char *key, const StringList *list) {
    buffer_format(&reply->members, ",\"%s\":[", key);
    for (size_t i = 0; i < list->count; i++) {
        buffer_append_text(&reply->members, i > 0 ? "," : "");
        json_append_string(&reply->members, list->items[i]);
    }
    buffer_append_byte(&reply->members, ']');
}

void answer_inputs(Request *request) {
    const Command *command = request->sessions->command;
    reply_add_strings(&request->reply, "inputs", &command->operands);
    reply_add_strings(&request->reply, "defines", &command->options.defines);
    Buffer *out = &request->reply.members;
    buffer_append_text(out, ",\"flags\":[");
    for (size_t i = 0; i < command->library_flag_count; i++) {
        buffer_format(out, "%s\"%s\"", i > 0 ? "," : "", command->library_flags[i].name);
    }
    buffer_append_byte(out, ']');
    reply_add_formats(&request->reply);
    reply_send_result(&request->reply, true);
}

/* ---- Watching ---- */

static AnimStatus session_describe(Session *session, Reply *reply) {
    int width = anim_width(session->input), height = anim_height(session->input);
    if (width > MAX_SIDE || height > MAX_SIDE || (int64_t)width * height > MAX_PIXELS) {
        command_error(session->context, "preview it smaller, with `--width` or `--height`",
                      "a frame of %dx%d pixels is past the preview's limit of %d a side and %d in all", width,
                      height, MAX_SIDE, MAX_PIXELS);
        return ANIM_FAILED;
    }
    const char *json = anim_describe(session->input, true);
    if (!json) {
        return ANIM_FAILED;
    }
    reply_add_json(reply, "info", json);
    reply_add_strings(reply, "defines", &session->defines);
    buffer_format(&reply->members, ",\"revision\":\"%" PRIx64 "\"", session->key.revision);
    /* Having no nodes is no fault of a reel. */
    reply_take_diagnostics(reply, session->context);
    anim_list_nodes(session->input, &json);
    reply_add_json(reply, "outline", json);
    anim_diagnostics_clear(session->context);
    return ANIM_OK;
}

/* Opens the input, and sends a result unless it read just what it did the last time. */
static bool watch_report(Request *request, Watch *watch) {
    const Command *command = request->sessions->command;
    Session *session = session_create(command, &request->key);
    if (!session) {
        request_fail(request, "out of memory");
        return false;
    }
    uint64_t earlier = watch->opened;
    anim_set_progress(session->context, reply_progress, &request->reply);
    AnimStatus status = session_open(session, command, watch);
    if (watch->opened == earlier && !watch->failed) {
        session_free(session);
        return true;
    }
    request_finish(request, session, status == ANIM_OK ? session_describe(session, &request->reply) : status);
    return !watch->failed;
}

/* Sends a result now and after each change, for as long as the page listens. */
void answer_watch(Request *request) {
    Reply *reply = &request->reply;
    StringList inputs = {&request->sessions->command->operands.items[request->key.input], 1};
    Reporter reporter = {0};
    Watch watch = {&inputs, &reporter, .is_eager = true};
    bool is_watching = watch_report(request, &watch);
    double pause = FIRST_HEARTBEAT, next_heartbeat = seconds_now() + pause;
    while (is_watching && !reply->is_dropped) {
        signals_wait(-1, fmin(watch.next_poll, next_heartbeat));
        if (watch_poll(&watch)) {
            is_watching = watch_report(request, &watch);
        }
        if (seconds_now() >= next_heartbeat) {
            reply_send(reply, "\n", 1);
            pause = fmin(2 * pause, LONGEST_HEARTBEAT);
            next_heartbeat = seconds_now() + pause;
        }
    }
    watch_free(&watch);
}

/* ---- Pictures ---- */

typedef struct {
    size_t left, top, right, bottom; /* the last two are excluded */
} Area;

static Area changed_area(const uint8_t *before, const uint8_t *after, size_t width, size_t height) {
    Area area = {width, height, 0, 0};
    for (size_t y = 0; y < height; y++) {
        const uint8_t *a = before + y * width * PIXEL_BYTES, *b = after + y * width * PIXEL_BYTES;
        if (memcmp(a, b, width * PIXEL_BYTES) == 0) {
            continue;
        }
        size_t left = 0, right = width;
        while (left < area.left && memcmp(a + left * PIXEL_BYTES, b + left * PIXEL_BYTES, PIXEL_BYTES) == 0) {
            left++;
        }
        while (right > area.right &&
               memcmp(a + (right - 1) * PIXEL_BYTES, b + (right - 1) * PIXEL_BYTES, PIXEL_BYTES) == 0) {
            right--;
        }
        area = (Area){left, y < area.top ? y : area.top, right, y + 1};
    }
    return area.bottom > 0 ? area : (Area){0};
}

/* Appends the pixels in which the frame differs from the picture that the page holds. */
static AnimStatus session_draw(Session *session, Request *request, Buffer *pixels) {
    static atomic_uint_least64_t latest_picture;
    size_t width = (size_t)anim_width(session->input), height = (size_t)anim_height(session->input);
    size_t stride = width * PIXEL_BYTES;
    if (!session->drawn && width * height <= MAX_PIXELS) {
        session->drawn = malloc(stride * height);
    }
    if (!session->drawn) {
        command_error(session->context, NULL, "the frame is too large to preview");
        return ANIM_FAILED;
    }
    AnimStatus status = anim_draw(session->input, request->frame, session->drawn, stride);
    if (status != ANIM_OK) {
        return status;
    }
    Area area = session->sent && request->picture == session->picture
                    ? changed_area(session->sent, session->drawn, width, height)
                    : (Area){0, 0, width, height};
    buffer_reserve(pixels, (area.right - area.left) * (area.bottom - area.top) * PIXEL_BYTES);
    for (size_t y = area.top; y < area.bottom; y++) {
        buffer_append(pixels, session->drawn + y * stride + area.left * PIXEL_BYTES,
                      (area.right - area.left) * PIXEL_BYTES);
    }
    uint8_t *spare = session->sent;
    session->sent = session->drawn;
    session->drawn = spare;
    session->picture = ++latest_picture;
    buffer_format(&request->reply.members, ",\"picture\":%" PRIu64 ",\"area\":[%zu,%zu,%zu,%zu]",
                  session->picture, area.left, area.top, area.right - area.left, area.bottom - area.top);
    request->reply.members.failed |= pixels->failed;
    return ANIM_OK;
}

static AnimStatus session_describe_node(Session *session, Request *request) {
    const char *json;
    AnimStatus status = anim_describe_node(session->input, request->frame, request->node, &json);
    reply_add_json(&request->reply, "node", json);
    return status;
}

/* The selected node comes with the picture, so that its box never lags behind. */
void answer_frame(Request *request) {
    Session *session = request_borrow(request);
    if (!session) {
        return;
    }
    Buffer pixels = {0};
    AnimStatus status = session_draw(session, request, &pixels);
    if (status == ANIM_OK && request->node >= 0) {
        /* A node that an edit has removed is only missing from the result. */
        reply_take_diagnostics(&request->reply, session->context);
        session_describe_node(session, request);
        anim_diagnostics_clear(session->context);
    }
    request_finish(request, session, status);
    reply_send(&request->reply, pixels.data, pixels.length);
    buffer_free(&pixels);
}

/* ---- Nodes ---- */

void answer_find(Request *request) {
    Session *session = request_borrow(request);
    if (session) {
        int64_t id;
        AnimStatus status = anim_find_node(session->input, request->frame, request->x, request->y, &id);
        buffer_format(&request->reply.members, ",\"id\":%" PRId64, id);
        request_finish(request, session, status);
    }
}

/* A node's position in every `stride`th frame; null where it doesn't exist. */
void answer_path(Request *request) {
    request->key.is_background = true;
    Session *session = request_borrow(request);
    if (!session) {
        return;
    }
    Buffer *out = &request->reply.members;
    int64_t count = anim_frame_count(session->input), stride = 1 + (count - 1) / MAX_PATH_POINTS;
    AnimStatus status = ANIM_OK;
    buffer_format(out, ",\"stride\":%" PRId64 ",\"points\":[", stride);
    for (int64_t frame = 0; status == ANIM_OK && frame < count; frame += stride) {
        double x, y;
        status = anim_locate_node(session->input, frame, request->node, &x, &y);
        buffer_append_text(out, frame > 0 ? "," : "");
        if (isnan(x)) {
            buffer_append_text(out, "null");
        } else {
            buffer_format(out, "[%.7g,%.7g]", x, y);
        }
        status = reply_progress(&request->reply, "tracing", frame, count) ? status : ANIM_CANCELLED;
    }
    buffer_append_byte(out, ']');
    request_finish(request, session, status);
}

/* A node that an edge may destroy. */
typedef struct {
    int64_t id;
    bool has_existed;
    int64_t end; /* the first frame after that in which it doesn't; 0 until then */
} Lifetime;

static AnimStatus lifetimes_find(Lifetime *lifetimes, size_t count, AnimInput *input, Reply *reply) {
    AnimStatus status = ANIM_OK;
    size_t ended = 0;
    for (int64_t frame = 0; status == ANIM_OK && ended < count && frame < anim_frame_count(input); frame++) {
        for (Lifetime *life = lifetimes; status == ANIM_OK && life < lifetimes + count; life++) {
            double x, y;
            if (life->end > 0 || (status = anim_locate_node(input, frame, life->id, &x, &y)) != ANIM_OK) {
                continue;
            }
            life->end = life->has_existed && isnan(x) ? frame : 0;
            life->has_existed |= !isnan(x);
            ended += life->end > 0;
        }
        status = reply_progress(reply, "tracing", frame, anim_frame_count(input)) ? status : ANIM_CANCELLED;
    }
    return status;
}

/* Only running the scene tells when an edge destroys a body. */
void answer_ends(Request *request) {
    size_t count = request->nodes.length / sizeof(int64_t);
    Lifetime *lifetimes = calloc(count + 1, sizeof *lifetimes);
    if (!lifetimes) {
        request_fail(request, "out of memory");
        return;
    }
    for (size_t i = 0; i < count; i++) {
        lifetimes[i].id = ((const int64_t *)request->nodes.data)[i];
    }
    request->key.is_background = true;
    Session *session = request_borrow(request);
    if (session) {
        AnimStatus status = lifetimes_find(lifetimes, count, session->input, &request->reply);
        buffer_append_text(&request->reply.members, ",\"ends\":[");
        for (size_t i = 0; i < count; i++) {
            buffer_format(&request->reply.members, "%s%" PRId64, i > 0 ? "," : "", lifetimes[i].end);
        }
        buffer_append_byte(&request->reply.members, ']');
        request_finish(request, session, status);
    }
    free(lifetimes);
}
