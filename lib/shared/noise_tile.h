/* The statistics of one tile of the noise map.
 *
 * A tile is read only at a lattice of up to 144 points, all in one plane.
 * A filter makes neighbours alike, so reading more would tell little more. At each point it takes
 * the response, and the input's second difference along both x and y, which leaves the noise from
 * voxel to voxel and removes all that is smooth.
 *
 * shared/tile_summary.h has the arithmetic. */
#ifndef VXP_SHARED_NOISE_TILE_H
#define VXP_SHARED_NOISE_TILE_H

#include "shared/blank.h"
#include "shared/filtering.h"

#define VXP_TILE_POINTS 144
#define VXP_TILE_ROWS 12
/* The most tiles in an item's sample. As a prime it cannot keep to some columns of tiles. */
#define VXP_SAMPLED_TILES 1021
/* A tile with fewer points present counts only in an item that has no other. */
#define VXP_ENOUGH_POINTS 16

/* The tiles along one axis of the whole. The last is moved back to end at the face, so all have
 * the same lattice. */
typedef struct vxp_tile_axis {
    int64_t length;
    int64_t tiles;
    int64_t pitch; /* from one tile to the next; at least the side */
    int32_t points, stride;
} vxp_tile_axis;

typedef struct vxp_tile_grid {
    vxp_tile_axis z, y, x; /* z has one point */
} vxp_tile_grid;

VXP_INLINE int64_t vxp_tile_side(const vxp_tile_axis *axis)
{
    return (int64_t)axis->points * axis->stride;
}

VXP_INLINE int64_t vxp_tile_start(const vxp_tile_axis *axis, int64_t tile)
{
    return vxp_min(tile * axis->pitch, axis->length - vxp_tile_side(axis));
}

/* Values are strengths, so negated for minima, and VXP_TILE_SCALE times their true size. */
typedef struct vxp_noise_tile {
    float level;         /* the response's median, or mostly 0 after a DoG or LoG */
    float deviation;     /* the response's median distance from that */
    float roughness;     /* the input's noise from voxel to voxel; NaN if too few points tell */
    float magnitude;     /* the input's largest */
    float lowest;        /* the input's lowest */
    float mean;          /* the input's, over `lowest` */
    float slope[2];      /* the input's rise for each voxel along y and x; 0 far from the faces */
    float least_rise;    /* up or down to a point from the voxel before it, if not 0; or infinity */
    uint8_t points;      /* that are present; the rest means nothing if this is 0 */
    uint8_t at_lowest;   /* how many of them hold `lowest` */
    uint8_t isolated;    /* how many differ from neighbours that are alike */
    uint8_t is_full : 1; /* whether they are enough, and admitted by the mask */
    uint8_t is_partly_flat : 1; /* whether over an eighth of the second differences are 0 */
} vxp_noise_tile;

/* Room for a second difference, whose weights add up to 16, of the largest floats. */
#define VXP_TILE_SCALE 0x1p-6F

/* A box of tiles in each item of a part of the whole. Pointers are to the back end's memory. */
typedef struct vxp_tile_survey {
    vxp_volume image; /* with the mask */
    vxp_type type;
    vxp_blanks blanks;
    vxp_rows response; /* float32, for the same voxels; `data` is NULL without a filter */
    vxp_int3 origin;   /* of both, in the whole */
    float scale;       /* VXP_TILE_SCALE, negated for minima */
    bool has_level;    /* false after a DoG or LoG */
    vxp_tile_grid grid;
    vxp_box tiles;
} vxp_tile_survey;

VXP_INLINE int64_t vxp_tile_count(const vxp_tile_survey *job)
{
    return job->image.items * vxp_voxel_count(vxp_box_shape(job->tiles));
}

VXP_INLINE int vxp_point_count(const vxp_tile_grid *grid)
{
    return grid->y.points * grid->x.points;
}

/* A point's voxel, within the image. */
VXP_INLINE int64_t vxp_point_place(const vxp_tile_axis *axis, int64_t origin, int64_t tile,
                                   int point)
{
    return vxp_tile_start(axis, tile) + axis->stride / 2 + (int64_t)point * axis->stride - origin;
}

VXP_INLINE bool vxp_has_differences(const vxp_tile_axis *axis)
{
    return axis->length >= 3;
}

/* The middle of a second difference moves in from a face. */
VXP_INLINE int64_t vxp_difference_place(const vxp_tile_axis *axis, int64_t origin, int64_t place)
{
    return vxp_has_differences(axis)
               ? vxp_max(1, vxp_min(origin + place, axis->length - 2)) - origin
               : place;
}

#endif
