/* The kernels for noise tiles and blank voxels, which are compiled for each instruction set. */
#ifndef VXP_CPU_LIST_NOISE_H
#define VXP_CPU_LIST_NOISE_H

#include "cpu/engine.h"

#define VXP_TILE_RUN 16    /* the most tiles along x that are read together */
#define VXP_TILE_SPAN 1024 /* and the most voxels that they span, unless there is only one */

/* A thread's memory. The lines are three of the input and one of the response, with room for a
 * vector to read past the end. */
typedef struct vxp_tile_space {
    _Alignas(VXP_CACHE_LINE) float lines[4][VXP_TILE_SPAN + 48];
    vxp_tile_points row; /* one row of the points of all tiles */
    vxp_tile_points points[VXP_TILE_RUN];
} vxp_tile_space;

typedef struct vxp_noise_kernels {
    /* For `count` tiles along x, from `first` on. */
    void (*measure_tiles)(const vxp_tile_survey *job, vxp_site first, int count,
                          vxp_tile_space *space, vxp_noise_tile *tiles);
    /* These two go from `first` up to `end`: rows of an item's core, and indices. */
    vxp_padding (*survey_rows)(const vxp_padding_survey *job, int64_t item, int64_t first,
                               int64_t end);
    void (*blank_out)(const vxp_blanking *job, int64_t first, int64_t end);
} vxp_noise_kernels;

extern const vxp_noise_kernels VXP_ISA_NAMES(vxp_noise_kernels);

#endif
