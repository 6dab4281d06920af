/* Finding the voxels that pass the threshold and stand in their window. */
#ifndef VXP_SEARCH_COLLECT_H
#define VXP_SEARCH_COLLECT_H

#include "search/plan.h"

/* Makes them the worker's candidates, or else the plan's result. */
vxp_status vxp_collect(vxp_plan *plan);

/* Copies each to its index in `dense`, which is packed and in the worker's memory, and zeroes the
 * rest. The window is a box. */
vxp_status vxp_mark(const vxp_plan *plan, void *dense);

#endif
