/* Where a filter's tile lies in the input and the response. */
#ifndef VXP_CPU_FILTER_KERNELS_PLACES_H
#define VXP_CPU_FILTER_KERNELS_PLACES_H

#include "cpu/filter/tile.h"

#define ROWS_AHEAD 4 /* a tile's rows are too short for the processor to fetch ahead by itself */

/* Coordinates from `first` up to `end`. */
typedef struct span {
    int64_t first, end;
} span;

static inline bool contains(span part, int64_t coordinate)
{
    return coordinate >= part.first && coordinate < part.end;
}

/* The part of an axis that `size` voxels from `first` on depend on, mirror images included. */
static inline span span_with_halo(int64_t first, int64_t size, const vxp_axis_taps *taps,
                                  int64_t length)
{
    const int64_t reach = taps->second.radius;
    return (span){vxp_max(first - reach, 0), vxp_min(first + size + reach, length)};
}

static inline const char *voxel_at(const vxp_filter_tile *tile, vxp_int3 at)
{
    const vxp_filtering *job = tile->job;
    return vxp_row(&job->voxels, tile->item, at.z, at.y) + at.x * vxp_format_of(job->type).size;
}

static inline float *response_at(const vxp_filter_tile *tile, vxp_int3 at)
{
    const vxp_int3 shape = tile->job->shape;
    return tile->response + tile->item * vxp_voxel_count(shape) + vxp_index_of(shape, at);
}

/* `z` and `y` count from the tile's first voxel. */
static inline vxp_int3 row_start(const vxp_filter_tile *tile, int64_t z, int64_t y)
{
    return vxp_int3_of(tile->first.z + z, tile->first.y + y, tile->first.x);
}

#endif
