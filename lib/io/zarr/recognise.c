/* This needs no library, so that a build without one can name what it lacks. */
#include <limits.h>
#include <stdio.h>

#include "../formats.h"
#include "os/files.h"

bool zarr_recognise_folder(const char *folder)
{
    static const char *const names[] = {"zarr.json", ".zarray", ".zgroup", ".zattrs"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        char path[PATH_MAX];
        if (snprintf(path, sizeof path, "%s/%s", folder, names[i]) < PATH_MAX &&
            (os_exists(path) || os_is_link(path)))
            return true;
    }
    return has_extension(folder, ".zarr .zarr/");
}
