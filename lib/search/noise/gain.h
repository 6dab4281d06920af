/* How much of the voxels' noise a filter lets through, at each place. */
#ifndef VXP_SEARCH_NOISE_GAIN_H
#define VXP_SEARCH_NOISE_GAIN_H

#include "shared/snr.h"

/* How many places the gain of a filter has, on all axes together. */
int64_t vxp_gain_places(const vxp_filtering *filter);

/* Fills `places`, which the result points to: those of z, then y, then x. */
vxp_noise_gain vxp_gain_of(const vxp_filtering *filter, vxp_folded_taps *places);

#endif
