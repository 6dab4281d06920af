#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "commands.h"
#include "csv.h"
#include "mask.h"
#include "settings.h"
#include "text.h"

typedef struct search {
    find_settings settings;
    image_reader image;
    mask_file mask;
    int64_t channel;
    int64_t first_frame, frame_count;
    vxp_find_options options;
    list_layout layout;
    vxp_context *context;
    void *voxels;
    vxp_peaks *peaks; /* of the latest frame */

    /* Over all frames, for the summary. */
    int64_t peak_count;
    double lowest_threshold, highest_threshold;
    double search_seconds;
} search;

static outcome check_output(const find_settings *settings)
{
    const char *path = settings->output;
    if (path == NULL)
        return DONE;
    if (same_file(path, settings->input) || same_file(path, settings->mask))
        return MISUSE(path, "the output would replace an input");
    const char *extension = strrchr(path, '.');
    if (extension != NULL && strchr(extension, '/') == NULL && strcasecmp(extension, ".csv") != 0)
        return MISUSE(path, "cannot write a list as %s: use .csv", extension);
    return DONE;
}

static outcome check_place(const char *path, const char *name, int64_t place, int64_t count)
{
    if (place >= count)
        return MISUSE(path, "--%s is %lld, but the file has %lld, counted from 0", name,
                      (long long)place, (long long)count);
    return DONE;
}

static outcome choose_channel_and_frames(search *job)
{
    const find_settings *settings = &job->settings;
    const image_reader *image = &job->image;
    if (settings->channel == NOT_GIVEN && image->channels > 1)
        return MISUSE(image->path, "there are %lld channels: choose one with --channel 0 to %lld",
                      (long long)image->channels, (long long)image->channels - 1);
    job->channel = settings->channel == NOT_GIVEN ? 0 : settings->channel;
    job->first_frame = settings->frame == NOT_GIVEN ? 0 : settings->frame;
    job->frame_count = settings->frame == NOT_GIVEN ? image->frames : 1;
    TRY(check_place(image->path, "channel", job->channel, image->channels));
    return check_place(image->path, "frame", job->first_frame, image->frames);
}

static outcome choose_options(search *job)
{
    const find_settings *settings = &job->settings;
    const int file_axes = reader_axes(&job->image);
    const int axes = settings->slices ? 2 : file_axes;
    job->layout =
        (list_layout){file_axes, job->image.frames > 1, settings->slices, job->image.spacing};
    /* A volume's spacing is still z,y,x when its planes are searched one by one. */
    const int spacing_axes = settings->spacing.count == file_axes ? file_axes : axes;
    TRY(per_axis_spread("spacing", &settings->spacing, spacing_axes, &job->layout.spacing));
    TRY(settings_to_options(settings, axes, &job->options));
    job->options.batch = axes < file_axes;
    return DONE;
}

static outcome prepare(search *job)
{
    const find_settings *settings = &job->settings;
    TRY(check_output(settings));
    TRY(library_outcome(NULL, vxp_context_create(settings->backend, &job->context)));
    TRY(library_outcome(job->context,
                        vxp_context_set_threads(job->context, (int)settings->threads)));
    TRY(reader_open_as(settings->input, &settings->raw, &job->image));
    TRY(choose_channel_and_frames(job));
    TRY(choose_options(job));
    if (settings->mask != NULL) {
        TRY(mask_open(settings->mask, &job->image, settings->slices, &job->mask));
        job->options.mask = &job->mask.array;
    }
    job->voxels = reader_allocate_frame(&job->image);
    return job->voxels != NULL ? DONE : FAILED;
}

static outcome search_frame(search *job, int64_t frame)
{
    TRY(reader_read_frame(&job->image, frame, job->channel, job->voxels));
    if (job->options.mask != NULL)
        TRY(mask_load(&job->mask, frame));
    const vxp_array input = reader_view(&job->image, job->voxels, job->image.type);
    const double start = seconds_now();
    TRY(library_outcome(
        job->context, job->peaks == NULL
                          ? vxp_find_peaks(job->context, &input, &job->options, &job->peaks)
                          : vxp_find_peaks_into(job->context, &input, &job->options, job->peaks)));
    job->search_seconds += seconds_now() - start;
    job->peak_count += vxp_peaks_count(job->peaks);
    for (int64_t item = 0; item < vxp_peaks_items(job->peaks); item++) {
        const double threshold = vxp_peaks_threshold(job->peaks, item);
        job->lowest_threshold = fmin(job->lowest_threshold, threshold);
        job->highest_threshold = fmax(job->highest_threshold, threshold);
    }
    return DONE;
}

static outcome list_frames(search *job, const output_file *output)
{
    for (int64_t i = 0; i < job->frame_count; i++) {
        const int64_t frame = job->first_frame + i;
        TRY(search_frame(job, frame));
        /* Not sooner, so that a file that cannot be read does not look like an empty list. */
        if (i == 0)
            csv_write_header(output, &job->layout);
        TRY(csv_write_rows(output, &job->layout, job->context, job->peaks, frame));
    }
    return DONE;
}

static void summarise(const search *job, double seconds)
{
    const image_reader *image = &job->image;
    char frames[48] = "";
    if (job->frame_count > 1)
        snprintf(frames, sizeof frames, "%lld frames of ", (long long)job->frame_count);
    const bool varies = job->lowest_threshold < job->highest_threshold;
    report(image->path, "%lld %s in %s%s %s, threshold %s%s%s; %.3f s, with %.3f s to search on %s",
           (long long)job->peak_count, job->peak_count == 1 ? "peak" : "peaks", frames,
           format_shape(image->shape, reader_axes(image)).text, vxp_type_name(image->type),
           format_number(job->lowest_threshold).text, varies ? " to " : "",
           varies ? format_number(job->highest_threshold).text : "", seconds, job->search_seconds,
           vxp_peaks_backend(job->peaks));
}

static outcome run(search *job)
{
    const double start = seconds_now();
    TRY(prepare(job));
    output_file output;
    TRY(output_open(job->settings.output, &output));
    TRY(output_close(&output, list_frames(job, &output)));
    if (!job->settings.quiet)
        summarise(job, seconds_now() - start);
    return DONE;
}

outcome command_find(int argc, char **argv)
{
    search job = {.lowest_threshold = NAN, .highest_threshold = NAN};
    TRY(settings_parse(argc, argv, &job.settings));
    const outcome result = run(&job);
    vxp_peaks_destroy(job.peaks);
    free(job.voxels);
    mask_close(&job.mask);
    reader_close(&job.image);
    vxp_context_destroy(job.context);
    return result;
}
