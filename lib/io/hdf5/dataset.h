/* An HDF5 dataset of numbers: its shape and type, and how it is stored. */
#ifndef VXP_IO_HDF5_DATASET_H
#define VXP_IO_HDF5_DATASET_H

#include "../axes.h"
#include "filters.h"
#include "object.h"

/* Filters that voxpeak undoes itself, on any thread. Each has its bit in a chunk's mask of those
 * that were skipped, or 0 if it is not there. */
typedef struct filter_chain {
    uint32_t shuffle_bit, compression_bit;
    int compression_id;
} filter_chain;

/* Starts zeroed, and is for dataset_close() after a failure too. */
typedef struct hdf5_dataset {
    hdf5_object object;
    axis_list axes; /* unnamed */
    vxp_type type;
    bool big_endian;
    hid_t memory_type; /* all the bits of `type`, in the stored byte order */
    bool is_plain;     /* it is stored as that */

    int64_t offset;          /* of plain elements that lie in one run, or -1 */
    char external[PATH_MAX]; /* the name of the file with that run, or "" for the dataset's own */
    bool is_chunked;
    int64_t sides[MOST_AXES]; /* of a chunk */
    bool has_own_filters;     /* plain elements, and no filters but those in `filters` */
    filter_chain filters;
} hdf5_dataset;

/* Whether an object may be an image: it holds numbers, along at least two axes. It then has a
 * shape, unless it is virtual. */
bool dataset_is_image(const hdf5_object *object, axis_list *shape);

outcome dataset_open(const hdf5_object *group, const char *name, hdf5_dataset *dataset);
void dataset_close(hdf5_dataset *dataset);

/* Reads a box into an array with these `sides`, as far as the dataset reaches. */
outcome dataset_read(const hdf5_dataset *dataset, hid_t memory_type, const hsize_t *origin,
                     const hsize_t *sides, void *elements);

#endif
