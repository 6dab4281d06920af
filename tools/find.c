#include <string.h>

#include "advice.h"
#include "ahead.h"
#include "commands.h"
#include "progress.h"
#include "search.h"
#include "summary.h"
#include "write/counts.h"
#include "write/dense.h"
#include "write/list.h"
#include "write/picture.h"
#include "write/preview.h"
#include "write/sweep.h"

enum {
    LIST,
    PREVIEW,
    DENSE,
    COUNTS,
    SWEEP,
    OUTPUTS
};

_Static_assert(OUTPUTS <= MOST_OUTPUTS, "all can be open at once");

typedef struct find_job {
    find_settings settings;
    vxp_file *image;
    search_request request;
    file_search search;
    frames_ahead ahead;
    search_summary summary;
    output_file outputs[OUTPUTS];
    list_writer *list;
    dense_writer dense;
    counts_writer counts;
    threshold_sweep sweep;
} find_job;

static bool wants(const find_job *job, int output)
{
    return job->outputs[output].stream != NULL;
}

static bool wants_peaks(const find_job *job)
{
    return wants(job, LIST) || wants(job, PREVIEW) || wants(job, DENSE) || wants(job, COUNTS);
}

static outcome spare(const output_file *output, const vxp_file *file)
{
    if (file == NULL)
        return DONE;
    return output_spare(output, file->path,
                        &(file_set){(file_identity *)file->parts, file->part_count, 0});
}

static outcome open_outputs(find_job *job)
{
    const find_settings *settings = &job->settings;
    const char *paths[OUTPUTS] = {settings->output, settings->preview, settings->dense,
                                  settings->counts};
    if (settings->sweep)
        paths[SWEEP] = "-";
    else if (paths[LIST] == NULL)
        paths[LIST] = "-";
    for (int i = 0; i < OUTPUTS; i++) {
        if (paths[i] == NULL)
            continue;
        TRY(output_open(paths[i], &job->outputs[i]));
        TRY(spare(&job->outputs[i], job->image));
        TRY(spare(&job->outputs[i], job->search.mask));
        TRY(output_spare(&job->outputs[i], settings->footprint.path,
                         &job->request.footprint_files));
        for (int map = 0; map < MOST_MAPS; map++)
            TRY(spare(&job->outputs[i], job->request.maps.of[map].file));
        for (int other = 0; other < i; other++)
            TRY(output_keep_apart(&job->outputs[i], &job->outputs[other]));
    }
    return DONE;
}

static list_layout layout_of(const find_job *job, list_format format)
{
    const find_settings *settings = &job->settings;
    const vxp_file *image = job->image;
    return (list_layout){.format = format,
                         .source = settings->input,
                         .name = settings->name,
                         .axes = image->axes,
                         .shape = image->shape,
                         .channel = job->request.channel,
                         .channels = image->channels,
                         .time_series = image->frames > 1,
                         .slices = settings->slices,
                         .is_y_inverted = image->is_y_inverted,
                         .spacing = job->request.spacing,
                         .world = job->request.world};
}

static outcome begin_list(find_job *job)
{
    const find_settings *settings = &job->settings;
    int format = settings->format;
    if (format == NOT_GIVEN)
        TRY(output_format(&job->outputs[LIST], "without --format, -o", LIST_EXTENSIONS, &format));
    if (settings->name != NULL && format != LIST_STAR)
        return MISUSE(NULL, "--name is for a STAR file: give -o a .star name, or --format star");
    for (int i = 0; i < settings->samples.count; i++)
        TRY(list_check_name((list_format)format, settings->samples.each[i].name));
    const list_layout layout = layout_of(job, (list_format)format);
    return list_create(&job->outputs[LIST], &layout, &job->list);
}

