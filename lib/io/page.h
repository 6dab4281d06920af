/* One page of a TIFF file, through libtiff. */
#ifndef VXP_IO_PAGE_H
#define VXP_IO_PAGE_H

#include <tiffio.h>

#include "raw.h"
#include "window.h"

typedef struct tiff_page {
    uint64_t offset; /* of its directory */
    /* Where its pixels start, if they are whole, uncompressed elements, and in one run or in tiles
     * at even steps; or 0. */
    uint64_t plain_offset;
    uint64_t tile_step;                 /* in bytes */
    uint32_t chunk_width, chunk_height; /* of a strip or tile */
    uint32_t width, height;
    uint16_t samples, bits, sample_format;
    bool is_planar; /* its samples are stored apart */
    bool is_tiled, is_last, is_big_endian;
    uint32_t member;         /* the file of a set that holds it, or 0 for the one that was opened */
    uint32_t stacked_planes; /* that lie end to end in a MetaMorph STK file; or 0 */
    bool is_thumbnail;       /* or a level of a pyramid, or a transparency mask */
    const char *problem;     /* why its pixels cannot be read, or NULL */
} tiff_page;

/* As window_open_tiff(), with the file's complaints kept for libtiff_outcome(), and not printed. */
TIFF *libtiff_open(file_window *window);

/* Fails, with libtiff's reason, unless its calls since the last check `succeeded` and lost nothing.
 */
outcome libtiff_outcome(const char *path, bool succeeded);

/* Whether it has reported an error since the last check. */
bool libtiff_has_complained(void);

/* Describes the current directory. */
outcome page_inspect(TIFF *tiff, byte_source *source, tiff_page *page);

/* A text of the current directory, or "". */
const char *page_text(TIFF *tiff, uint32_t tag);

/* 0 if voxpeak has no type for the page's samples. */
vxp_type page_type(const tiff_page *page);

/* In bytes, for a page with a `plain_offset` and strips. */
static inline uint64_t page_size(const tiff_page *page)
{
    return (uint64_t)page->width * page->height * page->samples * (page->bits / 8);
}

/* Makes the page libtiff's current directory. */
outcome page_select(TIFF *tiff, const tiff_page *page);

/* Even if it is already. The one that libtiff has read on opening a file is not fit to decode. */
outcome page_select_anew(TIFF *tiff, const tiff_page *page);

/* For a page with a `plain_offset`. Its samples are the channels. */
raw_layout page_layout(const tiff_page *page);

/* In that layout: one sample of the rows and columns of a region. */
static inline vxp_file_region page_region(int sample, const vxp_file_region *region)
{
    return (vxp_file_region){.channel = sample,
                             .origin = {0, region->origin.y, region->origin.x},
                             .shape = {1, region->shape.y, region->shape.x}};
}

#endif
