/* One page of a TIFF file, through libtiff. */
#ifndef TOOLS_READ_PAGE_H
#define TOOLS_READ_PAGE_H

#include <tiffio.h>

#include "reader.h"

typedef struct tiff_page {
    uint64_t offset; /* of its directory */
    uint32_t width, height;
    uint16_t samples, bits, sample_format;
    bool is_thumbnail;   /* or a level of a pyramid, or a transparency mask */
    const char *problem; /* why its pixels cannot be read, or NULL */
} tiff_page;

/* Silences libtiff, and keeps its complaints for libtiff_outcome(). */
void libtiff_listen(void);

/* Fails, with libtiff's reason, unless its calls since the last check `succeeded` and lost nothing.
 */
outcome libtiff_outcome(const char *path, bool succeeded);

/* Describes the current directory. */
tiff_page page_inspect(TIFF *tiff, int64_t file_size);

/* 0 if voxpeak has no type for the page's samples. */
vxp_type page_type(const tiff_page *page);

/* Reads one sample of each pixel in the rows and columns of a region. */
outcome page_read(TIFF *tiff, const tiff_page *page, int sample, const image_region *region,
                  void *pixels);

#endif
