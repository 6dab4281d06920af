/* The driver copies ordinary memory to a pinned buffer on one thread, at a fraction of the bus's
 * speed. Here several threads fill one pinned buffer while the calling thread sends the other. */
#include "staging.h"

#include "cpu/engine.h"

#define CHUNK (INT64_C(8) << 20)   /* sent at a time: long beside the wait for its end */
#define PIECE (INT64_C(128) << 10) /* copied by one thread at a time */

vxp_status vxp_upload_pageable(const vxp_worker *cpu, vxp_worker *gpu, const void *source,
                               size_t size, void *destination)
{
    vxp_engine *engine = gpu->engine;
    const int64_t bytes = (int64_t)size;
    const int threads = vxp_cpu_threads_for(cpu->engine, CHUNK);
    if (threads == 1 || bytes < 2 * CHUNK)
        return engine->backend->transfer(engine, source, size, destination);
    if (gpu->pinned.data == NULL)
        VXP_TRY(vxp_buffer_allocate(engine, VXP_MEMORY_PINNED, 2, CHUNK, &gpu->pinned));
    char *pinned = gpu->pinned.data;
    vxp_status status = VXP_OK;
#pragma omp parallel num_threads(threads)
    for (int64_t next = 0; next < bytes + CHUNK; next += CHUNK) {
        const int64_t ready = next - CHUNK;
        if (vxp_cpu_thread_number() == 0 && ready >= 0 && status == VXP_OK)
            status = engine->backend->transfer(engine, pinned + ready % (2 * CHUNK),
                                               (size_t)vxp_min(CHUNK, bytes - ready),
                                               (char *)destination + ready);
        const int64_t end = vxp_min(next + CHUNK, bytes);
        /* This loop ends in a barrier, so no buffer is filled and sent at once. */
#pragma omp for schedule(dynamic)
        for (int64_t at = next; at < end; at += PIECE)
            memcpy(pinned + at % (2 * CHUNK), (const char *)source + at,
                   (size_t)vxp_min(PIECE, end - at));
    }
    return status;
}
