/* What samples are read from: an array or a texture, with its edge. */
#ifndef VXP_TOOLKIT_TEXTURE_H
#define VXP_TOOLKIT_TEXTURE_H

#include "runtime/context.h"

struct vxp_texture {
    vxp_texture_view view;
    vxp_array copy;    /* on the CPU */
    vxp_texels texels; /* on a GPU */
};

/* Checks a caller's source, with `fewest_axes` to 3 axes, and describes all of it but its place. */
vxp_status vxp_check_source(vxp_context *context, const vxp_array *source, int fewest_axes,
                            vxp_edge edge, double outside, vxp_texture_view *view);

#endif
