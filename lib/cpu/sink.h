/* Where kernels put peaks. Each thread fills a small sink of its own, and empties it into the
 * search's one outlet: a dense array, or a list in the order of arrival.
 *
 * A kernel that goes through stretches of indices in order says so with vxp_sink_cover(). The peaks
 * of an unbroken stretch form a run, and sorting the few runs puts the whole list in index order.
 */
#ifndef VXP_CPU_SINK_H
#define VXP_CPU_SINK_H

#include <pthread.h>

#include "shared/backend.h"

#define VXP_SINK_CAPACITY 1024

/* A list that threads append to at once. */
typedef struct vxp_pool {
    vxp_list *list;
    _Atomic int64_t count;
} vxp_pool;

typedef struct vxp_outlet {
    vxp_engine *engine;
    char *dense;   /* or NULL for a list */
    int size;      /* of an element */
    int64_t slack; /* peaks whose room is small beside the input */
    vxp_pool peaks;
    vxp_pool runs;         /* the first peak's index, and where the run lies in `peaks` */
    pthread_rwlock_t lock; /* read to fill a pool, written to grow one or to set `status` */
    vxp_status status;
} vxp_outlet;

typedef struct vxp_sink {
    vxp_outlet *outlet;
    int64_t count;
    int64_t covered; /* the index after the stretch that the last run covers */
    int64_t run_count;
    int64_t indices[VXP_SINK_CAPACITY];
    uint64_t values[VXP_SINK_CAPACITY];
    uint16_t run_starts[VXP_SINK_CAPACITY + 2];
} vxp_sink;

/* An outlet to `dense` or, if that is NULL, to the room in `pool`. */
vxp_outlet vxp_outlet_of(vxp_engine *engine, const vxp_volume *volume, void *dense, vxp_list *pool);

/* Appends an outlet's peaks to `list`, run by run. `covered` says that all came in covered runs. */
vxp_status vxp_outlet_gather(vxp_outlet *outlet, bool covered, vxp_list *list);

void vxp_sink_open(vxp_sink *sink, vxp_outlet *outlet);
void vxp_sink_flush(vxp_sink *sink);

/* Says that the peaks of these `count` indices come next, in order, and from no other sink. */
static inline void vxp_sink_cover(vxp_sink *sink, int64_t first, int64_t count)
{
    if (first != sink->covered && sink->run_starts[sink->run_count - 1] != sink->count)
        sink->run_starts[sink->run_count++] = (uint16_t)sink->count;
    sink->covered = first + count;
}

static inline void vxp_sink_put(vxp_sink *sink, int64_t index, uint64_t bits)
{
    if (sink->count == VXP_SINK_CAPACITY)
        vxp_sink_flush(sink);
    sink->indices[sink->count] = index;
    sink->values[sink->count++] = bits;
}

/* Puts one peak for each bit of `peaks`, which has some. Bit 0 is `index`, and at `voxels`. */
static inline void vxp_sink_put_word(vxp_sink *sink, uint64_t peaks, int64_t index,
                                     const void *voxels, int size)
{
    if (sink->count > VXP_SINK_CAPACITY - 64)
        vxp_sink_flush(sink);
    int64_t at = sink->count;
    sink->count += __builtin_popcountll(peaks);
    /* Four at a time, needed or not, so that the branch is easy to predict. The spare turns read
     * the last peak again, and land past the count. */
    const uint64_t last = UINT64_C(1) << (63 - __builtin_clzll(peaks));
    do {
#pragma GCC unroll 4
        for (int i = 0; i < 4; i++, at++, peaks &= peaks - 1) {
            const int64_t x = __builtin_ctzll(peaks | last);
            sink->indices[at] = index + x;
            sink->values[at] = vxp_load_bits((const char *)voxels + x * size, size);
        }
    } while (peaks != 0);
}

#endif
