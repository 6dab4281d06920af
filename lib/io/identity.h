/* Which files are which, whatever names and links lead to them. */
#ifndef VXP_IO_IDENTITY_H
#define VXP_IO_IDENTITY_H

#include "report.h"

typedef struct file_identity {
    uint64_t device, inode;
} file_identity;

/* Starts zeroed. */
typedef struct file_set {
    file_identity *files; /* for free() */
    int64_t count, room;
} file_set;

outcome file_set_add(file_set *set, file_identity file);

/* Whether `path` leads to one of them. */
bool file_set_holds(const file_set *set, const char *path);

#endif
