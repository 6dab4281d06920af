#include "sweep.h"

#include <math.h>

#include "../numbers.h"
#include "../peaks.h"

#define MARKS_IN_A_DECADE 6
#define BYTES_OF_A_CANDIDATE 320 /* more than the library takes, with any options */

static const char bar[] = "############################################################";

/* `top` bounds the candidates, except with a distance or merged ties. For those, and for speed, it
 * starts where Gaussian noise would leave few enough voxels. */
static void fit_in_memory(const image_reader *image, int64_t memory, threshold_sweep *sweep)
{
    vxp_find_options *options = &sweep->options;
    const int64_t room = memory / BYTES_OF_A_CANDIDATE;
    sweep->most_peaks = room / (options->batch ? image->shape.z : 1) + 1;
    options->top = smaller(options->top, sweep->most_peaks);
    int level = 0;
    while ((double)reader_voxels(image) * erfc(sweep->snr[level] * M_SQRT1_2) / 2 > (double)room)
        level++;
    sweep->is_cut_short = level > 0 && options->snr < sweep->snr[level];
    options->snr = fmax(options->snr, sweep->snr[level]);
}

void sweep_start(const search_request *request, const image_reader *image,
                 const vxp_context *context, threshold_sweep *sweep)
{
    static const double decade[] = {10, 12, 15, 20, 25, 30, 40, 50, 60, 80};
    enum {
        FIRST_DECADE = 11,
        STEPS = sizeof decade / sizeof *decade
    };
    *sweep = (threshold_sweep){.options = without_refining(request->options),
                               .snr = {0, 1, 2, 3, 3.5, 4, 4.5, 5, 6, 7, 8}};
    for (int level = FIRST_DECADE; level < SWEEP_LEVELS; level++)
        sweep->snr[level] = level < FIRST_DECADE + STEPS ? decade[level - FIRST_DECADE]
                                                         : 10 * sweep->snr[level - STEPS];
    if (request->options.snr == VXP_UNSET)
        sweep->options.snr = 0;
    sweep->options.noise = VXP_NOISE_GLOBAL; /* which the counting below relies on */
    sweep->options.order = VXP_ORDER_VALUE;
    fit_in_memory(image, vxp_context_memory_limit(context), sweep);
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

static void skip_levels_below(threshold_sweep *sweep, int64_t item, double strength)
{
    while (sweep->first_level < SWEEP_LEVELS &&
           strength_at(sweep, item, sweep->first_level) < strength)
        sweep->first_level++;
}

static void count_peak(const vxp_peak *peak, void *state)
{
    threshold_sweep *sweep = state;
    const double strength = sense(sweep) * peak->value;
    for (int level = 0; level < SWEEP_LEVELS && strength > strength_at(sweep, peak->item, level);
         level++)
        sweep->peaks[level]++;
    sweep->item_peaks = peak->item == sweep->item ? sweep->item_peaks + 1 : 1;
    sweep->item = peak->item;
    if (sweep->item_peaks == sweep->most_peaks) {
        sweep->is_cut_short = true;
        skip_levels_below(sweep, peak->item, strength);
    }
}

outcome sweep_add(threshold_sweep *sweep, vxp_context *context, const vxp_peaks *peaks)
{
    sweep->counting = peaks;
    sweep->item = -1;
    for (int64_t item = 0; item < vxp_peaks_items(peaks); item++) {
        /* A blank slice has neither noise nor peaks, and no say. */
        if (!(vxp_peaks_noise(peaks, item) > 0))
            continue;
        sweep->items++;
        sweep->median_sum += vxp_peaks_median(peaks, item);
        sweep->noise_sum += vxp_peaks_noise(peaks, item);
        skip_levels_below(sweep, item, sense(sweep) * vxp_peaks_threshold(peaks, item));
    }
    return peaks_visit(context, peaks, count_peak, sweep);
}

void sweep_print(const threshold_sweep *sweep, FILE *stream)
{
    if (sweep->items == 0) {
        report(NULL, "--sweep has nothing to count: the image is flat or masked out");
        return;
    }
    if (sweep->is_cut_short)
        report(NULL,
               "--sweep leaves out the lowest thresholds, whose peaks may not fit in --memory");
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
