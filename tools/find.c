#include "clashes.h"
#include "commands.h"
#include "job.h"
#include "messages.h"
#include "progress.h"
#include "request.h"

typedef struct find_run {
    find_settings settings;
    output_set outputs;
    vxp_context *context; /* one for all, so that many small searches earn the start of a GPU */
} find_run;

static outcome find_in_channel(find_run *run, vxp_file *image, int input, int place)
{
    const int64_t each = searches_of_an_input(&run->settings);
    progress_set_part(input * each + place, run->settings.inputs.count * each);
    one_search search;
    outcome result = searches_pick(&run->settings, input, place, &search);
    if (result == DONE)
        result = job_run(&search, image, run->context, &run->outputs);
    searches_release(&search);
    return result;
}

static outcome find_in_input(find_run *run, int input)
{
    const find_settings *settings = &run->settings;
    vxp_file *image = NULL;
    outcome result = input_open(settings->inputs.words[input], &settings->reading, &image);
    for (int i = 0; result == DONE && i < settings->channels.count; i++)
        result = check_place(image->path, "channel", settings->channels.each[i], image->channels);
    for (int place = 0; result == DONE && place < searches_of_an_input(settings); place++)
        result = find_in_channel(run, image, input, place);
    vxp_file_close(image);
    return outputs_close(&run->outputs, ONE_INPUT, result);
}

/* Sets *skipped to how many failed, and itself fails only if nothing is left to keep. */
static outcome find_in_each(find_run *run, int *skipped)
{
    const operand_list *inputs = &run->settings.inputs;
    one_search first;
    outcome result = searches_pick(&run->settings, 0, 0, &first);
    if (result == DONE)
        result = outputs_open(&run->outputs, ALL_INPUTS, &first.settings, &(file_set){0});
    searches_release(&first);
    TRY(result);
    int misused = 0;
    for (int input = 0; input < inputs->count; input++) {
        messages_start(inputs->words[input]);
        result = find_in_input(run, input);
        messages_start(NULL);
        if (result != DONE)
            TRY(outputs_drop(&run->outputs, input));
        *skipped += result != DONE;
        misused += result == MISUSED;
    }
    if (*skipped < inputs->count)
        return DONE;
    return misused == inputs->count ? MISUSED : FAILED;
}

static outcome find_in_all(find_run *run, int *skipped)
{
    const find_settings *settings = &run->settings;
    TRY(outputs_start(settings, &run->outputs));
    if (settings->inputs.count > 1 || settings->channels.count > 1)
        TRY(clashes_check(&run->outputs));
    TRY(library_outcome(NULL, vxp_context_create(settings->backend, &run->context)));
    vxp_context *context = run->context;
    TRY(library_outcome(context, vxp_context_set_threads(context, (int)settings->threads)));
    TRY(library_outcome(context, vxp_context_set_memory_limit(context, settings->memory)));
    return settings->inputs.count > 1 ? find_in_each(run, skipped) : find_in_input(run, 0);
}

outcome command_find(int argc, char **argv)
{
    find_run run = {0};
    int skipped = 0;
    outcome result = settings_parse(argc, argv, &run.settings);
    if (result == DONE)
        result = find_in_all(&run, &skipped);
    result = outputs_close(&run.outputs, ALL_INPUTS, result);
    if (skipped > 0)
        report(NULL, "skipped %d of %d inputs", skipped, run.settings.inputs.count);
    vxp_context_destroy(run.context);
    settings_release(&run.settings);
    return result == DONE && skipped > 0 ? FAILED : result;
}
