/* The pixels of TIFF pages. */
#ifndef VXP_IO_PIXELS_H
#define VXP_IO_PIXELS_H

#include "checksum.h"
#include "reader.h"

/* In bytes. A larger strip is decoded a row at a time, and this much of it is kept, so that the
 * next region can overlap the last without a new start. */
#define LARGEST_WHOLE_STRIP (32 << 20)

/* Keeps the strip or tile that it decoded last. Starts zeroed but for `tiff`. */
typedef struct pixel_decoder {
    TIFF *tiff;

    /* The strips or tiles of `page`, which is libtiff's current directory. */
    const tiff_page *page;
    int64_t row_size; /* in bytes */

    /* Row y of a chunk is at y % room in `rows`, for the last `room` of those decoded so far. */
    uint32_t chunk;
    int64_t decoded, room;
    uint8_t *rows;
    chunk_checksum checksum;
} pixel_decoder;

void pixels_release(pixel_decoder *decoder);

/* Reads one sample of each pixel in the rows and columns of a region. A page with a `plain_offset`
 * leaves the decoder as it is. */
outcome pixels_read(pixel_decoder *decoder, byte_source *source, const tiff_page *page, int sample,
                    const vxp_file_region *region, void *pixels);

#endif
