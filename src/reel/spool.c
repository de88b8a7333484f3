/* Keeps raw frames as blocks that are filtered and deflated one by one, so that any can be read alone.
 *
 * The filter takes each byte from the one before it, and then each such difference from the one a row
 * earlier. That doubles the compression of camera footage, more than the difference from the previous frame
 * does. Screen recordings do better unfiltered, so both ways are tried now and then. */
#include "reel/spool.h"

#include "base/buffer.h"
#include "platform/file.h"
#include "platform/thread.h"

#include <errno.h>
#include <libdeflate.h>
#include <stdlib.h>

#define LEVEL 1
#define TRIAL_STRIDE 61 /* blocks; a prime, so that trials fall on different parts of the frames */
#define LONGEST_ROW ((size_t)16 << 10) /* bytes */
#define PATCHES 16                     /* that are compared to find the row */
#define PATCH_BYTES 32
#define KEPT_BLOCKS 16 /* inflated, for readers that come back for the next small piece */

typedef struct {
    uint64_t start; /* in the file */
    uint32_t size;  /* there; that of its contents means that it is stored as it is */
    uint32_t row;   /* the filter's distance; 0 for no filter */
} Block;

/* An inflated block, which one thread at a time uses. */
typedef struct Cache {
    struct Cache *next;
    size_t number; /* 0 while it holds none, as the first block is never inflated */
    struct libdeflate_decompressor *inflater;
    uint8_t packed[SPOOL_BLOCK_BYTES], bytes[SPOOL_BLOCK_BYTES];
} Cache;

typedef struct {
    struct libdeflate_compressor *deflater;
    uint32_t row;
    uint8_t differences[SPOOL_BLOCK_BYTES], filtered[SPOOL_BLOCK_BYTES], packed[SPOOL_BLOCK_BYTES];
} Packer;

struct Spool {
    ByteSource source;
    int descriptor;
    uint64_t size, file_size;
    Buffer blocks;
    Packer *packer; /* from the second block on */
    Mutex lock;
    Cache *idle; /* the latest first */
};

static void take_differences(uint8_t *restrict out, const uint8_t *restrict in, size_t size,
                             size_t distance) {
    memcpy(out, in, distance < size ? distance : size);
    for (size_t i = distance; i < size; i++) {
        out[i] = (uint8_t)(in[i] - in[i - distance]);
    }
}

static void undo_filter(uint8_t *bytes, size_t size, size_t row) {
    for (size_t i = row; i < size; i++) {
        bytes[i] += bytes[i - row];
    }
    uint8_t sum = 0;
    for (size_t i = 0; i < size; i++) {
        sum += bytes[i];
        bytes[i] = sum;
    }
}

static unsigned patch_distance(const uint8_t *a, const uint8_t *b) {
    unsigned sum = 0;
    for (int i = 0; i < PATCH_BYTES; i++) {
        /* Differences are signed, so this puts -1 beside 0. */
        sum += (unsigned)abs((a[i] ^ 0x80) - (b[i] ^ 0x80));
    }
    return sum;
}

/* The distance at which a whole block is most like itself. No header is needed, so it suits any format. */
static uint32_t find_row(const uint8_t *differences) {
    uint32_t best = 0;
    unsigned least = ~0U;
    for (uint32_t row = 1; row <= LONGEST_ROW; row++) {
        unsigned sum = 0;
        for (size_t i = 0; i < PATCHES && sum < least; i++) {
            const uint8_t *patch =
                differences + LONGEST_ROW + i * ((SPOOL_BLOCK_BYTES - LONGEST_ROW) / PATCHES - 1);
            sum += patch_distance(patch, patch - row);
        }
        best = sum < least ? row : best;
        least = sum < least ? sum : least;
    }
    return best;
}

/* Into `packed`. Returns `size` if that would be no smaller. */
static size_t pack(Packer *packer, const uint8_t *block, size_t size, uint32_t row) {
    if (row > 0) {
        take_differences(packer->differences, block, size, 1);
        take_differences(packer->filtered, packer->differences, size, row);
    }
    size_t packed = libdeflate_deflate_compress(packer->deflater, row > 0 ? packer->filtered : block, size,
                                                packer->packed, size - 1);
    return packed > 0 ? packed : size;
}

/* A block that is flat either way says nothing of the others, so the filter in use stays unless another is
 * clearly better. */
static void choose_filter(Packer *packer, const uint8_t *block) {
    take_differences(packer->differences, block, SPOOL_BLOCK_BYTES, 1);
    const uint32_t rows[] = {0, find_row(packer->differences)};
    size_t least = pack(packer, block, SPOOL_BLOCK_BYTES, packer->row);
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        size_t size = rows[i] == packer->row ? least : pack(packer, block, SPOOL_BLOCK_BYTES, rows[i]);
        if (size + SPOOL_BLOCK_BYTES / 256 < least) {
            least = size;
            packer->row = rows[i];
        }
    }
}

static bool packer_prepare(Spool *spool) {
    if (!spool->packer) {
        spool->packer = calloc(1, sizeof *spool->packer);
        if (spool->packer) {
            spool->packer->deflater = libdeflate_alloc_compressor(LEVEL);
        }
    }
    return spool->packer && spool->packer->deflater;
}

