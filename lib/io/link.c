#include "link.h"

#include <errno.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static bool resolve_parent(const char *path, char *parent)
{
    char copy[PATH_MAX];
    snprintf(copy, sizeof copy, "%s", path);
    return realpath(dirname(copy), parent) != NULL;
}

outcome link_base_of(const char *path, link_base *base)
{
    char real[PATH_MAX];
    struct stat status;
    base->subject = path;
    if (realpath(path, real) == NULL || stat(real, &status) != 0)
        return FAIL(path, "cannot read: %s", strerror(errno));
    if (S_ISDIR(status.st_mode)) {
        memcpy(base->folder, real, sizeof real);
        memcpy(base->target_folder, real, sizeof real);
    } else if (!resolve_parent(path, base->folder) || !resolve_parent(real, base->target_folder)) {
        return FAIL(path, "cannot read its folder: %s", strerror(errno));
    }
    return DONE;
}

static bool lies_in(const char *path, const char *folder)
{
    const size_t length = strcmp(folder, "/") == 0 ? 0 : strlen(folder);
    return strncmp(path, folder, length) == 0 && (path[length] == '/' || path[length] == '\0');
}

outcome link_find(const link_base *base, const char *name, link_target *target)
{
    char path[PATH_MAX];
    if (snprintf(path, sizeof path, "%s/%s", *name == '/' ? "" : base->folder, name) >= PATH_MAX)
        return FAIL(base->subject, "it names a file whose path is too long");
    /* A name that leads nowhere is judged by its longest start that does. */
    int error = 0;
    bool is_dangling = false;
    while (realpath(path, target->path) == NULL) {
        struct stat status;
        char *slash = strrchr(path, '/');
        error = error != 0 ? error : errno;
        is_dangling |= lstat(path, &status) == 0 && S_ISLNK(status.st_mode);
        if (strcmp(path, "/") == 0)
            return FAIL(base->subject, "cannot read %.200s: %s", name, strerror(error));
        slash[slash == path] = '\0';
    }
    if (!lies_in(target->path, base->folder) && !lies_in(target->path, base->target_folder))
        return FAIL(base->subject, "%.200s leads out of its folder, and is not followed", name);
    if (is_dangling)
        return FAIL(base->subject, "%.200s is behind a symbolic link that leads nowhere", name);
    if (error != 0 && error != ENOENT)
        return FAIL(base->subject, "cannot read %.200s: %s", name, strerror(error));
    if (error != 0)
        target->path[0] = '\0';
    return DONE;
}

outcome link_follow(const link_base *base, const char *name, link_target *target)
{
    TRY(link_find(base, name, target));
    if (target->path[0] == '\0')
        return FAIL(base->subject, "it needs the file %.200s, which is missing", name);
    return DONE;
}
