/* The voxels nearest to positions that a caller gives. */
#ifndef VXP_SHARED_NEAREST_VOXEL_H
#define VXP_SHARED_NEAREST_VOXEL_H

#include "shared/peak_job.h"

/* The higher of two as near, and the first or last for a position outside. */
VXP_INLINE int64_t vxp_nearest_place(double position, int64_t length)
{
    if (!(position > 0) || position >= (double)(length - 1))
        return position > 0 ? length - 1 : 0;
    const double below = floor(position);
    return (int64_t)below + (position - below >= 0.5);
}

/* Writes a peak's index, value and position, which are the job's columns, from its given position.
 * In a batch that starts with an item; if there is no such item, the position becomes NaN. */
VXP_INLINE void vxp_place_on_nearest_voxel(const vxp_peak_job *job, int64_t peak)
{
    const vxp_positions *given = &job->positions;
    const vxp_volume *image = &job->inputs.image;
    const vxp_int3 shape = job->inputs.place.shape;
    const int axes = given->axes - job->options.batch;
    const int64_t end = (peak + 1) * given->axes;
    const double item = job->options.batch ? vxp_coordinate(given, end - given->axes) : 0;
    const int64_t nearest_item = vxp_nearest_place(item, image->items);
    const vxp_double3 at = {axes >= 3 ? vxp_coordinate(given, end - 3) : 0,
                            axes >= 2 ? vxp_coordinate(given, end - 2) : 0,
                            (double)nearest_item == item ? vxp_coordinate(given, end - 1) : NAN};
    const vxp_int3 voxel = {vxp_nearest_place(at.z, shape.z), vxp_nearest_place(at.y, shape.y),
                            vxp_nearest_place(at.x, shape.x)};
    ((int64_t *)job->columns[0])[peak] =
        nearest_item * vxp_voxel_count(shape) + vxp_index_of(shape, voxel);
    ((uint64_t *)job->columns[1])[peak] =
        vxp_voxel_bits(image, image->keys.size, nearest_item, vxp_squeeze(voxel, shape, 0));
    ((vxp_double3 *)job->columns[2])[peak] = at;
}

#endif
