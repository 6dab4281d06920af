/* A stored response takes 4 bytes a voxel, and a wide filter's passes up to 2 more. Blocks take far
 * less, but filter their halos again. They are made as small as is nearly free, and as large as the
 * budget otherwise. Where even that would cost over half as much time again, time comes first. */
#include "blocks/in_place.h"

#include <math.h>

#include "blocks/budget.h"
#include "os/threads.h"
#include "search/noise/blank.h"
#include "search/noise/map.h"
#include "search/statistics.h"
#include "shared/filter_tiles.h"

#define LEAST_BUDGET (INT64_C(128) << 20)
/* So that a thread's tiles of a block are not mostly halo. */
#define BYTES_FOR_A_THREAD (INT64_C(8) << 20)

/* As multiples of the time with a stored response. */
#define GOOD_WORK 1.15
#define MOST_WORK 1.6
#define MOST_WORK_FOR_LIMIT 2 /* past which filtering twice, or leaving the limit, is better */

/* Holes are looked for in runs of voxels, whose step is far from any round number of rows. */
#define PROBED_RUN 256
#define PROBE_STEP 75025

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
           takes_one_pass(request) && !would_fit_in_vain(request) && !vxp_may_use_cutoffs(request);
}

static const vxp_halos *halos_of(const vxp_block_state *state)
{
    return vxp_state_halos(state, &state->whole.arrays.region);
}

static bool has_blanks(const vxp_block_state *state)
{
    return state->whole.options.blank == VXP_BLANK_VALUE || state->thresholds[0].is_padded;
}

/* A sample, which bears only on speed. Holes that it misses are mended all the same. */
static bool shows_holes(const vxp_request *whole)
{
    const vxp_array *image = &whole->arrays.of[VXP_INPUT_IMAGE];
    const vxp_format format = vxp_format_of(image->type);
    if (whole->input.data == NULL || format.mantissa_bits == 0)
        return false;
    const int64_t voxels = vxp_voxel_count(whole->shape);
    const int64_t step = vxp_coprime_step(PROBE_STEP, voxels);
    for (int64_t index = 0; index < voxels; index += step) {
        const vxp_int3 at = vxp_voxel_of(whole->shape, index);
        const char *row =
            (const char *)image->data + at.z * image->strides[1] + at.y * image->strides[2];
        for (int64_t x = at.x; x < vxp_min(at.x + PROBED_RUN, whole->shape.x); x++) {
            _Alignas(uint64_t) char aligned[sizeof(uint64_t)];
            memcpy(aligned, row + x * image->strides[3], (size_t)format.size);
            if (vxp_is_hole(vxp_element_to_float(image->type, vxp_load_bits(aligned, format.size))))
                return true;
        }
    }
    return false;
}

/* What is to be cut into blocks. */
typedef struct subject {
    const vxp_block_state *state;
    bool has_holes; /* or blanks, which become holes. A filter then works on all of its halo. */
} subject;

/* The halo in which a filter works, if it meets no holes. */
static vxp_sides filtered_halo(const vxp_block_state *state)
{
    vxp_sides halo = halos_of(state)->searched;
    const vxp_int3 reach = vxp_filter_reach(&state->whole.filter, state->whole.shape);
    halo.on[1] += reach.z;
    halo.on[2] += reach.y;
    halo.on[3] += reach.x;
    return halo;
}

vxp_sides vxp_halo_in_place(const vxp_block_state *state)
{
    vxp_sides halo = halos_of(state)->all;
    halo.on[VXP_REGION_AXES - 1] = vxp_round_up(halo.on[VXP_REGION_AXES - 1], VXP_LINE_FLOATS);
    return halo;
}

