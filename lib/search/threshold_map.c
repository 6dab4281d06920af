#include "search/threshold_map.h"

#include <math.h>
#include <stdlib.h>

#include "search/statistics.h"

static vxp_threshold_key floor_of(const vxp_request *request, const vxp_volume *map,
                                  vxp_key_range extremes)
{
    const vxp_format format = vxp_format_of(request->options.threshold_map->type);
    const vxp_exact weakest =
        extremes.first > extremes.last
            ? (vxp_exact){NAN, 0}
            : vxp_exact_of(format, vxp_key_element(&map->keys, extremes.first));
    return vxp_threshold_key_of(request->response_type, request->options.minima, weakest.nearest,
                                weakest.remainder);
}

vxp_status vxp_find_map_floors(vxp_plan *plan, vxp_threshold_key **floors)
{
    const vxp_request *request = plan->request;
    if (request->options.threshold_map == NULL || vxp_plan_is_empty(plan))
        return VXP_OK;
    VXP_TRY(vxp_stage_inputs(plan, VXP_READS(THRESHOLDS)));
    const vxp_volume map = vxp_volume_of_map(plan, VXP_INPUT_THRESHOLDS, request->options.minima);
    const int64_t items = plan->inputs.response.items;
    vxp_threshold_key *each = *floors =
        vxp_allocate_zeroed(&plan->context->error, items, sizeof *each);
    if (each == NULL)
        return VXP_ERROR_MEMORY;
    vxp_key_range *extremes = NULL;
    const vxp_status status =
        vxp_find_extremes(plan->worker, &map, vxp_value_keys(&map.keys), &extremes);
    for (int64_t item = 0; status == VXP_OK && item < items; item++)
        each[item] = item < map.items ? floor_of(request, &map, extremes[item]) : each[0];
    free(extremes);
    return status;
}