int spool_append(Spool *spool, const uint8_t *block, size_t size) {
    size_t number = spool->blocks.length / sizeof(Block);
    Block entry = {spool->file_size, (uint32_t)size, 0};
    if (number > 0) {
        if (!packer_prepare(spool)) {
            return ENOMEM;
        }
        if (number % TRIAL_STRIDE == 1 && size == SPOOL_BLOCK_BYTES) {
            choose_filter(spool->packer, block);
        }
        entry.row = spool->packer->row;
        entry.size = (uint32_t)pack(spool->packer, block, size, entry.row);
    }
    buffer_append(&spool->blocks, &entry, sizeof entry);
    spool->size += size;
    spool->file_size += entry.size;
    return spool->blocks.failed
               ? ENOMEM
               : descriptor_write(spool->descriptor, entry.size < size ? spool->packer->packed : block,
                                  entry.size, (Cancel){0});
}

static Cache *cache_create(void) {
    Cache *cache = malloc(sizeof *cache);
    if (!cache) {
        return NULL;
    }
    cache->number = 0;
    cache->inflater = libdeflate_alloc_decompressor();
    if (!cache->inflater) {
        free(cache);
        return NULL;
    }
    return cache;
}

/* The one that holds this block, else a new one, or the stalest if there are enough. NULL without memory. */
static Cache *cache_acquire(Spool *spool, size_t number) {
    mutex_lock(&spool->lock);
    Cache **link = &spool->idle;
    for (int seen = 1; *link && (*link)->number != number && ((*link)->next || seen < KEPT_BLOCKS); seen++) {
        link = &(*link)->next;
    }
    Cache *cache = *link;
    if (cache) {
        *link = cache->next;
    }
    mutex_unlock(&spool->lock);
    return cache ? cache : cache_create();
}

static void cache_release(Spool *spool, Cache *cache) {
    mutex_lock(&spool->lock);
    cache->next = spool->idle;
    spool->idle = cache;
    mutex_unlock(&spool->lock);
}

static int read_exactly(const Spool *spool, uint64_t offset, uint8_t *out, size_t size) {
    size_t count;
    int error = descriptor_read_at(spool->descriptor, offset, out, size, &count);
    return error ? error : count < size ? EIO : 0;
}

static int unpack(const Spool *spool, const Block *block, size_t size, Cache *cache) {
    int error = read_exactly(spool, block->start, cache->packed, block->size);
    if (error) {
        return error;
    }
    if (libdeflate_deflate_decompress(cache->inflater, cache->packed, block->size, cache->bytes, size,
                                      NULL)) {
        return EIO;
    }
    if (block->row > 0) {
        undo_filter(cache->bytes, size, block->row);
    }
    return 0;
}

/* The bytes lie within one block. */
static int read_piece(Spool *spool, uint64_t offset, uint8_t *out, size_t count) {
    size_t number = (size_t)(offset / SPOOL_BLOCK_BYTES), skipped = offset % SPOOL_BLOCK_BYTES;
    uint64_t left = spool->size - (offset - skipped);
    size_t size = left < SPOOL_BLOCK_BYTES ? (size_t)left : SPOOL_BLOCK_BYTES;
    const Block *block = (const Block *)spool->blocks.data + number;
    if (block->size == size) {
        return read_exactly(spool, block->start + skipped, out, count);
    }
    Cache *cache = cache_acquire(spool, number);
    if (!cache) {
        return ENOMEM;
    }
    int error = cache->number == number ? 0 : unpack(spool, block, size, cache);
    cache->number = error ? 0 : number;
    if (!error) {
        memcpy(out, cache->bytes + skipped, count);
    }
    cache_release(spool, cache);
    return error;
}

static int spool_read_at(ByteSource *source, uint64_t offset, uint8_t *out, size_t size, size_t *count) {
    for (*count = 0; *count < size;) {
        size_t room = SPOOL_BLOCK_BYTES - (offset + *count) % SPOOL_BLOCK_BYTES;
        size_t piece = size - *count < room ? size - *count : room;
        int error = read_piece((Spool *)source, offset + *count, out + *count, piece);
        if (error) {
            return error;
        }
        *count += piece;
    }
    return 0;
}

bool spool_open_stream(Spool *spool, ByteStream *stream) {
    return byte_stream_from_source(stream, &spool->source, spool->size);
}

Spool *spool_create(int descriptor) {
    Spool *spool = malloc(sizeof *spool);
    if (spool) {
        *spool = (Spool){.source = {spool_read_at}, .descriptor = descriptor};
        mutex_init(&spool->lock);
    }
    return spool;
}

void spool_free(Spool *spool) {
    if (!spool) {
        return;
    }
    while (spool->idle) {
        Cache *cache = spool->idle;
        spool->idle = cache->next;
        libdeflate_free_decompressor(cache->inflater);
        free(cache);
    }
    if (spool->packer) {
        libdeflate_free_compressor(spool->packer->deflater);
    }
    free(spool->packer);
    buffer_free(&spool->blocks);
    mutex_destroy(&spool->lock);
    free(spool);
}
