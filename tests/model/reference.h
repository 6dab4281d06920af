/* What a search must give, by brute force. Every array here is packed and in host memory. */
#ifndef TESTS_REFERENCE_H
#define TESTS_REFERENCE_H

#include "model/result.h"

VXP_BEGIN_DECLS

/* It does not filter: where the options have a filter, `input` is the response. Nothing is blank,
 * and the noise is global. */
result reference_find(const vxp_array *input, const vxp_find_options *options);

/* Compares all that a search of `input` reported with the reference, for any options. Only sums may
 * differ, and only by rounding. */
bool expect_reference(const char *what, const result *found, const vxp_array *input,
                      const vxp_find_options *options);

/* The dense form of a result with one item, as an array whose data is for free(). */
vxp_array reference_dense(const vxp_array *input, const result *found);

VXP_END_DECLS

#endif
