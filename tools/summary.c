#include "summary.h"

#include <math.h>
#include <string.h>

#include "numbers.h"
#include "progress.h"
#include "text.h"

/* With no threshold, a list this long is likely to be noise. */
#define FLOOD 1000

typedef struct phrase {
    char text[320];
} phrase;

search_summary summary_start(void)
{
    const value_range none = {NAN, NAN};
    return (search_summary){
        .started = seconds_now(), .threshold = none, .median = none, .noise = none};
}

static void widen(value_range *range, double value)
{
    *range = (value_range){fmin(range->lowest, value), fmax(range->highest, value)};
}

void summary_add(search_summary *summary, const vxp_peaks *peaks)
{
    summary->found += vxp_peaks_candidates(peaks);
    summary->kept += vxp_peaks_count(peaks);
    for (vxp_step step = VXP_STEP_PLATEAU; step <= VXP_STEP_OVERLAP; step++)
        summary->dropped[step] += vxp_peaks_dropped(peaks, step);
    for (int64_t item = 0; item < vxp_peaks_items(peaks); item++) {
        widen(&summary->threshold, vxp_peaks_threshold(peaks, item));
        widen(&summary->median, vxp_peaks_median(peaks, item));
        widen(&summary->noise, vxp_peaks_lowest_noise(peaks, item));
        widen(&summary->noise, vxp_peaks_highest_noise(peaks, item));
        summary->items++;
        summary->blank_items += !isnan(vxp_peaks_blank(peaks, item));
    }
    snprintf(summary->backend, sizeof summary->backend, "%s", vxp_peaks_backend(peaks));
}

outcome summary_add_fits(search_summary *summary, vxp_context *context, const vxp_peaks *peaks)
{
    uint8_t ok[1 << 12] = {0};
    const int64_t count = vxp_peaks_count(peaks);
    for (int64_t first = 0; first < count; first += (int64_t)sizeof ok) {
        const vxp_array part = vxp_array_1d(ok, VXP_U8, smaller(count - first, sizeof ok));
        TRY(library_outcome(context,
                            vxp_peaks_export_named(context, peaks, first, "fit_ok", &part)));
        for (int64_t at = 0; at < part.shape[0]; at++)
            summary->failed_fits += ok[at] == 0;
    }
    return DONE;
}

/* `in_full` is for a value that is exact, as an estimate of the noise is not. */
static phrase describe_range(value_range range, bool in_full)
{
    phrase said;
    if (range.lowest < range.highest)
        snprintf(said.text, sizeof said.text, "%g to %g", range.lowest, range.highest);
    else if (in_full)
        snprintf(said.text, sizeof said.text, "%s", format_number(range.lowest).text);
    else
        snprintf(said.text, sizeof said.text, "%g", range.lowest);
    return said;
}

static void print_result(const search_summary *summary, const vxp_file *image,
                         const search_request *request)
{
    phrase frames = {""};
    if (request->frame_count > 1)
        snprintf(frames.text, sizeof frames.text, "%lld frames of ",
                 (long long)request->frame_count);
    phrase channel = {""};
    if (image->channels > 1)
        snprintf(channel.text, sizeof channel.text, "channel %lld of ",
                 (long long)request->channel);
    phrase noise = {""};
    if (!isnan(summary->noise.lowest))
        snprintf(noise.text, sizeof noise.text, " (median %.40s, noise %.40s)",
                 describe_range(summary->median, false).text,
                 describe_range(summary->noise, false).text);
    phrase threshold = describe_range(summary->threshold, request->options.snr == VXP_UNSET);
    if (request->options.threshold_map != NULL && isinf(summary->threshold.lowest))
        threshold = (phrase){"from the map"};
    report(image->path, "%lld %s in %s%s%s %s, threshold %s%s; %.3f s on %s",
           (long long)summary->kept, summary->kept == 1 ? "peak" : "peaks", channel.text,
           frames.text, format_shape(image->shape, axes_of(image->shape)).text,
           vxp_type_name(image->type), threshold.text, noise.text, seconds_now() - summary->started,
           summary->backend);
}

