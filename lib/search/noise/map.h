/* The steps for a noise that varies from place to place.
 *
 * The search for candidates has one threshold for each item. So it is given one that is no
 * higher than the map's anywhere, and each peak is then tested against the noise at its own place.
 */
#ifndef VXP_SEARCH_NOISE_MAP_H
#define VXP_SEARCH_NOISE_MAP_H

#include "search/noise/sample.h"
#include "search/plan.h"

extern const vxp_column_kind vxp_snr_column;

/* For a request that is not empty. */
vxp_tile_grid vxp_grid_of(const vxp_request *request);

/* The reach of the tiles that a part of the whole adds to the sample, and of those in its map. */
vxp_int3 vxp_sample_reach(const vxp_request *request, const vxp_neighbours *window);
vxp_int3 vxp_map_reach(const vxp_request *request, const vxp_neighbours *window);

/* How far round a peak the response is read for its level. */
vxp_int3 vxp_ridge_reach(const vxp_request *request, const vxp_neighbours *window);

/* Makes the plan's `tiles` those whose middles lie in its core, and brings them to the host. There
 * may be none. */
vxp_status vxp_measure_core(vxp_plan *plan, const vxp_noise_tile **on_host);

/* The rule by which a request's samples are settled. */
vxp_status vxp_noise_rule_of(vxp_context *context, const vxp_request *request,
                             vxp_noise_rule *rule);

/* Settles the noise of each item of a whole array, in its threshold. */
vxp_status vxp_find_noise(vxp_plan *plan);

/* Sets the plan's `noise` for its core. */
vxp_status vxp_map_noise(vxp_plan *plan);

/* Has the test of a whole array's candidates keep their ratios for the column. */
vxp_status vxp_keep_ratios(vxp_plan *plan);

#endif
