/* Outputs that appear whole or not at all. */
#ifndef TOOLS_WRITE_OUTPUT_H
#define TOOLS_WRITE_OUTPUT_H

#include <limits.h>
#include <stdio.h>

#include "identity.h"

#define MOST_OUTPUTS 5 /* open at a time */

typedef struct output_file {
    FILE *stream;          /* NULL unless it is open */
    const char *path;      /* as it was given */
    const char *name;      /* for messages */
    char target[PATH_MAX]; /* the file to replace; empty for a pipe, a device or standard output */
    char *draft;           /* the name that it has until then */
} output_file;

typedef struct path_text {
    char text[PATH_MAX + 32];
} path_text;

/* Finds where an output would go, and opens nothing. "-" means standard output. */
outcome output_locate(const char *path, output_file *output);

/* That of its target. */
path_text output_folder(const output_file *output);

/* A file is written under another name until it is closed. */
outcome output_open(const char *path, output_file *output);

/* Refuses an output that is one of the files that are `read`. Inside a folder that is, it refuses
 * names that are, or could be taken for, those of planes. */
outcome output_spare(const output_file *output, const file_set *read);

/* Refuses an output that goes to the same place as `other`, which need not be open. */
outcome output_keep_apart(const output_file *output, const output_file *other);

/* The place of the output's extension in `extensions`, which reads "a|b|c"; 0 if it has none. */
outcome output_format(const output_file *output, const char *option, const char *extensions,
                      int *format);

/* Has the disk start on what has been flushed so far, which shortens the wait in output_close(). */
void output_start_sync(const output_file *output);

/* Closes those that are open. If `so_far` is DONE and all of them were written in full, it puts
 * them in their places, and otherwise drops them. Returns the outcome of the whole. */
outcome output_close(output_file *outputs, int count, outcome so_far);

#endif
