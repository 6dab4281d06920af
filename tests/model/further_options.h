/* Random values for the options beyond a box, a fixed threshold, a mask and the order. */
#ifndef TESTS_FURTHER_OPTIONS_H
#define TESTS_FURTHER_OPTIONS_H

#include "model/search_case.h"

/* The comparisons that the reference may spend on voxels that each cost a whole window. */
#define REFERENCE_BUDGET 4e7

/* The spacing too. This comes first, since thresholds are drawn from the response. */
void draw_filter(generator *random, vxp_find_options *options);

/* One of the two that merge plateaus. */
vxp_ties draw_merging_ties(generator *random);

/* For a recipe's `adjust`. */
void draw_prominence(generator *random, vxp_find_options *options);

void draw_further_options(generator *random, const recipe *wanted, search_case *drawn);
void describe_further_options(const vxp_find_options *options);

#endif
