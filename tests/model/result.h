/* The outcome of a search in host memory, whoever made it. */
#ifndef TESTS_RESULT_H
#define TESTS_RESULT_H

#include <voxpeak/voxpeak.h>

VXP_BEGIN_DECLS

typedef struct result {
    vxp_peak *peaks;
    int64_t count;
    double *thresholds; /* one an item */
    int64_t items;
} result;

result read_result(vxp_context *context, const vxp_peaks *peaks);
void release_result(result *outcome);

/* Reports where two results differ in any bit, under the heading `what`. Only a threshold of zero
 * may have either sign, since an array can hold both. */
bool expect_same_result(const char *what, const result *found, const result *expected);

/* Searches, and compares with `expected`. */
bool expect_search(vxp_context *context, const vxp_array *input, const vxp_find_options *options,
                   const result *expected);

VXP_END_DECLS

#endif
