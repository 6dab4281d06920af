/* The global heap, which holds the elements of variable length of an attribute. */
#ifndef VXP_IO_HDF5_HEAP_H
#define VXP_IO_HDF5_HEAP_H

#include <hdf5.h>

#include "../bytes.h"

#define MOST_IN_HEAP 64

/* Whether libhdf5 can safely read an attribute that has `count` strings or sequences of variable
 * length, whose items have `item_size` bytes. `path` is its file. */
bool heap_is_sound(const char *path, hid_t attribute, int64_t count, int item_size);

#endif
