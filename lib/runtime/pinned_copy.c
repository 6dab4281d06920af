/* The driver copies between ordinary memory and a pinned buffer on one thread, at a fraction of the
 * bus's speed. Here several threads copy one pinned buffer while the other crosses the bus. */
#include "runtime/pinned_copy.h"

#include "os/threads.h"

#define CHUNK (INT64_C(8) << 20)   /* sent at a time: long beside the wait for its end */
#define PIECE (INT64_C(128) << 10) /* copied by one thread at a time */

typedef struct route {
    const char *source;
    char *pinned; /* two chunks */
    char *destination;
    int64_t bytes;
} route;

typedef struct leg {
    const char *from;
    char *to;
    size_t size;
} leg;

/* For up to `most` bytes from `at` on, the way into pinned memory or the way out of it. */
static leg leg_of(const route *whole, bool inward, int64_t at, int64_t most)
{
    char *pinned = whole->pinned + at % (2 * CHUNK);
    return (leg){inward ? whole->source + at : pinned, inward ? pinned : whole->destination + at,
                 (size_t)vxp_min(most, whole->bytes - at)};
}

int vxp_pinned_copy_threads(const vxp_worker *cpu, int64_t bytes)
{
    return bytes < 2 * CHUNK ? 1 : vxp_most_threads(cpu->engine, CHUNK);
}

vxp_status vxp_transfer_pageable(vxp_worker *from, const void *source, size_t size, vxp_worker *to,
                                 void *destination)
{
    const bool uploads = to->engine->memory == VXP_MEMORY_DEVICE;
    vxp_worker *gpu = uploads ? to : from;
    vxp_engine *engine = gpu->engine;
    const vxp_worker *cpu = uploads ? from : to;
    const int most = vxp_pinned_copy_threads(cpu, (int64_t)size);
    const int threads = most > 1 ? vxp_threads_for(cpu->engine, CHUNK) : 1;
    if (threads == 1)
        return engine->backend->transfer(engine, source, size, destination);
    if (gpu->pinned.data == NULL)
        VXP_TRY(vxp_buffer_allocate(engine, VXP_MEMORY_PINNED, 2, CHUNK, &gpu->pinned));
    const route whole = {source, gpu->pinned.data, destination, (int64_t)size};
    vxp_status status = VXP_OK;
#pragma omp parallel num_threads(threads)
    for (int64_t next = 0; next < whole.bytes + CHUNK; next += CHUNK) {
        /* One chunk goes in while the one before it goes out. */
        const int64_t sent = uploads ? next - CHUNK : next;
        const int64_t copied = uploads ? next : next - CHUNK;
        if (vxp_thread_number() == 0 && sent >= 0 && sent < whole.bytes && status == VXP_OK) {
            const leg chunk = leg_of(&whole, !uploads, sent, CHUNK);
            status = engine->backend->transfer(engine, chunk.from, chunk.size, chunk.to);
        }
        const int64_t end = vxp_min(copied + CHUNK, whole.bytes);
        /* This loop ends in a barrier, so no buffer is filled and emptied at once. */
#pragma omp for schedule(dynamic)
        for (int64_t at = vxp_max(copied, 0); at < end; at += PIECE) {
            const leg piece = leg_of(&whole, uploads, at, PIECE);
            memcpy(piece.to, piece.from, piece.size);
        }
    }
    return status;
}
