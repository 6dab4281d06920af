/* Random cases against the reference. On the CUDA target each also runs on the CPU back end, with
 * its arrays where they are, and the two must agree. */
#ifndef TESTS_TRIAL_H
#define TESTS_TRIAL_H

#include "model/search_case.h"

VXP_BEGIN_DECLS

/* Tries vxp_find_peaks(), or vxp_local_max3() if the recipe is dense. */
void try_random_cases(int64_t count, recipe wanted);

/* Compares one search of a packed host array, copied to `memory`, with the reference. */
bool try_search(vxp_context *context, const vxp_array *packed, vxp_memory memory,
                const vxp_find_options *options);

/* Whether the context can still search, as it must after any failure. */
bool expect_working(vxp_context *context);

VXP_END_DECLS

#endif
