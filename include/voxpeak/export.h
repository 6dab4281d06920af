/* Peak lists as records or as columns, in any memory. Any context will do. */
#ifndef VOXPEAK_EXPORT_H
#define VOXPEAK_EXPORT_H

#include <voxpeak/layout.h>
#include <voxpeak/peaks.h>

VXP_BEGIN_DECLS

#define VXP_PEAK_SCHEMA                                                                            \
    VXP_SCHEMA(vxp_peak, VXP_FIELD(vxp_peak, item, VXP_I64), VXP_FIELD(vxp_peak, index, VXP_I64),  \
               VXP_FIELD(vxp_peak, voxel.z, VXP_I64), VXP_FIELD(vxp_peak, voxel.y, VXP_I64),       \
               VXP_FIELD(vxp_peak, voxel.x, VXP_I64), VXP_FIELD(vxp_peak, position.z, VXP_F64),    \
               VXP_FIELD(vxp_peak, position.y, VXP_F64), VXP_FIELD(vxp_peak, position.x, VXP_F64), \
               VXP_FIELD(vxp_peak, value, VXP_F64))

/* The schema of vxp_peak. */
VXP_API const vxp_schema *vxp_peak_schema(void);

/* Writes peaks first to first + count - 1 to `destination`, from number `at` on. It has
 * vxp_peak_schema(), and any layout. */
VXP_API vxp_status vxp_peaks_export(vxp_context *context, const vxp_peaks *peaks, int64_t first,
                                    int64_t count, const vxp_records *destination, int64_t at);

/* A member of vxp_peak, and the array that takes it for n peaks. */
typedef enum vxp_column {
    VXP_COLUMN_ITEM = 0,     /* VXP_I64, shape (n) */
    VXP_COLUMN_INDEX = 1,    /* VXP_I64, shape (n) */
    VXP_COLUMN_VOXEL = 2,    /* VXP_I64, shape (n, axes): z, y, x; or y, x; or x */
    VXP_COLUMN_POSITION = 3, /* VXP_F64, likewise */
    VXP_COLUMN_VALUE = 4     /* VXP_F64, shape (n) */
} vxp_column;

/* Writes one member of peaks first to first + n - 1 to an array with any strides. */
VXP_API vxp_status vxp_peaks_export_column(vxp_context *context, const vxp_peaks *peaks,
                                           int64_t first, vxp_column column,
                                           const vxp_array *destination);

/* A list is also a table of named columns: the position as "z", "y" and "x", for the axes that the
 * array has, then "value", and then those that options add. A list has none before a search. */
VXP_API int vxp_peaks_columns(const vxp_peaks *peaks);

/* A column's name, which is the list's own, and its type. They are NULL and 0 for no such column.
 */
VXP_API const char *vxp_peaks_column_name(const vxp_peaks *peaks, int column);
VXP_API vxp_type vxp_peaks_column_type(const vxp_peaks *peaks, int column);

/* Writes that column of peaks first to first + n - 1 to an array of its type and of shape (n). */
VXP_API vxp_status vxp_peaks_export_named(vxp_context *context, const vxp_peaks *peaks,
                                          int64_t first, const char *name,
                                          const vxp_array *destination);

VXP_END_DECLS

#if defined(__cplusplus) && __cplusplus >= 201703L
template <>
inline constexpr vxp_schema vxp::schema_of<vxp_peak> = VXP_PEAK_SCHEMA;
#endif

#endif
