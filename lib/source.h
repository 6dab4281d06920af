/* What samples are read from: an array or a texture, with its edge. */
#ifndef VXP_LIB_SOURCE_H
#define VXP_LIB_SOURCE_H

#include "context.h"

struct vxp_texture {
    vxp_texture_view view;
    vxp_array copy;    /* on the CPU */
    vxp_texels texels; /* on a GPU */
};

/* Checks a caller's source, with `fewest_axes` to 3 axes, and describes all of it but its place. */
vxp_status vxp_check_source(vxp_context *context, const vxp_array *source, int fewest_axes,
                            vxp_edge edge, double outside, vxp_texture_view *view);

/* The last `count` <= 3 numbers before `end`, with `missing` for the axes ahead of them. */
static inline vxp_int3 vxp_last_axes(const int64_t *end, int count, int64_t missing)
{
    return vxp_int3_of(count > 2 ? end[-3] : missing, count > 1 ? end[-2] : missing,
                       count > 0 ? end[-1] : missing);
}

#endif
