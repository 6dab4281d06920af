/* HDF5's filters that compress. libhdf5 leaves most of them to plug-ins. */
#ifndef VXP_IO_HDF5_FILTERS_H
#define VXP_IO_HDF5_FILTERS_H

#include <stddef.h>

#include "../compression.h"

#define NO_FILTER 0

typedef struct known_filter {
    const char *name;  /* NULL if it is not known */
    const char *lacks; /* the library for it, if voxpeak was built without that */
    bool can_undo;
} known_filter;

/* By its registered number. */
known_filter filter_look_up(int id);

/* As decompress(). */
bool filter_undo(decompressor *state, int id, const char *stored, int64_t stored_size, char *bytes,
                 int64_t size);

#endif
