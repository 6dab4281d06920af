/* What a filter must give, by its definition and in float64. */
#ifndef TESTS_REFERENCE_FILTER_H
#define TESTS_REFERENCE_FILTER_H

#include <voxpeak/voxpeak.h>

/* The response of a packed host array, as a VXP_F64 array whose data is for free(). */
vxp_array reference_filter(const vxp_array *input, const vxp_filter_options *options);

/* Whether the library filters an axis on a coarse grid. */
bool is_wide_axis(double sigma, int64_t length);

#endif
