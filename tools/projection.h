/* The strongest values along each axis of a frame, at a size that a picture can show. */
#ifndef TOOLS_PROJECTION_H
#define TOOLS_PROJECTION_H

#include "bands.h"

/* Strengths: values or, for minima, their negatives. -INFINITY where no voxel is finite. */
typedef struct projection {
    int64_t rows, columns;
    float *cells;
} projection;

/* By the axis looked along. Their rows and columns are y,x; z,x; and y,z. */
typedef enum direction {
    ALONG_Z,
    ALONG_Y,
    ALONG_X,
    DIRECTIONS
} direction;

/* Each cell stands for a share of the voxels, with at most `limit` cells on each axis. The caller
 * frees the cells, after a failure too. */
outcome project(band_reader *band, bool minima, vxp_int3 limit, projection views[DIRECTIONS]);

#endif
