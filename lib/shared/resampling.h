/* A wide filter's passes to and from its coarse grid, as the back ends get them. filter/wide.c says
 * what they are for.
 *
 * The grid's samples are h voxels apart, and sample j lies at (j + 1/2) h from the whole array's
 * first face. *Interval* j holds the voxels whose centres lie from sample j up to sample j + 1. A
 * voxel of interval j and the twelve samples from j - 5 to j + 6 weigh in each other, whatever h
 * is, and so a pass costs the same for every sigma.
 *
 * Both passes sum *differences* between neighbours, with cumulative weights, and add the sum to an
 * input at the centre, the anchor. That is the weighted mean by partial summation. Unlike the plain
 * sum, it leaves a constant exactly constant, though the weights change from voxel to voxel.
 *
 *   Decimating     A sample starts at 0 and takes vxp_add_difference() of each voxel less the one
 *                  before, in rising order. Its anchor is the last voxel before it.
 *   Interpolating  A voxel starts at 0 and takes that of each sample less the one before, in rising
 *                  order. Its anchor is the sample at the start of its interval.
 *
 * Decimating reads through vxp_resampling_start(), and interpolating writes through
 * vxp_filter_finish(), so each pair of passes keeps the scale. Inputs are mirrored at their ends.
 */
#ifndef VXP_SHARED_RESAMPLING_H
#define VXP_SHARED_RESAMPLING_H

#include "shared/filtering.h"

#define VXP_RESAMPLING_TAPS 12
#define VXP_RESAMPLING_REACH (VXP_RESAMPLING_TAPS / 2) /* in samples */

/* The grid's period: so many voxels have so many samples, and at least one voxel for each. */
typedef struct vxp_coarse_grid {
    int voxels, samples;
} vxp_coarse_grid;

/* A pass along one axis of an array of four, which is not empty and whose rows have no gaps. */
typedef struct vxp_resampling {
    bool interpolates;
    bool reads_weights; /* of a mean, in place of its terms */
    const char *from;
    vxp_type type;
    int64_t shape[4], strides[4];
    int axis;
    float *to; /* packed, in the same shape but for `to_length` on the axis */
    int64_t to_length;
    int64_t from_first, to_first; /* the numbers that their first elements have in the whole */
    vxp_coarse_grid grid;
    /* In host memory, VXP_RESAMPLING_TAPS for each voxel of the period. Decimating, they are for
     * the samples in rising order. Interpolating, they are for the differences, and the last is 0.
     */
    const float *weights;
    vxp_segments *segments; /* for the pass that gives the response, or NULL */
} vxp_resampling;

VXP_INLINE float vxp_resampling_start(float voxel, bool reads_weights)
{
    return vxp_filter_start(reads_weights ? vxp_mean_weight(voxel) : vxp_mean_term(voxel));
}

VXP_INLINE float vxp_add_difference(float sum, float weight, float difference)
{
    return fmaf(weight, difference, sum);
}

VXP_INLINE int64_t vxp_floor_divide(int64_t a, int64_t positive)
{
    return a / positive - (a % positive < 0);
}

VXP_INLINE int64_t vxp_interval_of(vxp_coarse_grid grid, int64_t voxel)
{
    return vxp_floor_divide((2 * voxel + 1) * grid.samples - grid.voxels, 2 * (int64_t)grid.voxels);
}

VXP_INLINE int64_t vxp_interval_start(vxp_coarse_grid grid, int64_t interval)
{
    return -vxp_floor_divide(grid.samples - (2 * interval + 1) * grid.voxels,
                             2 * (int64_t)grid.samples);
}

/* Where a voxel lies, in a form that moves on with no division. */
typedef struct vxp_phase {
    int in_period;
    int in_interval; /* which is 2 x grid.voxels long */
} vxp_phase;

VXP_INLINE vxp_phase vxp_phase_of(vxp_coarse_grid grid, int64_t voxel)
{
    const int in_period = (int)(voxel - vxp_floor_divide(voxel, grid.voxels) * grid.voxels);
    const vxp_phase phase = {in_period, ((2 * in_period + 1) * grid.samples + grid.voxels) %
                                            (2 * grid.voxels)};
    return phase;
}

