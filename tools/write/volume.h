/* Image files, written from the first voxel to the last. */
#ifndef TOOLS_WRITE_VOLUME_H
#define TOOLS_WRITE_VOLUME_H

#include "output.h"

typedef struct volume_writer volume_writer;

struct volume_writer {
    const output_file *output;
    vxp_type type;
    int64_t frames;
    vxp_int3 shape;
    vxp_double3 spacing; /* in micrometres; 0 where it is not known */
    int64_t written;     /* voxels so far */

    /* The format's own. `release`, if it is set, is called before the output closes. */
    bool takes_rows; /* one whole row in each call; otherwise any number of voxels */
    outcome (*write)(volume_writer *writer, void *voxels, size_t count);
    void (*release)(void *state);
    void *state;
};

/* Each starts a file, and sets the format's own members. */
outcome mrc_begin(volume_writer *writer);
outcome npy_begin(volume_writer *writer);
outcome tiff_begin(volume_writer *writer);

/* For formats that store voxels as they are. */
static inline outcome volume_write_plainly(volume_writer *writer, void *voxels, size_t count)
{
    return fwrite(voxels, vxp_type_size(writer->type), count, writer->output->stream) == count
               ? DONE
               : cannot_write(writer->output->name);
}

/* The array's sides, of t, z, y and x, and their letters. t and z are left out if they are 1. */
typedef struct volume_axes {
    int count;
    int64_t sides[4];
    char letters[5];
} volume_axes;

static inline volume_axes volume_axes_of(const volume_writer *writer)
{
    const int64_t sides[] = {writer->frames, writer->shape.z, writer->shape.y, writer->shape.x};
    volume_axes axes = {0};
    for (int i = 0; i < 4; i++)
        if (sides[i] > 1 || i >= 2) {
            axes.sides[axes.count] = sides[i];
            axes.letters[axes.count++] = "TZYX"[i];
        }
    return axes;
}

#endif
