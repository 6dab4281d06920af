/* The steps that choose among the worker's candidates. Each leaves them in no order. */
#ifndef VXP_SEARCH_SELECTION_H
#define VXP_SEARCH_SELECTION_H

#include "search/plan.h"

vxp_status vxp_keep_candidates_apart(vxp_plan *plan);
vxp_status vxp_keep_top(vxp_plan *plan);

/* Makes them the plan's result, in the order that is asked for, unless it has one. */
vxp_status vxp_order_result(vxp_plan *plan);

#endif
