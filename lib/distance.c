/* Takes candidates in order, and asks a grid of the kept peaks whether one is near. Where they are
 * crowded, a cover first answers for a whole run of them, on all threads, and the grid holds only
 * that run's peaks. Both go by the one ball, so the choice bears only on time and memory. */
#include "distance.h"

#include "cpu/cpu.h"
#include "distance/cover.h"
#include "distance/feed.h"
#include "distance/grid.h"

/* An item's runs double in length, since a cover is of little help until it has had some peaks. */
#define SHORTEST_RUN 64
#define LONGEST_RUN 16384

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
    int64_t run_length;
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
    if (state->uses_cover)
        VXP_TRY(vxp_cover_make(feed->cpu, shape, &ball, taken, &state->cover));
    return vxp_grid_make(feed->cpu, shape, &ball, &state->grid);
}

static void start_item(greedy *state, int64_t index)
{
    const int64_t voxels = vxp_voxel_count(state->distance->shape);
    state->item_start = index - index % voxels;
    state->item_end = state->item_start + voxels;
    state->room = state->distance->top;
    state->run_length = SHORTEST_RUN;
    vxp_grid_clear(&state->grid);
    if (state->uses_cover)
        vxp_cover_clear(&state->cover);
}

static vxp_status take(greedy *state, int64_t index, uint64_t value)
{
    const vxp_int3 voxel = vxp_voxel_of(state->distance->shape, index - state->item_start);
    if (vxp_grid_is_near(&state->grid, voxel)) {
        state->too_near++;
        return VXP_OK;
    }
    vxp_list *kept = state->kept;
    ((int64_t *)kept->indices.data)[kept->count] = index;
    ((uint64_t *)kept->values.data)[kept->count++] = value;
    state->room--;
    return vxp_grid_add(&state->grid, voxel);
}

/* At most LONGEST_RUN candidates, all of the current item. */
static vxp_status take_run(greedy *state, const int64_t *indices, const uint64_t *values,
                           int64_t count)
{
    bool covered[LONGEST_RUN];
    const bool uses_cover = state->uses_cover;
    if (uses_cover) {
        /* The peaks of the run before move from the grid to the cover. */
        const int64_t *end = (const int64_t *)state->kept->indices.data + state->kept->count;
        vxp_cover_add(&state->cover, end - state->grid.count, state->grid.count, state->item_start);
        vxp_grid_clear(&state->grid);
        vxp_cover_look_up(&state->cover, indices, count, state->item_start, covered);
    }
    for (int64_t i = 0; i < count && state->room > 0; i++) {
        if (uses_cover && covered[i])
            state->too_near++;
        else
            VXP_TRY(take(state, indices[i], values[i]));
    }
    return VXP_OK;
}

static vxp_status take_slice(greedy *state, const vxp_feed *feed)
{
    for (int64_t first = 0, count = 0; first < feed->count; first += count) {
        const int64_t *indices = feed->indices + first;
        if (*indices >= state->item_end)
            start_item(state, *indices);
        count = vxp_count_below(indices, vxp_min(state->run_length, feed->count - first),
                                state->item_end);
        state->run_length = vxp_min(2 * state->run_length, LONGEST_RUN);
        if (state->room > 0)
            VXP_TRY(take_run(state, indices, feed->values + first, count));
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
