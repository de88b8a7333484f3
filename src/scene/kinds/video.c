/* A reel, played within a scene. */
#include "scene/video.h"

#include "platform/memory_file.h"
#include "reel/listing.h"
#include "reel/reel.h"

#include <stdlib.h>

/* As for a reel that is given to the command with no flags. */
#define UNTIMED_FPS 10
#define CELL_WIDTH 10
#define CELL_HEIGHT 20

#define MOST_SPARES 8      /* each may hold files open */
#define OPENING_WORK 10000 /* operations, besides one for each frame */

/* Its source is NULL on failure. */
static Reel open_reel(const Video *video) {
    const AssetRequest *request = &video->request;
    ReelRequest asked = {.paths = &request->path,
                         .path_count = 1,
                         .input_descriptor = -1,
                         .host_copy = video->host_copy >= 0 ? &video->host_copy : NULL,
                         .fps = UNTIMED_FPS,
                         .text = {.cell_width = CELL_WIDTH,
                                  .cell_height = CELL_HEIGHT,
                                  .foreground = PIXEL_WHITE,
                                  .background = PIXEL_BLACK},
                         .named_at = &request->named_at,
                         .files = request->files,
                         .diagnostics = request->diagnostics,
                         .cancel = request->cancel};
    Reel reel;
    return reel_open(&asked, &reel) ? reel : (Reel){0};
}

static bool is_given(const AssetRequest *request, Str *bytes) {
    return files_has_named(request->files, request->path) &&
           files_ask_host(request->files, request->path, bytes) == HOST_GIVEN;
}

/* Reels and ffmpeg read from a descriptor. */
static bool copy_from_host(Video *video, Str bytes) {
    const AssetRequest *request = &video->request;
    int error = memory_file_create(&video->host_copy);
    error = error ? error : descriptor_write(video->host_copy, bytes.data, bytes.length, (Cancel){0});
    return !error || report_scratch_failure(request->diagnostics, request->path, error);
}

/* If it is missing or special, reading it as a plain file gives the usual error, with its place and hints. */
static bool is_there(const AssetRequest *request) {
    bool exists = files_has_named(request->files, request->path);
    if (exists ? !file_is(request->path, FILE_SPECIAL) : reel_is_pattern(request->path)) {
        return true;
    }
    Buffer nothing = {0};
    bool has_appeared =
        files_read_named(request->files, request->path, 0, request->named_at, &nothing, request->diagnostics);
    buffer_free(&nothing);
    return has_appeared;
}

static void video_free(Asset *asset) {
    Video *video = (Video *)asset;
    if (video->spare) {
        video->spare->type->free(video->spare);
    }
    descriptor_close(video->host_copy);
    free(video);
}

static Asset *video_load(const AssetRequest *request) {
    size_t path_size = strlen(request->path) + 1;
    Video *video = calloc(1, sizeof *video + path_size);
    if (!video) {
        report_no_memory(request->diagnostics);
        return NULL;
    }
    video->request = *request;
    video->request.path = memcpy(video + 1, request->path, path_size);
    video->host_copy = -1;
    Str given;
    bool is_ready = is_given(request, &given) ? copy_from_host(video, given) : is_there(request);
    Reel reel = is_ready ? open_reel(video) : (Reel){0};
    FrameSource *source = reel.source;
    if (!source) {
        video_free(&video->base);
        return NULL;
    }
    video->base = (Asset){.size = {source->width, source->height},
                          .bytes = sizeof *video + path_size,
                          .work = OPENING_WORK + (size_t)source->count + reel.work};
    video->count = source->count;
    video->duration = source->type->time_of(source, source->count);
    if (request->number < MOST_SPARES) {
        video->spare = source;
    } else {
        source->type->free(source);
    }
    return &video->base;
}

FrameSource *video_open(const Video *video) {
    FrameSource *source = video->spare ? video->spare : open_reel(video).source;
    ((Video *)video)->spare = NULL;
    if (source && (source->count != video->count || source->width != video->base.size.x ||
                   source->height != video->base.size.y)) {
        report(video->request.diagnostics, SEVERITY_ERROR, video->request.named_at,
               "`%s` changed while it was being read", video->request.path);
        source->type->free(source);
        return NULL;
    }
    return source;
}

static const AssetType video_asset = {video_load, video_free};

const Video *video_of_asset(const Asset *asset) {
    return asset->type == &video_asset ? (const Video *)asset : NULL;
}

static Value derive_duration(const Call *call) {
    return value_number(((const Video *)call->args[0].internal)->duration);
}

static const Property properties[] = {
    PICTURE_PROPERTIES(&video_asset, "Any reel: an animated file, a film, a terminal recording, a folder of "
                                     "frames, or a pattern such as `\"frame_%03d.png\"`."),
    RASTER_PROPERTIES,
    [VIDEO_FROM] = {"from", TYPE_NUMBER, .is_time = true, .constant = true, .fallback = "0s",
                    .validate = validate_not_negative,
                    .doc = "How far into the reel it is when the node starts."},
    [VIDEO_LOOP] = {"loop", TYPE_BOOL, .fallback = "false",
                    .doc = "Whether it goes on from the reel's first frame after the last. With `false` it "
                           "holds the last frame."},
    [VIDEO_DURATION] = {"duration", TYPE_NUMBER, .is_time = true, .derive = derive_duration,
                        .reads = {PICTURE_ASSET},
                        .doc = "How long the whole reel lasts, whatever `from` is."},
};

static void draw(const NodeDrawing *drawing) {
    Eval *eval = drawing->eval;
    const Node *node = drawing->node;
    const Video *video = node_value(eval, node, PICTURE_ASSET).internal;
    double time = node_number(eval, node, VIDEO_FROM) + node_time(eval, node);
    bool loops = node_value(eval, node, VIDEO_LOOP).boolean && video->duration > 0;
    PictureView *view = picture_draw(drawing);
    if (view) {
        view->video = video;
        view->time = loops ? number_modulo(time, video->duration) : time;
    }
}

const Kind video_kind = {
    "video", "Plays a recording or any other reel on the node's own clock, anchored at its top left.",
    KIND_PROPERTIES(properties), .pixels_only = true, .draw = draw};
