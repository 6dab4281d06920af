/* The kernel for noise tiles, which is compiled for each instruction set. */
#ifndef VXP_CPU_LIST_NOISE_H
#define VXP_CPU_LIST_NOISE_H

#include "cpu/engine.h"

/* The most tiles along x that are measured together, and the most columns of points in them. */
#define VXP_TILE_RUN 21
#define VXP_RUN_COLUMNS 256

/* A row of a table, with room for a vector to reach out on either side. */
#define VXP_RUN_MARGIN 16
#define VXP_RUN_WIDTH (VXP_RUN_MARGIN + VXP_RUN_COLUMNS + VXP_RUN_MARGIN)

/* A thread's memory. */
typedef struct vxp_tile_space {
    _Alignas(VXP_CACHE_LINE) double squares[VXP_RUN_WIDTH];
    float fields[10 * VXP_RUN_WIDTH];
    float values[VXP_TILE_ROWS * VXP_RUN_WIDTH];
    float responses[VXP_TILE_ROWS * VXP_RUN_WIDTH];
    int32_t keys[VXP_TILE_RUN][VXP_TILE_POINTS + VXP_RUN_MARGIN]; /* or twice as many of 16 bits */
} vxp_tile_space;

/* For `count` tiles that lie end to end along x, from `first` on. */
typedef void vxp_tile_measurer(const vxp_tile_survey *job, vxp_site first, int count,
                               vxp_tile_space *space, vxp_noise_tile *tiles);

vxp_tile_measurer VXP_ISA_NAMES(vxp_measure_run);

#endif
