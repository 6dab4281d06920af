/* Reading a source at positions. A sample is a patch of one element, and a tile is one patch. */
#ifndef VXP_SHARED_SAMPLING_H
#define VXP_SHARED_SAMPLING_H

#include <voxpeak/sample.h>

#include "shared/always_inline.h"
#include "shared/convert.h"

/* Aligned elements, or a texture object where `data` is NULL. */
typedef struct vxp_source {
    vxp_texture_view view;
    const char *data;
    vxp_int3 strides;
} vxp_source;

/* Packed and aligned, with a coordinate for each of the source's axes. */
typedef struct vxp_positions {
    const char *data;
    vxp_format format;
    int axes;
    int64_t count;
} vxp_positions;

typedef struct vxp_sampling {
    vxp_source source;
    vxp_positions positions;
    vxp_interpolation interpolation;
    vxp_int3 patch; /* its shape */
    char *output;   /* packed, aligned and not empty */
    vxp_type output_type;
} vxp_sampling;

VXP_INLINE double vxp_coordinate(const vxp_positions *positions, int64_t number)
{
    const int size = positions->format.size;
    return vxp_element_to_double(positions->format,
                                 vxp_load_bits(positions->data + number * size, size));
}

/* Past this, a double cannot tell voxels apart. NaN fails too. */
VXP_INLINE bool vxp_coordinate_is_usable(double coordinate)
{
    return fabs(coordinate) < 0x1p53;
}

/* Where a patch starts on one axis: at a voxel, and `weight` of the way on to the next. */
typedef struct vxp_anchor {
    int64_t voxel;
    float weight;
} vxp_anchor;

typedef struct vxp_anchors {
    vxp_anchor z, y, x;
} vxp_anchors;

/* `back` counts axes from the last, which is 1. */
VXP_INLINE vxp_anchor vxp_anchor_of(const vxp_sampling *job, int64_t patch, int back, int64_t side)
{
    vxp_anchor anchor = {0, 0};
    if (back > job->positions.axes)
        return anchor;
    const double centre = vxp_coordinate(&job->positions, (patch + 1) * job->positions.axes - back);
    const double below = floor(centre);
    const float weight = (float)(centre - below);
    anchor.voxel = (int64_t)below - side / 2;
    if (job->interpolation == VXP_NEAREST ? centre - below >= 0.5 : weight == 1)
        anchor.voxel++;
    else if (job->interpolation == VXP_LINEAR)
        anchor.weight = weight;
    return anchor;
}

VXP_INLINE vxp_anchors vxp_anchors_of(const vxp_sampling *job, int64_t patch)
{
    const vxp_anchors anchors = {vxp_anchor_of(job, patch, 3, job->patch.z),
                                 vxp_anchor_of(job, patch, 2, job->patch.y),
                                 vxp_anchor_of(job, patch, 1, job->patch.x)};
    return anchors;
}

/* Gives the bits of a voxel inside the source. */
typedef uint64_t (*vxp_voxel_reader)(const vxp_source *source, vxp_int3 voxel);

VXP_INLINE const char *vxp_source_address(const vxp_source *source, vxp_int3 voxel)
{
    return source->data + (voxel.z * source->strides.z + voxel.y * source->strides.y +
                           voxel.x * source->strides.x);
}

VXP_INLINE uint64_t vxp_read_memory(const vxp_source *source, vxp_int3 voxel)
{
    return vxp_load_bits(vxp_source_address(source, voxel), vxp_format_of(source->view.type).size);
}

VXP_ALWAYS_INLINE uint64_t vxp_read_anywhere(const vxp_source *source, vxp_voxel_reader read,
                                             vxp_int3 at)
{
    const vxp_texture_view *view = &source->view;
    const vxp_int3 voxel = {vxp_edge_index(view->edge, at.z, view->shape.z),
                            vxp_edge_index(view->edge, at.y, view->shape.y),
                            vxp_edge_index(view->edge, at.x, view->shape.x)};
    return voxel.z < 0 || voxel.y < 0 || voxel.x < 0 ? view->outside : read(source, voxel);
}

/* Equal ends give that very value, so flat regions stay flat. */
VXP_INLINE float vxp_blend(float near, float far, float weight)
{
    return near == far ? near : fmaf(weight, far, (1 - weight) * near);
}

/* The output's element at `offset` in a patch. Blends go along x, then y, then z. */
VXP_ALWAYS_INLINE uint64_t vxp_sample_element(const vxp_sampling *job, vxp_voxel_reader read,
                                              vxp_anchors anchors, vxp_int3 offset)
{
    const vxp_type type = job->source.view.type;
    float plane = 0;
    float row = 0;
    float volume = 0;
    for (int z = 0; z <= (anchors.z.weight != 0); z++) {
        for (int y = 0; y <= (anchors.y.weight != 0); y++) {
            for (int x = 0; x <= (anchors.x.weight != 0); x++) {
                const vxp_int3 at = {anchors.z.voxel + offset.z + z, anchors.y.voxel + offset.y + y,
                                     anchors.x.voxel + offset.x + x};
                const uint64_t bits = vxp_read_anywhere(&job->source, read, at);
                if (job->interpolation == VXP_NEAREST && job->output_type == type)
                    return bits;
                const float value = vxp_element_to_float(type, bits);
                row = x == 0 ? value : vxp_blend(row, value, anchors.x.weight);
            }
            plane = y == 0 ? row : vxp_blend(plane, row, anchors.y.weight);
        }
        volume = z == 0 ? plane : vxp_blend(volume, plane, anchors.z.weight);
    }
    return vxp_float_to_bits(vxp_settle_nan(volume));
}

#endif
