/* The parts of a list's file that are not numbers. */
#ifndef VXP_IO_LIST_QUOTING_H
#define VXP_IO_LIST_QUOTING_H

#include <stdio.h>

#include "report.h"

/* A name, as it has to be written to read back as one piece of text. */
typedef struct name_text {
    const char *quote, *prefix, *start;
    int length;
} name_text;

/* The most bytes that name_put() adds. */
size_t name_size(const name_text *text);

/* Adds the text at `end`, and returns the new end. `place` counts the images of a stack from 1, and
 * is 0 for a file that is no stack. */
char *name_put(char *end, const name_text *text, int64_t place);

/* A path that leads to the same file, and that a spreadsheet takes for no formula, number or date.
 */
name_text csv_path(const char *path);

void csv_write_label(FILE *stream, const char *name);

/* Takes both names from `name` or, if that is NULL, from the `path` of the file searched. It
 * reports one that STAR cannot hold. */
outcome star_choose_names(const char *path, const char *name, name_text *micrograph,
                          name_text *tomogram);

void star_begin_loop(FILE *stream);

/* `number` counts the columns from 1. A name that is not RELION's may be any text. */
void star_write_label(FILE *stream, const char *name, bool is_relions, int number);

#endif
