/* A stored response takes 4 bytes a voxel, and a wide filter's passes up to 2 more. Blocks take far
 * less, but filter their halos again. They are made as small as is nearly free, and as large as the
 * budget otherwise. Where even that would cost over half as much time again, time comes first. */
#include "blocks/in_place.h"

#include <math.h>

#include "blocks/budget.h"
#include "os/threads.h"
#include "search/noise/blank.h"
#include "search/noise/map.h"
#include "shared/filter_tiles.h"

#define LEAST_BUDGET (INT64_C(128) << 20)
/* So that a thread's tiles of a block are not mostly halo. */
#define BYTES_FOR_A_THREAD (INT64_C(8) << 20)

/* As multiples of the time with a stored response. */
#define GOOD_WORK 1.15
#define MOST_WORK 1.6
#define MOST_WORK_FOR_LIMIT 2 /* past which filtering twice, or leaving the limit, is better */

#define ROW_COST 16 /* of a further end of a row, in voxels */
/* One thread stores and sorts the candidates, each in the time that it filters about this many. */
#define VOXELS_A_CANDIDATE 256

static int threads_of(const vxp_context *context)
{
    return vxp_most_threads(context->cpu->engine, INT64_MAX);
}

static int64_t least_budget(const vxp_context *context)
{
    return vxp_min(vxp_max(LEAST_BUDGET, threads_of(context) * BYTES_FOR_A_THREAD),
                   context->memory_limit);
}

int64_t vxp_response_budget(const vxp_context *context, const vxp_request *request)
{
    const int64_t quarter =
        vxp_view_count(&request->input) / 4 * (int64_t)vxp_type_size(request->input.type);
    return vxp_max(vxp_min(quarter, context->memory_limit), least_budget(context));
}

/* Blocks write columns before the steps on the list have had their turn. */
static bool would_fit_in_vain(const vxp_request *request)
{
    VXP_EACH_STEP (step, request)
        if (step->stage == VXP_STAGE_LIST && step->drops)
            return request->options.refine == VXP_REFINE_GAUSSIAN;
    return false;
}

/* Statistics that blocks cannot foretell would have them filter everything twice. */
static bool takes_one_pass(const vxp_request *request)
{
    const vxp_threshold_needs needs = vxp_threshold_needs_of(request);
    return !needs.extremes && !needs.median_mad &&
           !(needs.tiles && request->options.threshold_map != NULL);
}

bool vxp_may_gain_in_place(const vxp_context *context, const vxp_request *request)
{
    return request->options.filter != VXP_FILTER_NONE && request->items == 1 &&
           vxp_voxel_count(request->shape) > least_budget(context) / (int64_t)sizeof(float) &&
           !vxp_finds_blobs(request) && !vxp_has_stage(request, VXP_STAGE_WHOLE) &&
           takes_one_pass(request) && !would_fit_in_vain(request);
}

static const vxp_halos *halos_of(const vxp_block_state *state)
{
    return vxp_state_halos(state, &state->whole.arrays.region);
}

static bool has_blanks(const vxp_block_state *state)
{
    return state->whole.options.blank == VXP_BLANK_VALUE || state->thresholds[0].is_padded;
}

/* The halo in which a filter works, if it meets no holes. */
static vxp_sides filtered_halo(const vxp_block_state *state)
{
    vxp_sides halo = halos_of(state)->searched;
    const vxp_int3 reach = vxp_filter_reach(&state->whole.filter, state->whole.shape);
    halo.on[1] += reach.z;
    halo.on[2] += reach.y;
    halo.on[3] += reach.x;
    return has_blanks(state) ? halos_of(state)->all : halo;
}

vxp_sides vxp_halo_in_place(const vxp_block_state *state)
{
    vxp_sides halo = halos_of(state)->all;
    halo.on[VXP_REGION_AXES - 1] = vxp_round_up(halo.on[VXP_REGION_AXES - 1], VXP_LINE_FLOATS);
    return halo;
}

static double block_bytes(const vxp_block_state *state, const vxp_cut *cut)
{
    const vxp_request *whole = &state->whole;
    const double all = (double)vxp_cut_voxels(cut, vxp_halo_in_place(state), &cut->region);
    const double searched = (double)vxp_cut_voxels(cut, halos_of(state)->searched, &cut->region);
    if (has_blanks(state)) /* a mask, a copy with holes, and a response with all of its halo */
        return all * (double)(1 + 2 * (int64_t)sizeof(float) +
                              vxp_filter_voxel_bytes(&whole->filter, whole->shape, true));
    return vxp_filter_part_bytes(&whole->filter, whole->shape, all, searched);
}

