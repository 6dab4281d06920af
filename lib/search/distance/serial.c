/* The minimum distance as it is defined: take the candidates strongest first, and keep each that is
 * not too near to one that is kept. This does the least work, and no chain of candidates slows it.
 *
 * A hash grid of the kept peaks answers "is one near?" in constant time (grid.h). But where
 * candidates are crowded, most are dropped, and each look-up misses the cache. So they go in runs.
 * First all threads test a run against the cover, a bitmap in which the balls of earlier runs'
 * peaks are drawn (cover.h). Only the few that it leaves go one by one to the grid, which holds
 * just this run's peaks and so stays in the cache. Both use the one ball (shared/ball.h), so the
 * choice bears only on time and memory. */
#include "search/distance/serial.h"

#include "os/cancel.h"
#include "search/distance/cover.h"
#include "search/distance/grid.h"

/* An item's runs start short, since a cover is of little help until it has had some peaks. They
 * double for as long as their peaks leave the grid small enough for the cache. */
#define SHORTEST_RUN 64
#define LONGEST_RUN 65536
#define AMPLE_IN_GRID 1024
#define TAKES_AHEAD 128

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
    int64_t taken; /* kept or too near */
} greedy;

static vxp_status choose_method(greedy *state, vxp_worker *cpu, int64_t candidates)
{
    const vxp_distance *distance = state->distance;
    const int64_t items = vxp_min(candidates, distance->items);
    const bool ends_early = distance->top < candidates / items / TAKEN_PER_KEPT;
    const int64_t taken = ends_early ? distance->top * items * TAKEN_PER_KEPT : candidates;
    state->uses_cover = vxp_cover_suits(distance->shape, &distance->ball, taken, items);
    if (state->uses_cover)
        VXP_TRY(vxp_cover_make(cpu, distance->shape, &distance->ball, taken, &state->cover));
    return vxp_grid_make(cpu, &distance->ball, &state->grid);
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
    bool is_added = false;
    VXP_TRY(vxp_grid_add_if_apart(&state->grid, voxel, &is_added));
    if (!is_added)
        return VXP_OK;
    vxp_list *kept = state->kept;
    ((int64_t *)kept->indices.data)[kept->count] = index;
    ((uint64_t *)kept->values.data)[kept->count++] = value;
    state->room--;
    return VXP_OK;
}

/* At most LONGEST_RUN candidates, all of the current item. */
static vxp_status take_run(greedy *state, const int64_t *indices, const uint64_t *values,
                           int64_t count)
{
    uint64_t open[LONGEST_RUN / 64];
    const bool uses_cover = state->uses_cover;
    if (uses_cover) {
        /* The peaks of the run before move from the grid to the cover. */
        const int64_t *end = (const int64_t *)state->kept->indices.data + state->kept->count;
        vxp_cover_add(&state->cover, end - state->grid.count, state->grid.count, state->item_start);
        vxp_grid_clear(&state->grid);
        vxp_cover_look_up(&state->cover, indices, count, state->item_start, open);
    }
    /* Other threads have had the list, so each candidate is a miss in the cache. */
    for (int64_t first = 0; first < count; first += 64) {
        const int64_t soon = first + TAKES_AHEAD;
        for (uint64_t left = uses_cover && soon < count ? open[soon / 64] : 0; left != 0;
             left &= left - 1) {
            __builtin_prefetch(indices + soon + __builtin_ctzll(left));
            __builtin_prefetch(values + soon + __builtin_ctzll(left));
        }
        uint64_t left = uses_cover ? open[first / 64] : vxp_low_bits((int)(count - first));
        for (; left != 0; left &= left - 1) {
            const int64_t i = first + __builtin_ctzll(left);
            VXP_TRY(take(state, indices[i], values[i]));
            if (state->room == 0) {
                state->taken += i + 1;
                return VXP_OK;
            }
        }
    }
    state->taken += count;
    return VXP_OK;
}

static vxp_status take_slice(greedy *state, vxp_list_view slice)
{
    for (int64_t first = 0, count = 0; first < slice.count; first += count) {
        const int64_t *indices = slice.indices + first;
        if (*indices >= state->item_end)
            start_item(state, *indices);
        count = vxp_count_below(indices, vxp_min(state->run_length, slice.count - first),
                                state->item_end);
        if (state->room > 0)
            VXP_TRY(take_run(state, indices, slice.values + first, count));
        if (count == state->run_length &&
            (state->grid.count < AMPLE_IN_GRID || !state->uses_cover || state->room == 0))
            state->run_length = vxp_min(2 * count, LONGEST_RUN);
    }
    return VXP_OK;
}

vxp_status vxp_keep_apart_serially(vxp_worker *cpu, const vxp_distance *distance,
                                   vxp_list_view sorted, vxp_list *kept, int64_t *too_near)
{
    greedy state = {.distance = distance, .kept = kept};
    kept->count = 0;
    kept->in_index_order = false;
    VXP_TRY(choose_method(&state, cpu, sorted.count));
    for (int64_t first = 0; first < sorted.count; first += LONGEST_RUN) {
        VXP_TRY(vxp_check_cancel(cpu->engine));
        const vxp_list_view slice = {sorted.indices + first, sorted.values + first,
                                     vxp_min(LONGEST_RUN, sorted.count - first)};
        const int64_t needed = kept->count + slice.count;
        const int64_t ample = vxp_min(2 * needed, sorted.count);
        VXP_TRY(vxp_list_reserve(cpu->engine, kept,
                                 needed <= vxp_list_capacity(kept) ? needed : ample));
        VXP_TRY(take_slice(&state, slice));
    }
    *too_near = state.taken - kept->count;
    return VXP_OK;
}
