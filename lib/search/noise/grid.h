/* Where the tiles of a noise map lie. Shapes and boxes are squeezed, and count in the whole. */
#ifndef VXP_SEARCH_NOISE_GRID_H
#define VXP_SEARCH_NOISE_GRID_H

#include "shared/snr.h"

/* Tiles that fill an array which is not empty, and grow with a filter's sigma. */
vxp_tile_grid vxp_filling_grid(vxp_int3 shape, vxp_double3 sigma);

/* No more tiles than a sample holds, spread over the array. They are one plane thick, so that
 * blocks of planes need no halo for them. */
vxp_tile_grid vxp_sparse_grid(vxp_int3 shape);

vxp_int3 vxp_grid_shape(const vxp_tile_grid *grid);

/* The tiles whose middles lie in `core`, which may be none, and how far those reach out of it. */
vxp_box vxp_tiles_within(const vxp_tile_grid *grid, vxp_box core);
vxp_int3 vxp_reach_within(const vxp_tile_grid *grid);

/* The tiles from which the voxels of `core` get their noise, and how far those reach. */
vxp_box vxp_tiles_around(const vxp_tile_grid *grid, vxp_box core);
vxp_int3 vxp_reach_around(const vxp_tile_grid *grid);

#endif
