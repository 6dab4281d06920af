#include <string.h>
#include <strings.h>

#include "commands.h"
#include "csv.h"
#include "progress.h"
#include "search.h"
#include "summary.h"

typedef struct find_job {
    find_settings settings;
    image_reader image;
    search_request request;
    file_search search;
    search_summary summary;
} find_job;

static outcome check_output(const find_settings *settings)
{
    const char *path = settings->output;
    if (path == NULL)
        return DONE;
    if (same_file(path, settings->input) || same_file(path, settings->mask) ||
        same_file(path, settings->footprint.path))
        return MISUSE(path, "the output would replace an input");
    const char *extension = strrchr(path, '.');
    if (extension != NULL && strchr(extension, '/') == NULL && strcasecmp(extension, ".csv") != 0)
        return MISUSE(path, "cannot write a list as %s: use .csv", extension);
    return DONE;
}

static outcome list_frames(find_job *job, const output_file *output)
{
    const search_request *request = &job->request;
    const list_layout layout = {reader_axes(&job->image), job->image.frames > 1,
                                job->settings.slices, request->spacing};
    for (int64_t i = 0; i < request->frame_count; i++) {
        const int64_t frame = request->first_frame + i;
        progress_step(i, request->frame_count);
        TRY(search_frame(&job->search, frame, &request->options));
        summary_add(&job->summary, job->search.peaks);
        progress_erase();
        /* Not sooner, so that a file that cannot be read does not look like an empty list. */
        if (i == 0)
            csv_write_header(output, &layout);
        TRY(csv_write_rows(output, &layout, job->search.context, job->search.peaks, frame));
    }
    return DONE;
}

static outcome run(find_job *job)
{
    const find_settings *settings = &job->settings;
    job->summary = summary_start();
    TRY(check_output(settings));
    TRY(reader_open_as(settings->input, &settings->raw, &job->image));
    TRY(request_make(settings, &job->image, &job->request));
    TRY(search_open(settings, &job->image, job->request.channel, &job->search));
    output_file output;
    TRY(output_open(settings->output, &output));
    if (!settings->quiet)
        progress_start();
    TRY(output_close(&output, list_frames(job, &output)));
    if (!settings->quiet)
        summary_print(&job->summary, &job->image, &job->request);
    return DONE;
}

outcome command_find(int argc, char **argv)
{
    find_job job = {0};
    TRY(settings_parse(argc, argv, &job.settings));
    const outcome result = run(&job);
    search_close(&job.search);
    request_release(&job.request);
    reader_close(&job.image);
    return result;
}