/* It shows what a unit came to, and that a decimal comma was taken for two axes. */
static void print_length(const char *name, const char *what, vxp_double3 voxels, int axes)
{
    phrase z = {""};
    if (axes == 3)
        snprintf(z.text, sizeof z.text, "z %g, ", voxels.z);
    report(NULL, "--%s%s in voxels: %sy %g, x %g", name, what, z.text, voxels.y, voxels.x);
}

static void print_padding(const search_summary *summary)
{
    phrase where = {""};
    if (summary->items > 1)
        snprintf(where.text, sizeof where.text, " in %lld of %lld images",
                 (long long)summary->blank_items, (long long)summary->items);
    report(NULL, "0 was taken for blank padding%s; --blank none takes it for data", where.text);
}

static void print_steps(const search_summary *summary)
{
    static const char *const names[] = {"--ties center", "--border", "--min-distance",
                                        "--top",         "--labels", "--top-per-label",
                                        "--prominence",  "--overlap"};
    static const vxp_step in_turn[] = {VXP_STEP_PLATEAU,       VXP_STEP_BORDER,  VXP_STEP_LABELS,
                                       VXP_STEP_PROMINENCE,    VXP_STEP_OVERLAP, VXP_STEP_DISTANCE,
                                       VXP_STEP_TOP_PER_LABEL, VXP_STEP_TOP};
    phrase steps = {""};
    for (size_t turn = 0; turn < sizeof in_turn / sizeof *in_turn; turn++) {
        const vxp_step step = in_turn[turn];
        const size_t used = strlen(steps.text);
        if (summary->dropped[step] > 0)
            snprintf(steps.text + used, sizeof steps.text - used, "%s %s dropped %lld",
                     used == 0 ? ";" : ",", names[step], (long long)summary->dropped[step]);
    }
    report(NULL, "%lld passed the threshold and the window%s", (long long)summary->found,
           steps.text);
}

static void print_advice(const search_summary *summary, const vxp_find_options *options)
{
    const bool has_threshold = options->threshold != VXP_UNSET || options->relative != VXP_UNSET ||
                               options->snr != VXP_UNSET || options->threshold_map != NULL ||
                               options->prominence != VXP_UNSET;
    if (isnan(summary->threshold.lowest))
        return;
    if (summary->found == 0)
        report(NULL, "no local %s the threshold%s",
               options->minima ? "minimum is below" : "maximum is above",
               has_threshold ? "; --sweep in its place shows which would leave some" : "");
    else if (!has_threshold && summary->kept >= FLOOD)
        report(NULL, "with no threshold, most of these may be noise: try --snr 5%s, or --sweep",
               options->filter == VXP_FILTER_NONE ? " and a filter such as --dog 1.5" : "");
}

void summary_print(const search_summary *summary, const vxp_file *image,
                   const search_request *request)
{
    print_result(summary, image, request);
    if (request->options.filter != VXP_FILTER_NONE)
        print_length(filter_name(request->options.filter), " sigma", request->sigma, request->axes);
    if (request->options.refine == VXP_REFINE_GAUSSIAN)
        print_length("width", "", request->width, request->axes);
    if (request->distance_has_unit)
        print_length("min-distance", "", request->distance, request->axes);
    if (request->options.blank == VXP_BLANK_AUTO && summary->blank_items > 0)
        print_padding(summary);
    if (summary->found > summary->kept)
        print_steps(summary);
    if (summary->failed_fits > 0)
        report(NULL, "the fit failed for %lld of them, whose fit_ok is 0",
               (long long)summary->failed_fits);
    print_advice(summary, &request->options);
}

void summary_warn(const search_summary *summary)
{
    if (isnan(summary->threshold.lowest))
        report(NULL, "no voxel is left to set a threshold by: each is masked out or not finite");
}
