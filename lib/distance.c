/* Takes candidates in order, and asks of each whether a kept peak is near. A cover or a grid
 * answers, both by the one ball, so the choice between them bears only on time and memory. */
#include "distance.h"

#include "cpu/cpu.h"
#include "distance/cover.h"
#include "distance/feed.h"
#include "distance/grid.h"

/* Candidates whose bits are fetched together, so that their cache misses overlap. */
#define RUN 64

/* A generous guess at how many candidates are taken for each that is kept, before `top` is full. */
#define TAKEN_PER_KEPT 32

typedef struct greedy {
    const vxp_distance *distance;
    bool uses_cover;
    vxp_cover cover;
    vxp_grid grid;
    int64_t item_start; /* the list indices of the current item */
    int64_t item_end;
    int64_t room; /* how many more of its peaks may be kept */
    vxp_list *kept;
    int64_t too_near;
} greedy;

static vxp_status choose_method(greedy *state, const vxp_feed *feed)
{
    const vxp_int3 shape = state->distance->shape;
    const vxp_ball ball = vxp_ball_of(state->distance);
    const int64_t candidates = feed->list->count;
    int64_t last = 0;
    VXP_TRY(vxp_feed_peek(feed, candidates - 1, &last));
    const int64_t items = vxp_min(candidates, last / vxp_voxel_count(shape) + 1);
    const int64_t top = state->distance->top;
    const bool ends_early = top < candidates / items / TAKEN_PER_KEPT;
    const int64_t taken = ends_early ? top * items * TAKEN_PER_KEPT : candidates;
    state->uses_cover = vxp_cover_suits(shape, &ball, taken, items);
    return state->uses_cover ? vxp_cover_make(feed->cpu, shape, &ball, &state->cover)
                             : vxp_grid_make(feed->cpu, shape, &ball, &state->grid);
}

static void start_item(greedy *state, int64_t index)
{
    const int64_t voxels = vxp_voxel_count(state->distance->shape);
    state->item_start = index - index % voxels;
    state->item_end = state->item_start + voxels;
    state->room = state->distance->top;
    if (state->uses_cover)
        vxp_cover_clear(&state->cover);
    else
        vxp_grid_clear(&state->grid);
}

static bool is_near(const greedy *state, vxp_int3 voxel)
{
    return state->uses_cover ? vxp_cover_is_near(&state->cover, voxel)
                             : vxp_grid_is_near(&state->grid, voxel);
}

static vxp_status keep(greedy *state, vxp_int3 voxel, int64_t index, uint64_t value)
{
    vxp_list *kept = state->kept;
    ((int64_t *)kept->indices.data)[kept->count] = index;
    ((uint64_t *)kept->values.data)[kept->count++] = value;
    state->room--;
    if (!state->uses_cover)
        return vxp_grid_add(&state->grid, voxel);
    vxp_cover_add(&state->cover, voxel);
    return VXP_OK;
}

/* At most RUN candidates, all of the current item. */
static vxp_status take_run(greedy *state, const int64_t *indices, const uint64_t *values, int count)
{
    vxp_int3 voxels[RUN];
    for (int i = 0; i < count; i++) {
        voxels[i] = vxp_voxel_of(state->distance->shape, indices[i] - state->item_start);
        if (state->uses_cover)
            vxp_cover_prefetch(&state->cover, voxels[i]);
    }
    for (int i = 0; i < count && state->room > 0; i++) {
        if (is_near(state, voxels[i]))
            state->too_near++;
        else
            VXP_TRY(keep(state, voxels[i], indices[i], values[i]));
    }
    return VXP_OK;
}

static vxp_status take_slice(greedy *state, const vxp_feed *feed)
{
    for (int64_t first = 0, end = 0; first < feed->count; first = end) {
        if (feed->indices[first] >= state->item_end)
            start_item(state, feed->indices[first]);
        const int64_t limit = vxp_min(first + RUN, feed->count);
        while (end < limit && feed->indices[end] < state->item_end)
            end++;
        if (state->room > 0)
            VXP_TRY(
                take_run(state, feed->indices + first, feed->values + first, (int)(end - first)));
    }
    return VXP_OK;
}

/* Makes room to keep the whole slice. */
static vxp_status grow_list(const vxp_feed *feed, vxp_list *kept)
{
    const int64_t capacity = vxp_list_capacity(kept);
    const int64_t needed = kept->count + feed->count;
    const int64_t ample = vxp_min(2 * needed, feed->list->count);
    return vxp_list_reserve(feed->cpu->engine, kept, needed <= capacity ? needed : ample);
}

vxp_status vxp_keep_apart(vxp_context *context, vxp_worker *worker, const vxp_distance *distance,
                          const vxp_list *sorted, vxp_list *kept, int64_t *too_near)
{
    vxp_feed feed = {.engine = worker->engine, .list = sorted, .cpu = context->cpu};
    greedy state = {.distance = distance, .kept = kept};
    kept->count = 0;
    kept->in_index_order = false;
    VXP_TRY(choose_method(&state, &feed));
    while (feed.position < sorted->count) {
        VXP_TRY(vxp_cpu_check_cancel(context->cpu->engine));
        VXP_TRY(vxp_feed_advance(&feed, state.room > 0 ? state.item_start : state.item_end));
        VXP_TRY(grow_list(&feed, kept));
        VXP_TRY(take_slice(&state, &feed));
    }
    *too_near = state.too_near;
    return VXP_OK;
}
