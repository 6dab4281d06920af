/* From an array's files to its voxels. */
#ifndef VXP_IO_ZARR_VOXELS_H
#define VXP_IO_ZARR_VOXELS_H

#include "../reader.h"
#include "array.h"

/* Makes the reader read the array at `path`. Each of its axes longer than 1 has a letter. */
outcome voxels_attach(image_reader *reader, const zarr_store *store, const node_path *path,
                      const zarr_array *array);

#endif
