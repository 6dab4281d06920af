/* Copying a box of elements from a file to memory, with few system calls and within the cache. */
#ifndef VXP_IO_BOX_H
#define VXP_IO_BOX_H

#include "reader.h"

typedef struct stored_box {
    int64_t offset;        /* of the first element, in bytes */
    vxp_int3 shape, steps; /* in elements */
    size_t size;           /* of an element */
    bool big_endian;
} stored_box;

/* Puts the elements so many `apart` on each axis. It goes only forwards in a gzipped file. */
outcome box_read(byte_source *source, const stored_box *stored, char *voxels, vxp_int3 apart);

/* For image_reader's `grain`. */
vxp_int3 box_grain(const stored_box *stored);

#endif
