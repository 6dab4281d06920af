/* The statistics of one tile of the noise map.
 *
 * A tile is read only at a lattice of up to 256 points, a sixteenth of a volume's voxels or fewer.
 * A filter makes neighbours alike, so reading more would tell little more. At each point it takes
 * the response, and the input's second difference along both x and y, which leaves the noise from
 * voxel to voxel and removes all that is smooth.
 *
 * Nothing here depends on an order. A median is found bit by bit, by counting the keys under a
 * trial value, and a mean is a sum of integers after scaling by the largest term. So one thread
 * with vectors and a warp with shuffles run the same code, and get the same bits. */
#ifndef VXP_SHARED_NOISE_TILE_H
#define VXP_SHARED_NOISE_TILE_H

#include "shared/blank.h"
#include "shared/filtering.h"

#define VXP_TILE_POINTS 256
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
    vxp_tile_axis z, y, x;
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
    float level;     /* the response's median, or 0 after a DoG or LoG */
    float deviation; /* the response's median distance from that */
    float roughness; /* the input's noise from voxel to voxel; NaN if too few points tell */
    float magnitude; /* the input's largest */
    float lowest;    /* the input's lowest */
    float mean;      /* the input's, over `lowest` */
    float slope[3];  /* the input's rise for each voxel along z, y and x; 0 far from the faces */
    uint16_t points; /* that are present; the rest is 0 if this is */
    uint8_t is_full : 1;        /* whether they are enough, and admitted by the mask */
    uint8_t is_partly_flat : 1; /* whether over an eighth of the second differences are 0 */
    uint8_t at_lowest;          /* how many more than one hold `lowest` */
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

/* A tile's item, and its place in the grid. */
VXP_INLINE vxp_site vxp_tile_of(const vxp_tile_survey *job, int64_t number)
{
    const vxp_int3 shape = vxp_box_shape(job->tiles);
    const vxp_int3 first = job->tiles.first;
    const vxp_int3 at = vxp_voxel_of(shape, number % vxp_voxel_count(shape));
    const vxp_site tile = {number / vxp_voxel_count(shape),
                           {first.z + at.z, first.y + at.y, first.x + at.x}};
    return tile;
}

/* A tile's points in C order, each NaN where it is absent. */
typedef struct vxp_tile_points {
    float response[VXP_TILE_POINTS];
    float value[VXP_TILE_POINTS];
    float difference[VXP_TILE_POINTS];
    float smooth[VXP_TILE_POINTS]; /* the input, weighted by the squares of the difference's weights
                                    */
    float terms[VXP_TILE_POINTS];  /* scratch, as are the keys */
    int32_t keys[VXP_TILE_POINTS];
} vxp_tile_points;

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

VXP_INLINE float vxp_tile_input(const vxp_tile_survey *job, bool is_masked, int64_t item,
                                vxp_int3 at)
{
    const uint64_t bits = vxp_voxel_bits(&job->image, vxp_format_of(job->type).size, item, at);
    if (vxp_is_blank(&job->blanks, item, bits) ||
        (is_masked && vxp_is_masked_out(&job->image, item, at)))
        return vxp_float_from_bits(VXP_NAN_BITS);
    return vxp_element_to_float(job->type, bits) * job->scale;
}

/* Infinities are absent too. */
VXP_INLINE float vxp_finite_or_nan(float value)
{
    return vxp_is_hole(value) ? vxp_float_from_bits(VXP_NAN_BITS) : value;
}

/* Three voxels in a line: their second difference, and their sum by its weights' squares. */
typedef struct vxp_line_sums {
    float difference, smooth;
} vxp_line_sums;

/* An axis that is too short for a difference gives its one voxel three times. */
VXP_INLINE vxp_line_sums vxp_sum_line(bool is_long, float before, float middle, float after)
{
    const vxp_line_sums sums = {is_long ? (before + after) - 2 * middle : middle,
                                (before + after) + 4 * middle};
    return sums;
}

/* `rows` are the sums along x in three rows. `response` is scaled already. */
VXP_INLINE void vxp_set_point(bool has_rows, const vxp_line_sums rows[3], float value,
                              float response, int number, vxp_tile_points *points)
{
    const float difference =
        vxp_sum_line(has_rows, rows[0].difference, rows[1].difference, rows[2].difference)
            .difference;
    const float smooth =
        vxp_sum_line(has_rows, rows[0].smooth, rows[1].smooth, rows[2].smooth).smooth;
    points->value[number] = vxp_finite_or_nan(value);
    points->response[number] = vxp_is_hole(value) ? vxp_float_from_bits(VXP_NAN_BITS) : response;
    points->difference[number] = vxp_finite_or_nan(difference);
    points->smooth[number] = vxp_finite_or_nan(smooth * (1 / 36.0F));
}

VXP_INLINE const float *vxp_response_row(const vxp_tile_survey *job, int64_t item, vxp_int3 at)
{
    return (const float *)vxp_row(&job->response, item, at.z, at.y);
}

VXP_INLINE void vxp_read_point(const vxp_tile_survey *job, bool is_masked, int64_t item,
                               vxp_int3 at, int number, vxp_tile_points *points)
{
    const int64_t y = vxp_difference_place(&job->grid.y, job->origin.y, at.y);
    const int64_t x = vxp_difference_place(&job->grid.x, job->origin.x, at.x);
    const bool across = vxp_has_differences(&job->grid.y);
    const bool along = vxp_has_differences(&job->grid.x);
    vxp_line_sums rows[3];
    for (int row = 0; row < 3; row++) {
        const int64_t own = y + (row - 1) * across;
        rows[row] = vxp_sum_line(
            along, vxp_tile_input(job, is_masked, item, vxp_int3_of(at.z, own, x - along)),
            vxp_tile_input(job, is_masked, item, vxp_int3_of(at.z, own, x)),
            vxp_tile_input(job, is_masked, item, vxp_int3_of(at.z, own, x + along)));
    }
    const float value = vxp_tile_input(job, is_masked, item, at);
    const float response =
        job->response.data != NULL ? vxp_response_row(job, item, at)[at.x] * job->scale : value;
    vxp_set_point(across, rows, value, response, number, points);
}

#endif
