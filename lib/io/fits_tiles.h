/* What CFITSIO believes of a compressed image's tiles without looking. */
#ifndef VXP_IO_FITS_TILES_H
#define VXP_IO_FITS_TILES_H

#include "fits_driver.h"

/* Lengths and sides come fastest first. */
typedef struct tile_grid {
    int axes;
    const LONGLONG *lengths;
    const long *sides;
    int64_t stored; /* the bytes that hold all the tiles */
} tile_grid;

/* Fails if a tile of the current image claims more than it has room for. */
outcome fits_check_tiles(const char *path, fitsfile *file, const tile_grid *grid);

#endif
