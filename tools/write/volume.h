/* Image files, written from the first voxel to the last. */
#ifndef TOOLS_WRITE_VOLUME_H
#define TOOLS_WRITE_VOLUME_H

#include "../image.h"
#include "numbers.h"
#include "output.h"
#include "world.h"

typedef struct volume_writer volume_writer;

struct volume_writer {
    const output_file *output;
    vxp_type type;
    int64_t frames;
    vxp_int3 shape;
    vxp_double3 spacing; /* in micrometres; 0 where it is not known */
    vxp_world world;
    vxp_map_cell cell;
    int64_t written; /* voxels so far */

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

/* The shape of the whole as an array: frames and z, if there are several, and then y and x. Returns
 * the number of axes. */
static inline int volume_sides(const volume_writer *writer, int64_t sides[4])
{
    int axes = 0;
    if (writer->frames > 1)
        sides[axes++] = writer->frames;
    if (writer->shape.z > 1)
        sides[axes++] = writer->shape.z;
    sides[axes++] = writer->shape.y;
    sides[axes++] = writer->shape.x;
    return axes;
}

/* For formats that store voxels as they are. */
static inline outcome volume_write_plainly(volume_writer *writer, void *voxels, size_t count)
{
    return fwrite(voxels, vxp_type_size(writer->type), count, writer->output->stream) == count
               ? DONE
               : cannot_write(writer->output->name);
}

#endif