/* Moves to the next voxel, and returns whether that starts an interval. */
VXP_INLINE bool vxp_advance(vxp_coarse_grid grid, vxp_phase *phase)
{
    phase->in_period = phase->in_period + 1 < grid.voxels ? phase->in_period + 1 : 0;
    phase->in_interval += 2 * grid.samples;
    const bool is_next = phase->in_interval >= 2 * grid.voxels;
    phase->in_interval -= is_next ? 2 * grid.voxels : 0;
    return is_next;
}

/* The lines along the axis are cut into pieces of whole periods, so that all pieces start in one
 * phase and can be taken in step. A piece gives its first output after VXP_RESAMPLING_TAPS
 * intervals or samples, and then one for each further interval, or an interval for each sample. */
typedef struct vxp_pieces {
    int64_t lines;
    int64_t inner;       /* the lines that lie side by side in the output */
    int64_t count;       /* in each line */
    int64_t outputs;     /* of each, but for the last */
    int64_t first_input; /* of the first, counted from the line's start */
    int64_t input_step;  /* from one to the next */
    vxp_phase phase;     /* of the first voxel that is read or written */
} vxp_pieces;

/* About `wanted` in all, as long as each has a few times the samples that it needs to start. */
static inline vxp_pieces vxp_cut_into_pieces(const vxp_resampling *job, int64_t wanted)
{
    const vxp_coarse_grid grid = job->grid;
    vxp_pieces cut = {1, 1, 0, 0, 0, 0, {0, 0}};
    for (int axis = 0; axis < 4; axis++) {
        cut.lines *= axis != job->axis ? job->shape[axis] : 1;
        cut.inner *= axis > job->axis ? job->shape[axis] : 1;
    }
    const int64_t period_outputs = job->interpolates ? grid.voxels : grid.samples;
    const int64_t periods = vxp_divide_up(job->to_length, period_outputs);
    const int64_t most = vxp_max(periods * grid.samples / (3 * VXP_RESAMPLING_TAPS), 1);
    const int64_t each = vxp_divide_up(periods, vxp_min(vxp_divide_up(wanted, cut.lines), most));
    cut.count = vxp_divide_up(periods, each);
    cut.outputs = vxp_min(each * period_outputs, job->to_length);
    cut.input_step = each * (job->interpolates ? grid.samples : grid.voxels);
    const int64_t first = job->interpolates
                              ? vxp_interval_of(grid, job->to_first) - (VXP_RESAMPLING_REACH - 1)
                              : vxp_interval_start(grid, job->to_first - VXP_RESAMPLING_REACH);
    cut.first_input = first - job->from_first;
    cut.phase = vxp_phase_of(grid, job->interpolates ? job->to_first : first);
    return cut;
}

/* The first input of a line. Lines are numbered in C order. */
VXP_INLINE const char *vxp_line_input(const vxp_resampling *job, int64_t line)
{
    const char *first = job->from;
    for (int axis = 3; axis >= 0; axis--)
        if (axis != job->axis && job->shape[axis] > 1) {
            first += line % job->shape[axis] * job->strides[axis];
            line /= job->shape[axis];
        }
    return first;
}

VXP_INLINE float *vxp_line_output(const vxp_resampling *job, const vxp_pieces *cut, int64_t line)
{
    return job->to + line / cut->inner * cut->inner * (job->to_length - 1) + line;
}

/* What is done to each voxel of a wide filter's input that has holes. Both arrays are packed. */
typedef struct vxp_mending {
    vxp_filtering image; /* with the radii within which a hole looks for a voxel */
    /* To fill, this holds the filtered weights of the mean, and gets the voxels, with
     * vxp_filled_hole() for each hole. To restore the holes it is NULL. */
    float *filled;
    /* To fill, this holds the filtered terms of the mean. Otherwise it gets NaN at the holes. */
    float *response;
} vxp_mending;

/* A mean that went through the coarse grid has been rounded more often than a direct one. */
#define VXP_COARSE_MEAN_ROUNDING 0x1p-17F

VXP_INLINE float vxp_filled_hole(const vxp_filtering *image, int64_t item, vxp_int3 at, float terms,
                                 float weights)
{
    const float mean = vxp_filter_finish(VXP_RECIPE_MEAN, vxp_filter_start(terms), weights);
    return vxp_hole_value(image, item, at, mean, VXP_COARSE_MEAN_ROUNDING);
}

#endif
