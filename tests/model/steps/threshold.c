#include <math.h>
#include <stdlib.h>

#include "model/reference_noise.h"
#include "model/steps/steps.h"

/* The lowest value present if `sign` is -1, and the highest if it is 1. NaN if there is none. */
static exact extreme_of(const image *item, int sign, bool only_finite)
{
    exact best = NAN;
    for (int64_t i = 0; i < item->count; i++)
        if (item->present[i] && !(only_finite && isinf(item->values[i])) &&
            !(sign * item->values[i] <= sign * best))
            best = item->values[i];
    return best;
}

/* 0 times infinity is 0 here. */
static double times(double a, double b)
{
    return a == 0 || b == 0 ? 0 : a * b;
}

static double relative_threshold(const image *item)
{
    const double share = item->options->relative;
    const double low = (double)extreme_of(item, -1, true);
    const double high = (double)extreme_of(item, 1, true);
    return isinf(high - low) ? (1 - share) * low + share * high : low + times(share, high - low);
}

static int64_t sample_step(const image *item)
{
    int64_t step = 1;
    while (step << 20 < item->admitted || share_a_factor(step, item->count))
        step++;
    return step;
}

static double median_of(double *numbers, int64_t count)
{
    qsort(numbers, (size_t)count, sizeof *numbers, compare_doubles);
    return count > 0 ? (double)(((exact)numbers[(count - 1) / 2] + numbers[count / 2]) / 2) : NAN;
}

static double factor_for_ties(const double *deviations, int64_t count, double median)
{
    int64_t lower = 0, tied = 0;
    for (int64_t i = 0; i < count; i++) {
        lower += deviations[i] < 63 / 64.0 * median;
        tied += deviations[i] >= 63 / 64.0 * median && deviations[i] < 65 / 64.0 * median;
    }
    const bool are_many = tied >= 16 && 20 * tied > count;
    return are_many ? fmax((double)count / (double)(2 * lower + tied), 1) : 1;
}

/* The step is that of the type, or a difference between neighbours. The suite `noise` checks which
 * one the tiles choose, so any of them may explain the `reported` noise. */
static double add_rounding(const image *item, double noise, double reported)
{
    for (int64_t i = 1; i < item->count; i++) {
        const double rise = fabsf((float)item->values[i] - (float)item->values[i - 1]);
        if (rise > 0 && fabs(noise + rise / sqrt(12) - reported) < 1e-12 * reported)
            return reported;
    }
    return is_float_type(item->input->type) ? noise : noise + sqrt(1 / 12.0);
}

static void measure_noise(const image *item, double reported, level *found)
{
    double *sample = allocate(item->count, sizeof *sample);
    int64_t count = 0;
    for (int64_t i = 0, step = sample_step(item); i < item->count; i += step)
        if (item->present[i] && isfinite(item->values[i]))
            sample[count++] = (double)item->values[i];
    found->median = median_of(sample, count);
    exact sum = 0;
    for (int64_t i = 0; i < count; i++) {
        sample[i] = fabs(sample[i] - found->median);
        sum += sample[i];
    }
    const double deviation = median_of(sample, count);
    found->noise = deviation != 0 ? 1.4826 * deviation : 1.2533 * ((double)sum / (double)count);
    if (item->options->noise == VXP_NOISE_AUTO && deviation != 0)
        found->noise *= factor_for_ties(sample, count, deviation);
    else if (item->options->noise == VXP_NOISE_AUTO && sum > 0)
        found->noise = add_rounding(item, found->noise, reported);
    free(sample);
}

/* NaN, for a statistic with no voxels, wins. */
static exact higher(exact a, exact b)
{
    return isnan(a) || a > b ? a : b;
}

level level_of(const image *item, double reported_noise)
{
    const vxp_find_options *options = item->options;
    level found = {-INFINITY, NAN, NAN, 0};
    if (options->threshold != VXP_UNSET)
        found.threshold = item->polarity * (exact)options->threshold;
    else if (options->relative == VXP_UNSET && options->snr == VXP_UNSET &&
             options->threshold_map == NULL)
        found.threshold = extreme_of(item, -1, false);
    if (options->relative != VXP_UNSET)
        found.threshold = higher(found.threshold, relative_threshold(item));
    if (options->snr != VXP_UNSET && item->snr == NULL) {
        measure_noise(item, reported_noise, &found);
        const double rise = times(options->snr, found.noise);
        found.threshold = higher(found.threshold, found.median + rise);
        found.slack = isfinite(rise) ? 1e-12 * fabs(rise) + 0x1p-52 * fabs(found.median) : 0;
    }
    return found;
}
