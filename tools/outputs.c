#include "outputs.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "os/files.h"
#include "pattern.h"

const char *outputs_path(const find_settings *settings, int output)
{
    const char *list = settings->output != NULL || settings->sweep ? settings->output : "-";
    const char *paths[OUTPUTS] = {list, settings->preview, settings->dense, settings->counts,
                                  settings->sweep ? "-" : NULL};
    return paths[output];
}

static outcome choose_scope(const find_settings *settings, int output, output_scope *scope)
{
    static const char *const options[] = {"-o", "--preview", "--dense", "--counts"};
    const char *pattern = outputs_path(settings, output);
    *scope = ONE_SEARCH;
    if (pattern == NULL || output == SWEEP)
        return DONE;
    const bool is_table = output == LIST || output == COUNTS;
    if (settings->inputs.count > 1 && !pattern_varies_by_input(pattern)) {
        *scope = ALL_INPUTS;
        if (!is_table || (settings->channels.count > 1 && pattern_varies_by_channel(pattern)))
            return MISUSE(NULL, "%s needs {name} in it, since there are several inputs",
                          options[output]);
    } else if (settings->channels.count > 1 && !pattern_varies_by_channel(pattern)) {
        *scope = ONE_INPUT;
        if (!is_table)
            return MISUSE(NULL, "%s needs {channel} in it, since there are several channels",
                          options[output]);
    }
    return DONE;
}

outcome outputs_start(const find_settings *settings, output_set *set)
{
    *set = (output_set){.settings = settings};
    for (int i = 0; i < OUTPUTS; i++)
        TRY(choose_scope(settings, i, &set->scopes[i]));
    return DONE;
}

static outcome choose_format(const output_set *set, int output, vxp_list_format *chosen)
{
    const find_settings *settings = set->settings;
    const output_file *file = &set->files[output];
    int format = settings->format;
    if (output == COUNTS)
        TRY(output_format(file, "--counts", "csv|tsv", &format));
    else if (format == NOT_GIVEN)
        TRY(output_format(file, "without --format, -o", LIST_EXTENSIONS, &format));
    if (output == LIST && settings->name != NULL && format != VXP_LIST_STAR)
        return MISUSE(NULL, "--name is for a STAR file: give -o a .star name, or --format star");
    *chosen = (vxp_list_format)format;
    return DONE;
}

static outcome create_list(output_set *set, int output)
{
    const output_file *file = &set->files[output];
    vxp_list_options options = VXP_LIST_OPTIONS_INIT;
    TRY(choose_format(set, output, &options.format));
    options.has_file_column = set->scopes[output] == ALL_INPUTS;
    options.has_channel_column =
        set->scopes[output] != ONE_SEARCH && set->settings->channels.count > 1;
    if (output == LIST)
        set->options = options;
    const path_text folder = output_folder(file);
    options.name = file->name;
    options.spool_folder = file->draft != NULL ? folder.text : NULL;
    return file_outcome(vxp_list_create(fileno(file->stream), &options, &set->lists[output]));
}

static outcome make_folders(char *path)
{
    char *slash = path + os_root_length(path);
    for (; (slash = strpbrk(slash, OS_SEPARATORS)) != NULL; slash++) {
        const char separator = *slash;
        *slash = '\0';
        if (!os_exists(path) && !os_make_folder(path) && errno != EEXIST)
            return FAIL(path, "cannot make the folder: %s", strerror(errno));
        *slash = separator;
    }
    return DONE;
}

static outcome open_one(output_set *set, int output, const char *given, const file_set *read)
{
    output_file *file = &set->files[output];
    char *path = set->paths[output];
    if (snprintf(path, PATH_MAX, "%s", given) >= PATH_MAX)
        return FAIL(given, "the name is too long");
    if (strcmp(path, outputs_path(set->settings, output)) != 0)
        TRY(make_folders(path));
    /* Different names can lead to one file, by links or where letter case does not count. */
    if (file_set_holds(&set->written, path))
        return MISUSE(path, "this has been written for another input or channel");
    TRY(output_open(path, file));
    TRY(output_spare(file, read));
    for (int other = 0; other < OUTPUTS; other++)
        if (other != output)
            TRY(output_keep_apart(file, &set->files[other]));
    return DONE;
}

outcome outputs_open(output_set *set, output_scope scope, const find_settings *search,
                     const file_set *read)
{
    for (int i = 0; i < OUTPUTS; i++)
        if (set->scopes[i] >= scope && set->files[i].stream == NULL &&
            outputs_path(search, i) != NULL)
            TRY(open_one(set, i, outputs_path(search, i), read));
    for (int i = 0; i < OUTPUTS; i++)
        if ((i == LIST || i == COUNTS) && set->files[i].stream != NULL && set->lists[i] == NULL)
            TRY(create_list(set, i));
    return DONE;
}

outcome outputs_drop(output_set *set, int input)
{
    for (int i = 0; i < OUTPUTS; i++)
        if (set->scopes[i] == ALL_INPUTS && set->lists[i] != NULL)
            TRY(file_outcome(vxp_list_drop(set->lists[i], input)));
    return DONE;
}

outcome outputs_close(output_set *set, output_scope scope, outcome so_far)
{
    outcome result = so_far;
    output_file closing[OUTPUTS];
    int count = 0;
    for (int i = 0; i < OUTPUTS; i++) {
        if (set->scopes[i] != scope)
            continue;
        if (result == DONE && set->lists[i] != NULL)
            result = file_outcome(vxp_list_finish(set->lists[i]));
        vxp_list_destroy(set->lists[i]);
        set->lists[i] = NULL;
        closing[count++] = set->files[i];
        set->files[i] = (output_file){0};
    }
    result = output_close(closing, count, result);
    for (int i = 0; result == DONE && i < count; i++)
        result = file_set_add_path(&set->written, closing[i].target);
    if (scope == ALL_INPUTS)
        free(set->written.files);
    return result;
}
