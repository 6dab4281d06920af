/* The header of NumPy's .npy files. */
#ifndef COMMON_NPY_HEADER_H
#define COMMON_NPY_HEADER_H

#include <stdio.h>
#include <voxpeak/voxpeak.h>

/* For an array of 2 to 4 axes, in C order and the machine's byte order. Every header has the
 * same length. */
void npy_write_header(FILE *stream, vxp_type type, int axes, const int64_t *shape);

#endif
