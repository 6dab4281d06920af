/* The checksums of a TIFF page's strips or tiles, where libtiff may stop short of them. */
#ifndef VXP_IO_CHECKSUM_H
#define VXP_IO_CHECKSUM_H

#include "page.h"

/* Starts zeroed. */
typedef struct chunk_checksum {
    TIFF *tiff;
    const tiff_page *page;
    uint16_t compression, predictor;
    int64_t row_size; /* in bytes */
    uint8_t *row;     /* for free() */

    /* Of the rows of one chunk so far. */
    int64_t size;
    uint32_t adler;
} chunk_checksum;

/* For the chunks of `page`, which is libtiff's current directory. */
outcome checksum_turn_to(chunk_checksum *sum, TIFF *tiff, const tiff_page *page, int64_t row_size);

/* Takes the next rows of a chunk, as libtiff has decoded them. */
void checksum_add(chunk_checksum *sum, const uint8_t *rows, int64_t count, bool are_first);

/* Once all its rows have been added. */
outcome checksum_verify(const chunk_checksum *sum, uint32_t chunk);

#endif
