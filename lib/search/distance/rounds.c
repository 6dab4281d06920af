#include "search/distance/rounds.h"

#include "os/cancel.h"
#include "runtime/move.h"
#include "search/distance/serial.h"
#include "shared/merging.h"
#include "shared/rounds.h"

/* An item's first prefix has a candidate for each peak that it has room for or, if that is less,
 * this many for each of `top`. Fewer in all would not keep a GPU busy. */
#define TAKEN_PER_TOP 8
#define LEAST_TAKEN 4096
#define PREFIX_GROWTH 4

/* To be quicker than the serial way, a round must decide this many candidates, and one more for so
 * many that stay open, and for so many that it passes over. */
#define LEAST_DECIDED 128
#define OPEN_PER_DECIDED 64
#define PASSED_PER_DECIDED 2048

typedef struct rounds {
    vxp_context *context;
    vxp_worker *worker;
    vxp_rounds job;
    int64_t in_play; /* no candidate from this place on is in a prefix */
    bool has_kept;
} rounds;

static vxp_status run_stage(rounds *state, vxp_round_stage stage, int64_t count, int64_t *sum)
{
    vxp_engine *engine = state->worker->engine;
    state->job.stage = stage;
    state->job.count = count;
    return engine->backend->keep_apart(engine, &state->job, sum);
}

static vxp_round_grid grid_of(const vxp_distance *distance)
{
    const vxp_int3 item = distance->shape, reach = distance->ball.reach;
    vxp_round_grid grid = {.shape = {distance->items * (item.z + reach.z), item.y, item.x},
                           .side_bits = {vxp_bit_width((uint64_t)vxp_max(reach.z - 1, 0)),
                                         vxp_bit_width((uint64_t)vxp_max(reach.y - 1, 0)),
                                         vxp_bit_width((uint64_t)vxp_max(reach.x - 1, 0))},
                           .y_bits = vxp_bit_width((uint64_t)item.y - 1),
                           .x_bits = vxp_bit_width((uint64_t)item.x - 1)};
    const vxp_int3 last = vxp_round_cell_of(&grid, vxp_whole_box(grid.shape).last);
    grid.count = vxp_int3_of(last.z + 1, last.y + 1, last.x + 1);
    return grid;
}

static vxp_status start(rounds *state)
{
    vxp_worker *worker = state->worker;
    vxp_rounds *job = &state->job;
    const int64_t count = job->peaks.count;
    void *room = NULL;
    VXP_TRY(vxp_reserve_scratch(worker, VXP_SCRATCH_MARKS, count, sizeof *job->marks, &room));
    job->marks = room;
    VXP_TRY(vxp_reserve_scratch(worker, VXP_SCRATCH_PER_ITEM, job->distance.items,
                                sizeof *job->ends, &room));
    job->ends = room;
    /* The spare list is free until the peaks are gathered. */
    worker->spare.count = 0;
    VXP_TRY(vxp_list_reserve(worker->engine, &worker->spare, count));
    job->next = worker->spare.indices.data;
    job->voxels = worker->spare.values.data;
    return run_stage(state, VXP_ROUNDS_START, vxp_max(count, job->distance.items), NULL);
}

static int64_t first_prefix(const vxp_distance *distance)
{
    const int64_t room = vxp_room_for_peaks(distance->shape, &distance->ball);
    return vxp_max(vxp_min(room, TAKEN_PER_TOP * vxp_min(distance->top, room)),
                   LEAST_TAKEN / distance->items);
}

static vxp_status open_prefix(rounds *state, int64_t prefix)
{
    vxp_rounds *job = &state->job;
    const int64_t count = job->peaks.count, items = job->distance.items;
    job->prefix = vxp_min(prefix, count);
    state->in_play = items == 1 ? job->prefix : count;
    const int64_t admitted = vxp_min(vxp_min(items, count) * job->prefix, count);
    job->grid.size = vxp_min(vxp_voxel_count(job->grid.count), 2 * admitted);
    void *room = NULL;
    VXP_TRY(vxp_reserve_scratch(state->worker, VXP_SCRATCH_ROUND_CELLS, job->grid.size,
                                sizeof(vxp_round_cell), &room));
    job->grid.cells = room;
    return VXP_OK;
}

static vxp_status list_places(rounds *state, uint8_t mark)
{
    vxp_engine *engine = state->worker->engine;
    void *places = NULL;
    VXP_TRY(vxp_reserve_scratch(state->worker, VXP_SCRATCH_STARTS, state->in_play, sizeof(int32_t),
                                &places));
    state->job.places = places;
    const vxp_marked marked = {state->job.marks, state->in_play, mark, places};
    return engine->backend->list_marked(engine, &marked, &state->job.place_count);
}

