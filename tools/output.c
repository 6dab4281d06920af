#include "output.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Static, for the signal handler. */
static char draft[PATH_MAX];

static void drop_draft_and_die(int number)
{
    unlink(draft);
    raise(number);
}

static void drop_draft_on_signals(void)
{
    static const int numbers[] = {SIGHUP, SIGINT, SIGTERM};
    const struct sigaction action = {.sa_handler = drop_draft_and_die, .sa_flags = SA_RESETHAND};
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++) {
        struct sigaction before;
        /* What nohup ignores stays ignored. */
        if (sigaction(numbers[i], NULL, &before) == 0 && before.sa_handler != SIG_IGN)
            sigaction(numbers[i], &action, NULL);
    }
}

bool same_file(const char *path, const char *other)
{
    struct stat a;
    struct stat b;
    return path != NULL && other != NULL && stat(path, &a) == 0 && stat(other, &b) == 0 &&
           a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

static outcome cannot_write(const char *name)
{
    return FAIL(name, "cannot write: %s", strerror(errno));
}

static outcome open_draft(output_file *output, mode_t mode)
{
    const char *slash = strrchr(output->target, '/');
    const int folder_length = slash != NULL ? (int)(slash + 1 - output->target) : 0;
    snprintf(draft, sizeof draft, "%.*s.voxpeak-XXXXXX", folder_length, output->target);
    drop_draft_on_signals();
    const int descriptor = mkstemp(draft);
    if (descriptor < 0)
        return cannot_write(output->name);
    /* Some file systems have no modes, and are good places to write all the same. */
    (void)fchmod(descriptor, mode);
    output->stream = fdopen(descriptor, "w");
    if (output->stream != NULL)
        return DONE;
    const outcome failure = cannot_write(output->name);
    close(descriptor);
    unlink(draft);
    return failure;
}

static mode_t mode_of_new_files(void)
{
    const mode_t mask = umask(0);
    umask(mask);
    return 0666 & ~mask;
}

outcome output_open(const char *path, output_file *output)
{
    *output = (output_file){.stream = stdout, .name = "standard output"};
    if (path == NULL || strcmp(path, "-") == 0 || same_file(path, "/dev/stdout"))
        return DONE;
    output->name = path;
    struct stat existing;
    if (stat(path, &existing) != 0) {
        if (errno != ENOENT)
            return cannot_write(path);
        snprintf(output->target, sizeof output->target, "%s", path);
        return open_draft(output, mode_of_new_files());
    }
    if (!S_ISREG(existing.st_mode)) {
        output->stream = fopen(path, "w");
        return output->stream != NULL ? DONE : cannot_write(path);
    }
    if (access(path, W_OK) != 0 || realpath(path, output->target) == NULL)
        return cannot_write(path);
    return open_draft(output, existing.st_mode & 0777);
}

outcome output_flush(FILE *stream, const char *name)
{
    return fflush(stream) == 0 && !ferror(stream) ? DONE : cannot_write(name);
}

outcome output_close(output_file *output, outcome so_far)
{
    const bool drafted = output->target[0] != '\0';
    outcome result = so_far == DONE ? output_flush(output->stream, output->name) : so_far;
    if (result == DONE && drafted && fsync(fileno(output->stream)) != 0)
        result = cannot_write(output->name);
    if (output->stream != stdout && fclose(output->stream) != 0 && result == DONE)
        result = cannot_write(output->name);
    if (result == DONE && drafted && rename(draft, output->target) != 0)
        result = cannot_write(output->name);
    if (result != DONE && drafted)
        unlink(draft);
    return result;
}
