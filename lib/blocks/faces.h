/* Keeping what a block shares with later ones, so that a source in chunks gives each voxel once. */
#ifndef VXP_BLOCKS_FACES_H
#define VXP_BLOCKS_FACES_H

#include "blocks/cut.h"
#include "runtime/context.h"

typedef struct vxp_faces {
    vxp_region whole;
    vxp_sides block;     /* the largest, with its halo */
    vxp_sides thickness; /* of the face that is kept across each axis, or 0 */
} vxp_faces;

/* For a cut that is shifted by `halo`, with faces across the first `axes` of z, y and x. There are
 * none where blocks differ only along the slowest axis, since each then starts with the end of the
 * one before. */
vxp_faces vxp_faces_of(const vxp_cut *cut, vxp_sides halo, int axes);

bool vxp_has_faces(const vxp_faces *faces);

/* The voxels of a buffer that holds a block's unread part, and after that the faces. */
int64_t vxp_faces_buffer_voxels(const vxp_faces *faces);

/* The part of a block that no face holds. */
vxp_region vxp_faces_unread(const vxp_faces *faces, const vxp_region *core,
                            const vxp_region *block);

/* Fills `voxels`, the array of a block, from such a buffer, and keeps its own faces there. All the
 * cut's blocks must come in their order. */
vxp_status vxp_faces_assemble(vxp_context *context, const vxp_faces *faces, void *buffer,
                              const vxp_region *core, const vxp_region *block,
                              const vxp_array *voxels);

#endif
