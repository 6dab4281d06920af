/* What an array's axes stand for, and where they lie in space. */
#ifndef VXP_IO_ZARR_COORDINATES_H
#define VXP_IO_ZARR_COORDINATES_H

#include "../reader.h"
#include "node.h"

/* An array's part in an OME-Zarr image: an entry of "multiscales", and one of its "datasets". Both
 * are NULL for a plain array. */
typedef struct ome_level {
    const json_t *image, *dataset;
} ome_level;

/* Gives a letter to each axis that is longer than 1: as the user says, or else the metadata. */
outcome coordinates_name_axes(const image_reader *reader, const zarr_node *array, ome_level level,
                              axis_list *axes);

/* Sets the reader's spacing and world frame. */
outcome coordinates_place(image_reader *reader, ome_level level, const axis_list *axes);

#endif
