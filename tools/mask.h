/* Masks from image files of any element type. */
#ifndef TOOLS_MASK_H
#define TOOLS_MASK_H

#include "read/reader.h"

typedef struct mask_file {
    image_reader reader;
    void *voxels;
    int64_t frame;   /* the one in `array`; -1 before the first */
    vxp_array array; /* for the library */
} mask_file;

/* The mask has the shape of `image` or, with `slices`, of one plane. It has one frame, or one for
 * each of the image's. Close it after a failure too. */
outcome mask_open(const char *path, const image_reader *image, bool slices, mask_file *mask);

/* Makes mask->array the mask for a frame of the image. */
outcome mask_load(mask_file *mask, int64_t frame);

void mask_close(mask_file *mask);

/* Leaves a byte for each element, in place, which is 0 where the element was. */
void mask_reduce_to_bytes(uint8_t *bytes, int64_t count, vxp_type type);

#endif
