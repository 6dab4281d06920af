#include "pattern.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "os/files.h"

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
        const size_t root = os_root_length(path);
        for (size_t end = strlen(path); end > root && os_is_separator(path[end - 1]); end--)
            path[end - 1] = '\0';
        char *last = path + os_folder_length(path);
        if (strcmp(last, "") != 0 && strcmp(last, ".") != 0 && strcmp(last, "..") != 0) {
            snprintf(name.text, sizeof name.text, "%s", last);
            *last = '\0';
            break;
        }
        path_part real;
        if (os_real_path(path[0] != '\0' ? path : ".", real.text))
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
    drop_extension(name, ".gz");
    drop_extension(name, ".fz");
    drop_extension(name, os_is(OS_FOLDER, path) ? ".zarr" : NULL);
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

    char number[24];
    snprintf(number, sizeof number, "%lld", (long long)channel);
    const size_t longest = strlen(name.text) + strlen(folder.text) + sizeof number;
    size_t size = strlen(pattern) + 1;
    for (const char *brace = pattern; (brace = strchr(brace, '{')) != NULL; brace++)
        size += longest;
    char *filled = allocate((int64_t)size, 1);
    for (char *end = filled; filled != NULL && *pattern != '\0';) {
        if (skip(&pattern, NAME))
            end = stpcpy(end, name.text);
        else if (skip(&pattern, FOLDER))
            end = stpcpy(end, folder.text);
        else if (skip(&pattern, CHANNEL))
            end = stpcpy(end, number);
        else
            *end++ = *pattern++;
    }
    return filled;
}
