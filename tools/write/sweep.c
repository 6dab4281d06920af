#include "sweep.h"

#include <math.h>

#define MARKS_IN_A_DECADE 6
#define LAST_LEVEL (VXP_SWEEP_LEVELS - 1)

static const char bar[] = "############################################################";

/* Refining changes no count, and fitting every bump of the noise would take long. */
static void leave_on_voxels(vxp_find_options *options)
{
    const vxp_find_options plain = VXP_FIND_OPTIONS_INIT;
    options->refine = plain.refine;
    options->width = plain.width;
    options->fixed_width = plain.fixed_width;
    options->background = plain.background;
    options->gain = plain.gain;
    options->offset = plain.offset;
    options->read_noise = plain.read_noise;
}

outcome sweep_start(const search_request *request, const file_search *search,
                    threshold_sweep *sweep)
{
    *sweep = (threshold_sweep){.options = request->options};
    const double lowest = request->options.snr;
    TRY(library_outcome(
        search->context,
        vxp_sweep_levels(search->context, voxels_of(search->image->shape), lowest, sweep->snr)));
    sweep->is_cut_short = lowest == VXP_UNSET && sweep->snr[0] > 0;
    sweep->options.order = VXP_ORDER_INDEX; /* which is the quicker */
    leave_on_voxels(&sweep->options);
    return DONE;
}

static vxp_find_options candidate_options(const threshold_sweep *sweep, int level)
{
    vxp_find_options options = sweep->options;
    options.snr = sweep->snr[level];
    options.min_distance = 0;
    if (options.max_sigma != VXP_UNSET)
        options.overlap = 1;
    options.top_per_label = options.top = INT64_MAX;
    return options;
}

static void leave_out(threshold_sweep *sweep, int level)
{
    sweep->first_level = level + 1;
    sweep->is_cut_short = true;
}

static outcome find_candidates(threshold_sweep *sweep, file_search *search, int64_t frame)
{
    for (bool is_first = true;; is_first = false) {
        vxp_find_options options = candidate_options(sweep, sweep->first_level);
        if (sweep->first_level == LAST_LEVEL)
            return search_frame(search, frame, &options);
        bool fits = false;
        TRY(search_frame_if_it_fits(search, frame, &options, &fits));
        if (fits)
            return DONE;
        leave_out(sweep, sweep->first_level);
        /* If the highest level fails too, there is no use in trying all those between. */
        options.snr = sweep->snr[LAST_LEVEL];
        if (is_first)
            TRY(search_frame(search, frame, &options));
    }
}

static void count(threshold_sweep *sweep, int level, const vxp_peaks *peaks)
{
    sweep->peaks[level] += vxp_peaks_count(peaks);
    for (int64_t item = 0; item < vxp_peaks_items(peaks); item++)
        /* A blank slice has neither noise nor peaks, and no say. */
        if (vxp_peaks_noise(peaks, item) > 0) {
            sweep->items[level]++;
            sweep->threshold_sum[level] += vxp_peaks_threshold(peaks, item);
        }
}

/* Leaves the level out if its peaks do not fit. */
static outcome select_level(threshold_sweep *sweep, file_search *search, int level)
{
    vxp_peaks *peaks = NULL;
    const vxp_status status =
        vxp_select_peaks(search->context, search->peaks, &sweep->options, &peaks);
    if (status == VXP_ERROR_MEMORY && level < LAST_LEVEL) {
        leave_out(sweep, level);
        return DONE;
    }
    TRY(library_outcome(search->context, status));
    count(sweep, level, peaks);
    /* Once no candidate passes, the empty list serves as well for the thresholds. */
    const bool is_empty = vxp_peaks_candidates(peaks) == 0;
    vxp_peaks_destroy(is_empty ? search->peaks : peaks);
    search->peaks = is_empty ? peaks : search->peaks;
    return DONE;
}

static outcome search_level(threshold_sweep *sweep, file_search *search, int64_t frame, int level)
{
    bool fits = true;
    TRY(level < LAST_LEVEL ? search_frame_if_it_fits(search, frame, &sweep->options, &fits)
                           : search_frame(search, frame, &sweep->options));
    if (fits)
        count(sweep, level, search->peaks);
    else
        leave_out(sweep, level);
    return DONE;
}

outcome sweep_add(threshold_sweep *sweep, file_search *search, int64_t frame)
{
    TRY(find_candidates(sweep, search, frame));
    /* Selecting takes the blocks' share of the memory limit, and then gives it back. */
    vxp_context_trim(search->context);
    for (int level = sweep->first_level; level <= LAST_LEVEL; level++) {
        sweep->options.snr = sweep->snr[level];
        TRY(vxp_peaks_are_selectable(search->peaks) ? select_level(sweep, search, level)
                                                    : search_level(sweep, search, frame, level));
    }
    vxp_context_trim(search->context);
    return DONE;
}

void sweep_print(const threshold_sweep *sweep, FILE *stream)
{
    const int64_t items = sweep->items[LAST_LEVEL];
    if (items == 0) {
        report(NULL, "--sweep has nothing to count: the image is flat or masked out");
        return;
    }
    if (sweep->is_cut_short)
        report(NULL,
               "--sweep leaves out the lowest thresholds, whose peaks may not fit in --memory");
    fprintf(stream, "%6s %15s %11s\n", "snr", items > 1 ? "mean_threshold" : "threshold", "peaks");
    for (int level = sweep->first_level; level <= LAST_LEVEL; level++) {
        const int64_t peaks = sweep->peaks[level];
        fprintf(stream, "%6g %15.7g %11lld", sweep->snr[level],
                sweep->threshold_sum[level] / (double)items, (long long)peaks);
        if (peaks == 0) {
            fputc('\n', stream);
            break;
        }
        fprintf(stream, "  %.*s\n", 1 + (int)(MARKS_IN_A_DECADE * log10((double)peaks)), bar);
    }
}