static vxp_status screen(rounds *state)
{
    VXP_TRY(run_stage(state, VXP_ROUNDS_CLEAR, state->job.grid.size, NULL));
    if (state->has_kept)
        VXP_TRY(run_stage(state, VXP_ROUNDS_LINK, state->in_play, NULL));
    state->has_kept = true;
    return run_stage(state, VXP_ROUNDS_SCREEN, state->in_play, NULL);
}

/* Once they are screened, no kept peak bears on the open candidates, so the host needs only those.
 * The ones that it drops stay open, until they are screened again. */
static vxp_status finish_serially(rounds *state)
{
    vxp_worker *worker = state->worker, *cpu = state->context->cpu;
    vxp_engine *engine = worker->engine;
    vxp_rounds *job = &state->job;
    VXP_TRY(screen(state));
    VXP_TRY(list_places(state, VXP_GREEDY_OPEN));
    const int64_t count = job->place_count;
    if (count == 0)
        return VXP_OK;
    void *listed = NULL, *on_host = NULL;
    VXP_TRY(vxp_reserve_scratch(worker, VXP_SCRATCH_OPEN, 2 * count, sizeof(int64_t), &listed));
    VXP_TRY(vxp_reserve_scratch(cpu, VXP_SCRATCH_OPEN, 2 * count, sizeof(int64_t), &on_host));
    job->listed_indices = listed;
    job->listed_values = (uint64_t *)listed + count;
    VXP_TRY(run_stage(state, VXP_ROUNDS_NUMBER, count, NULL));
    if (worker != cpu)
        VXP_TRY(engine->backend->transfer(engine, listed, 2 * (size_t)count * sizeof(int64_t),
                                          on_host));
    vxp_list *kept = &state->context->on_host;
    int64_t too_near = 0;
    VXP_TRY(vxp_keep_apart_serially(cpu, &job->distance,
                                    (vxp_list_view){on_host, (uint64_t *)on_host + count, count},
                                    kept, &too_near));
    VXP_TRY(engine->backend->transfer(engine, kept->values.data,
                                      (size_t)kept->count * sizeof(uint64_t), job->listed_values));
    return run_stage(state, VXP_ROUNDS_ACCEPT, kept->count, NULL);
}

static vxp_status decide_prefix(rounds *state)
{
    for (int64_t before = INT64_MAX, open = 0;; before = open) {
        VXP_TRY(vxp_check_cancel(state->context->cpu->engine));
        VXP_TRY(screen(state));
        VXP_TRY(run_stage(state, VXP_ROUNDS_DECIDE, state->in_play, &open));
        if (open == 0)
            return VXP_OK;
        if (before - open <
            LEAST_DECIDED + open / OPEN_PER_DECIDED + state->in_play / PASSED_PER_DECIDED)
            return finish_serially(state);
    }
}

bool vxp_fits_rounds(const vxp_distance *distance, int64_t candidates)
{
    return candidates < INT32_MAX &&
           vxp_voxel_count(distance->shape) <= (INT64_C(1) << 59) / distance->items;
}

vxp_status vxp_keep_apart_in_rounds(vxp_context *context, vxp_worker *worker,
                                    const vxp_distance *distance, int64_t *too_near)
{
    rounds state = {.context = context,
                    .worker = worker,
                    .job = {.distance = *distance,
                            .peaks = vxp_list_view_of(&worker->candidates),
                            .grid = grid_of(distance)}};
    vxp_rounds *job = &state.job;
    const int64_t count = job->peaks.count;
    const bool has_top = distance->top < count;
    VXP_TRY(start(&state));
    for (int64_t prefix = first_prefix(distance), unfinished = 1; unfinished > 0;
         prefix = PREFIX_GROWTH * job->prefix) {
        VXP_TRY(open_prefix(&state, prefix));
        VXP_TRY(decide_prefix(&state));
        VXP_TRY(list_places(&state, VXP_GREEDY_KEPT));
        unfinished = 0;
        if (has_top || job->prefix < count)
            VXP_TRY(run_stage(&state, VXP_ROUNDS_CLOSE, distance->items, &unfinished));
    }
    int64_t not_taken = 0;
    if (has_top) {
        VXP_TRY(run_stage(&state, VXP_ROUNDS_TRIM, vxp_max(job->place_count, distance->items),
                          &not_taken));
        VXP_TRY(list_places(&state, VXP_GREEDY_KEPT));
    }
    job->listed_indices = worker->spare.indices.data;
    job->listed_values = worker->spare.values.data;
    VXP_TRY(run_stage(&state, VXP_ROUNDS_GATHER, job->place_count, NULL));
    worker->spare.count = job->place_count;
    worker->spare.in_index_order = false;
    vxp_swap_lists(&worker->candidates, &worker->spare);
    *too_near = count - not_taken - job->place_count;
    return VXP_OK;
}
