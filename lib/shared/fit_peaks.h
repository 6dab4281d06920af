/* A fit from start to end: what the back ends' kernels call. */
#ifndef VXP_SHARED_FIT_PEAKS_H
#define VXP_SHARED_FIT_PEAKS_H

#include "shared/fit_steps.h"

/* Least squares sees no noise in an empty box, and would take a stray photon or two for a spot. */
#define VXP_FIT_LEAST_COUNTS 3

/* Arrays follow the job's axes. Unless `ok`, the rest means nothing. */
typedef struct vxp_fitted {
    bool ok;
    double move[3]; /* from the peak's voxel */
    double width[3], error[3];
    double intensity, background;
} vxp_fitted;

/* Whether a fit is still of the spot that it started on. One that ends outside the middle half of
 * its box has slid to another, and one that has both moved and swollen has taken in a neighbour. A
 * spot that is only wider than was thought stays in its peak's voxel, or next to it. */
VXP_LANES_INLINE bool vxp_fit_is_at_its_peak(const vxp_fitting *job, int axes,
                                             const vxp_fit_box *box, const vxp_fitted *result)
{
    bool is_near = true;
    double growth = 0;
    double squared_way = 0; /* from the edge of the voxel, in widths */
    VXP_UNROLLED
    for (int axis = 0; axis < axes; axis++) {
        const double move = result->move[axis];
        const double reach = (job->axes[axis].radius + 1) / 2.0;
        const double width = job->axes[axis].width;
        const double way = vxp_higher(fabs(move) - 0.5, 0) / vxp_higher(width, 1);
        is_near &= fabs(move) <= reach && result->error[axis] <= reach &&
                   move >= box->first[axis] - 0.5 && move <= box->last[axis] + 0.5;
        growth = vxp_higher(result->width[axis] / width - 1, growth);
        squared_way += way * way;
    }
    return is_near && !(growth > 0.4 && growth * growth * squared_way > 0.2 * 0.2);
}

/* One lane's result, in the input's units. */
VXP_LANES_INLINE vxp_fitted vxp_fit_result(const vxp_fit_state *fit, int axes,
                                           const vxp_fit_outcome *outcome, const vxp_fit_box *box,
                                           int lane)
{
    const vxp_fitting *job = fit->job;
    const double amplitude = VXP_LANE(fit->at[VXP_FIT_AMPLITUDE], lane);
    vxp_fitted result = {VXP_LANE(outcome->is_good, lane) != 0, {0}, {0}, {0}, amplitude,
                         VXP_LANE(fit->at[VXP_FIT_LEVEL], lane)};
    VXP_UNROLLED
    for (int axis = 0; axis < axes; axis++) {
        const double move = VXP_LANE(fit->at[VXP_FIT_OF_AXIS(VXP_FIT_MOVE, axis)], lane);
        const double root = VXP_LANE(fit->at[VXP_FIT_OF_AXIS(VXP_FIT_WIDTH, axis)], lane);
        /* In whole steps of 2^-24, so that its sum with a voxel is exact, from whatever origin. */
        result.move[axis] = (move + 0x1.8p28) - 0x1.8p28;
        result.width[axis] = job->fixed_width ? job->axes[axis].width : root * root;
        result.error[axis] = sqrt((double)VXP_LANE(outcome->variance, lane) *
                                  VXP_LANE(outcome->inverse[axis], lane)) /
                             amplitude;
        result.intensity *= root;
        result.background += move * VXP_LANE(fit->at[VXP_FIT_OF_AXIS(VXP_FIT_SLOPE, axis)], lane);
    }
    result.ok &= vxp_fit_is_at_its_peak(job, axes, box, &result);
    const double half_range = vxp_fit_half_range(job, box);
    result.intensity = result.intensity * half_range * 2;
    result.background =
        (result.background * half_range + vxp_fit_ground(job, box) / 2) * 2 - job->offset;
    if (job->gain > 0) {
        result.intensity /= job->gain;
        result.background /= job->gain;
        /* No noise explains that much less than no light: the offset is wrong. */
        result.ok &= result.background + job->read_noise * job->read_noise >= -1;
    } else if (fabs(result.intensity) < VXP_FIT_LEAST_COUNTS) {
        result.ok &= !vxp_fit_has_few_counts(box, VXP_FIT_LEAST_COUNTS);
    }
    result.ok &= fabs(result.intensity) <= DBL_MAX && fabs(result.background) <= DBL_MAX;
    return result;
}

