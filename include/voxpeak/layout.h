/* Collections of records, in any layout and any memory. A record is a struct, described once:
 *
 *   typedef struct spot { double x; float weight; uint8_t label; } spot;
 *   #define SPOT_SCHEMA VXP_SCHEMA(spot, VXP_FIELD(spot, x, VXP_F64), \
 *       VXP_FIELD(spot, weight, VXP_F32), VXP_FIELD(spot, label, VXP_U8))
 *   static const vxp_schema spot_schema = SPOT_SCHEMA;
 *
 * cursor.h has the accessors, and C++17 also gets vxp::cursor. */
#ifndef VOXPEAK_LAYOUT_H
#define VOXPEAK_LAYOUT_H

#include <voxpeak/array.h>
#include <voxpeak/cursor.h>

VXP_BEGIN_DECLS

#define VXP_MAX_FIELDS 32

typedef struct vxp_field {
    const char *name;
    vxp_type type;
    int32_t offset, size; /* in the struct, in bytes */
} vxp_field;

/* Lists every member of a struct, in order. Each lies at a multiple of its size, and the bytes
 * between them are padding, which a copy need not keep. */
typedef struct vxp_schema {
    int64_t size;                     /* of the struct */
    vxp_field fields[VXP_MAX_FIELDS]; /* up to the first whose name is NULL */
} vxp_schema;

/* Initialisers for the two. */
/* clang-format off */
#define VXP_FIELD(type, member, element_type) \
    {#member, element_type, offsetof(type, member), sizeof(((type *)0)->member)}
#define VXP_SCHEMA(type, ...) {sizeof(type), {__VA_ARGS__}}
/* clang-format on */

/* A view of vxp_layout_size() bytes. Structs are aligned as their widest field, and columns to 16
 * bytes. Start from vxp_records_of() or vxp_records_allocate(). */
typedef struct vxp_records {
    void *data;
    const vxp_schema *schema; /* in host memory, and alive as long as the view */
    int64_t count;
    vxp_layout layout;
    vxp_memory memory;
    int32_t device;       /* the GPU's number, for VXP_MEMORY_DEVICE */
    void *owner;          /* what vxp_records_release() frees; NULL for the caller's own memory */
    uint64_t reserved[4]; /* must be 0 */
} vxp_records;

/* A view of host memory. For other data, set `memory` and `device` afterwards. */
VXP_API vxp_records vxp_records_of(const void *data, const vxp_schema *schema, vxp_layout layout,
                                   int64_t count);

/* Allocates records and leaves them unset. Device memory is on GPU N in a "cuda:N" context, and
 * otherwise on GPU 0. */
VXP_API vxp_status vxp_records_allocate(vxp_context *context, const vxp_schema *schema,
                                        vxp_layout layout, int64_t count, vxp_memory memory,
                                        vxp_records *records);

/* Frees what vxp_records_allocate() gave, as vxp_array_release() does for an array. */
VXP_API void vxp_records_release(vxp_records *records);

/* Copies records first to first + count - 1 of `source` to `destination`, from number `at` on.
 * The two have equal schemas, and any layouts and memories. They may overlap: the result is as if
 * the range were read whole first. */
VXP_API vxp_status vxp_records_copy(vxp_context *context, const vxp_records *source, int64_t first,
                                    int64_t count, const vxp_records *destination, int64_t at);

/* Views the field with this name as an array of one axis, which owns no memory. Groups have no
 * such view. */
VXP_API vxp_status vxp_records_field(vxp_context *context, const vxp_records *records,
                                     const char *name, vxp_array *array);

/* A cursor at the first record. It works wherever their memory can be reached. */
VXP_INLINE vxp_cursor vxp_records_begin(const vxp_records *records)
{
    return vxp_cursor_of(records->data, records->layout, records->count);
}

VXP_END_DECLS

#if defined(__cplusplus) && __cplusplus >= 201703L
#include <voxpeak/typed_cursor.h>
#endif

#endif
