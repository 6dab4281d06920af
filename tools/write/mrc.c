/* MRC2014 files, in the machine's byte order. */
#include <string.h>

#include "volume.h"

/* Space groups. */
#define IMAGES 0
#define VOLUME 1
#define VOLUMES 401

/* Triples are x, y, z. */
typedef struct mrc_header {
    int32_t sides[3], mode, start[3], grid[3];
    float cell[3], angles[3];
    int32_t axis_order[3];
    float lowest, highest, mean;
    int32_t space_group, extended_size, unused[3], version, more_unused[21];
    float origin[3];
    char mark[4];
    uint8_t stamp[4];
    float deviation;
    int32_t label_count;
    char labels[800];
} mrc_header;

_Static_assert(sizeof(mrc_header) == 1024, "the header has no padding");

/* MRC has no unsigned bytes that all programs agree on, so they take 16 bits. */
static int32_t mode_of(vxp_type type)
{
    switch (type) {
    case VXP_I8:
        return 0;
    case VXP_I16:
        return 1;
    case VXP_F32:
        return 2;
    case VXP_U8:
    case VXP_U16:
        return 6;
    case VXP_F16:
        return 12;
    default:
        return -1;
    }
}

static outcome write_widened(volume_writer *writer, void *voxels, size_t count)
{
    const uint8_t *bytes = voxels;
    uint16_t wide[1024];
    for (size_t done = 0; done < count;) {
        size_t held = 0;
        while (held < sizeof wide / sizeof *wide && done < count)
            wide[held++] = bytes[done++];
        if (fwrite(wide, sizeof *wide, held, writer->output->stream) != held)
            return cannot_write(writer->output->name);
    }
    return DONE;
}

static float cell_length(int64_t side, double spacing)
{
    return (float)((double)side * spacing * ANGSTROMS_IN_A_MICROMETRE);
}

static mrc_header header_of(const volume_writer *writer)
{
    const vxp_int3 shape = writer->shape;
    const vxp_double3 spacing = writer->spacing;
    const int32_t group_of_volumes = writer->frames > 1 ? VOLUMES : VOLUME;
    const uint8_t order = MACHINE_IS_BIG_ENDIAN ? 0x11 : 0x44;
    return (mrc_header){
        .sides = {(int32_t)shape.x, (int32_t)shape.y, (int32_t)(shape.z * writer->frames)},
        .mode = mode_of(writer->type),
        .grid = {(int32_t)shape.x, (int32_t)shape.y, (int32_t)shape.z},
        .cell = {cell_length(shape.x, spacing.x), cell_length(shape.y, spacing.y),
                 cell_length(shape.z, spacing.z)},
        .angles = {90, 90, 90},
        .axis_order = {1, 2, 3},
        /* Statistics in this order mean that they are not known. */
        .highest = -1,
        .mean = -2,
        .deviation = -1,
        .space_group = shape.z > 1 ? group_of_volumes : IMAGES,
        .version = 20141,
        .mark = {'M', 'A', 'P', ' '},
        .stamp = {order, order}};
}

/* A map that is a part of a cell keeps the cell, since crystallographers' programs repeat the map
 * by it. Only a stack of volumes cannot, along z, where the grid tells their depth. */
static void keep_place(const volume_writer *writer, mrc_header *header)
{
    const vxp_map_cell *cell = &writer->cell;
    const double spacing[] = {writer->spacing.x, writer->spacing.y, writer->spacing.z};
    if (cell->angles[0] == 0)
        return;
    memcpy(header->start, cell->start, sizeof header->start);
    memcpy(header->angles, cell->angles, sizeof header->angles);
    memcpy(header->origin, cell->origin, sizeof header->origin);
    const bool has_own_depth = writer->frames == 1 && writer->shape.z > 1;
    for (int axis = 0; axis < (has_own_depth ? 3 : 2); axis++)
        if (cell->grid[axis] > 0) {
            header->grid[axis] = cell->grid[axis];
            header->cell[axis] = cell_length(cell->grid[axis], spacing[axis]);
        }
}

outcome mrc_begin(volume_writer *writer)
{
    const vxp_int3 shape = writer->shape;
    if (mode_of(writer->type) < 0)
        return MISUSE(writer->output->name, "MRC cannot hold %s: give --dense a .tif or .npy name",
                      vxp_type_name(writer->type));
    if (shape.x > INT32_MAX || shape.y > INT32_MAX || shape.z * writer->frames > INT32_MAX)
        return MISUSE(writer->output->name, "MRC cannot hold this shape: give --dense a .npy name");
    mrc_header header = header_of(writer);
    keep_place(writer, &header);
    fwrite(&header, sizeof header, 1, writer->output->stream);
    writer->write = writer->type == VXP_U8 ? write_widened : volume_write_plainly;
    return DONE;
}
