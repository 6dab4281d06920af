#include "search/steps.h"

#include "search/blobs/overlap.h"
#include "search/blobs/responses.h"
#include "search/blobs/scales.h"
#include "search/collect.h"
#include "search/distance/cutoffs.h"
#include "search/fit.h"
#include "search/labels.h"
#include "search/merge.h"
#include "search/noise/blank.h"
#include "search/noise/map.h"
#include "search/prominence.h"
#include "search/selection.h"
#include "search/threshold_map.h"

#define READS_SEARCHED (VXP_READS(RESPONSE) | VXP_READS(MASK))
#define READS_SCALES (READS_SEARCHED | VXP_READS(SMALLER) | VXP_READS(LARGER))

static vxp_int3 padding_reach(const vxp_request *request, const vxp_neighbours *window)
{
    (void)request;
    (void)window;
    return vxp_int3_all(VXP_PADDING_REACH);
}

static bool has_one_filter(const vxp_request *request)
{
    return request->options.filter != VXP_FILTER_NONE && !vxp_finds_blobs(request);
}

/* A hole within the filter's reach is filled from as far again. */
static vxp_int3 filter_reach(const vxp_request *request, const vxp_neighbours *window)
{
    (void)window;
    const vxp_int3 reach = vxp_filter_reach(&request->filter, request->shape);
    const int64_t times = vxp_may_have_holes(request) ? 2 : 1;
    return vxp_int3_of(times * reach.z, times * reach.y, times * reach.x);
}

static vxp_status filter_image(vxp_plan *plan)
{
    vxp_array *response = &plan->arrays.of[VXP_INPUT_RESPONSE];
    if (!vxp_has_input(&plan->arrays, VXP_INPUT_RESPONSE))
        *response = plan->arrays.of[VXP_INPUT_IMAGE];
    return vxp_filter_for_plan(plan, &plan->request->filter, 0, response);
}

static vxp_status settle_thresholds(vxp_plan *plan)
{
    return vxp_settle_thresholds(plan->worker, plan->request,
                                 vxp_plan_is_empty(plan) ? NULL : &plan->inputs, plan->thresholds);
}

static vxp_int3 window_reach(const vxp_request *request, const vxp_neighbours *window)
{
    const vxp_array *footprint = request->options.footprint;
    if (window->is_empty)
        return vxp_int3_all(0);
    if (footprint == NULL)
        return request->options.radius;
    const vxp_int3 sides = vxp_last_sides(footprint, footprint->axes);
    return vxp_int3_of(sides.z / 2, sides.y / 2, sides.x / 2);
}

/* Whether no step but the border drops a candidate before the distance does. */
static bool is_distance_next(const vxp_request *request)
{
    VXP_EACH_STEP (step, request)
        if (step->drops && step->counter != VXP_STEP_BORDER)
            return step->counter == VXP_STEP_DISTANCE;
    return false;
}

bool vxp_may_use_cutoffs(const vxp_request *request)
{
    return request->options.footprint == NULL &&
           vxp_is_same_voxel(request->options.radius, vxp_int3_all(0)) && is_distance_next(request);
}

static vxp_status find_candidates(vxp_plan *plan)
{
    return vxp_may_use_cutoffs(plan->request) && vxp_suits_cutoffs(plan)
               ? vxp_collect_by_cutoffs(plan)
               : vxp_collect(plan);
}

/* Under a threshold that varies, the voxels that are merged depend on how low the search went. */
static bool counts_members(const vxp_request *request)
{
    return vxp_merges_plateaus(request) && request->options.ties == VXP_TIES_CENTER &&
           request->options.threshold_map == NULL && !vxp_has_local_noise(request);
}

static bool counts_plateaus(const vxp_request *request)
{
    return vxp_merges_plateaus(request) && !counts_members(request);
}

static int64_t one_further(int64_t reach)
{
    return reach + (reach > 0 && reach < INT64_MAX);
}

/* A plateau's members must know which of their neighbours are candidates too. */
static vxp_int3 plateau_reach(const vxp_request *request, const vxp_neighbours *window)
{
    const vxp_int3 reach = window_reach(request, window);
    return vxp_int3_of(one_further(reach.z), one_further(reach.y), one_further(reach.x));
}

static bool has_border(const vxp_request *request)
{
    return !vxp_is_same_voxel(request->options.border, vxp_int3_all(0));
}

static bool has_overlap(const vxp_request *request)
{
    return vxp_finds_blobs(request) && request->options.top > 0;
}

static vxp_int3 whole_reach(const vxp_request *request, const vxp_neighbours *window)
{
    (void)window;
    return request->shape;
}

static bool has_distance(const vxp_request *request)
{
    return request->options.min_distance > 0 && request->options.top > 0;
}

