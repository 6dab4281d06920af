/* A peak's position between voxels. */
#ifndef VXP_SHARED_REFINE_H
#define VXP_SHARED_REFINE_H

#include "shared/peak_job.h"

/* A fit that fails falls back on it. */
VXP_INLINE bool vxp_takes_parabola(vxp_refine refine)
{
    return refine == VXP_REFINE_PARABOLA || refine == VXP_REFINE_GAUSSIAN;
}

/* A quotient, or 0 if it or one of its terms is not finite. */
VXP_INLINE double vxp_finite_move(double dividend, double divisor)
{
    const double move = dividend / divisor;
    return divisor - divisor == 0 && move - move == 0 ? move : 0;
}

VXP_INLINE double vxp_parabola_move(const vxp_peak_job *job, vxp_site site, double at,
                                    vxp_int3 step)
{
    uint64_t before_bits = 0;
    uint64_t after_bits = 0;
    if (!vxp_read_beside(&job->inputs.response, site, vxp_int3_of(-step.z, -step.y, -step.x),
                         &before_bits) ||
        !vxp_read_beside(&job->inputs.response, site, step, &after_bits))
        return 0;
    const double before = vxp_strength(job->polarity, before_bits);
    const double after = vxp_strength(job->polarity, after_bits);
    const double curvature = before - 2 * at + after;
    const double move = curvature < 0 ? vxp_finite_move(0.5 * (before - after), curvature) : 0;
    return move < -0.5 ? -0.5 : move > 0.5 ? 0.5 : move;
}

VXP_INLINE vxp_double3 vxp_parabola_moves(const vxp_peak_job *job, vxp_site site, uint64_t bits)
{
    const double at = vxp_strength(job->polarity, bits);
    const vxp_int3 axes = job->window.is_empty ? vxp_int3_all(1) : job->window.extends;
    return vxp_double3_of(axes.z != 0 ? vxp_parabola_move(job, site, at, vxp_int3_of(1, 0, 0)) : 0,
                          axes.y != 0 ? vxp_parabola_move(job, site, at, vxp_int3_of(0, 1, 0)) : 0,
                          axes.x != 0 ? vxp_parabola_move(job, site, at, vxp_int3_of(0, 0, 1)) : 0);
}

/* A walk through the finite values in a peak's window, its own too, in C order. */
typedef struct vxp_window_walk {
    vxp_box box; /* of offsets, where the window has no list of them */
    int64_t left;
    vxp_int3 next;
    vxp_int3 offset; /* this and `strength` are where the walk has got to */
    double strength;
} vxp_window_walk;

VXP_INLINE vxp_window_walk vxp_window_walk_start(const vxp_peak_job *job, vxp_site site)
{
    const vxp_int3 at = site.voxel;
    const vxp_box voxels = vxp_window(at, job->window.box, job->inputs.response.shape);
    const vxp_box box = {{voxels.first.z - at.z, voxels.first.y - at.y, voxels.first.x - at.x},
                         {voxels.last.z - at.z, voxels.last.y - at.y, voxels.last.x - at.x}};
    const int64_t count = job->window.offsets != NULL ? job->window.offset_count
                                                      : vxp_voxel_count(vxp_box_shape(box));
    const vxp_window_walk walk = {box, count, box.first, box.first, 0};
    return walk;
}

VXP_INLINE bool vxp_window_walk_on(const vxp_peak_job *job, vxp_site site, vxp_window_walk *walk)
{
    while (walk->left > 0) {
        if (job->window.offsets != NULL) {
            walk->offset =
                vxp_neighbour_offset(&job->window, job->window.offset_count - walk->left);
        } else {
            walk->offset = walk->next;
            walk->next = vxp_next_in_box(walk->box, walk->next);
        }
        walk->left--;
        uint64_t bits = 0;
        if (vxp_read_beside(&job->inputs.response, site, walk->offset, &bits) &&
            vxp_is_finite(&job->inputs.response.keys, bits)) {
            walk->strength = vxp_strength(job->polarity, bits);
            return true;
        }
    }
    return false;
}

VXP_INLINE vxp_double3 vxp_centroid_moves(const vxp_peak_job *job, vxp_site site, uint64_t bits)
{
    vxp_double3 moments = {0, 0, 0};
    if (!vxp_is_finite(&job->inputs.response.keys, bits))
        return moments;
    double lowest = vxp_strength(job->polarity, bits);
    for (vxp_window_walk walk = vxp_window_walk_start(job, site);
         vxp_window_walk_on(job, site, &walk);)
        lowest = walk.strength < lowest ? walk.strength : lowest;
    double mass = 0;
    for (vxp_window_walk walk = vxp_window_walk_start(job, site);
         vxp_window_walk_on(job, site, &walk);) {
        const double weight = walk.strength - lowest;
        mass += weight;
        moments.z += weight * (double)walk.offset.z;
        moments.y += weight * (double)walk.offset.y;
        moments.x += weight * (double)walk.offset.x;
    }
    return vxp_double3_of(vxp_finite_move(moments.z, mass), vxp_finite_move(moments.y, mass),
                          vxp_finite_move(moments.x, mass));
}

VXP_INLINE vxp_double3 vxp_refining_moves(const vxp_peak_job *job, vxp_site site, uint64_t bits)
{
    if (vxp_takes_parabola(job->options.refine))
        return vxp_parabola_moves(job, site, bits);
    return job->options.refine == VXP_REFINE_CENTROID ? vxp_centroid_moves(job, site, bits)
                                                      : vxp_double3_all(0);
}

/* In the whole's own axes. */
VXP_INLINE vxp_double3 vxp_position_of(const vxp_peak_job *job, int64_t peak)
{
    const vxp_placement *place = &job->inputs.place;
    const int64_t index = job->peaks.indices[peak];
    const vxp_site site = vxp_site_of(&job->inputs.response, index);
    vxp_double3 move = vxp_refining_moves(job, site, job->peaks.values[peak]);
    /* The origin is added first, which is exact, so that a block rounds as the whole does. */
    const vxp_double3 at = vxp_unsqueeze(
        vxp_double3_of((double)site.voxel.z, (double)site.voxel.y, (double)site.voxel.x),
        place->shape);
    move = vxp_unsqueeze(move, place->shape);
    return vxp_double3_of(at.z + (double)place->origin.z + move.z,
                          at.y + (double)place->origin.y + move.y,
                          at.x + (double)place->origin.x + move.x);
}

#endif
