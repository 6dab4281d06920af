/* The median of a sample and the deviations from it.
 *
 * A back end either selects them straight from a volume, or reads them off a list of the sample
 * that is sorted strongest first. A mean deviation is defined by the order of its sum in such a
 * list. */
#ifndef VXP_SHARED_MEDIAN_MAD_H
#define VXP_SHARED_MEDIAN_MAD_H

#include "shared/convert.h"
#include "shared/list.h"

/* A sum is made of this many interleaved ones, added in order, so that a block can share it. */
#define VXP_DEVIATION_PARTS 256

typedef struct vxp_median_mad_job {
    vxp_list_view sample; /* of all items, in VXP_ORDER_VALUE */
    vxp_polarity polarity;
    int64_t items, item_voxels;
} vxp_median_mad_job;

/* As strengths, so negated for minima. */
typedef struct vxp_median_mad {
    int64_t count; /* the rest is 0 if this is */
    double median;
    double median_deviation;
    double mean_deviation; /* worked out only where the median one is 0 */
    /* Elsewhere, how many deviations are under vxp_tied_from() and vxp_tied_until() of it. */
    int64_t under, under_or_tied;
} vxp_median_mad;

/* Counts that were scaled into floats have deviations that are equal only but for rounding. */
VXP_INLINE double vxp_tied_from(double deviation)
{
    return deviation * (1 - 0x1p-6);
}

VXP_INLINE double vxp_tied_until(double deviation)
{
    return deviation * (1 + 0x1p-6);
}

/* The mean of two, whose sum may overflow. */
VXP_INLINE double vxp_midway(double a, double b)
{
    const double sum = a + b;
    return sum - sum == 0 ? sum / 2 : a / 2 + b / 2;
}

VXP_INLINE double vxp_sample_strength(const vxp_median_mad_job *job, vxp_list_view sample,
                                      int64_t at)
{
    return vxp_strength(job->polarity, sample.values[at]);
}

/* The deviation that `rank` others do not exceed. The rank + 1 values nearest to the median lie
 * side by side, so this looks for the place where the two ends of such a run are most alike. */
VXP_INLINE double vxp_ranked_deviation(const vxp_median_mad_job *job, vxp_list_view sample,
                                       double median, int64_t rank)
{
    int64_t first = 0;
    for (int64_t last = sample.count - 1 - rank; first < last;) {
        const int64_t middle = first + (last - first) / 2;
        if (vxp_sample_strength(job, sample, middle) - median >
            median - vxp_sample_strength(job, sample, middle + rank + 1))
            first = middle + 1;
        else
            last = middle;
    }
    const double above = vxp_sample_strength(job, sample, first) - median;
    const double below = median - vxp_sample_strength(job, sample, first + rank);
    return above > below ? above : below;
}

/* How many strengths, less the median, are over a bound or `or_at` it. */
VXP_INLINE int64_t vxp_count_over(const vxp_median_mad_job *job, vxp_list_view sample,
                                  double median, double bound, bool or_at)
{
    int64_t first = 0;
    for (int64_t last = sample.count; first < last;) {
        const int64_t middle = first + (last - first) / 2;
        const double own = vxp_sample_strength(job, sample, middle) - median;
        if (own > bound || (or_at && own == bound))
            first = middle + 1;
        else
            last = middle;
    }
    return first;
}

/* The bound is positive. */
VXP_INLINE int64_t vxp_deviations_under(const vxp_median_mad_job *job, vxp_list_view sample,
                                        double median, double bound)
{
    return vxp_count_over(job, sample, median, -bound, false) -
           vxp_count_over(job, sample, median, bound, true);
}

