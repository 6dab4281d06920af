/* The parts of a RELION STAR file that are not numbers. Its last column names the file searched. */
#ifndef TOOLS_WRITE_STAR_H
#define TOOLS_WRITE_STAR_H

#include <stdio.h>

#include "../report.h"

typedef struct star_source {
    const char *quote, *prefix, *path;
} star_source;

/* Finds a way to write `path` that reads back as one piece of text, or reports that there is none.
 */
outcome star_quote(const char *path, star_source *source);

void star_write_header(FILE *stream, const char *const *names, int count);

/* `place` counts the images of a stack from 1, and is 0 for a file that is no stack. */
void star_end_row(FILE *stream, const star_source *source, int64_t place);

#endif
