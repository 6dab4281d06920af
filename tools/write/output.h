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

/* "-" means standard output. A file is written under another name until it is closed. */
outcome output_open(const char *path, output_file *output);

/* Refuses an output that is one of the `files` of `input`, which may be NULL. Inside the folder
 * `input`, it refuses names that are, or could be taken for, those of planes. */
outcome output_spare(const output_file *output, const char *input, const file_set *files);

/* Refuses an output that goes to the same place as `other`, which need not be open. */
outcome output_keep_apart(const output_file *output, const output_file *other);

/* The place of the output's extension in `extensions`, which reads "a|b|c"; 0 if it has none. */
outcome output_format(const output_file *output, const char *option, const char *extensions,
                      int *format);

/* Closes those that are open. If `so_far` is DONE and all of them were written in full, it puts
 * them in their places, and otherwise drops them. Returns the outcome of the whole. */
outcome output_close(output_file *outputs, int count, outcome so_far);

/* Fails if anything written to `stream` so far was lost. */
outcome output_flush(FILE *stream, const char *name);

/* Reports errno. */
outcome cannot_write(const char *name);

#endif
