/* Random contents for packed host arrays. The draws add to the case's description. */
#ifndef TESTS_PATTERNS_H
#define TESTS_PATTERNS_H

#include "harness/harness.h"

VXP_BEGIN_DECLS

/* Noise, a few values, blobs, plateaus, a ramp or a constant, anywhere in the type's range, and
 * perhaps strewn with NaN and extreme values. With `dark`, blobs and hot voxels point down. */
void draw_voxels(generator *random, const vxp_array *packed, bool dark);

/* Bytes that are 0 in scattered voxels, in blocks, nowhere or everywhere. */
void draw_mask(generator *random, const vxp_array *packed);

/* A new array of uniformly random values, none of them NaN, whose data is for free(). */
vxp_array new_noise(uint64_t seed, vxp_type type, vxp_int3 shape);

/* Moves the values of a type that float32 cannot hold apart, so that a filter refuses no part of
 * the array. */
void make_filterable(const vxp_array *packed);

VXP_END_DECLS

#endif
