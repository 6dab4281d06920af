/* Reads from any place in a gzipped file. */
#ifndef VXP_IO_GZIP_H
#define VXP_IO_GZIP_H

#include "stored.h"

/* Decompresses the whole file once, since nothing else gives its true size or checks its checksum.
 * Sets the source's `gzip` and `size`. */
outcome gzip_open(byte_source *source);

outcome gzip_read(const byte_source *source, int64_t offset, int64_t count, void *bytes);

void gzip_close(gzip_file *gzip);

#endif
