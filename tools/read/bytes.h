/* The bytes of a file, which may be gzipped. */
#ifndef TOOLS_READ_BYTES_H
#define TOOLS_READ_BYTES_H

#include "../report.h"

typedef struct byte_source {
    const char *path; /* NULL while it is not open */
    int descriptor;
    struct gzFile_s *gzip; /* NULL for a plain file */
    int64_t size;          /* after decompression */
} byte_source;

/* Close the source after a failure too. */
outcome bytes_open(const char *path, byte_source *source);

/* In a gzipped file, a step backwards costs a read from the start. */
outcome bytes_read(byte_source *source, int64_t offset, int64_t count, void *bytes);

void bytes_close(byte_source *source);

#endif
