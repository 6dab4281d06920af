/* A threshold that varies. The kernels search above the map's weakest value in the plan's region,
 * and a rule then holds each candidate against the map at its own voxel. */
#ifndef VXP_SEARCH_THRESHOLD_MAP_H
#define VXP_SEARCH_THRESHOLD_MAP_H

#include "search/plan.h"

/* That weakest value for each item, as a key of the response, for free(); NULL with no map. */
vxp_status vxp_find_map_floors(vxp_plan *plan, vxp_threshold_key **floors);

#endif
