#include "sweep.h"

#include <math.h>

#include "../peaks.h"

#define MARKS_IN_A_DECADE 6

static const char bar[] = "############################################################";

void sweep_start(const vxp_find_options *options, threshold_sweep *sweep)
{
    static const double decade[] = {10, 12, 15, 20, 25, 30, 40, 50, 60, 80};
    enum {
        FIRST_DECADE = 11,
        STEPS = sizeof decade / sizeof *decade
    };
    *sweep = (threshold_sweep){.options = *options, .snr = {0, 1, 2, 3, 3.5, 4, 4.5, 5, 6, 7, 8}};
    for (int level = FIRST_DECADE; level < SWEEP_LEVELS; level++)
        sweep->snr[level] = level < FIRST_DECADE + STEPS ? decade[level - FIRST_DECADE]
                                                         : 10 * sweep->snr[level - STEPS];
    if (options->snr == VXP_UNSET)
        sweep->options.snr = 0;
    sweep->options.refine = VXP_REFINE_NONE;
}

/* Times this, a stronger value is a higher one. */
static double sense(const threshold_sweep *sweep)
{
    return sweep->options.minima ? -1 : 1;
}

static double strength_at(const threshold_sweep *sweep, int64_t item, int level)
{
    return sense(sweep) * vxp_peaks_median(sweep->counting, item) +
           sweep->snr[level] * vxp_peaks_noise(sweep->counting, item);
}

static void count_peak(const vxp_peak *peak, void *state)
{
    threshold_sweep *sweep = state;
    const double strength = sense(sweep) * peak->value;
    for (int level = 0; level < SWEEP_LEVELS && strength > strength_at(sweep, peak->item, level);
         level++)
        sweep->peaks[level]++;
}

outcome sweep_add(threshold_sweep *sweep, vxp_context *context, const vxp_peaks *peaks)
{
    sweep->counting = peaks;
    for (int64_t item = 0; item < vxp_peaks_items(peaks); item++) {
        const double floor = sense(sweep) * vxp_peaks_threshold(peaks, item);
        /* A blank slice has neither noise nor peaks, and no say. */
        if (!(vxp_peaks_noise(peaks, item) > 0))
            continue;
        sweep->items++;
        sweep->median_sum += vxp_peaks_median(peaks, item);
        sweep->noise_sum += vxp_peaks_noise(peaks, item);
        while (sweep->first_level < SWEEP_LEVELS - 1 &&
               strength_at(sweep, item, sweep->first_level) < floor)
            sweep->first_level++;
    }
    return peaks_visit(context, peaks, count_peak, sweep);
}

void sweep_print(const threshold_sweep *sweep, FILE *stream)
{
    if (sweep->items == 0) {
        report(NULL, "--sweep has nothing to count: the image is flat or masked out");
        return;
    }
    const double median = sweep->median_sum / (double)sweep->items;
    const double noise = sweep->noise_sum / (double)sweep->items;
    fprintf(stream, "%6s %15s %11s\n", "snr", sweep->items > 1 ? "mean_threshold" : "threshold",
            "peaks");
    for (int level = sweep->first_level; level < SWEEP_LEVELS; level++) {
        const int64_t peaks = sweep->peaks[level];
        fprintf(stream, "%6g %15.7g %11lld", sweep->snr[level],
                median + sense(sweep) * sweep->snr[level] * noise, (long long)peaks);
        if (peaks == 0) {
            fputc('\n', stream);
            break;
        }
        fprintf(stream, "  %.*s\n", 1 + (int)(MARKS_IN_A_DECADE * log10((double)peaks)), bar);
    }
}
