/* Names of other files that a file holds. A file from anywhere must not make its reader show what
 * lies elsewhere on the machine, so they reach only what is in or under its own folder. */
#ifndef VXP_IO_LINK_H
#define VXP_IO_LINK_H

#include <limits.h>

#include "report.h"

typedef struct link_base {
    const char *subject; /* the file or folder that holds the names */
    /* Without symbolic links. Names count from the first. They differ if the file is itself a
     * symbolic link, and then both are its own. */
    char folder[PATH_MAX], target_folder[PATH_MAX];
} link_base;

typedef struct link_target {
    char path[PATH_MAX]; /* without symbolic links; empty if nothing has that name */
} link_target;

/* For the names in a file, or in a folder such as a Zarr store. `path` must outlive the base. */
outcome link_base_of(const char *path, link_base *base);

/* Fails if a name leads out of the folder, whether by "..", an absolute path or a symbolic link,
 * and whether or not something is there. So it does for a symbolic link to nothing. */
outcome link_find(const link_base *base, const char *name, link_target *target);

/* The same, and fails if nothing has that name. */
outcome link_follow(const link_base *base, const char *name, link_target *target);

#endif
