/* Decompressing bytes whose size is known. */
#ifndef VXP_IO_COMPRESSION_H
#define VXP_IO_COMPRESSION_H

#include <stdbool.h>
#include <stdint.h>

typedef enum compression {
    UNCOMPRESSED,
    ZLIB_STREAM,
    GZIP_STREAM,
    ZSTD_FRAMES,
    BLOSC_BUFFER
} compression;

/* For one thread. Starts zeroed. */
typedef struct decompressor {
    void *deflate, *zstd;
} decompressor;

/* The library that it needs, if voxpeak was built without that; otherwise NULL. */
const char *compression_lacks(compression method);

/* Whether the stored bytes make exactly `size` bytes, and agree with any checksum that they have.
 */
bool decompress(decompressor *state, compression method, const void *stored, int64_t stored_size,
                void *bytes, int64_t size);

void decompressor_release(decompressor *state);

#endif
