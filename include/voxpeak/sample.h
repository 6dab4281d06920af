/* Reading an array, or a texture made from one, at a list of positions.
 *
 * `positions` has shape (n, axes) and any type, with z, y, x or the last of them in each row. They
 * count voxels, with 0 at the centre of the first, and are finite and less than 2^53 in magnitude.
 * An output has type VXP_F32 or, with VXP_NEAREST, the source's type, which keeps its bits. Arrays
 * have any strides and memories, and the source is not empty. An array and its texture give the
 * same bits, on every back end.
 *
 * `outside` is the value beyond the edge for VXP_EDGE_CONSTANT, and is otherwise ignored. It
 * becomes an element of the source as in vxp_array_fill(). */
#ifndef VOXPEAK_SAMPLE_H
#define VOXPEAK_SAMPLE_H

#include <voxpeak/array.h>
#include <voxpeak/edge.h>

VXP_BEGIN_DECLS

typedef enum vxp_interpolation {
    VXP_NEAREST = 0, /* the higher coordinate, of two as near */
    VXP_LINEAR = 1   /* in float32; a voxel with no weight is not read, so its NaN does no harm */
} vxp_interpolation;

/* Writes the value at each position to `values`, of shape (n). `source` has 1 to 3 axes. */
VXP_API vxp_status vxp_array_sample(vxp_context *context, const vxp_array *source, vxp_edge edge,
                                    double outside, const vxp_array *positions,
                                    vxp_interpolation interpolation, const vxp_array *values);

/* Writes a patch round each position. `patches` has shape (n, then a side for each axis). A patch's
 * elements are a voxel apart, and the one at side / 2, rounded down, lies at the position. */
VXP_API vxp_status vxp_array_extract(vxp_context *context, const vxp_array *source, vxp_edge edge,
                                     double outside, const vxp_array *positions,
                                     vxp_interpolation interpolation, const vxp_array *patches);

/* Copies the region of `source` that starts at `origin`, and may reach outside it, to `tile`, which
 * has as many axes. It is the C form of vxp::load_tile(). */
VXP_API vxp_status vxp_array_copy_tile(vxp_context *context, const vxp_array *source, vxp_edge edge,
                                       double outside, vxp_int3 origin, const vxp_array *tile);

/* A snapshot of an array, with an edge mode. It lies with the back end that made it, where its jobs
 * run in any context, and it may outlive its own. */
typedef struct vxp_texture vxp_texture;

/* `source` has 2 or 3 axes. Elements of 64 bits, or a side longer than the GPU's textures can have,
 * are VXP_ERROR_LIMIT. After a failure *texture is NULL. */
VXP_API vxp_status vxp_texture_create(vxp_context *context, const vxp_array *source, vxp_edge edge,
                                      double outside, vxp_texture **texture);

/* Takes NULL too. No kernel may still be using the texture. */
VXP_API void vxp_texture_destroy(vxp_texture *texture);

VXP_API vxp_status vxp_texture_sample(vxp_context *context, const vxp_texture *texture,
                                      const vxp_array *positions, vxp_interpolation interpolation,
                                      const vxp_array *values);

VXP_API vxp_status vxp_texture_extract(vxp_context *context, const vxp_texture *texture,
                                       const vxp_array *positions, vxp_interpolation interpolation,
                                       const vxp_array *patches);

/* What a kernel takes, by value, to read a texture with cuda/texture.cuh. */
typedef struct vxp_texture_view {
    /* The cudaTextureObject_t, or 0 on the CPU. It fetches the nearest element, unconverted, at
     * unnormalised coordinates, and clamps them: cuda/texture.cuh applies `edge`. The 16-bit floats
     * come as unsigned short. */
    uint64_t handle;
    uint64_t outside; /* the bits of that element */
    vxp_int3 shape;   /* with 1 for an axis that it lacks */
    int32_t axes;
    int32_t device; /* the GPU's number, or -1 on the CPU */
    vxp_type type;
    vxp_edge edge;
} vxp_texture_view;

/* All zeros for NULL. */
VXP_API vxp_texture_view vxp_texture_view_of(const vxp_texture *texture);

VXP_END_DECLS

#endif
