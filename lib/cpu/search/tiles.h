/* Cutting a batch into tiles, and those into jobs for threads. */
#ifndef VXP_CPU_SEARCH_TILES_H
#define VXP_CPU_SEARCH_TILES_H

#include "shared/cells.h"

#define VXP_MAX_ROW_BYTES (INT64_C(64) << 10) /* of a tile of voxels */
/* Memory is read at its full speed only in unbroken pieces about this long. */
#define VXP_BURST_BYTES (INT64_C(256) << 10)

typedef struct vxp_tile {
    int64_t item;
    vxp_box box;
} vxp_tile;

/* Tiles are numbered in C order, item by item. A job is some consecutive ones. */
typedef struct vxp_tiling {
    vxp_int3 shape; /* of an item */
    vxp_cell_grid grid;
    int64_t tiles, tiles_per_job, jobs;
} vxp_tiling;

/* Tiles of this shape, in jobs of about `job_size` of an item's elements. */
vxp_tiling vxp_tiling_of(int64_t items, vxp_int3 shape, vxp_int3 tile, int64_t job_size);

/* Tiles of voxels that keep this many threads busy, and add little halo at this radius. */
vxp_tiling vxp_tiling_for(const vxp_volume *volume, vxp_int3 radius, int threads);

/* How many voxels make a job, when this many threads share a volume. */
int64_t vxp_job_voxels(const vxp_volume *volume, int threads);

/* The tiles of a job: `while (vxp_job_next(&job)) use(&job.tile);` */
typedef struct vxp_job {
    const vxp_tiling *tiling;
    int64_t left;
    int64_t item; /* of the next tile */
    vxp_int3 at;  /* its place in the grid */
    vxp_tile tile;
} vxp_job;

vxp_job vxp_job_of(const vxp_tiling *tiling, int64_t number);
bool vxp_job_next(vxp_job *job);

static inline int64_t vxp_volume_bytes(const vxp_volume *volume)
{
    return volume->items * vxp_voxel_count(volume->shape) * volume->keys.size;
}

/* A voxel's index as lists hold it. */
static inline int64_t vxp_batch_index(const vxp_volume *volume, int64_t item, vxp_int3 voxel)
{
    return item * vxp_voxel_count(volume->shape) + vxp_index_of(volume->shape, voxel);
}

#endif
