/* The formats that reader_open() tries. */
#ifndef TOOLS_READ_FORMATS_H
#define TOOLS_READ_FORMATS_H

#include "reader.h"

/* A format is recognised from this many of the file's first bytes, padded with zeros. */
#define HEAD_SIZE 1024

/* An opener gets a reader with `path` and `bytes` set, and one channel and frame. It sets the rest,
 * and may leave what it acquired to reader_close() if it fails. */
outcome tiff_open(image_reader *reader, const uint8_t *head);

bool mrc_recognise(const uint8_t *head);
outcome mrc_open(image_reader *reader, const uint8_t *head);

#endif