static double block_bytes(subject search, const vxp_cut *cut)
{
    const vxp_block_state *state = search.state;
    const vxp_request *whole = &state->whole;
    const double all = (double)vxp_cut_voxels(cut, vxp_halo_in_place(state), &cut->region);
    const double searched = (double)vxp_cut_voxels(cut, halos_of(state)->searched, &cut->region);
    /* Blanks take a mask, and a copy with holes. */
    const int64_t for_blanks = has_blanks(state) ? 1 + (int64_t)sizeof(float) : 0;
    if (search.has_holes)
        return all * (double)(for_blanks + (int64_t)sizeof(float) +
                              vxp_filter_voxel_bytes(&whole->filter, whole->shape, true));
    return vxp_filter_part_bytes(&whole->filter, whole->shape, all, searched);
}

static double work_of(subject search, const vxp_cut *cut)
{
    const vxp_block_state *state = search.state;
    const vxp_request *whole = &state->whole;
    vxp_sides filtered = search.has_holes ? halos_of(state)->all : filtered_halo(state);
    vxp_sides searched = halos_of(state)->searched;
    filtered.on[VXP_REGION_AXES - 1] += ROW_COST;
    searched.on[VXP_REGION_AXES - 1] += ROW_COST;
    const double share = search.has_holes ? 1 : vxp_filter_halo_share(&whole->filter, whole->shape);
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

static bool exceeds(subject search, const vxp_cut *cut, double bytes)
{
    const vxp_block_state *state = search.state;
    return block_bytes(search, cut) > bytes ||
           vxp_cut_voxels(cut, vxp_halo_in_place(state), &cut->region) >
               vxp_most_block_voxels(state, state->context->cpu);
}

/* Cuts once more, across the axis that saves the most memory for the time. False if none saves any.
 */
static bool cut_again(subject search, vxp_cut *cut)
{
    const vxp_block_state *state = search.state;
    const vxp_cut last = *cut;
    double best = 0;
    for (int axis = 1; axis < VXP_REGION_AXES; axis++) {
        vxp_cut next = last;
        next.sides.on[axis] = shorter_side(last.region.end[axis], last.sides.on[axis],
                                           axis == VXP_REGION_AXES - 1 ? row_unit(state) : 1);
        if (next.sides.on[axis] == 0)
            continue;
        const double gain = (block_bytes(search, &last) / block_bytes(search, &next) - 1) /
                            (work_of(search, &next) - work_of(search, &last) + 1e-6);
        if (gain > best) {
            best = gain;
            *cut = next;
        }
    }
    return best > 0;
}

/* That a further cut may lead to. */
static double most_work(subject search, const vxp_cut *cut, double budget)
{
    const vxp_block_state *state = search.state;
    if (exceeds(search, cut, (double)state->context->memory_limit))
        return MOST_WORK_FOR_LIMIT;
    return exceeds(search, cut, budget) ? MOST_WORK : GOOD_WORK;
}

bool vxp_schedule_in_place(const vxp_block_state *state, vxp_schedule *schedule)
{
    const subject search = {state, has_blanks(state) || shows_holes(&state->whole)};
    /* The rest is for the threads' own memory, the noise map and the lists. */
    const double budget = 0.85 * (double)vxp_response_budget(state->context, &state->whole);
    const double least = 0.85 * (double)least_budget(state->context);
    vxp_cut cut = {.region = vxp_whole_region(&state->whole)};
    cut.sides = vxp_region_sides(&cut.region);
    for (vxp_cut next = cut; exceeds(search, &cut, least); cut = next)
        if (!cut_again(search, &next) || work_of(search, &next) > most_work(search, &cut, budget))
            break;
    *schedule = (vxp_schedule){
        .cut = cut, .most_voxels = vxp_cut_voxels(&cut, vxp_halo_in_place(state), &cut.region)};
    return vxp_cut_count(&cut) > 1 && !exceeds(search, &cut, INFINITY);
}

bool vxp_is_too_dense_in_place(const vxp_block_state *state, double done)
{
    const int64_t seen =
        state->candidates.list.count + state->members.list.count + state->dropped[VXP_STEP_TOP];
    return (double)seen * (1 - done) * VOXELS_A_CANDIDATE * threads_of(state->context) >
           done * (double)vxp_voxel_count(state->whole.shape);
}