/* All but the mean deviation, for one item's sample. */
VXP_INLINE vxp_median_mad vxp_median_mad_of(const vxp_median_mad_job *job, vxp_list_view sample)
{
    vxp_median_mad median_mad = {sample.count, 0, 0, 0, 0, 0};
    if (sample.count == 0)
        return median_mad;
    const int64_t low = (sample.count - 1) / 2;
    const int64_t high = sample.count / 2;
    median_mad.median =
        vxp_midway(vxp_sample_strength(job, sample, low), vxp_sample_strength(job, sample, high));
    median_mad.median_deviation =
        vxp_midway(vxp_ranked_deviation(job, sample, median_mad.median, low),
                   vxp_ranked_deviation(job, sample, median_mad.median, high));
    const double deviation = median_mad.median_deviation;
    if (deviation == 0)
        return median_mad;
    median_mad.under =
        vxp_deviations_under(job, sample, median_mad.median, vxp_tied_from(deviation));
    median_mad.under_or_tied =
        vxp_deviations_under(job, sample, median_mad.median, vxp_tied_until(deviation));
    return median_mad;
}

VXP_INLINE bool vxp_needs_mean_deviation(const vxp_median_mad *median_mad)
{
    return median_mad->count > 0 && median_mad->median_deviation == 0;
}

VXP_INLINE double vxp_sum_deviations(const vxp_median_mad_job *job, vxp_list_view sample,
                                     double median, int part)
{
    double sum = 0;
    for (int64_t at = part; at < sample.count; at += VXP_DEVIATION_PARTS) {
        const double deviation = vxp_sample_strength(job, sample, at) - median;
        sum += deviation < 0 ? -deviation : deviation;
    }
    return sum;
}

VXP_INLINE double vxp_mean_of_parts(const double *sums, int64_t count)
{
    double total = 0;
    for (int part = 0; part < VXP_DEVIATION_PARTS; part++)
        total += sums[part];
    return total / (double)count;
}

/* An item's sample is its finite voxels present at the multiples of a step: its choices. Pointers
 * are to the back end's memory. */
typedef struct vxp_selection {
    vxp_volume volume;
    vxp_type type;
    bool minima;
    const uint64_t *steps; /* for each item, or NULL where all have `step` */
    int64_t step;
    int64_t most; /* voxels in a sample; under 2^31 */
} vxp_selection;

VXP_INLINE int64_t vxp_step_of_item(const vxp_selection *job, int64_t item)
{
    return job->steps != NULL ? (int64_t)job->steps[item] : job->step;
}

VXP_INLINE int64_t vxp_choices_of_item(const vxp_selection *job, int64_t item)
{
    return vxp_divide_up(vxp_voxel_count(job->volume.shape), vxp_step_of_item(job, item));
}

/* vxp_element_to_double(), which is faster where `type` is a constant. On the CPU it needs the mode
 * of os/float_mode.h. */
VXP_INLINE double vxp_sampled_value(vxp_type type, uint64_t bits)
{
    if (type == VXP_F32)
        return (double)vxp_float_from_bits((uint32_t)bits);
    if (type == VXP_U8 || type == VXP_U16 || type == VXP_I16)
        return type == VXP_I16 ? (int16_t)bits : (int32_t)bits;
    return vxp_element_to_double(vxp_format_of(type), bits);
}

/* A deviation is a multiple of 2 to this power less 1,075. */
VXP_INLINE int vxp_last_place(double deviation)
{
    const uint64_t bits = vxp_double_to_bits(deviation);
    const uint64_t digits = bits | UINT64_C(1) << 52;
    const int trailing = (int)(vxp_double_to_bits((double)(int64_t)(digits & (0 - digits))) >> 52);
    return bits == 0 ? INT32_MAX : (int)(bits >> 52) + trailing - 1023;
}

/* A sum is the same in any order if no term has a place that the total has no room for. That holds
 * for counts of any type. Otherwise this is NaN, and the sample has to be sorted after all. */
VXP_INLINE double vxp_mean_if_exact(double total, int last_place, int64_t count)
{
    return (int)(vxp_double_to_bits(total) >> 52) <= last_place ? total / (double)count
                                                                : (double)NAN;
}

#endif
