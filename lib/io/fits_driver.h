/* CFITSIO's way into a file. It is given no name, which it would take for its own syntax or a URL,
 * and it reads a gzipped file in place, which it would unpack into memory. */
#ifndef VXP_IO_FITS_DRIVER_H
#define VXP_IO_FITS_DRIVER_H

#include <fitsio.h>

#include "bytes.h"

/* Every call to CFITSIO comes between these two, since it need not be thread-safe. `source` is the
 * file that the calls are on. Its position is 0 at first, and then what the last leave returned. */
void fits_driver_enter(byte_source *source, int64_t position);
int64_t fits_driver_leave(void);

outcome fits_driver_open(fitsfile **file);

/* Fails, with CFITSIO's reason, unless `status` is 0. */
outcome fits_driver_outcome(int status);

#endif
