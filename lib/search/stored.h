/* The steps that need the whole list, for candidates whose voxels are gone. */
#ifndef VXP_SEARCH_STORED_H
#define VXP_SEARCH_STORED_H

#include "search/plan.h"

/* Runs those steps on a table in host memory, which is in index order if it has columns. The plan
 * is the CPU's, and its result gets the columns that were stored with each peak. */
vxp_status vxp_select_stored(vxp_plan *plan, const vxp_table *stored);

#endif
