/* The formats that reader_open() tries. */
#ifndef TOOLS_READ_FORMATS_H
#define TOOLS_READ_FORMATS_H

#include <string.h>

#include "reader.h"

/* A format is recognised from this many of the file's first bytes, padded with zeros. */
#define HEAD_SIZE 1024

/* An opener gets a reader with `path` and `bytes` set, and one channel and frame. It sets the rest,
 * and may leave what it acquired to reader_close() if it fails. */
outcome tiff_open(image_reader *reader, const uint8_t *head);

bool mrc_recognise(const uint8_t *head);
outcome mrc_open(image_reader *reader, const uint8_t *head);

bool npy_recognise(const uint8_t *head);
outcome npy_open(image_reader *reader, const uint8_t *head);

/* As an opener, but without `bytes`. */
outcome folder_open(image_reader *reader, const raw_format *raw);

/* As reader_open_as(), for a file in a folder of planes. */
outcome reader_open_plane(const char *path, const raw_format *raw, image_reader *reader);

#define RAW_EXTENSIONS ".raw .bin .dat"

/* Whether a name ends in one of a list such as ".a .b", in any letter case, or in that and ".gz".
 */
bool has_extension(const char *name, const char *extensions);

static inline bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

#endif
