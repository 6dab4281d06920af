/* One thread's share of a filter: a tile, swept along z with its fields in cache. */
#ifndef VXP_CPU_FILTER_TILE_H
#define VXP_CPU_FILTER_TILE_H

#include "cpu/engine.h"
#include "shared/filter_tiles.h"

/* The values of holes wait in the response, at the holes' own places, and so take no memory. */
typedef enum vxp_filter_sweep {
    VXP_SWEEP_CLEAN,   /* writes the response, but gives up at a hole */
    VXP_SWEEP_FILL,    /* writes the value of each hole, for a job from vxp_hole_filtering() */
    VXP_SWEEP_FILLED,  /* reads those values, and writes the response around those still needed */
    VXP_SWEEP_RESTORE, /* writes NaN over the latter */
} vxp_filter_sweep;

/* A thread's memory. Each pair is for the fields a and b. */
typedef struct vxp_filter_space {
    int64_t width;                  /* of every row below but `line`; in whole blocks */
    int64_t pitch;                  /* from one such row to the next */
    int64_t row_slots, plane_slots; /* the lengths of the rings */
    int64_t plane_size;
    float *line[2];   /* a row of voxels, with its halo */
    float *rows[2];   /* a ring of rows after the pass along x */
    float *planes[2]; /* a ring of planes after the pass along y */
    float *sums[2];   /* a row of each plane that is being finished */
    /* For each coordinate of the tile and its halo, the offset of its data in the above. */
    int64_t *y_places, *z_places;
    int64_t line_blocks;
    uint64_t *line_marks; /* a bit for each hole in `line`, and so a word for each block */
    uint64_t *marks;      /* the same for each row in the ring of planes */
    uint32_t *holes;      /* where they are in one row */
} vxp_filter_space;

typedef struct vxp_filter_tile {
    const vxp_filtering *job;
    vxp_filter_sweep sweep;
    float *response;
    bool streaming; /* the response is too large for the caches */
    int64_t item;
    vxp_int3 first, size;
    vxp_filter_space space;
} vxp_filter_tile;

/* Returns false if the sweep gave up. */
typedef bool vxp_filter_kernel(const vxp_filter_tile *tile);
vxp_filter_kernel VXP_ISA_NAMES(vxp_filter_tile);

#endif
