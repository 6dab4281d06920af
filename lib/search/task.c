#include "search/task.h"

#include <math.h>

#include "runtime/view.h"
#include "search/peak_density.h"

#define CROWDED_DENSITY 0.2

static bool draws_threshold(const vxp_find_options *options)
{
    return options->relative != VXP_UNSET || options->snr != VXP_UNSET;
}

/* For each voxel of the whole. */
static double map_bytes(const vxp_request *whole)
{
    double bytes = 0;
    for (int input = VXP_FIRST_MAP; input < VXP_GIVEN_INPUTS; input++) {
        const vxp_array *map = vxp_given_map(whole, input);
        if (map != NULL && map->memory != VXP_MEMORY_DEVICE)
            bytes += (double)vxp_view_count(map) * (double)vxp_type_size(map->type);
    }
    return bytes > 0 ? bytes / fmax((double)vxp_view_count(&whole->input), 1) : 0;
}

static vxp_task any_search_task(const vxp_request *whole, const vxp_array *input)
{
    const vxp_find_options *options = &whole->options;
    vxp_task task = vxp_filter_task(input, whole->shape, &whole->filter);
    task.taps *= whole->scales.count;
    task.searches = true;
    task.joins_basins = options->prominence != VXP_UNSET;
    task.map_bytes = task.voxels * map_bytes(whole);
    task.is_slow_search = !draws_threshold(options) && options->threshold_map == NULL &&
                          (options->threshold == VXP_UNSET || isinf(options->threshold));
    return task;
}

/* In noise, each window has one peak. A filter leaves far fewer, and so do the thresholds that are
 * drawn from the data. */
vxp_task vxp_search_task(const vxp_request *request)
{
    const vxp_find_options *options = &request->options;
    vxp_task task = any_search_task(request, &request->input);
    task.is_slow_search |= draws_threshold(options);
    if (task.taps > 0 || draws_threshold(options))
        return task;
    const double density = vxp_peak_density(request);
    task.is_slow_search |= density > CROWDED_DENSITY;
    if (density == 0 || options->top != INT64_MAX)
        return task;
    const vxp_int3 shape = request->shape;
    const double peaks = density * task.voxels /
                         fmin(2 * (double)options->radius.z + 1, (double)shape.z) /
                         fmin(2 * (double)options->radius.y + 1, (double)shape.y) /
                         fmin(2 * (double)options->radius.x + 1, (double)shape.x);
    task.sorted_peaks = options->order == VXP_ORDER_VALUE ? peaks : 0;
    task.returned_bytes = peaks * (sizeof(int64_t) + sizeof(uint64_t));
    return task;
}

/* In blocks, the host sorts the peaks in any case. */
vxp_task vxp_step_task(const vxp_request *whole, const vxp_array *block, bool collects)
{
    vxp_task task = any_search_task(whole, block);
    task.searches = collects;
    return task;
}

vxp_task vxp_blocks_task(const vxp_request *whole)
{
    return vxp_step_task(whole, &whole->input, true);
}
