/* Peak lists as files, as the command writes them. These functions are in the library voxpeak-io.
 * They return VXP_ERROR_ARGUMENT if the call is wrong, and VXP_ERROR_WRITE for any other failure.
 * vxp_file_error(NULL) has the cause. */
#ifndef VOXPEAK_LIST_H
#define VOXPEAK_LIST_H

#include <voxpeak/file.h>

VXP_BEGIN_DECLS

typedef enum vxp_list_format {
    VXP_LIST_CSV = 0,
    VXP_LIST_TSV = 1,
    VXP_LIST_NPY = 2,
    VXP_LIST_STAR = 3,
    VXP_LIST_NAPARI = 4
} vxp_list_format;

/* Start from VXP_LIST_OPTIONS_INIT, which has CSV and zeros. */
typedef struct vxp_list_options {
    uint64_t size; /* of the struct that the caller was compiled with */
    vxp_list_format format;

    /* Non-zero for a list of several inputs, or of several channels. A list of several inputs is
     * held back until it is finished. As CSV or TSV, it has every column that any of them has. */
    int32_t has_file_column;
    int64_t has_channel_column;

    const char *name;         /* of the output, for messages; or NULL */
    const char *spool_folder; /* for rows that are held back; NULL for $TMPDIR or /tmp */
} vxp_list_options;

/* clang-format off */
#define VXP_LIST_OPTIONS_INIT {sizeof(vxp_list_options), VXP_LIST_CSV, 0, 0, NULL, NULL}
/* clang-format on */

/* What was searched. Start from vxp_list_source_of(). Most members are as in a vxp_file. */
typedef struct vxp_list_source {
    uint64_t size;
    const char *path;
    const char *name; /* for a STAR file, in place of what the path gives; or NULL */
    int64_t input;    /* its number among the list's inputs, which a .npy file has for the path */
    const char *axes;
    int64_t frames, channels;
    int64_t channel;
    vxp_int3 shape;
    vxp_double3 spacing; /* it takes the place of the world's steps */
    vxp_world world;
    int32_t slices; /* a list's items are planes, where they are otherwise frames */
    int32_t is_y_inverted;
} vxp_list_source;

/* For the first channel of a file. For NULL, it is an image of one pixel with no name. */
VXP_API vxp_list_source vxp_list_source_of(const vxp_file *file);

/* One thread uses a list at a time. */
typedef struct vxp_list vxp_list;

/* Starts a list on a file descriptor, which stays the caller's to close. It writes nothing yet.
 * `options` may be NULL. After a failure *list is NULL. */
VXP_API vxp_status vxp_list_create(int descriptor, const vxp_list_options *options,
                                   vxp_list **list);

/* Takes NULL too. */
VXP_API void vxp_list_destroy(vxp_list *list);

/* Says where the next rows come from. What `source` points to must last until they are added. */
VXP_API vxp_status vxp_list_begin(vxp_list *list, const vxp_list_source *source);

/* A line on what the format's readers will miss in the rows of that source, or NULL. */
VXP_API const char *vxp_list_warning(const vxp_list *list);

/* Adds the result of a search that started at `frame`. */
VXP_API vxp_status vxp_list_add(vxp_list *list, int64_t frame, vxp_context *context,
                                const vxp_peaks *peaks);

/* The same for `count` peaks of your own, with further columns: arrays of that length, in host
 * memory. A source's first rows set its columns, even if there are none. */
VXP_API vxp_status vxp_list_add_rows(vxp_list *list, int64_t frame, const vxp_peak *peaks,
                                     int64_t count, const vxp_named_array *columns,
                                     int column_count);

/* In place of the peaks, adds how many each label has. `type` is that of the labels. */
VXP_API vxp_status vxp_list_add_counts(vxp_list *list, int64_t frame, vxp_context *context,
                                       const vxp_peaks *peaks, vxp_type type);

/* Takes back the rows of the latest input, if that is its number, in a list of several inputs. */
VXP_API vxp_status vxp_list_drop(vxp_list *list, int64_t input);

/* Sends on the rows that are not held back, and fails if any could not be written. */
VXP_API vxp_status vxp_list_flush(vxp_list *list);

/* Writes what is left. Call it once, last. */
VXP_API vxp_status vxp_list_finish(vxp_list *list);

/* Gives the values that peaks of this source have in a column that follows from their positions,
 * such as "x_um" or "world_x". If its list has no such column, that is VXP_ERROR_ARGUMENT. */
VXP_API vxp_status vxp_list_column(const vxp_list_source *source, const char *name,
                                   const vxp_peak *peaks, int64_t count, double *values);

VXP_END_DECLS

#endif