static bool has_top(const vxp_request *request)
{
    return request->options.top != INT64_MAX;
}

static bool has_top_per_label(const vxp_request *request)
{
    return request->options.top_per_label != INT64_MAX && request->options.top > 0;
}

static bool has_positions(const vxp_request *request)
{
    return request->options.refine != VXP_REFINE_NONE || vxp_merges_plateaus(request);
}

static vxp_int3 position_reach(const vxp_request *request, const vxp_neighbours *window)
{
    return window->is_empty ? vxp_int3_all(vxp_takes_parabola(request->options.refine))
                            : window_reach(request, window);
}

static bool stays_on_voxels(const vxp_plan *plan)
{
    return plan->request->options.refine == VXP_REFINE_NONE && plan->plateau_count == 0;
}

static bool has_fit(const vxp_request *request)
{
    return request->options.refine == VXP_REFINE_GAUSSIAN;
}

static vxp_int3 fit_reach(const vxp_request *request, const vxp_neighbours *window)
{
    (void)window;
    return vxp_fit_radii(&request->options, request->shape);
}

static vxp_int3 touching_reach(const vxp_request *request, const vxp_neighbours *window)
{
    (void)request;
    (void)window;
    return vxp_int3_all(1);
}

/* clang-format off */
#define MAP_COLUMN(input) {.stage = VXP_STAGE_COLUMNS, .map = (input), .rule = VXP_RULE_MAP_ELEMENT}
#define FOUR_MAP_COLUMNS(input) \
    MAP_COLUMN(input), MAP_COLUMN((input) + 1), MAP_COLUMN((input) + 2), MAP_COLUMN((input) + 3)

_Static_assert(VXP_MAX_SAMPLES == 4 * 4, "each sample has a step");

