#include "job.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "advice.h"
#include "ahead.h"
#include "os/files.h"
#include "progress.h"
#include "search.h"
#include "summary.h"
#include "write/dense.h"
#include "write/picture.h"
#include "write/preview.h"
#include "write/sweep.h"

#define ROWS_BETWEEN_SYNCS (1 << 14) /* about a megabyte */

typedef struct find_job {
    const find_settings *settings;
    int input;
    vxp_file *image;
    search_request request;
    file_search search;
    search_summary summary;
    output_set *outputs;
    int64_t unsynced_rows;
    dense_writer dense;
    threshold_sweep sweep;
} find_job;

static bool wants(const find_job *job, int output)
{
    return outputs_path(job->settings, output) != NULL;
}

static bool wants_peaks(const find_job *job)
{
    return wants(job, LIST) || wants(job, PREVIEW) || wants(job, DENSE) || wants(job, COUNTS);
}

static outcome open_outputs(find_job *job)
{
    file_set *read = &job->request.read;
    TRY(file_set_add_parts(read, job->image));
    TRY(file_set_add_parts(read, job->search.mask));
    for (int map = 0; map < MOST_MAPS; map++)
        TRY(file_set_add_parts(read, job->request.maps.of[map].file));
    return outputs_open(job->outputs, ONE_SEARCH, job->settings, read);
}

/* The list itself learns its columns only from the first result, so one that goes nowhere is asked.
 */
static outcome check_sample_names(const find_job *job, const vxp_list_source *source)
{
    const sample_settings *samples = &job->settings->samples;
    const vxp_array empty = vxp_array_1d(NULL, VXP_F64, 0);
    vxp_named_array columns[VXP_MAX_SAMPLES];
    for (int i = 0; i < samples->count; i++)
        columns[i] = (vxp_named_array){samples->each[i].name, &empty};
    vxp_list_options options = job->outputs->options;
    const path_text folder = output_folder(&job->outputs->files[LIST]);
    options.spool_folder = job->outputs->files[LIST].draft != NULL ? folder.text : NULL;
    const int nowhere = os_open_to_append(OS_NULL_DEVICE);
    vxp_list *list = NULL;
    vxp_status status = vxp_list_create(nowhere, &options, &list);
    if (status == VXP_OK)
        status = vxp_list_begin(list, source);
    if (status == VXP_OK)
        status = vxp_list_add_rows(list, 0, NULL, 0, columns, samples->count);
    vxp_list_destroy(list);
    if (nowhere >= 0)
        close(nowhere);
    return file_outcome(status);
}

static outcome begin_lists(const find_job *job)
{
    vxp_list_source source = vxp_list_source_of(job->image);
    source.name = job->settings->name;
    source.input = job->input;
    source.channel = job->request.channel;
    source.spacing = job->request.spacing;
    source.slices = job->settings->slices;
    for (int i = 0; i < OUTPUTS; i++)
        if (job->outputs->lists[i] != NULL)
            TRY(file_outcome(vxp_list_begin(job->outputs->lists[i], &source)));
    if (wants(job, LIST) && job->settings->samples.count > 0)
        TRY(check_sample_names(job, &source));
    return DONE;
}

/* Whatever can be refused is refused here, before the search takes its time. */
static outcome prepare(find_job *job, vxp_context *context)
{
    const find_settings *settings = job->settings;
    TRY(request_make(settings, job->image, &job->request));
    TRY(maps_open(settings, job->image, &job->request.maps, &job->request.options));
    TRY(search_open(settings, job->image, &job->request, context, &job->search));
    TRY(open_outputs(job));
    TRY(begin_lists(job));
    if (wants(job, PREVIEW))
        TRY(picture_check(&job->outputs->files[PREVIEW]));
    if (wants(job, DENSE))
        TRY(dense_begin(&job->outputs->files[DENSE], job->image, &job->request, &job->dense));
    return sweep_start(&job->request, &job->search, &job->sweep);
}

static outcome sweep_frame(find_job *job, int64_t frame)
{
    TRY(sweep_add(&job->sweep, &job->search, frame));
    progress_end_step();
    return DONE;
}

