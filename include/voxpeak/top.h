/* The best k peaks of heat maps, in arrays of a fixed shape and with no wait for a GPU.
 *
 * The last `axes` axes of the input are a map, which is searched as vxp_find_peaks() does with
 * VXP_TIES_LAST. The maps along the `across` axes before those form an item, and share its k
 * places. Any axes before them count items. */
#ifndef VOXPEAK_TOP_H
#define VOXPEAK_TOP_H

#include <voxpeak/find.h>

VXP_BEGIN_DECLS

/* The most places and voxels in an item, and the longest of its sides, since float32 holds no
 * higher coordinate exactly. More is VXP_ERROR_LIMIT. */
#define VXP_MAX_TOP_K 16384
#define VXP_MAX_TOP_VOXELS (INT64_C(1) << 31)
#define VXP_MAX_TOP_SIDE (INT64_C(1) << 24)

/* Start from VXP_TOP_OPTIONS_INIT, which sets the defaults given here. */
typedef struct vxp_top_options {
    /* The size of the struct that the caller was compiled with, so that it can grow. */
    uint64_t size;

    int64_t k;      /* default 1 */
    int64_t axes;   /* 1 to 3; default 2 */
    int64_t across; /* default 0 */

    /* The rest are as in vxp_find_options, but for what is said here. */
    vxp_int3 radius;   /* default 1 */
    vxp_refine refine; /* not VXP_REFINE_GAUSSIAN; default VXP_REFINE_NONE */
    /* Default VXP_UNSET, for the lowest value of the type, which is -INFINITY for floats. */
    double threshold;
    double threshold_remainder; /* default 0 */
} vxp_top_options;

/* clang-format off */
#define VXP_TOP_OPTIONS_INIT {sizeof(vxp_top_options), 1, 2, 0, {1, 1, 1}, VXP_REFINE_NONE, VXP_UNSET, 0}
/* clang-format on */

/* Writes each item's k strongest peaks, strongest first and equal ones by rising index. `values`
 * has the type of `maps` and the shape (items..., k). `positions` is float32, with the shape
 * (items..., k, across + axes). Places that are left over get the type's lowest value, and -1 for
 * every coordinate. No two of the arrays overlap. NULL `options` means the defaults.
 *
 * With a `workspace`, a call that runs on the GPU that holds `maps` only queues its work on the
 * context's stream: it neither allocates nor waits, and a CUDA graph can capture it. The work uses
 * nothing but the four arrays, which must last until it is done. The other three must then lie on
 * that GPU too, in C order with no gaps. `workspace` is of VXP_U8, at a multiple of 16 bytes, and
 * needs no contents. Every other call ignores it, takes any arrays, and waits. It may be NULL. */
VXP_API vxp_status vxp_top_peaks(vxp_context *context, const vxp_array *maps,
                                 const vxp_top_options *options, const vxp_array *values,
                                 const vxp_array *positions, const vxp_array *workspace);

/* Checks the options, and gives the least size of that workspace, which may be 0. It has room for a
 * copy of `maps` unless those are aligned, and in C order with no gaps. It reads no element and
 * starts no GPU, and `maps->data` may be NULL. */
VXP_API vxp_status vxp_top_peaks_workspace(vxp_context *context, const vxp_array *maps,
                                           const vxp_top_options *options, int64_t *bytes);

VXP_END_DECLS

#endif