/* Whatever can be refused is refused here, before the search takes its time. */
static outcome prepare(find_job *job)
{
    const find_settings *settings = &job->settings;
    TRY(input_open(settings->input, &settings->reading, &job->image));
    TRY(request_make(settings, job->image, &job->request));
    TRY(maps_open(settings, job->image, &job->request.maps, &job->request.options));
    TRY(search_open(settings, job->image, &job->request, &job->search));
    TRY(open_outputs(job));
    if (wants(job, LIST))
        TRY(begin_list(job));
    if (wants(job, PREVIEW))
        TRY(picture_check(&job->outputs[PREVIEW]));
    if (wants(job, DENSE))
        TRY(dense_begin(&job->outputs[DENSE], job->image, &job->request, &job->dense));
    if (wants(job, COUNTS)) {
        const list_layout layout = layout_of(job, LIST_CSV);
        TRY(counts_begin(&job->outputs[COUNTS], &layout, &job->counts));
    }
    return sweep_start(&job->request, &job->search, &job->sweep);
}

static outcome sweep_frame(find_job *job, int64_t frame)
{
    TRY(sweep_add(&job->sweep, &job->search, frame));
    progress_end_step();
    return DONE;
}

static outcome find_in_frame(find_job *job, int64_t frame)
{
    /* The other outputs need the memory limit for themselves between two frames. */
    if (wants(job, PREVIEW) || wants(job, DENSE) || wants(job, SWEEP))
        TRY(search_frame(&job->search, frame, &job->request.options));
    else
        TRY(ahead_search(&job->ahead, &job->search, &job->request, frame));
    progress_end_step();
    vxp_context *context = job->search.context;
    const vxp_peaks *peaks = job->search.peaks;
    summary_add(&job->summary, peaks);
    if (job->request.options.refine == VXP_REFINE_GAUSSIAN)
        TRY(summary_add_fits(&job->summary, context, peaks));
    /* What follows takes the search's share of the memory limit. */
    if (wants(job, PREVIEW) || wants(job, DENSE))
        vxp_context_trim(context);
    if (wants(job, PREVIEW) && frame == job->request.first_frame) {
        TRY(preview_write(&job->outputs[PREVIEW], job->image, &job->request, context, peaks));
        progress_end_step();
    }
    if (wants(job, DENSE)) {
        TRY(dense_add(&job->dense, context, peaks, frame));
        progress_end_step();
    }
    if (wants(job, COUNTS))
        TRY(counts_add(&job->counts, context, peaks, frame, job->request.options.labels->type));
    if (!wants(job, LIST))
        return DONE;
    /* It may be going to the same terminal. */
    if (job->outputs[LIST].stream == stdout)
        progress_erase();
    TRY(list_add(job->list, context, peaks, frame));
    return ahead_holds(&job->ahead, frame + 1) ? DONE : list_flush(job->list);
}

static outcome run(find_job *job)
{
    TRY(prepare(job));
    const search_request *request = &job->request;
    const int steps_a_frame = wants(job, SWEEP) + wants_peaks(job) + wants(job, DENSE);
    if (!job->settings.quiet)
        progress_start(request->frame_count * steps_a_frame + wants(job, PREVIEW));
    for (int64_t i = 0; i < request->frame_count; i++) {
        if (wants(job, SWEEP))
            TRY(sweep_frame(job, request->first_frame + i));
        if (wants_peaks(job))
            TRY(find_in_frame(job, request->first_frame + i));
    }
    progress_erase();
    if (wants(job, SWEEP))
        sweep_print(&job->sweep, job->outputs[SWEEP].stream);
    return wants(job, LIST) ? list_finish(job->list) : DONE;
}

outcome command_find(int argc, char **argv)
{
    find_job job = {.summary = summary_start()};
    TRY(settings_parse(argc, argv, &job.settings));
    outcome result = run(&job);
    progress_erase();
    const bool has_peaks = wants_peaks(&job);
    dense_release(&job.dense);
    list_destroy(job.list);
    result = output_close(job.outputs, OUTPUTS, result);
    if (result == DONE && has_peaks && !job.settings.quiet)
        summary_print(&job.summary, job.image, &job.request);
    if (result == DONE && has_peaks)
        summary_warn(&job.summary);
    if (result == DONE)
        advise_on_request(job.image, &job.request);
    ahead_release(&job.ahead);
    search_close(&job.search);
    request_release(&job.request);
    vxp_file_close(job.image);
    return result;
}
