/* Which files are which, whatever names and links lead to them. */
#ifndef COMMON_IDENTITY_H
#define COMMON_IDENTITY_H

#include <voxpeak/file.h>

#include "report.h"

bool is_one_file(vxp_file_identity file, vxp_file_identity other);

/* Starts zeroed. */
typedef struct file_set {
    vxp_file_identity *files; /* for free() */
    int64_t count, room;
} file_set;

outcome file_set_add(file_set *set, vxp_file_identity file);

/* Adds what `path` leads to, if anything. */
outcome file_set_add_path(file_set *set, const char *path);

/* Adds the file or folder and its parts. Takes NULL too. */
outcome file_set_add_parts(file_set *set, const vxp_file *file);

bool file_set_has(const file_set *set, vxp_file_identity file);

/* Whether `path` leads to one of them. */
bool file_set_holds(const file_set *set, const char *path);

#endif
