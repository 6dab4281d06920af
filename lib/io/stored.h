/* A file's bytes as they are stored, and whether they have changed. */
#ifndef VXP_IO_STORED_H
#define VXP_IO_STORED_H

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

/* Never decompressed. */
outcome bytes_read_stored(const byte_source *source, int64_t offset, int64_t count, void *bytes);

/* Fails if the file is no longer the source's `version`, so that what was read may be a mixture. */
outcome bytes_check_version(const byte_source *source);

#endif
