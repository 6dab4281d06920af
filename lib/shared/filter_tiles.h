/* The sizes of a filter's tiles on the CPU, by which the core also reckons its memory. */
#ifndef VXP_SHARED_FILTER_TILES_H
#define VXP_SHARED_FILTER_TILES_H

#include "shared/filtering.h"

#define VXP_LINE_FLOATS 16   /* in a cache line; rows of whole ones are the fastest to write */
#define VXP_FILTER_BLOCK 64  /* rows are summed in whole blocks of this many voxels */
#define VXP_FILTER_BAND 8    /* rows that are summed together, and share their loads */
#define VXP_FILTER_PLANES 16 /* planes finished together, which share their reads of the fields */

static inline int64_t vxp_fields_of(vxp_recipe recipe)
{
    return recipe == VXP_RECIPE_GAUSSIAN ? 1 : 2;
}

/* The planes that a tile keeps of each field. */
static inline int64_t vxp_plane_slots(int64_t reach, int64_t length)
{
    return vxp_min(2 * reach + VXP_FILTER_PLANES, length);
}

/* Halos cost little on a side of this many reaches. */
static inline int64_t vxp_least_tile_side(int64_t reach, int64_t length)
{
    return vxp_min(vxp_max(8 * reach, 1), length);
}

/* With an odd number of cache lines in each, rows and planes fall in different sets. */
static inline int64_t vxp_tile_pitch(int64_t width)
{
    return width + VXP_LINE_FLOATS;
}

#endif
