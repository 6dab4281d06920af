/* The images in a folder, in the order of their numbers, and the axes that those run along. */
#ifndef VXP_IO_SERIES_H
#define VXP_IO_SERIES_H

#include "names.h"

typedef struct numbered_file {
    char *path;
    const char *name; /* in `path` */
    const char *stem; /* after `path`: the name as name_trim() leaves it */
} numbered_file;

typedef struct file_series {
    const char *path;
    bool is_raw;
    bool has_given_axes; /* so the names need not tell what they are */

    numbered_file *files;
    int64_t count;
    /* One for each number that varies. Unless axes were given, each is another of T, C and Z, or
     * there is one that is UNNAMED. */
    axis_list axes;
    char unnumbered[256]; /* an image that was left out, or "" */
} file_series;

/* Lists raw files, or else those with a header, into a series that is zeroed but for its first
 * three members. That is for series_release(), after a failure too. */
outcome series_list(file_series *series);

/* The part of that which follows the listing: it sorts the files, and finds their axes. */
outcome series_arrange(file_series *series);

/* Reports what may not be as the user thinks. */
void series_warn(const file_series *series);

void series_release(file_series *series);

#endif
