/* Programs that lay out an image in an HDF5 file in a way of their own. */
#ifndef VXP_IO_HDF5_KINDS_H
#define VXP_IO_HDF5_KINDS_H

#include "../reader.h"
#include "object.h"

outcome imaris_recognise(const hdf5_object *root, bool *is_imaris);
outcome imaris_open(image_reader *reader, const hdf5_object *root);

bool bdv_recognise_root(const hdf5_object *root);
outcome bdv_open_root(image_reader *reader, const hdf5_object *root);

#endif
