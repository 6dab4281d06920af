/* Random filters, and checks of their responses. Every array here is packed and in host memory. */
#ifndef TESTS_FILTER_CASE_H
#define TESTS_FILTER_CASE_H

#include "harness/harness.h"

typedef struct filter_case {
    vxp_array input; /* its data is for free() */
    vxp_filter_options options;
} filter_case;

vxp_filter_options filter_of(vxp_filter filter, vxp_double3 sigma);

/* Draws and describes a case of up to about that many voxels. */
filter_case draw_filter_case(generator *random, vxp_type type, int64_t most_voxels);

/* The library's response, as an array whose data is for free(). */
vxp_array response_of(vxp_context *context, const filter_case *given);

/* Whether a response is as near to the reference as promised, and has the one NaN at each hole. */
bool expect_accurate(const filter_case *given, const vxp_array *response);

/* Reports where `count` floats first differ in any bit, under the heading `what`. */
bool expect_same_floats(const char *what, const float *found, const float *expected, int64_t count);

#endif
