/* Peak lists as files. */
#ifndef TOOLS_WRITE_LIST_H
#define TOOLS_WRITE_LIST_H

#include "output.h"
#include "world.h"

/* The names are in the order of the enumeration. napari's files end in .csv. */
#define LIST_EXTENSIONS "csv|tsv|npy|star"
#define LIST_FORMATS LIST_EXTENSIONS "|napari"

typedef enum list_format {
    LIST_CSV,
    LIST_TSV,
    LIST_NPY,
    LIST_STAR,
    LIST_NAPARI
} list_format;

/* What a list's rows say. With `slices`, the items of a list are the planes of a volume. */
typedef struct list_layout {
    list_format format;
    const char *source; /* the name of the file searched */
    const char *name;   /* for a STAR file, in place of that; or NULL */
    const char *axes;   /* as vxp_file's */
    vxp_int3 shape;     /* of one of its frames */
    int64_t channel, channels;
    bool time_series;
    bool slices;
    bool is_y_inverted;
    vxp_double3 spacing; /* in micrometres; 0 where it is not known */
    vxp_world world;
} list_layout;

/* The name of the column that counts the slices, or NULL if there is none. */
static inline const char *list_slice_column(const list_layout *layout)
{
    if (!layout->slices || (layout->shape.z == 1 && layout->time_series))
        return NULL;
    return layout->time_series ? "z" : "frame";
}

/* Refuses a user's name for a column, if the format has its own use for it. */
outcome list_check_name(list_format format, const char *name);

typedef struct list_writer list_writer;

/* Writes nothing yet, so that a file that cannot be read does not look like an empty list. Destroy
 * *writer after a failure too. */
outcome list_create(const output_file *output, const list_layout *layout, list_writer **writer);

/* Call it at least once. */
outcome list_add(list_writer *writer, vxp_context *context, const vxp_peaks *peaks, int64_t frame);

/* Sends on the rows so far, and fails if any could not be written. */
outcome list_flush(const list_writer *writer);

outcome list_finish(list_writer *writer);

/* Takes NULL too. */
void list_destroy(list_writer *writer);

#endif
