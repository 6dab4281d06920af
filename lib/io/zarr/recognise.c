/* This needs no library, so that a build without one can name what it lacks. */
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>

#include "../formats.h"

bool zarr_recognise_folder(const char *folder)
{
    static const char *const names[] = {"zarr.json", ".zarray", ".zgroup", ".zattrs"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        char path[PATH_MAX];
        struct stat status;
        if (snprintf(path, sizeof path, "%s/%s", folder, names[i]) < PATH_MAX &&
            lstat(path, &status) == 0)
            return true;
    }
    return has_extension(folder, ".zarr .zarr/");
}
