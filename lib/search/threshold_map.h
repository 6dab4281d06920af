/* A threshold that varies. The kernels search above the map's weakest value in the item, and a rule
 * then holds each peak against the map at its own voxel. The weakest value in a block would not do:
 * a plateau that passes at its peak may reach into a block where the map is higher. */
#ifndef VXP_SEARCH_THRESHOLD_MAP_H
#define VXP_SEARCH_THRESHOLD_MAP_H

#include "search/plan.h"

/* The map's extremes in a plan's region, for free(). There are `*count`: one for each item, or one
 * that serves them all. */
vxp_status vxp_find_map_extremes(vxp_plan *plan, vxp_key_range **extremes, int64_t *count);

/* Raises the key of an item's threshold, once that is drawn, to the map's weakest value. */
void vxp_raise_to_map(const vxp_request *request, vxp_key_range extremes, vxp_threshold *threshold);

/* The step that does both for a whole array. */
vxp_status vxp_raise_all_to_map(vxp_plan *plan);

#endif
