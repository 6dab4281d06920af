/* The search with no window and a minimum distance. shared/cutoffs.h has the method. */
#ifndef VXP_SEARCH_DISTANCE_CUTOFFS_H
#define VXP_SEARCH_DISTANCE_CUTOFFS_H

#include "search/plan.h"

/* Whether it can take the place of listing all candidates, and would list fewer, given that no step
 * but the border drops any before the distance does. */
bool vxp_suits_cutoffs(const vxp_plan *plan);

/* Makes the peaks that the border, the distance and `top` leave the worker's candidates, and counts
 * what those drop. It heeds the plan's limit roughly, as far as the cutoffs' sample tells. */
vxp_status vxp_collect_by_cutoffs(vxp_plan *plan);

#endif
