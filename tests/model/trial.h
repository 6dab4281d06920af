/* Random cases against the reference. On the CUDA target each also runs on the CPU back end, with
 * its arrays where they are, and the two must agree. */
#ifndef TESTS_TRIAL_H
#define TESTS_TRIAL_H

#include "model/search_case.h"

VXP_BEGIN_DECLS

/* Tries vxp_find_peaks(), or vxp_local_max3() if the recipe is dense. */
void try_random_cases(int64_t count, recipe wanted);

VXP_END_DECLS

#endif