static const vxp_search_step steps[] = {
    {.stage = VXP_STAGE_INPUT, .applies = vxp_looks_for_padding, .run = vxp_find_padding,
     .reads = VXP_READS(IMAGE), .reach = padding_reach},

    /* It reads the image and the mask only if there prove to be blanks. */
    {.stage = VXP_STAGE_IMAGE, .applies = vxp_may_have_blanks, .run = vxp_leave_out_blanks},

    {.stage = VXP_STAGE_IMAGE, .applies = has_one_filter, .run = filter_image,
     .reads = VXP_READS(IMAGE), .reach = filter_reach, .has_thread_scratch = true},

    /* The next scale's filter reaches further, but blocks have the halo of the widest. */
    {.stage = VXP_STAGE_IMAGE, .applies = vxp_finds_blobs, .run = vxp_filter_scales,
     .reads = VXP_READS(IMAGE), .reach = filter_reach, .has_thread_scratch = true},

    {.stage = VXP_STAGE_ITEM, .applies = vxp_has_noise_tiles, .run = vxp_find_noise,
     .reads = VXP_READS(IMAGE) | READS_SEARCHED, .reach = vxp_sample_reach},

    {.stage = VXP_STAGE_ITEM, .run = settle_thresholds, .reads = READS_SEARCHED},

    {.stage = VXP_STAGE_ITEM, .map = VXP_INPUT_THRESHOLDS, .run = vxp_raise_all_to_map},

    {.stage = VXP_STAGE_ITEM, .applies = vxp_is_first_scale, .map = VXP_INPUT_LABELS,
     .run = vxp_list_all_labels},

    {.stage = VXP_STAGE_MAP, .applies = vxp_has_snr, .run = vxp_map_noise,
     .reads = VXP_READS(IMAGE) | READS_SEARCHED, .reach = vxp_map_reach},

    {.stage = VXP_STAGE_WINDOW, .run = find_candidates,
     .reads = READS_SEARCHED, .reach = window_reach},

    /* Its peaks count as the candidates, since a search may come by them without their members. */
    {.stage = VXP_STAGE_PLATEAU, .applies = counts_plateaus, .run = vxp_merge_plateaus,
     .reads = READS_SEARCHED, .reach = plateau_reach, .scratch = 48},

    {.stage = VXP_STAGE_PLATEAU, .applies = counts_members, .run = vxp_merge_plateaus,
     .reads = READS_SEARCHED, .reach = plateau_reach, .scratch = 48,
     .drops = true, .counter = VXP_STEP_PLATEAU},

    /* These two judge a plateau at its peak, so they must wait for the merging. */
    {.stage = VXP_STAGE_TEST, .map = VXP_INPUT_THRESHOLDS, .rule = VXP_RULE_ABOVE_MAP,
     .drops = true, .counter = VXP_UNCOUNTED},

    {.stage = VXP_STAGE_TEST, .applies = vxp_has_local_noise, .rule = VXP_RULE_NOISE,
     .run = vxp_keep_ratios, .reads = READS_SEARCHED, .reach = vxp_ridge_reach,
     .drops = true, .counter = VXP_UNCOUNTED},

    {.stage = VXP_STAGE_TEST, .applies = vxp_finds_blobs, .rule = VXP_RULE_SCALES,
     .reads = READS_SCALES, .reach = window_reach, .drops = true, .counter = VXP_UNCOUNTED},

    {.stage = VXP_STAGE_TEST, .applies = has_border, .rule = VXP_RULE_BORDER,
     .drops = true, .counter = VXP_STEP_BORDER},

    {.stage = VXP_STAGE_TEST, .map = VXP_INPUT_LABELS, .rule = VXP_RULE_LABELLED,
     .drops = true, .counter = VXP_STEP_LABELS},

    {.stage = VXP_STAGE_WHOLE, .applies = vxp_has_prominence, .run = vxp_keep_prominent,
     .reads = READS_SEARCHED, .reach = whole_reach, .drops = true, .counter = VXP_STEP_PROMINENCE},

    {.stage = VXP_STAGE_LIST, .applies = has_overlap, .run = vxp_drop_overlapping,
     .scratch = VXP_OVERLAP_SCRATCH, .drops = true, .counter = VXP_STEP_OVERLAP},

    {.stage = VXP_STAGE_LIST, .applies = has_distance, .run = vxp_keep_candidates_apart,
     .scratch = 160, .drops = true, .counter = VXP_STEP_DISTANCE},

    {.stage = VXP_STAGE_LIST, .applies = has_top_per_label, .run = vxp_keep_top_per_label,
     .scratch = 80, .drops = true, .counter = VXP_STEP_TOP_PER_LABEL},

    {.stage = VXP_STAGE_LIST, .applies = has_top, .run = vxp_keep_top,
     .drops = true, .counter = VXP_STEP_TOP},

    {.stage = VXP_STAGE_LIST, .run = vxp_order_result},

    {.stage = VXP_STAGE_COLUMNS, .applies = has_positions, .rule = VXP_RULE_POSITION,
     .reads = READS_SEARCHED, .reach = position_reach,
     .writes = {&vxp_position_column}, .is_idle = stays_on_voxels},

    {.stage = VXP_STAGE_COLUMNS, .applies = vxp_has_snr, .rule = VXP_RULE_SNR,
     .reads = READS_SEARCHED, .reach = vxp_ridge_reach, .writes = {&vxp_snr_column}},

    {.stage = VXP_STAGE_COLUMNS, .applies = has_fit, .rule = VXP_RULE_FIT,
     .reads = VXP_READS(IMAGE) | VXP_READS(MASK), .reach = fit_reach, .has_thread_scratch = true,
     .writes = {&vxp_position_column, &vxp_intensity_column, &vxp_background_column,
                &vxp_width_column, &vxp_error_column, &vxp_fit_ok_column}},

    MAP_COLUMN(VXP_INPUT_LABELS),
    FOUR_MAP_COLUMNS(VXP_INPUT_SAMPLES), FOUR_MAP_COLUMNS(VXP_INPUT_SAMPLES + 4),
    FOUR_MAP_COLUMNS(VXP_INPUT_SAMPLES + 8), FOUR_MAP_COLUMNS(VXP_INPUT_SAMPLES + 12),

    {.stage = VXP_STAGE_COLUMNS, .applies = vxp_finds_blobs, .rule = VXP_RULE_SIGMA,
     .reads = READS_SCALES, .reach = touching_reach, .writes = {&vxp_sigma_column}},

    {.stage = VXP_STAGE_COLUMNS, .applies = vxp_has_prominence, .run = vxp_write_prominences,
     .writes = {&vxp_prominence_column}},

    /* It comes last, since blocks know a plateau's mean only after every rule has run. */
    {.stage = VXP_STAGE_COLUMNS, .applies = vxp_merges_plateaus, .run = vxp_place_plateaus},
};
/* clang-format on */

const vxp_search_step *vxp_next_step(const vxp_request *request, const vxp_search_step *step)
{
    for (step = step != NULL ? step + 1 : steps; step < steps + sizeof steps / sizeof *steps;
         step++)
        if ((step->map == 0 || vxp_has_input(&request->arrays, step->map)) &&
            (step->applies == NULL || step->applies(request)))
            return step;
    return NULL;
}

bool vxp_list_steps_dropped(const int64_t *dropped)
{
    for (const vxp_search_step *step = steps; step < steps + sizeof steps / sizeof *steps; step++)
        if (step->stage == VXP_STAGE_LIST && step->drops && dropped[step->counter] > 0)
            return true;
    return false;
}
