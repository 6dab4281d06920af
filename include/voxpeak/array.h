/* Arrays: views of strided data in host or GPU memory. */
#ifndef VOXPEAK_ARRAY_H
#define VOXPEAK_ARRAY_H

#include <voxpeak/context.h>

VXP_BEGIN_DECLS

/* Elements are in the machine's byte order. 0 is no type, so that a zeroed view is refused. */
typedef enum vxp_type {
    VXP_U8 = 1,
    VXP_I8 = 2,
    VXP_U16 = 3,
    VXP_I16 = 4,
    VXP_U32 = 5,
    VXP_I32 = 6,
    VXP_U64 = 7,
    VXP_I64 = 8,
    VXP_F16 = 9,
    VXP_BF16 = 10,
    VXP_F32 = 11,
    VXP_F64 = 12
} vxp_type;

typedef enum vxp_memory {
    VXP_MEMORY_HOST = 0,
    VXP_MEMORY_PINNED = 1, /* page-locked host memory, which a GPU copies fastest */
    VXP_MEMORY_DEVICE = 2  /* a GPU's own memory, or managed memory */
} vxp_memory;

#define VXP_MAX_AXES 8

/* Element (i, j, ...) is at data + i * strides[0] + j * strides[1] + ... bytes. Strides may be
 * negative, or 0 in an input, and neither they nor `data` need be aligned. An element's index is
 * its place in C order, whatever the strides. Start from vxp_array_1d() or one of its like. */
typedef struct vxp_array {
    void *data;
    vxp_type type;
    vxp_memory memory;
    int32_t device; /* the GPU's number, for VXP_MEMORY_DEVICE */
    int32_t axes;   /* 1 to VXP_MAX_AXES */
    int64_t shape[VXP_MAX_AXES];
    int64_t strides[VXP_MAX_AXES];
    void *owner;          /* what vxp_array_release() frees; NULL for the caller's own memory */
    uint64_t reserved[4]; /* must be 0 */
} vxp_array;

/* An element's size in bytes, or 0 if `type` is no type. */
VXP_API size_t vxp_type_size(vxp_type type);

/* NumPy's name for the type, such as "uint16", or NULL if `type` is no type. */
VXP_API const char *vxp_type_name(vxp_type type);

/* Views of host memory in C order with no gaps. For other data, set `strides`, `memory` and
 * `device` afterwards. The call that takes a view checks it, and writes only to its outputs. */
VXP_API vxp_array vxp_array_1d(const void *data, vxp_type type, int64_t nx);
VXP_API vxp_array vxp_array_2d(const void *data, vxp_type type, int64_t ny, int64_t nx);
VXP_API vxp_array vxp_array_3d(const void *data, vxp_type type, int64_t nz, int64_t ny, int64_t nx);
VXP_API vxp_array vxp_array_nd(const void *data, vxp_type type, int axes, const int64_t *shape);

/* Allocates an array of the type and shape of `like`, in C order with no gaps, and leaves its
 * elements unset. `like->data` may be NULL, and `like` may be `array`. Device memory is on GPU N in
 * a "cuda:N" context, and otherwise on `like->device`. */
VXP_API vxp_status vxp_array_allocate(vxp_context *context, const vxp_array *like,
                                      vxp_memory memory, vxp_array *array);

/* Frees what vxp_array_allocate() gave, and zeroes the view. Copies of a view share its memory, so
 * release just one. It needs no context, leaves the caller's own memory alone, and takes NULL. */
VXP_API void vxp_array_release(vxp_array *array);

/* Copies between arrays of one type and shape, with any strides and in any two memories. They may
 * overlap: the result is as if `source` were read whole first. */
VXP_API vxp_status vxp_array_copy(vxp_context *context, const vxp_array *source,
                                  const vxp_array *destination);

VXP_END_DECLS

#endif
