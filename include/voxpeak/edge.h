/* What lies beyond the edge of an array, for host and device code. */
#ifndef VOXPEAK_EDGE_H
#define VOXPEAK_EDGE_H

#include <voxpeak/base.h>

VXP_BEGIN_DECLS

typedef enum vxp_edge {
    VXP_EDGE_CONSTANT = 0, /* k k k | a b c */
    VXP_EDGE_CLAMP = 1,    /* a a a | a b c */
    VXP_EDGE_MIRROR = 2    /* c b a | a b c, repeated as far as need be; SciPy's "reflect" */
} vxp_edge;

/* The coordinate to read for `at`, on an axis of length > 0; or -1 for the constant. */
VXP_INLINE int64_t vxp_edge_index(vxp_edge edge, int64_t at, int64_t length)
{
    if ((uint64_t)at < (uint64_t)length)
        return at;
    if (edge == VXP_EDGE_CONSTANT)
        return -1;
    if (edge == VXP_EDGE_CLAMP)
        return at < 0 ? 0 : length - 1;
    const int64_t folded = (at < 0 ? -1 - at : at) % (2 * length);
    return folded < length ? folded : 2 * length - 1 - folded;
}

VXP_END_DECLS

#endif
