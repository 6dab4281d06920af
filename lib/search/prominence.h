/* The order of the stages that find prominences, and their memory. shared/basins.h has the method.
 */
#ifndef VXP_SEARCH_PROMINENCE_H
#define VXP_SEARCH_PROMINENCE_H

#include "search/plan.h"

extern const vxp_column_kind vxp_prominence_column;

bool vxp_has_prominence(const vxp_request *request);

/* The step, for a plan of whole items. If the basins need more than the plan's `most_scratch`, it
 * says how much, and passes the plan's limit. */
vxp_status vxp_keep_prominent(vxp_plan *plan);

/* The step that writes the column, from the basins that the other left in scratch memory. */
vxp_status vxp_write_prominences(vxp_plan *plan);

#endif