static outcome take_frames(void *user, const found_frames *found)
{
    find_job *job = user;
    for (int64_t i = 0; i < found->count; i++)
        progress_end_step();
    const int64_t frame = found->first;
    vxp_context *context = found->context;
    const vxp_peaks *peaks = found->peaks;
    summary_add(&job->summary, peaks);
    if (job->request.options.refine == VXP_REFINE_GAUSSIAN)
        TRY(summary_add_fits(&job->summary, context, peaks));
    /* What follows takes the search's share of the memory limit. */
    if (wants(job, PREVIEW) || wants(job, DENSE))
        vxp_context_trim(context);
    if (wants(job, PREVIEW) && frame == job->request.first_frame) {
        TRY(preview_write(&job->outputs->files[PREVIEW], job->image, &job->request, context,
                          peaks));
        progress_end_step();
    }
    if (wants(job, DENSE)) {
        TRY(dense_add(&job->dense, context, peaks, frame));
        progress_end_step();
    }
    vxp_list *const *lists = job->outputs->lists;
    if (wants(job, COUNTS))
        TRY(file_outcome(vxp_list_add_counts(lists[COUNTS], frame, context, peaks,
                                             job->request.options.labels->type)));
    if (!wants(job, LIST))
        return DONE;
    /* It may be going to the same terminal. */
    if (job->outputs->files[LIST].stream == stdout)
        progress_erase();
    TRY(file_outcome(vxp_list_add(lists[LIST], frame, context, peaks)));
    job->unsynced_rows += vxp_peaks_count(peaks);
    if (job->unsynced_rows >= ROWS_BETWEEN_SYNCS) {
        output_start_sync(&job->outputs->files[LIST]);
        job->unsynced_rows = 0;
    }
    return found->is_next_ready ? DONE : file_outcome(vxp_list_flush(lists[LIST]));
}

static outcome search_frames(find_job *job)
{
    const search_request *request = &job->request;
    const char *backend = job->settings->backend;
    /* The other outputs need the memory limit for themselves between two frames. */
    if (!wants(job, PREVIEW) && !wants(job, DENSE) && !wants(job, SWEEP))
        return ahead_search(&job->search, request, backend == NULL || strcmp(backend, "cpu") != 0,
                            (frame_taker){take_frames, job});
    for (int64_t i = 0; i < request->frame_count; i++) {
        const int64_t frame = request->first_frame + i;
        if (wants(job, SWEEP))
            TRY(sweep_frame(job, frame));
        if (!wants_peaks(job))
            continue;
        TRY(search_frame(&job->search, frame, &request->options));
        TRY(take_frames(job,
                        &(found_frames){frame, 1, job->search.context, job->search.peaks, false}));
    }
    return DONE;
}

static void print_sweep(const find_job *job)
{
    const find_settings *settings = job->settings;
    if (settings->inputs.count > 1)
        printf("%s\n", printable(settings->input).text);
    if (settings->channels.count > 1)
        printf("channel %lld\n", (long long)settings->channel);
    sweep_print(&job->sweep, stdout);
}

static outcome run(find_job *job, vxp_context *context)
{
    TRY(prepare(job, context));
    const search_request *request = &job->request;
    const int steps_a_frame = wants(job, SWEEP) + wants_peaks(job) + wants(job, DENSE);
    if (!job->settings->quiet)
        progress_start(request->frame_count * steps_a_frame + wants(job, PREVIEW));
    TRY(search_frames(job));
    progress_erase();
    if (wants(job, SWEEP))
        print_sweep(job);
    const char *warning = vxp_list_warning(job->outputs->lists[LIST]);
    if (warning != NULL)
        report(NULL, "%s", warning);
    return DONE;
}

outcome job_run(const one_search *search, vxp_file *image, vxp_context *context,
                output_set *outputs)
{
    find_job job = {.settings = &search->settings,
                    .input = search->input,
                    .image = image,
                    .summary = summary_start(),
                    .outputs = outputs};
    outcome result = run(&job, context);
    progress_erase();
    dense_release(&job.dense);
    result = outputs_close(outputs, ONE_SEARCH, result);
    if (result == DONE && wants_peaks(&job) && !job.settings->quiet)
        summary_print(&job.summary, image, &job.request);
    if (result == DONE && wants_peaks(&job))
        summary_warn(&job.summary);
    if (result == DONE)
        advise_on_request(image, &job.request);
    search_close(&job.search);
    request_release(&job.request);
    return result;
}
