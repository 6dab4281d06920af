/* The parts of a RELION STAR file that are not numbers. */
#ifndef TOOLS_WRITE_STAR_H
#define TOOLS_WRITE_STAR_H

#include <stdio.h>

#include "report.h"

/* A name, as it has to be written to read back as one piece of text. */
typedef struct star_text {
    const char *quote, *prefix, *start;
    int length;
} star_text;

/* Takes both names from `name` or, if that is NULL, from the `path` of the file searched. It
 * reports one that STAR cannot hold. */
outcome star_choose_names(const char *path, const char *name, star_text *micrograph,
                          star_text *tomogram);

void star_begin_loop(FILE *stream);

/* `number` counts the columns from 1. A name that is not RELION's may be any text. */
void star_write_label(FILE *stream, const char *name, bool is_relions, int number);

/* The most bytes that star_put_text() adds. */
size_t star_text_size(const star_text *text);

/* Adds the text at `end`, and returns the new end. `place` counts the images of a stack from 1, and
 * is 0 for a file that is no stack. */
char *star_put_text(char *end, const star_text *text, int64_t place);

#endif