static double work_of(const vxp_block_state *state, const vxp_cut *cut)
{
    const vxp_request *whole = &state->whole;
    vxp_sides filtered = filtered_halo(state), searched = halos_of(state)->searched;
    filtered.on[VXP_REGION_AXES - 1] += ROW_COST;
    searched.on[VXP_REGION_AXES - 1] += ROW_COST;
    const double share =
        has_blanks(state) ? 1 : vxp_filter_halo_share(&whole->filter, whole->shape);
    double work =
        share * vxp_cut_overlap(cut, filtered) + (1 - share) * vxp_cut_overlap(cut, searched);
    if (state->needs.tiles) {
        const vxp_cut tile = {cut->region, {{1, 1, 1, 1}}, {{0}}};
        const vxp_sides halo = halos_of(state)->statistics;
        /* The passes after the first see less and less of a tile's halo. */
        work += 0.5 * VXP_SAMPLED_TILES * (double)vxp_cut_voxels(&tile, halo, &cut->region) /
                (double)vxp_region_count(&cut->region);
    }
    return work;
}

/* The next shorter side of equal pieces, or 0. */
static int64_t shorter_side(int64_t length, int64_t side, int64_t unit)
{
    const int64_t units = vxp_divide_up(length, unit), most = vxp_divide_up(side, unit) - 1;
    return most > 0 ? vxp_divide_up(units, vxp_divide_up(units, most)) * unit : 0;
}

/* A file gives short rows only a system call at a time. */
static int64_t row_unit(const vxp_block_state *state)
{
    return state->whole.input.data == NULL ? VXP_ROW_GRAIN : VXP_LINE_FLOATS;
}

static bool exceeds(const vxp_block_state *state, const vxp_cut *cut, double bytes)
{
    return block_bytes(state, cut) > bytes ||
           vxp_cut_voxels(cut, vxp_halo_in_place(state), &cut->region) >
               vxp_most_block_voxels(state, state->context->cpu);
}

/* Cuts once more, across the axis that saves the most memory for the time. False if none saves any.
 */
static bool cut_again(const vxp_block_state *state, vxp_cut *cut)
{
    const vxp_cut last = *cut;
    double best = 0;
    for (int axis = 1; axis < VXP_REGION_AXES; axis++) {
        vxp_cut next = last;
        next.sides.on[axis] = shorter_side(last.region.end[axis], last.sides.on[axis],
                                           axis == VXP_REGION_AXES - 1 ? row_unit(state) : 1);
        if (next.sides.on[axis] == 0)
            continue;
        const double gain = (block_bytes(state, &last) / block_bytes(state, &next) - 1) /
                            (work_of(state, &next) - work_of(state, &last) + 1e-6);
        if (gain > best) {
            best = gain;
            *cut = next;
        }
    }
    return best > 0;
}

/* That a further cut may lead to. */
static double most_work(const vxp_block_state *state, const vxp_cut *cut, double budget)
{
    if (exceeds(state, cut, (double)state->context->memory_limit))
        return MOST_WORK_FOR_LIMIT;
    return exceeds(state, cut, budget) ? MOST_WORK : GOOD_WORK;
}

bool vxp_schedule_in_place(const vxp_block_state *state, vxp_schedule *schedule)
{
    /* The rest is for the threads' own memory, the noise map and the lists. */
    const double budget = 0.85 * (double)vxp_response_budget(state->context, &state->whole);
    const double least = 0.85 * (double)least_budget(state->context);
    vxp_cut cut = {.region = vxp_whole_region(&state->whole)};
    cut.sides = vxp_region_sides(&cut.region);
    for (vxp_cut next = cut; exceeds(state, &cut, least); cut = next)
        if (!cut_again(state, &next) || work_of(state, &next) > most_work(state, &cut, budget))
            break;
    *schedule = (vxp_schedule){
        .cut = cut, .most_voxels = vxp_cut_voxels(&cut, vxp_halo_in_place(state), &cut.region)};
    return vxp_cut_count(&cut) > 1 && !exceeds(state, &cut, INFINITY);
}

bool vxp_is_too_dense_in_place(const vxp_block_state *state, double done)
{
    const int64_t seen =
        state->candidates.list.count + state->members.list.count + state->dropped[VXP_STEP_TOP];
    return (double)seen * (1 - done) * VOXELS_A_CANDIDATE * threads_of(state->context) >
           done * (double)vxp_voxel_count(state->whole.shape);
}
