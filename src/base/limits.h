/* The published limits. They count work, never time, and only ever rise. */
#ifndef ANIM_BASE_LIMITS_H
#define ANIM_BASE_LIMITS_H

#include <stddef.h>
#include <stdint.h>

#define LIMIT_FILE_BYTES ((size_t)64 << 20) /* a source or data file */
#define LIMIT_NESTING 256                   /* syntax, calls, components, imports, JSON */
#define LIMIT_NODES 1000000
#define LIMIT_COPIES 100000 /* of all emitters, alive at once */
#define LIMIT_EXPANSION_OPERATIONS 50000000
#define LIMIT_STRING_BYTES ((size_t)16 << 20)
#define LIMIT_LIST_ITEMS 10000000
#define LIMIT_FRAMES 1000000
#define LIMIT_FPS 1000
#define LIMIT_HISTORY_FRAMES 100000 /* that `glide` or `ago` looks back over */
#define LIMIT_IMAGE_PIXELS ((int64_t)1 << 27)
#define LIMIT_GIF_SIDE 65535
#define LIMIT_FRAME_OPERATIONS 100000000
#define LIMIT_FRAME_EVENTS 1000000
#define LIMIT_FRAME_SEGMENTS 10000000      /* after clipping */
#define LIMIT_LIVE_BYTES ((size_t)2 << 30) /* layers and caches alive at once */

/* A fuzzer must reach each limit in milliseconds, so that it can tell a hang from a long job. */
#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
#undef LIMIT_NODES
#define LIMIT_NODES 2000
#undef LIMIT_COPIES
#define LIMIT_COPIES 500
#undef LIMIT_EXPANSION_OPERATIONS
#define LIMIT_EXPANSION_OPERATIONS 100000
#undef LIMIT_STRING_BYTES
#define LIMIT_STRING_BYTES ((size_t)16 << 10)
#undef LIMIT_LIST_ITEMS
#define LIMIT_LIST_ITEMS 20000
#undef LIMIT_FRAMES
#define LIMIT_FRAMES 1000
#undef LIMIT_IMAGE_PIXELS
#define LIMIT_IMAGE_PIXELS ((int64_t)1 << 20)
#undef LIMIT_FRAME_OPERATIONS
#define LIMIT_FRAME_OPERATIONS 200000
#undef LIMIT_FRAME_EVENTS
#define LIMIT_FRAME_EVENTS 2000
#undef LIMIT_FRAME_SEGMENTS
#define LIMIT_FRAME_SEGMENTS 50000
#undef LIMIT_LIVE_BYTES
#define LIMIT_LIVE_BYTES ((size_t)32 << 20)
#endif

#endif
