/* A search as the cost model sees it. */
#ifndef VXP_SEARCH_TASK_H
#define VXP_SEARCH_TASK_H

#include "search/request.h"

/* A search at once, whose input is in host memory, and one in blocks. */
vxp_task vxp_search_task(const vxp_request *request);
vxp_task vxp_blocks_task(const vxp_request *whole);

/* One block's step, which collects its candidates or takes its statistics. */
vxp_task vxp_step_task(const vxp_request *whole, const vxp_array *block, bool collects);

#endif
