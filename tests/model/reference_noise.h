/* The noise of docs/noise.md, in double and by sorting. */
#ifndef TESTS_REFERENCE_NOISE_H
#define TESTS_REFERENCE_NOISE_H

#include <voxpeak/voxpeak.h>

/* One item. Values are negated for minima, and NaN where they are blank or not finite. */
typedef struct noisy_item {
    vxp_int3 shape;    /* with the axes of length 1 in front */
    vxp_double3 sigma; /* in voxels, and 0 on those axes */
    vxp_filter filter;
    vxp_noise noise; /* VXP_NOISE_AUTO only without a filter */
    bool is_integer;
    const double *input, *response;
    const bool *admitted;        /* by the mask */
    double median, global_noise; /* where the noise does not vary */
} noisy_item;

typedef struct typical_noise {
    double level, noise, lowest, highest;
    double step; /* that the input was rounded to, or 0 */
} typical_noise;

/* Writes the snr of the voxels with these indices. */
typical_noise reference_snr(const noisy_item *item, const int64_t *indices, int64_t count,
                            double *snr);

/* `level`, or that of a ridge or side lobe under the voxel if that is higher. */
double reference_level_on_ridge(const noisy_item *item, vxp_int3 voxel, double level, double noise);

/* Whether 0 is padding. `shape` has the axes of length 1 in front. */
bool reference_is_padded(const float *values, vxp_int3 shape);

/* For the step of a sample. */
bool share_a_factor(int64_t small, int64_t large);

#endif
