#include "pattern.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

#define NAME "{name}"
#define FOLDER "{folder}"
#define CHANNEL "{channel}"

typedef struct path_part {
    char text[PATH_MAX];
} path_part;

static bool has(const char *pattern, const char *field)
{
    return pattern != NULL && strstr(pattern, field) != NULL;
}

bool pattern_has_name(const char *pattern)
{
    return has(pattern, NAME);
}

bool pattern_varies_by_input(const char *pattern)
{
    return has(pattern, NAME) || has(pattern, FOLDER);
}

bool pattern_varies_by_channel(const char *pattern)
{
    return has(pattern, CHANNEL);
}

/* Cuts the last name off a path, and returns it. Where the path does not spell that out, as "."
 * does not, the file system tells. */
static path_part take_last_name(char path[PATH_MAX])
{
    path_part name = {""};
    for (int attempt = 0; attempt < 2; attempt++) {
        for (size_t end = strlen(path); end > 1 && path[end - 1] == '/'; end--)
            path[end - 1] = '\0';
        char *last = strrchr(path, '/') != NULL ? strrchr(path, '/') + 1 : path;
        if (strcmp(last, "") != 0 && strcmp(last, ".") != 0 && strcmp(last, "..") != 0) {
            snprintf(name.text, sizeof name.text, "%s", last);
            *last = '\0';
            break;
        }
        path_part real;
        if (realpath(path[0] != '\0' ? path : ".", real.text) != NULL)
            memcpy(path, real.text, strlen(real.text) + 1);
    }
    return name;
}

/* Any extension, if that is NULL. What stays must not lead to another folder, as ".." would. */
static void drop_extension(char *name, const char *extension)
{
    char *dot = strrchr(name, '.');
    if (dot != NULL && dot > name + strspn(name, ".") &&
        (extension == NULL || strcasecmp(dot, extension) == 0))
        *dot = '\0';
}

/* A dot in a folder's name is seldom an extension's, as in 0.5mM. */
static void drop_extensions(char *name, const char *path)
{
    struct stat status;
    const bool is_folder = stat(path, &status) == 0 && S_ISDIR(status.st_mode);
    drop_extension(name, ".gz");
    drop_extension(name, ".fz");
    drop_extension(name, is_folder ? ".zarr" : NULL);
    drop_extension(name, ".ome");
}

static bool skip(const char **text, const char *field)
{
    const bool is_there = strncmp(*text, field, strlen(field)) == 0;
    *text += is_there ? strlen(field) : 0;
    return is_there;
}

char *pattern_fill(const char *pattern, const char *input, int64_t channel)
{
    path_part rest;
    snprintf(rest.text, sizeof rest.text, "%s", input);
    path_part name = take_last_name(rest.text);
    const path_part folder = take_last_name(rest.text);
    drop_extensions(name.text, input);

    char *filled = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&filled, &size);
    while (stream != NULL && *pattern != '\0') {
        if (skip(&pattern, NAME))
            fputs(name.text, stream);
        else if (skip(&pattern, FOLDER))
            fputs(folder.text, stream);
        else if (skip(&pattern, CHANNEL))
            fprintf(stream, "%lld", (long long)channel);
        else
            fputc(*pattern++, stream);
    }
    if (stream != NULL && fclose(stream) == 0)
        return filled;
    free(filled);
    report_fault(NULL, "out of memory");
    return NULL;
}
