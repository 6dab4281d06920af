/* A chunk is decoded whole, and a block that was one chunk with a halo would touch 27 of them. So
 * cores are shifted back by the halo. A block then ends where a chunk does, and starts two halos
 * before another such end:
 *
 *     chunks    |-----------|-----------|-----------|
 *     block              [face|  unread  ]
 *     core                 [-----------]
 *
 * What lies before that end is the far face of an earlier block. Blocks go along z, then y, then x,
 * so the face across z is wanted at once, that across y after a column of blocks, and that across x
 * after a whole layer.
 *
 * A block grows from its unread part along x, then y, then z, and each face is kept as soon as the
 * block has grown along its axis. So edges and corners travel with the later faces, and each block
 * replaces just the part of a face that it has used. */
#include "blocks/faces.h"

#include "runtime/move.h"

vxp_faces vxp_faces_of(const vxp_cut *cut, vxp_sides halo, int axes)
{
    const vxp_sides lengths = vxp_region_sides(&cut->region);
    const int slowest = vxp_region_slowest_axis(&cut->region);
    vxp_faces faces = {.whole = cut->region};
    bool are_needed = false;
    for (int axis = 0; axis < VXP_REGION_AXES; axis++) {
        faces.block.on[axis] = vxp_min(cut->sides.on[axis] + 2 * halo.on[axis], lengths.on[axis]);
        if (axis <= axes && cut->sides.on[axis] < lengths.on[axis])
            faces.thickness.on[axis] = 2 * halo.on[axis];
        are_needed |= axis > slowest && faces.thickness.on[axis] > 0;
    }
    return are_needed ? faces : (vxp_faces){0};
}

bool vxp_has_faces(const vxp_faces *faces)
{
    return faces->block.on[0] > 0;
}

static int64_t voxels_of(vxp_sides sides)
{
    return sides.on[0] * sides.on[1] * sides.on[2] * sides.on[3];
}

/* A block with its halo may be cut short by the whole, and is then no guide to its unread part. */
static int64_t most_unread(const vxp_faces *faces)
{
    vxp_sides sides = faces->block;
    for (int axis = 1; axis < VXP_REGION_AXES; axis++)
        if (sides.on[axis] < faces->whole.end[axis])
            sides.on[axis] -= faces->thickness.on[axis];
    return voxels_of(sides);
}

/* A face spans the whole along the axes that blocks go through before theirs. */
static vxp_region face_across(const vxp_faces *faces, int across)
{
    vxp_region face = {0};
    for (int axis = 0; axis < VXP_REGION_AXES; axis++)
        face.end[axis] = axis == across              ? faces->thickness.on[axis]
                         : axis > 0 && axis < across ? faces->whole.end[axis]
                                                     : faces->block.on[axis];
    return face;
}

/* Where a face starts in the buffer, in voxels. */
static int64_t start_of(const vxp_faces *faces, int across)
{
    int64_t start = most_unread(faces);
    for (int axis = 1; axis < across; axis++) {
        const vxp_region face = face_across(faces, axis);
        start += vxp_region_count(&face);
    }
    return start;
}

int64_t vxp_faces_buffer_voxels(const vxp_faces *faces)
{
    return start_of(faces, VXP_REGION_AXES);
}

vxp_region vxp_faces_unread(const vxp_faces *faces, const vxp_region *core, const vxp_region *block)
{
    vxp_region unread = *block;
    for (int axis = 1; axis < VXP_REGION_AXES; axis++)
        if (core->first[axis] > 0)
            unread.first[axis] += faces->thickness.on[axis];
    return unread;
}

/* The place in a face for a part of a block that is as thick. */
static vxp_array kept_part(const vxp_faces *faces, void *buffer, vxp_type type, int across,
                           const vxp_region *part)
{
    const vxp_region face = face_across(faces, across);
    char *data = (char *)buffer + (size_t)start_of(faces, across) * vxp_type_size(type);
    const vxp_array all = vxp_array_nd(data, type, VXP_REGION_AXES, face.end);
    vxp_region place = *part;
    for (int axis = 0; axis < VXP_REGION_AXES; axis++)
        if (axis == 0 || axis >= across) {
            place.end[axis] -= place.first[axis];
            place.first[axis] = 0;
        }
    return vxp_region_view(&all, &face, &place);
}

vxp_status vxp_faces_assemble(vxp_context *context, const vxp_faces *faces, void *buffer,
                              const vxp_region *core, const vxp_region *block,
                              const vxp_array *voxels)
{
    vxp_region filled = vxp_faces_unread(faces, core, block);
    vxp_array own = vxp_region_view(voxels, block, &filled);
    const vxp_array read = vxp_array_nd(buffer, voxels->type, VXP_REGION_AXES, own.shape);
    VXP_TRY(vxp_move(context, &read, &own));
    for (int axis = VXP_REGION_AXES - 1; axis > 0; axis--) {
        if (faces->thickness.on[axis] == 0)
            continue;
        vxp_region part = filled;
        part.first[axis] = block->end[axis] - faces->thickness.on[axis];
        const vxp_array kept = kept_part(faces, buffer, voxels->type, axis, &part);
        if (core->first[axis] > 0) {
            vxp_region near = filled;
            near.end[axis] = filled.first[axis];
            near.first[axis] = filled.first[axis] = block->first[axis];
            own = vxp_region_view(voxels, block, &near);
            VXP_TRY(vxp_move(context, &kept, &own));
        }
        own = vxp_region_view(voxels, block, &part);
        if (block->end[axis] < faces->whole.end[axis])
            VXP_TRY(vxp_move(context, &own, &kept));
    }
    return VXP_OK;
}
