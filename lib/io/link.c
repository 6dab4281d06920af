#include "link.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "os/files.h"

static bool resolve_parent(const char *path, char *parent)
{
    char copy[PATH_MAX];
    snprintf(copy, sizeof copy, "%.*s.", (int)os_folder_length(path), path);
    return os_real_path(copy, parent);
}

outcome link_base_of(const char *path, link_base *base)
{
    char real[PATH_MAX];
    os_file_status status;
    base->subject = path;
    if (!os_real_path(path, real) || !os_stat(real, &status))
        return cannot_read(path);
    if (status.kind == OS_FOLDER) {
        memcpy(base->folder, real, sizeof real);
        memcpy(base->target_folder, real, sizeof real);
    } else if (!resolve_parent(path, base->folder) || !resolve_parent(real, base->target_folder)) {
        return FAIL(path, "cannot read its folder: %s", strerror(errno));
    }
    return DONE;
}

static bool lies_in(const char *path, const char *folder)
{
    const size_t length = strlen(folder) - (*os_last_name(folder) == '\0');
    return strncmp(path, folder, length) == 0 && (path[length] == '/' || path[length] == '\0');
}

static outcome leads_out(const link_base *base, const char *name)
{
    return FAIL(base->subject, "%.200s leads out of its folder, and is not followed", name);
}

outcome link_find(const link_base *base, const char *name, link_target *target)
{
    const bool is_absolute = os_root_length(name) > 0;
    /* Merely to look at a server's share, Windows would sign the user in there. */
    if (is_absolute && !os_have_one_root(name, base->folder) &&
        !os_have_one_root(name, base->target_folder))
        return leads_out(base, name);
    char path[PATH_MAX];
    if (snprintf(path, sizeof path, "%s%s%s", is_absolute ? "" : base->folder,
                 is_absolute ? "" : "/", name) >= PATH_MAX)
        return FAIL(base->subject, "it names a file whose path is too long");
    /* A name that leads nowhere is judged by its longest start that does. */
    const size_t root = os_root_length(path);
    int error = 0;
    bool is_dangling = false;
    while (!os_real_path(path, target->path)) {
        error = error != 0 ? error : errno;
        is_dangling |= os_is_link(path);
        if (strlen(path) == root)
            return FAIL(base->subject, "cannot read %.200s: %s", name, strerror(error));
        const size_t folder = os_folder_length(path);
        path[folder > root ? folder - 1 : root] = '\0';
    }
    if (!lies_in(target->path, base->folder) && !lies_in(target->path, base->target_folder))
        return leads_out(base, name);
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
