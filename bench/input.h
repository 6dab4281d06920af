/* The volumes that are searched. No value is negative or NaN. */
#ifndef BENCH_INPUT_H
#define BENCH_INPUT_H

#include <string.h>

#include "bench.h"

typedef enum pattern {
    SPOTS, /* Gaussians of sigma 2 and height 1, 8 to a MiB, on uniform noise of height 0.1 */
    NOISE, /* uniform */
    RAMP,  /* x + y + z */
    FLAT
} pattern;

const char *pattern_name(pattern kind);

typedef struct input {
    vxp_int3 shape;
    vxp_array host;   /* packed */
    vxp_array placed; /* the same, in the back end's memory */
    double threshold; /* 0.3 of a spot's height, and -infinity for the other patterns */
} input;

/* The shape that takes 512 MiB, for VXP_F32, VXP_U16 or VXP_U8. */
vxp_int3 standard_shape(vxp_type type);

/* Integers are scaled to their range. One plane gives an array of 2 axes. */
input make_input(const backend *on, pattern kind, vxp_type type, vxp_int3 shape);
void release_input(input *made);

/* A .npy volume of uint16, repeated to 512 MiB. As many voxels pass its threshold as pass
 * that of the spots. */
input make_tiled_stack(const backend *on, const char *path);

/* Sets `placed` from `host`. */
void place_input(const backend *on, input *made);

/* A packed copy in the back end's memory, for vxp_array_release(). */
vxp_array copy_to_backend(const backend *on, const vxp_array *host);

/* A mask for free(): the largest cylinder along z. */
uint8_t *make_cylinder(vxp_int3 shape);

static inline int64_t voxel_count(vxp_int3 shape)
{
    return shape.z * shape.y * shape.x;
}

/* An element's bits, which are in the order of the values. */
static inline uint32_t bits_at(const vxp_array *host, int64_t index)
{
    if (host->type == VXP_U8)
        return ((const uint8_t *)host->data)[index];
    if (host->type == VXP_U16)
        return ((const uint16_t *)host->data)[index];
    uint32_t bits;
    memcpy(&bits, (const float *)host->data + index, sizeof bits);
    return bits;
}

static inline double value_at(const vxp_array *host, int64_t index)
{
    return host->type == VXP_F32 ? ((const float *)host->data)[index] : (float)bits_at(host, index);
}

#endif
