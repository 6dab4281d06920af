/* The outcome of a search in host memory, whoever made it. */
#ifndef TESTS_RESULT_H
#define TESTS_RESULT_H

#include <voxpeak/voxpeak.h>

VXP_BEGIN_DECLS

typedef struct result_column {
    char name[64];
    vxp_array values;
} result_column;

typedef struct result {
    vxp_peak *peaks;
    int64_t count;
    double *thresholds, *medians, *noises, *lowest_noises, *highest_noises,
        *blanks; /* one an item */
    int64_t items;
    int64_t found;
    int64_t dropped[VXP_STEP_OVERLAP + 1];
    result_column *columns; /* all that a list names; none in a result that was worked out */
    int column_count;
    vxp_label_count *counts; /* likewise */
    int64_t labels;
    double *prominences; /* in a result that was worked out with that option; or NULL */
} result;

/* With no peaks, but room for that many. */
result new_result(int64_t items, int64_t room);

result read_result(vxp_context *context, const vxp_peaks *peaks);
void release_result(result *outcome);

/* The test ends if there is no such column. */
const vxp_array *column_of(const result *from, const char *name);

/* Reports where the peaks or thresholds of two results differ in any bit, under the heading `what`.
 * Only a threshold of zero may have either sign, since an array can hold both. */
bool expect_same_result(const char *what, const result *found, const result *expected);

/* The same, and for the statistics and counts too. */
bool expect_same_account(const char *what, const result *found, const result *expected);

/* The same, down to the sign of a zero and the bits of a NaN, and for every column. */
bool expect_identical(const char *what, const result *found, const result *expected);

/* The test ends if the search fails. */
result search_for_result(vxp_context *context, const vxp_array *input,
                         const vxp_find_options *options);

/* Expects `peaks` to be identical to what vxp_find_peaks() gives, and destroys them. */
void expect_as_at_once(const char *what, vxp_context *context, vxp_peaks *peaks,
                       const vxp_array *input, const vxp_find_options *options);

/* Searches, and compares with `expected`. */
bool expect_search(vxp_context *context, const vxp_array *input, const vxp_find_options *options,
                   const result *expected);

VXP_END_DECLS

#endif
