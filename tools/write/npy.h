/* NumPy's .npy files. */
#ifndef TOOLS_WRITE_NPY_H
#define TOOLS_WRITE_NPY_H

#include <stdio.h>
#include <voxpeak/voxpeak.h>

/* For an array of 2 to 4 axes, in C order and the machine's byte order. Every header has the
 * same length. */
void npy_write_header(FILE *stream, vxp_type type, int axes, const int64_t *shape);

#endif