/* Values along the job's axes, along the whole's. It has 0 on those that are not fitted. */
VXP_LANES_INLINE vxp_double3 vxp_fit_in_whole(const vxp_fitting *job, int axes,
                                              const double *values)
{
    vxp_double3 whole = {0, 0, 0};
    VXP_UNROLLED
    for (int axis = 0; axis < axes; axis++) {
        const int number = job->axes[axis].number;
        whole = vxp_double3_of(number == 0 ? values[axis] : whole.z,
                               number == 1 ? values[axis] : whole.y,
                               number == 2 ? values[axis] : whole.x);
    }
    return whole;
}

VXP_LANES_INLINE bool vxp_fit_is_on_axis(double position, int64_t length)
{
    return position >= -0.5 && position <= (double)length - 0.5;
}

/* A good fit's row depends on the peak's voxel alone, so that blocks can fit a plateau's members
 * before they know which is its peak. */
VXP_LANES_INLINE void vxp_fit_write(const vxp_fitting *job, int axes, int64_t peak,
                                    vxp_fitted result)
{
    const vxp_fit_columns *columns = &job->columns;
    const vxp_double3 start = columns->position[peak];
    const vxp_int3 whole = job->place.whole;
    const bool ok = result.ok && vxp_fit_is_on_axis(start.z, whole.z) &&
                    vxp_fit_is_on_axis(start.y, whole.y) && vxp_fit_is_on_axis(start.x, whole.x);
    const double nan = vxp_double_from_bits(VXP_DOUBLE_NAN_BITS);
    columns->ok[peak] = ok;
    if (!ok) {
        columns->intensity[peak] = columns->background[peak] = nan;
        columns->width[peak] = columns->error[peak] = vxp_double3_all(nan);
        return;
    }
    const vxp_int3 voxel = vxp_site_in_whole(&job->place, job->peaks.indices[peak]).voxel;
    const vxp_double3 move = vxp_fit_in_whole(job, axes, result.move);
    columns->position[peak] = vxp_double3_of((double)voxel.z + move.z, (double)voxel.y + move.y,
                                             (double)voxel.x + move.x);
    columns->intensity[peak] = result.intensity;
    columns->background[peak] = result.background;
    columns->width[peak] = vxp_fit_in_whole(job, axes, result.width);
    columns->error[peak] = vxp_fit_in_whole(job, axes, result.error);
}

/* Fits the peaks from `first` on, one in each lane. Lanes past the list's end repeat its last. */
VXP_LANES_INLINE void vxp_fit_lanes(const vxp_fitting *job, int axes, vxp_fit_team team,
                                    int64_t first, vxp_lanes *scratch)
{
    vxp_fit_state fit;
    fit.job = job;
    fit.layout = vxp_fit_layout_of(job, team.size);
    fit.scratch = scratch;
    vxp_fit_box boxes[VXP_LANES];
    vxp_lanes facts[VXP_FIT_FACTS];
    for (int lane = 0; lane < VXP_LANES; lane++) {
        const int64_t index = job->peaks.indices[vxp_min(first + lane, job->peaks.count - 1)];
        boxes[lane] = vxp_fit_load(job, axes, team, &fit.layout, index, (float *)scratch + lane);
        vxp_fit_facts(job, &boxes[lane], (float *)facts + lane);
    }
    memcpy(fit.facts, facts, sizeof facts);
    const vxp_fit_outcome outcome = vxp_fit_iterate(&fit, axes, team);
    for (int lane = 0; lane < VXP_LANES; lane++)
        if (team.member == 0 && first + lane < job->peaks.count)
            vxp_fit_write(job, axes, first + lane,
                          vxp_fit_result(&fit, axes, &outcome, &boxes[lane], lane));
}

#endif
