/* One frame of a file, read a run of voxels at a time, so that its size does not matter. */
#ifndef TOOLS_BANDS_H
#define TOOLS_BANDS_H

#include "image.h"

/* A band is whole planes, whole rows of one plane, or a part of one row. */
typedef struct band_reader {
    vxp_file *image;
    int64_t frame, channel;
    int64_t capacity;     /* in voxels */
    int64_t first, count; /* the indices of those in `voxels` */
    void *voxels;         /* the caller frees it */
} band_reader;

/* The band, and a float32 copy of it, take at most a quarter of the context's memory limit. */
outcome band_open(vxp_file *image, int64_t frame, int64_t channel, const vxp_context *context,
                  band_reader *band);

/* Makes `index` one of those in band->voxels. Files read fastest in rising order. */
outcome band_load(band_reader *band, int64_t index);

#endif
