/* Masks from image files of any element type. */
#ifndef TOOLS_MASK_H
#define TOOLS_MASK_H

#include "read/reader.h"

typedef struct mask_file {
    image_reader reader;
} mask_file;

/* The mask has the shape of `image` or, with `slices`, of one plane. It has one frame, or one for
 * each of the image's. Close it after a failure too. */
outcome mask_open(const char *path, const image_reader *image, bool slices, mask_file *mask);

/* Fills `bytes` with the mask for a region of the image. */
outcome mask_read(mask_file *mask, const image_region *region, uint8_t *bytes);

void mask_close(mask_file *mask);

/* Leaves a byte for each element, in place, which is 0 where the element was. */
void mask_reduce_to_bytes(uint8_t *bytes, int64_t count, vxp_type type);

#endif
