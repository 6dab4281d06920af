#include "output.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "../values.h"
#include "os/files.h"
#include "os/program.h"

#define NOT_PLANES "csv|tsv|txt|star|png"

/* Static, for the signal handler. An empty one is free. */
static char drafts[MOST_OUTPUTS][sizeof(path_text)];

static void drop_drafts(void)
{
    for (int i = 0; i < MOST_OUTPUTS; i++)
        os_remove(drafts[i]);
}

static bool leads_to(const char *path, vxp_file_identity file)
{
    os_file_status status;
    return os_stat(path, &status) && is_one_file(status.identity, file);
}

static bool same_file(const char *path, const char *other)
{
    os_file_status status;
    return os_stat(path, &status) && leads_to(other, status.identity);
}

/* Or that of no file, if it is closed. */
static vxp_file_identity standard_output(void)
{
    os_file_status status;
    return os_stat_descriptor(STDOUT_FILENO, &status) ? status.identity : (vxp_file_identity){0};
}

/* The path of `name` in the folder that holds `path`. */
static path_text beside(const char *path, const char *name)
{
    path_text joined;
    snprintf(joined.text, sizeof joined.text, "%.*s%s", (int)os_folder_length(path), path, name);
    return joined;
}

static void forget_draft(output_file *output, bool remove)
{
    if (remove)
        os_remove(output->draft);
    output->draft[0] = '\0';
    output->draft = NULL;
}

static outcome open_draft(output_file *output)
{
    int slot = 0;
    while (slot < MOST_OUTPUTS - 1 && drafts[slot][0] != '\0')
        slot++;
    output->draft = drafts[slot];
    memcpy(output->draft, beside(output->target, OS_DRAFT_NAME).text, sizeof *drafts);
    os_before_termination(drop_drafts);
    const int descriptor = os_open_draft(output->draft, output->target);
    output->stream = descriptor >= 0 ? fdopen(descriptor, "wb") : NULL;
    if (output->stream != NULL)
        return DONE;
    const outcome failure = cannot_write(output->name);
    if (descriptor >= 0)
        close(descriptor);
    forget_draft(output, descriptor >= 0);
    return failure;
}

/* The shell opened it, and has emptied it unless the user wants to add to it. */
static bool names_a_descriptor(const char *path)
{
    return strncmp(path, "/dev/fd/", strlen("/dev/fd/")) == 0 || strcmp(path, "/dev/stderr") == 0;
}

outcome output_locate(const char *path, output_file *output)
{
    *output = (output_file){.path = path, .name = path};
    if (strcmp(path, "-") == 0 || leads_to(path, standard_output())) {
        output->stream = stdout;
        output->name = "standard output";
        return DONE;
    }
    os_file_status existing;
    if (!os_stat(path, &existing)) {
        if (errno != ENOENT)
            return cannot_write(path);
        if (os_is_link(path))
            return FAIL(path, "cannot write: this is a link to a file that does not exist");
        snprintf(output->target, sizeof output->target, "%s", path);
        return DONE;
    }
    if (existing.kind == OS_FILE && !names_a_descriptor(path) &&
        !os_real_path(path, output->target))
        return cannot_write(path);
    return DONE;
}

path_text output_folder(const output_file *output)
{
    return beside(output->target, ".");
}

outcome output_open(const char *path, output_file *output)
{
    TRY(output_locate(path, output));
    if (output->stream != NULL)
        return DONE;
    if (output->target[0] == '\0') {
        const int descriptor = os_open_to_append(path);
        output->stream = descriptor >= 0 ? fdopen(descriptor, "ab") : NULL;
        return output->stream != NULL ? DONE : cannot_write(path);
    }
    return !os_exists(path) || os_may_write(path) ? open_draft(output) : cannot_write(path);
}

/* The place of the path's extension in `extensions`, or -1; and 0 if it has none. */
static int find_extension(const char *extensions, const char *path)
{
    const char *dot = strrchr(os_last_name(path), '.');
    return dot != NULL ? find_choice(extensions, dot + 1) : 0;
}

outcome output_spare(const output_file *output, const file_set *read)
{
    if (output->stream == stdout ? file_set_has(read, standard_output())
                                 : file_set_holds(read, output->path))
        return MISUSE(output->name, "the output would replace an input");
    if (output->target[0] != '\0' && find_extension(NOT_PLANES, output->target) < 0 &&
        file_set_holds(read, output_folder(output).text))
        return MISUSE(output->name, "the output would lie among the planes of an input");
    return DONE;
}

static outcome two_outputs(const output_file *output)
{
    return MISUSE(output->name, "two outputs would go here: give each a name of its own");
}

outcome output_keep_apart(const output_file *output, const output_file *other)
{
    if (output->stream == other->stream ||
        (output->draft != NULL && other->draft != NULL &&
         strcmp(os_last_name(output->target), os_last_name(other->target)) == 0 &&
         same_file(output_folder(output).text, output_folder(other).text)))
        return two_outputs(output);
    return DONE;
}

outcome output_format(const output_file *output, const char *option, const char *extensions,
                      int *format)
{
    *format = find_extension(extensions, output->path);
    if (*format < 0)
        return MISUSE(output->path, "%s takes a name that ends in %s", option, extensions);
    return DONE;
}

void output_start_sync(const output_file *output)
{
#ifdef SYNC_FILE_RANGE_WRITE
    if (output->draft != NULL)
        (void)sync_file_range(fileno(output->stream), 0, 0, SYNC_FILE_RANGE_WRITE);
#else
    (void)output;
#endif
}

static outcome close_stream(output_file *output, outcome so_far)
{
    outcome result = so_far == DONE ? flush_stream(output->stream, output->name) : so_far;
    if (result == DONE && output->draft != NULL && !os_sync(fileno(output->stream)))
        result = cannot_write(output->name);
    if (output->stream != stdout && fclose(output->stream) != 0 && result == DONE)
        result = cannot_write(output->name);
    output->stream = NULL;
    return result;
}

/* Where letter case does not count, two new names show as one only once a file has the first. */
static outcome put_in_place(const output_file *outputs, int which)
{
    const output_file *output = &outputs[which];
    for (int i = 0; i < which; i++)
        if (same_file(outputs[i].target, output->target))
            return two_outputs(output);
    return os_replace(output->draft, output->target) ? DONE : cannot_write(output->name);
}

outcome output_close(output_file *outputs, int count, outcome so_far)
{
    outcome result = so_far;
    for (int i = 0; i < count; i++)
        if (outputs[i].stream != NULL)
            result = close_stream(&outputs[i], result);
    for (int i = 0; i < count; i++) {
        if (outputs[i].draft == NULL)
            continue;
        if (result == DONE)
            result = put_in_place(outputs, i);
        forget_draft(&outputs[i], result != DONE);
    }
    return result;
}
