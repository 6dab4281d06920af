/* Prefetching along a walk through a box, row by row. The processor's own prefetcher loses the
 * track at each jump, and a box's rows are seldom all in one piece. */
#ifndef VXP_CPU_SEARCH_KERNELS_PREFETCH_H
#define VXP_CPU_SEARCH_KERNELS_PREFETCH_H

#include "cpu/engine.h"
#include "cpu/search/kernels/rows.h"

#define LOOKAHEAD 8192 /* bytes that must be on their way to keep memory busy */
#define LONG_ROW 16384 /* bytes that are worth following on their own */

/* How many bytes further on to prefetch. */
typedef struct lookahead {
    int64_t in_plane;   /* from the rows up to `last_y` */
    int64_t next_plane; /* from the others */
    int64_t next_box;   /* or, in plane `last_z`, to the box that follows in y */
    int64_t last_z, last_y;
} lookahead;

static inline lookahead lookahead_in(const reader *in, vxp_box box)
{
    const vxp_int3 shape = vxp_box_shape(box);
    if (shape.x * KEY_SIZE > LONG_ROW || shape.y * shape.z == 1 ||
        vxp_voxel_count(shape) * KEY_SIZE <= LOOKAHEAD)
        return (lookahead){.in_plane = LOOKAHEAD, .last_y = box.last.y};
    const int64_t rows = vxp_min(vxp_divide_up(LOOKAHEAD, shape.x * KEY_SIZE), shape.y);
    const int64_t bytes = rows * in->voxels.y_stride;
    return (lookahead){bytes, bytes + in->voxels.z_stride - shape.y * in->voxels.y_stride,
                       bytes - (shape.z - 1) * in->voxels.z_stride, box.last.z, box.last.y - rows};
}

ALWAYS_INLINE int64_t bytes_ahead(const lookahead *ahead, int64_t z, int64_t y)
{
    if (y <= ahead->last_y)
        return ahead->in_plane;
    return z < ahead->last_z ? ahead->next_plane : ahead->next_box;
}

/* A prefetch cannot fault, so it may point anywhere; a pointer sum may not. */
ALWAYS_INLINE void prefetch(const lane *voxels, int64_t ahead, int64_t count)
{
    const uintptr_t first = (uintptr_t)voxels + (uintptr_t)ahead;
#pragma GCC unroll 8
    for (uintptr_t byte = 0; byte < (uintptr_t)(count * KEY_SIZE); byte += VXP_CACHE_LINE)
        /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
        __builtin_prefetch((const void *)(first + byte));
}

#endif
