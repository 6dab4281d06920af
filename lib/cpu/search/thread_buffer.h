/* Where kernels put peaks. Each thread fills a small buffer of its own, and empties it into the
 * search's one output: a dense array, or a list in the order of arrival.
 *
 * A kernel that goes through stretches of indices in order says so with vxp_thread_buffer_cover().
 * The peaks of an unbroken stretch form a run, and sorting the few runs puts the whole list in
 * index order.
 */
#ifndef VXP_CPU_SEARCH_THREAD_BUFFER_H
#define VXP_CPU_SEARCH_THREAD_BUFFER_H

#include <pthread.h>

#include "cpu/search/flood.h"

#define VXP_THREAD_BUFFER_CAPACITY 1024

/* A list that threads append to at once. */
typedef struct vxp_pool {
    vxp_list *list;
    _Atomic int64_t count;
} vxp_pool;

typedef struct vxp_search_output {
    vxp_engine *engine;
    char *dense;          /* or NULL for a list */
    int size;             /* of an element */
    int64_t slack;        /* peaks whose room is small beside the input */
    int64_t most;         /* peaks, past which the search gives up */
    vxp_cpu_flood *flood; /* takes the peaks that touch an equal voxel; or NULL */
    vxp_pool peaks;
    vxp_pool runs;         /* the first peak's index, and where the run lies in `peaks` */
    pthread_rwlock_t lock; /* read to fill a pool, written to grow one or to set `status` */
    vxp_status status;
} vxp_search_output;

static inline bool vxp_has_too_many(const vxp_search_output *output)
{
    return output->peaks.count > output->most;
}

typedef struct vxp_thread_buffer {
    vxp_search_output *output;
    int64_t count;
    int64_t covered; /* the index after the stretch that the last run covers */
    int64_t run_count;
    int64_t indices[VXP_THREAD_BUFFER_CAPACITY];
    uint64_t values[VXP_THREAD_BUFFER_CAPACITY];
    uint16_t run_starts[VXP_THREAD_BUFFER_CAPACITY + 2];
    int tied_count;
    vxp_site tied[VXP_FLOOD_BATCH]; /* peaks that wait to be flooded from */
} vxp_thread_buffer;

/* An output to `dense` or, if that is NULL, to the room in `pool`. */
void vxp_search_output_open(vxp_search_output *output, vxp_engine *engine, const vxp_volume *volume,
                            void *dense, vxp_list *pool);

/* Once its threads are done. What they found stays, to be gathered. */
void vxp_search_output_close(vxp_search_output *output);

/* Appends an output's peaks to `list`, run by run. `covered` says that all came in covered runs. */
vxp_status vxp_search_output_gather(vxp_search_output *output, bool covered, vxp_list *list);

void vxp_thread_buffer_open(vxp_thread_buffer *buffer, vxp_search_output *output);
void vxp_thread_buffer_flush(vxp_thread_buffer *buffer);
void vxp_thread_buffer_flood(vxp_thread_buffer *buffer);

/* Says that the peaks of these `count` indices come next, in order, and from no other buffer. */
static inline void vxp_thread_buffer_cover(vxp_thread_buffer *buffer, int64_t first, int64_t count)
{
    if (first != buffer->covered && buffer->run_starts[buffer->run_count - 1] != buffer->count)
        buffer->run_starts[buffer->run_count++] = (uint16_t)buffer->count;
    buffer->covered = first + count;
}

static inline void vxp_thread_buffer_put(vxp_thread_buffer *buffer, int64_t index, uint64_t bits)
{
    if (buffer->count == VXP_THREAD_BUFFER_CAPACITY)
        vxp_thread_buffer_flush(buffer);
    buffer->indices[buffer->count] = index;
    buffer->values[buffer->count++] = bits;
}

/* Puts one peak for each bit of `peaks`, which has some. Bit 0 is `index`, and at `voxels`. */
static inline void vxp_thread_buffer_put_word(vxp_thread_buffer *buffer, uint64_t peaks,
                                              int64_t index, const void *voxels, int size)
{
    if (buffer->count > VXP_THREAD_BUFFER_CAPACITY - 64)
        vxp_thread_buffer_flush(buffer);
    int64_t at = buffer->count;
    buffer->count += __builtin_popcountll(peaks);
    /* Four at a time, needed or not, so that the branch is easy to predict. The spare turns read
     * the last peak again, and land past the count. */
    const uint64_t last = UINT64_C(1) << (63 - __builtin_clzll(peaks));
    do {
#pragma GCC unroll 4
        for (int i = 0; i < 4; i++, at++, peaks &= peaks - 1) {
            const int64_t x = __builtin_ctzll(peaks | last);
            buffer->indices[at] = index + x;
            buffer->values[at] = vxp_load_bits((const char *)voxels + x * size, size);
        }
    } while (peaks != 0);
}

/* The same for peaks that touch an equal voxel, in a search that floods. Bit 0 is at `first`. */
static inline void vxp_thread_buffer_put_tied(vxp_thread_buffer *buffer, uint64_t peaks,
                                              vxp_site first)
{
    if (buffer->tied_count > VXP_FLOOD_BATCH - 64)
        vxp_thread_buffer_flood(buffer);
    for (; peaks != 0; peaks &= peaks - 1) {
        buffer->tied[buffer->tied_count] = first;
        buffer->tied[buffer->tied_count++].voxel.x += __builtin_ctzll(peaks);
    }
}

#endif
