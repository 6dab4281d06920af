/* Masks from image files of any element type. */
#ifndef TOOLS_MASK_H
#define TOOLS_MASK_H

#include "image.h"

/* Opens the file of an option that must broadcast to the image, as a mask does: each of its sides
 * is the image's or 1, and so is its number of frames. Close it after a failure too. */
outcome mask_open(const char *option, const char *path, const vxp_file *image, vxp_file **mask);

/* Fills `bytes` with the mask for a region of the image. */
outcome mask_read(vxp_file *mask, const vxp_file_region *region, uint8_t *bytes);

/* Leaves a byte for each element, in place, which is 0 where the element was. */
void mask_reduce_to_bytes(uint8_t *bytes, int64_t count, vxp_type type);

#endif
