#include "output.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "../values.h"

#define DRAFT_NAME ".voxpeak-XXXXXX"
#define NOT_PLANES "csv|tsv|txt|star|png"

/* Static, for the signal handler. An empty one is free. */
static char drafts[MOST_OUTPUTS][sizeof(path_text)];

static void drop_drafts_and_die(int number)
{
    for (int i = 0; i < MOST_OUTPUTS; i++)
        unlink(drafts[i]);
    raise(number);
}

static void drop_drafts_on_signals(void)
{
    static const int numbers[] = {SIGALRM, SIGHUP,  SIGINT,  SIGPIPE, SIGQUIT,
                                  SIGTERM, SIGUSR1, SIGUSR2, SIGXCPU};
    const struct sigaction action = {.sa_handler = drop_drafts_and_die, .sa_flags = SA_RESETHAND};
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++) {
        struct sigaction before;
        /* What nohup ignores stays ignored. */
        if (sigaction(numbers[i], NULL, &before) == 0 && before.sa_handler != SIG_IGN)
            sigaction(numbers[i], &action, NULL);
    }
}

static bool same_file(const char *path, const char *other)
{
    struct stat a;
    struct stat b;
    return stat(path, &a) == 0 && stat(other, &b) == 0 && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}

static const char *last_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash != NULL ? slash + 1 : path;
}

/* The path of `name` in the folder that holds `path`. */
static path_text beside(const char *path, const char *name)
{
    path_text joined;
    snprintf(joined.text, sizeof joined.text, "%.*s%s", (int)(last_name(path) - path), path, name);
    return joined;
}

static void forget_draft(output_file *output, bool remove)
{
    if (remove)
        unlink(output->draft);
    output->draft[0] = '\0';
    output->draft = NULL;
}

static outcome open_draft(output_file *output, mode_t mode)
{
    int slot = 0;
    while (slot < MOST_OUTPUTS - 1 && drafts[slot][0] != '\0')
        slot++;
    output->draft = drafts[slot];
    memcpy(output->draft, beside(output->target, DRAFT_NAME).text, sizeof *drafts);
    drop_drafts_on_signals();
    const int descriptor = mkstemp(output->draft);
    output->stream = descriptor >= 0 ? fdopen(descriptor, "w") : NULL;
    if (output->stream != NULL) {
        /* Some file systems have no modes, and are good places to write all the same. */
        (void)fchmod(descriptor, mode);
        return DONE;
    }
    const outcome failure = cannot_write(output->name);
    if (descriptor >= 0)
        close(descriptor);
    forget_draft(output, descriptor >= 0);
    return failure;
}

static mode_t mode_of_new_files(void)
{
    const mode_t mask = umask(0);
    umask(mask);
    return 0666 & ~mask;
}

/* The shell opened it, and has emptied it unless the user wants to add to it. */
static bool names_a_descriptor(const char *path)
{
    return strncmp(path, "/dev/fd/", strlen("/dev/fd/")) == 0 || strcmp(path, "/dev/stderr") == 0;
}

outcome output_locate(const char *path, output_file *output)
{
    *output = (output_file){.path = path, .name = path};
    if (strcmp(path, "-") == 0 || same_file(path, "/dev/stdout")) {
        output->stream = stdout;
        output->name = "standard output";
        return DONE;
    }
    struct stat existing;
    if (stat(path, &existing) != 0) {
        if (errno != ENOENT)
            return cannot_write(path);
        if (lstat(path, &existing) == 0)
            return FAIL(path, "cannot write: this is a link to a file that does not exist");
        snprintf(output->target, sizeof output->target, "%s", path);
        return DONE;
    }
    if (S_ISREG(existing.st_mode) && !names_a_descriptor(path) &&
        realpath(path, output->target) == NULL)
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
        output->stream = fopen(path, "a");
        return output->stream != NULL ? DONE : cannot_write(path);
    }
    struct stat existing;
    if (stat(path, &existing) != 0)
        return open_draft(output, mode_of_new_files());
    return access(path, W_OK) == 0 ? open_draft(output, existing.st_mode & 0777)
                                   : cannot_write(path);
}

/* The place of the path's extension in `extensions`, or -1; and 0 if it has none. */
static int find_extension(const char *extensions, const char *path)
{
    const char *dot = strrchr(last_name(path), '.');
    return dot != NULL ? find_choice(extensions, dot + 1) : 0;
}

outcome output_spare(const output_file *output, const file_set *read)
{
    if (file_set_holds(read, output->stream == stdout ? "/dev/stdout" : output->path))
        return MISUSE(output->name, "the output would replace an input");
    if (output->target[0] != '\0' && find_extension(NOT_PLANES, output->target) < 0 &&
        file_set_holds(read, output_folder(output).text))
        return MISUSE(output->name, "the output would lie among the planes of an input");
    return DONE;
}

outcome output_keep_apart(const output_file *output, const output_file *other)
{
    if (output->stream == other->stream ||
        (output->draft != NULL && other->draft != NULL &&
         strcmp(last_name(output->target), last_name(other->target)) == 0 &&
         same_file(output_folder(output).text, output_folder(other).text)))
        return MISUSE(output->name, "two outputs would go here: give each a name of its own");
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

static outcome close_stream(output_file *output, outcome so_far)
{
    outcome result = so_far == DONE ? flush_stream(output->stream, output->name) : so_far;
    if (result == DONE && output->draft != NULL && fsync(fileno(output->stream)) != 0)
        result = cannot_write(output->name);
    if (output->stream != stdout && fclose(output->stream) != 0 && result == DONE)
        result = cannot_write(output->name);
    output->stream = NULL;
    return result;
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
        if (result == DONE && rename(outputs[i].draft, outputs[i].target) != 0)
            result = cannot_write(outputs[i].name);
        forget_draft(&outputs[i], result != DONE);
    }
    return result;
}
