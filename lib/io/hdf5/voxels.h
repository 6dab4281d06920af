/* The voxels of an image that is one dataset, or has one for each frame and channel. */
#ifndef VXP_IO_HDF5_VOXELS_H
#define VXP_IO_HDF5_VOXELS_H

#include "../reader.h"
#include "dataset.h"

#define MOST_VOLUMES (1 << 20)

/* The dataset has `axes`, which are named. */
outcome hdf5_attach_dataset(image_reader *reader, const hdf5_object *root, const char *name,
                            const hdf5_dataset *dataset, const axis_list *axes);

typedef struct volume_name {
    char text[96];
} volume_name;

typedef struct volume_list {
    int64_t frames, channels;
    vxp_int3 shape;
    bool is_padded; /* the datasets may be larger than `shape` */
    volume_name (*name)(const void *state, int64_t frame, int64_t channel);
    const void *state;
} volume_list;

outcome hdf5_attach_volumes(image_reader *reader, const hdf5_object *root,
                            const volume_list *volumes);

#endif
