/* Searches worked out on paper, which hold the library and the reference to the rules. An array is
 * written as numbers in C order, with '/' between rows and '|' between planes. Each search runs in
 * every type that has all of its values. */
#ifndef TESTS_WORKED_H
#define TESTS_WORKED_H

#include "harness/harness.h"

/* `indices` are the peaks' places in the whole input, in order; `threshold` is the first item's. */
void expect_peaks(const char *voxels, vxp_find_options options, const char *indices,
                  double threshold);

/* `positions` has a number for each axis of each peak. */
void expect_positions(const char *voxels, vxp_find_options options, const char *positions);

/* A mask or a footprint, whose data is for free(). */
vxp_array new_flags(const char *text);

#endif
