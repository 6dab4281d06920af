/* Outputs that appear whole or not at all. One is open at a time. */
#ifndef TOOLS_OUTPUT_H
#define TOOLS_OUTPUT_H

#include <limits.h>
#include <stdio.h>

#include "report.h"

typedef struct output_file {
    FILE *stream;
    const char *name;      /* for messages */
    char target[PATH_MAX]; /* the file to replace; empty for a pipe, a device or standard output */
} output_file;

/* NULL and "-" mean standard output. A file is written under another name until it is closed. */
outcome output_open(const char *path, output_file *output);

/* Puts the file in its place if `so_far` is DONE and all was written, and otherwise drops it.
 * Returns the outcome of the whole. */
outcome output_close(output_file *output, outcome so_far);

/* Fails if anything written to `stream` so far was lost. */
outcome output_flush(FILE *stream, const char *name);

/* Whether two names, either of which may be NULL, lead to one existing file. */
bool same_file(const char *path, const char *other);

#endif
