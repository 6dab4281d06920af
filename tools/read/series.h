/* The numbered images in a folder, in the order of their numbers. */
#ifndef TOOLS_READ_SERIES_H
#define TOOLS_READ_SERIES_H

#include "../report.h"

typedef struct numbered_file {
    char *path;
    const char *name;   /* in `path` */
    const char *number; /* in `name`: its digits, without leading zeros */
} numbered_file;

typedef struct file_series {
    numbered_file *files;
    int64_t count;
    size_t start;         /* of the number in each name */
    char unnumbered[256]; /* an image that was left out, or "" */
} file_series;

/* Lists raw files, or else those with a header, into a zeroed series. That is for series_release(),
 * after a failure too. */
outcome series_list(const char *path, bool raw, file_series *series);

/* Reports what may not be as the user thinks. */
void series_warn(const char *path, const file_series *series);

void series_release(file_series *series);

#endif
