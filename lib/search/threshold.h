/* Settling each item's threshold. */
#ifndef VXP_SEARCH_THRESHOLD_H
#define VXP_SEARCH_THRESHOLD_H

#include "search/request.h"
#include "search/threshold_key.h"

/* The statistics that a search's thresholds are drawn from. */
typedef struct vxp_threshold_needs {
    bool weakest; /* no threshold is given, so it is the weakest value present */
    bool extremes;
    bool median_mad;
    bool tiles;           /* which are settled in the thresholds already */
    vxp_key_range within; /* the keys that count for the extremes */
} vxp_threshold_needs;

vxp_threshold_needs vxp_threshold_needs_of(const vxp_request *request);

/* Writes the thresholds of some items from their statistics, which are NULL unless needed. */
void vxp_draw_thresholds(const vxp_request *request, int64_t items, const vxp_key_range *extremes,
                         const vxp_median_mad *median_mads, vxp_threshold *thresholds);

/* The same for every item, from the voxels. `inputs` is NULL if the input is empty. */
vxp_status vxp_settle_thresholds(vxp_worker *worker, const vxp_request *request,
                                 const vxp_inputs *inputs, vxp_threshold *thresholds);

/* Whether the back end that settles the noise of a whole array draws its thresholds too. It starts
 * from the given one. */
bool vxp_is_drawn_with_tiles(const vxp_request *request);
vxp_threshold vxp_given_threshold(const vxp_request *request);

/* Makes the thresholds that were drawn for a lower `snr` those of the request's. */
void vxp_raise_thresholds(const vxp_request *request, vxp_threshold *thresholds);

#endif
