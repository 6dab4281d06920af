/* What the harnesses for libFuzzer share. */
#ifndef TESTS_FUZZ_FUZZ_H
#define TESTS_FUZZ_FUZZ_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "io/open.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static inline void fuzz_require(bool holds)
{
    if (!holds)
        abort();
}

/* The input as a string, for free(). It has no room to spare, so that an overrun is seen. */
static inline char *fuzz_text(const uint8_t *data, size_t size)
{
    char *text = strndup((const char *)data, size);
    fuzz_require(text != NULL);
    return text;
}

/* Opens the input as a file, and calls `check` unless it is refused. Then it does so again with
 * axes given, which the input's size chooses. */
static inline void fuzz_file(const uint8_t *data, size_t size, void (*check)(image_reader *reader))
{
    static const char *const axes[] = {"TYX", "ZCYX", "TZ2YX", "YXC", "C2TZ1YX", "XZY", "YX"};
    FILE *file = tmpfile();
    fuzz_require(file != NULL && fwrite(data, 1, size, file) == size && fflush(file) == 0);
    char path[32];
    snprintf(path, sizeof path, "/dev/fd/%d", fileno(file));
    image_reader reader;
    if (reader_open(path, &(reader_options){0}, &reader) == DONE)
        check(&reader);
    reader_close(&reader);
    reader_options options = {0};
    fuzz_require(axes_parse(axes[size % (sizeof axes / sizeof *axes)], &options.axes));
    if (reader_open(path, &options, &reader) == DONE)
        check(&reader);
    reader_close(&reader);
    fclose(file);
}

#endif
