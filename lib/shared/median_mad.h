/* The median of a sample and the deviations from it, read off the sample sorted strongest first. */
#ifndef VXP_SHARED_MEDIAN_MAD_H
#define VXP_SHARED_MEDIAN_MAD_H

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
} vxp_median_mad;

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

/* All but the mean deviation, for one item's sample. */
VXP_INLINE vxp_median_mad vxp_median_mad_of(const vxp_median_mad_job *job, vxp_list_view sample)
{
    vxp_median_mad median_mad = {sample.count, 0, 0, 0};
    if (sample.count == 0)
        return median_mad;
    const int64_t low = (sample.count - 1) / 2;
    const int64_t high = sample.count / 2;
    median_mad.median =
        vxp_midway(vxp_sample_strength(job, sample, low), vxp_sample_strength(job, sample, high));
    median_mad.median_deviation =
        vxp_midway(vxp_ranked_deviation(job, sample, median_mad.median, low),
                   vxp_ranked_deviation(job, sample, median_mad.median, high));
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

#endif
