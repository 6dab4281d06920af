#include "search/threshold_map.h"

#include <math.h>
#include <stdlib.h>

#include "search/statistics.h"

vxp_status vxp_find_map_extremes(vxp_plan *plan, vxp_key_range **extremes, int64_t *count)
{
    VXP_TRY(vxp_stage_inputs(plan, VXP_READS(THRESHOLDS)));
    const vxp_volume map =
        vxp_volume_of_map(plan, VXP_INPUT_THRESHOLDS, plan->request->options.minima);
    *count = map.items;
    return vxp_find_extremes(plan->worker, &map, vxp_value_keys(&map.keys), extremes);
}

void vxp_raise_to_map(const vxp_request *request, vxp_key_range extremes, vxp_threshold *threshold)
{
    const vxp_type type = request->options.threshold_map->type;
    const bool minima = request->options.minima != 0;
    const vxp_key_rule keys = vxp_key_rule_of(type, minima);
    const vxp_exact weakest =
        extremes.first > extremes.last
            ? (vxp_exact){NAN, 0}
            : vxp_exact_of(vxp_format_of(type), vxp_key_element(&keys, extremes.first));
    threshold->threshold_key = vxp_higher_key(
        threshold->threshold_key,
        vxp_threshold_key_of(request->response_type, minima, weakest.nearest, weakest.remainder));
}

vxp_status vxp_raise_all_to_map(vxp_plan *plan)
{
    if (vxp_plan_is_empty(plan))
        return VXP_OK;
    vxp_key_range *extremes = NULL;
    int64_t count = 0;
    const vxp_status status = vxp_find_map_extremes(plan, &extremes, &count);
    for (int64_t item = 0; status == VXP_OK && item < plan->request->items; item++)
        vxp_raise_to_map(plan->request, extremes[item % count], &plan->thresholds[item]);
    free(extremes);
    return status;
}
