/* The bytes of a file, which may be gzipped. */
#ifndef VXP_IO_BYTES_H
#define VXP_IO_BYTES_H

#include "identity.h"
#include "numbers.h"

typedef struct gzip_file gzip_file;

/* What differs once a file has been written to or replaced. */
typedef struct file_version {
    vxp_file_identity identity;
    int64_t size, seconds, nanoseconds;
} file_version;

typedef struct byte_source {
    const char *path; /* NULL while it is not open */
    int descriptor;
    gzip_file *gzip;      /* NULL for a plain file */
    int64_t size;         /* after decompression */
    file_version version; /* when it was opened */
} byte_source;

/* Close the source after a failure too. */
outcome bytes_open(const char *path, byte_source *source);

/* From now on, reads what the file decompresses to, if it is gzipped. */
outcome bytes_unzip(byte_source *source);

outcome bytes_read(byte_source *source, int64_t offset, int64_t count, void *bytes);

/* The same, but never decompressed. */
outcome bytes_read_stored(const byte_source *source, int64_t offset, int64_t count, void *bytes);

/* Fails if the file is no longer the source's `version`, so that what was read may be a mixture. */
outcome bytes_check_version(const byte_source *source);

/* A system that is short of memory drops a page here and there. */
static inline bool is_mostly_cached(int64_t misses, int64_t probes)
{
    return misses <= probes / 8;
}

/* Whether it is not gzipped, and the system's cache seems to hold it. */
bool bytes_are_cached(const byte_source *source);

void bytes_close(byte_source *source);

#endif
