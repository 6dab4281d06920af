/* What the reference searches. It has the response and the noise at each voxel from the library,
 * since suites of their own check those to within rounding. Every array is packed, on the host. */
#ifndef TESTS_RESPONSE_H
#define TESTS_RESPONSE_H

#include "model/result.h"

typedef struct response {
    vxp_array voxels;
    bool *is_blank; /* for each voxel */
    double *blanks; /* the value that each item reports */
} response;

response new_response(const vxp_array *input, const vxp_find_options *options);
void release_response(response *made);

bool has_local_noise(const vxp_find_options *options);

/* The `snr` of each voxel, or -infinity where it is absent; for free(). */
double *new_snr_map(const vxp_array *input, const vxp_find_options *options);

/* An item's shape, with the axes of length 1 in front. */
vxp_int3 squeezed_shape(const vxp_array *input, const vxp_find_options *options);

#endif
