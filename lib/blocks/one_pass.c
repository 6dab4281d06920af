/* A local noise is settled from a sample of tiles, for which a reader's blocks take a pass of their
 * own. But which tiles those are depends only on their numbers, and on whether they are full. In
 * place they can be visited alone, at a small part of that cost.
 *
 * That leaves the floor of the search, which depends on all tiles. A peak's test reads only those
 * of its own block, so the floor may start at the sample's and sink as blocks come. Only a plateau
 * or a pair of equal peaks can reach back into a block that was searched above a higher floor. They
 * are rare so low, and the search then gives up.
 *
 * A reader cannot give such small boxes cheaply. But if all threads can share its reads, a first
 * pass reads each block only for the tiles that lie in it, and for a survey of padding. That makes
 * one round: if there is padding, or a tile is not full, the search gives up. */
#include "blocks/one_pass.h"

#include <stdlib.h>

#include "blocks/in_place.h"
#include "blocks/keep.h"
#include "blocks/loader.h"
#include "blocks/scales.h"
#include "blocks/tiles.h"
#include "os/threads.h"
#include "search/labels.h"
#include "search/noise/map.h"

#define MOST_TRIED_TILES (4 * VXP_SAMPLED_TILES)
#define MOST_ROUNDS 64

typedef struct one_pass {
    vxp_passes run;
    vxp_item_noise noise;                /* as the tiles that were visited alone foretold it */
    uint64_t highest_floor;              /* as a key */
    uint64_t tried[VXP_SAMPLED_TILES];   /* the rank of each slot's last tile, had it been full */
    vxp_region cores[VXP_SAMPLED_TILES]; /* the middles of the next */
    int64_t unread_cores;                /* at the start of those, whose block is still to come */
} one_pass;

static one_pass *own_of(vxp_passes *run)
{
    return (one_pass *)run;
}

static vxp_int3 middle_of(const vxp_request *whole, vxp_int3 tile)
{
    const vxp_tile_grid grid = vxp_grid_of(whole);
    const vxp_int3 at = {vxp_tile_start(&grid.z, tile.z) + vxp_tile_side(&grid.z) / 2,
                         vxp_tile_start(&grid.y, tile.y) + vxp_tile_side(&grid.y) / 2,
                         vxp_tile_start(&grid.x, tile.x) + vxp_tile_side(&grid.x) / 2};
    return vxp_voxel_of(whole->shape, vxp_index_of(vxp_squeeze(whole->shape, whole->shape, 1), at));
}

/* The least core whose statistics are those of a box of tiles. */
static vxp_region core_for(const vxp_request *whole, vxp_box tiles)
{
    const vxp_int3 first = middle_of(whole, tiles.first), last = middle_of(whole, tiles.last);
    return (vxp_region){{0, first.z, first.y, first.x}, {1, last.z + 1, last.y + 1, last.x + 1}};
}

static vxp_status measure_tile(vxp_passes *run, vxp_block_state *state, vxp_part *part,
                               int64_t number)
{
    (void)run;
    (void)number;
    part->is_sample = true;
    VXP_TRY(vxp_part_filter(state, part));
    return vxp_part_take_statistics(state, part);
}

/* Lists the best tile not yet tried for each slot that has no full one, and returns how many. */
static int64_t choose_tiles(one_pass *own)
{
    const vxp_block_state *state = &own->run.state;
    const vxp_tile_grid grid = vxp_grid_of(&state->whole);
    const vxp_int3 shape = vxp_grid_shape(&grid);
    const vxp_noise_tile full = {.points = 1, .is_full = 1};
    int64_t count = 0;
    for (int64_t slot = 0; slot < state->tile_slots - VXP_LOWEST_SLOTS; slot++) {
        if (state->tile_samples[0][VXP_LOWEST_SLOTS + slot].tile.is_full)
            continue;
        int64_t best = -1;
        uint64_t best_rank = 0;
        for (int64_t tile = slot; tile < vxp_voxel_count(shape); tile += VXP_SAMPLED_TILES) {
            const uint64_t rank = vxp_rank_for_sample(&full, tile);
            if (rank > best_rank && rank < own->tried[slot]) {
                best = tile;
                best_rank = rank;
            }
        }
        own->tried[slot] = best_rank;
        if (best < 0)
            continue;
        const vxp_int3 at = vxp_voxel_of(shape, best);
        own->cores[count++] = core_for(&state->whole, (vxp_box){at, at});
    }
    return count;
}

/* Draws the threshold from the tiles so far, and keeps them. */
static vxp_status settle(vxp_block_state *state)
{
    vxp_noise_rule rule;
    VXP_TRY(vxp_noise_rule_of(state->context, &state->whole, &rule));
    vxp_settle_noise(&rule, state->tile_samples[0], state->tile_slots, state->thresholds);
    vxp_draw_thresholds(&state->whole, 1, NULL, NULL, state->thresholds);
    return VXP_OK;
}

static vxp_status start_sample(one_pass *own)
{
    memset(own->tried, 0xff, sizeof own->tried);
    return vxp_state_open_tile_sample(&own->run.state, 0);
}

/* `within` is the block that holds them, or NULL. */
static vxp_status measure_tiles(vxp_passes *run, const vxp_region *cores, int64_t count,
                                const vxp_arrays *within)
{
    vxp_block_state *state = &run->state;
    const vxp_pass pass = {.visit = measure_tile,
                           .halo = vxp_state_halos(state, &run->schedule.cut.region)->statistics,
                           .cores = cores,
                           .core_count = count,
                           .within = within,
                           .is_uncounted = true};
    run->schedule.helpers = vxp_threads_for(state->context->cpu->engine, INT64_MAX);
    const vxp_status status = vxp_run_pass(run, pass);
    run->schedule.helpers = 0;
    state->threads = 1;
    return status;
}

static vxp_status finish_sample(one_pass *own)
{
    vxp_block_state *state = &own->run.state;
    VXP_TRY(settle(state));
    own->noise = state->thresholds->tiles.item;
    own->highest_floor = state->thresholds->threshold_key.key;
    return VXP_OK;
}

static vxp_status foretell_noise(one_pass *own)
{
    vxp_passes *run = &own->run;
    VXP_TRY(start_sample(own));
    for (int64_t round = 0, tiles = 0, count = 0; (count = choose_tiles(own)) > 0; round++) {
        tiles += count;
        run->gave_up = tiles > MOST_TRIED_TILES || round == MOST_ROUNDS;
        if (run->gave_up)
            return VXP_OK;
        VXP_TRY(measure_tiles(run, own->cores, count, NULL));
    }
    return finish_sample(own);
}

static vxp_status sample_block(vxp_passes *run, vxp_block_state *state, vxp_part *part,
                               int64_t number)
{
    (void)number;
    one_pass *own = own_of(run);
    VXP_TRY(vxp_part_survey(state, part));
    const int64_t end = own->unread_cores;
    for (int64_t at = end - 1; at >= 0; at--) {
        const vxp_region core = own->cores[at];
        if (!vxp_region_contains(&part->core, &core))
            continue;
        own->cores[at] = own->cores[--own->unread_cores];
        own->cores[own->unread_cores] = core;
    }
    return measure_tiles(run, own->cores + own->unread_cores, end - own->unread_cores,
                         &part->arrays);
}

static vxp_status foretell_noise_by_reading(one_pass *own)
{
    vxp_passes *run = &own->run;
    const vxp_block_state *state = &run->state;
    const vxp_region *all = &state->whole.arrays.region;
    VXP_TRY(start_sample(own));
    own->unread_cores = choose_tiles(own);
    vxp_sides halo = vxp_state_halos(state, all)->statistics;
    for (int axis = 1; axis < VXP_REGION_AXES; axis++)
        halo.on[axis] = vxp_max(halo.on[axis], VXP_PADDING_REACH);
    run->schedule.most_voxels =
        vxp_max(run->schedule.most_voxels, vxp_cut_voxels(&run->schedule.cut, halo, all));
    VXP_TRY(vxp_run_pass(run, (vxp_pass){.visit = sample_block,
                                         .halo = halo,
                                         .skips = ~VXP_READS(IMAGE),
                                         .is_uncounted = true}));
    run->gave_up = vxp_state_shows_padding(state, all) || choose_tiles(own) > 0;
    return run->gave_up ? VXP_OK : finish_sample(own);
}

/* The block's map will find its tiles measured already. */
static vxp_status lower_floor(one_pass *own, vxp_part *part)
{
    vxp_block_state *state = &own->run.state;
    const vxp_region core = part->core;
    const vxp_tile_grid grid = vxp_grid_of(&state->whole);
    const vxp_box voxels = vxp_squeeze_box(vxp_region_box(&core), state->whole.shape);
    part->core = core_for(&state->whole, vxp_tiles_around(&grid, voxels));
    VXP_TRY(vxp_part_take_statistics(state, part));
    part->core = core;
    VXP_TRY(settle(state));
    /* NOLINTNEXTLINE(bugprone-suspicious-memory-comparison,cert-*): equal bits are what counts */
    own->run.gave_up = memcmp(&own->noise, &state->thresholds->tiles.item, sizeof own->noise) != 0;
    return VXP_OK;
}

static vxp_status collect(vxp_passes *run, vxp_block_state *state, vxp_part *part, int64_t number)
{
    (void)number;
    VXP_TRY(vxp_part_filter(state, part));
    if (state->needs.tiles)
        VXP_TRY(lower_floor(own_of(run), part));
    VXP_TRY(vxp_part_collect(state, part, state->thresholds, UINT64_MAX));
    const double done = run->done + (double)vxp_region_count(&part->core);
    /* Only an array has a driver that is faster then. */
    run->gave_up |= run->reader->read == NULL && vxp_is_too_dense_in_place(state, done / run->work);
    return VXP_OK;
}

static bool has_member_under_floor(const one_pass *own)
{
    const vxp_block_state *state = &own->run.state;
    const vxp_list_view members = vxp_list_view_of(&state->members.list);
    for (int64_t at = 0; state->needs.tiles && at < members.count; at++)
        if (vxp_key(&state->volume.keys, members.values[at]) <= own->highest_floor)
            return true;
    return false;
}

/* Neither padding nor a threshold map needs the response, so all of the item is one part. */
static vxp_status survey(vxp_block_state *state)
{
    const vxp_region *all = &state->whole.arrays.region;
    vxp_part part = {.context = state->context, .arrays = state->whole.arrays, .core = *all};
    VXP_TRY(vxp_part_survey(state, &part));
    if (vxp_state_shows_padding(state, all))
        vxp_state_settle_padding(state, all);
    if (state->map_extremes == NULL)
        return VXP_OK;
    VXP_TRY(vxp_part_take_statistics(state, &part));
    return vxp_state_settle(state, 0, 1);
}

static vxp_status collect_and_select(one_pass *own, vxp_peaks *peaks)
{
    vxp_passes *run = &own->run;
    vxp_block_state *state = &run->state;
    VXP_TRY(vxp_run_pass(run, (vxp_pass){.visit = collect, .halo = vxp_halo_in_place(state)}));
    vxp_release_blocks(state->context);
    run->gave_up |= has_member_under_floor(own);
    return run->gave_up ? VXP_OK : vxp_state_select(state, state->context->cpu, peaks);
}

static vxp_status search(one_pass *own, vxp_peaks *peaks)
{
    vxp_passes *run = &own->run;
    vxp_block_state *state = &run->state;
    /* The list of a whole array has no limit either. */
    state->limit = VXP_BOUNDLESS;
    state->labels = vxp_label_set_for(&state->whole);
    run->work = (double)vxp_voxel_count(state->whole.shape);
    VXP_TRY(survey(state));
    run->gave_up = !vxp_schedule_in_place(state, &run->schedule);
    if (!run->gave_up && state->needs.tiles)
        VXP_TRY(foretell_noise(own));
    return collect_and_select(own, peaks);
}

static vxp_status search_by_reading(one_pass *own, vxp_peaks *peaks)
{
    vxp_passes *run = &own->run;
    vxp_block_state *state = &run->state;
    run->work = (double)vxp_voxel_count(state->whole.shape);
    run->gave_up = !vxp_schedule_in_place(state, &run->schedule);
    run->schedule.shares_reads = true;
    if (run->gave_up)
        return VXP_OK;
    VXP_TRY(vxp_report_progress(run));
    if (state->needs.tiles)
        VXP_TRY(foretell_noise_by_reading(own));
    return collect_and_select(own, peaks);
}

static vxp_status try_search(vxp_context *context, const vxp_request *whole,
                             const vxp_reader *reader, vxp_peaks *peaks, bool *gave_up,
                             double *shown)
{
    one_pass *own = vxp_allocate_zeroed(&context->error, 1, sizeof *own);
    if (own == NULL)
        return VXP_ERROR_MEMORY;
    own->run.reader = reader;
    vxp_status status = vxp_scales_open(context, whole, &own->run.state);
    if (status == VXP_OK)
        status = reader->read != NULL ? search_by_reading(own, peaks) : search(own, peaks);
    *gave_up = status == VXP_OK && own->run.gave_up;
    *shown = own->run.shown;
    vxp_release_blocks(context);
    vxp_scales_close(&own->run.state);
    free(own);
    return status;
}

vxp_status vxp_search_in_one_pass(vxp_context *context, const vxp_request *whole, vxp_peaks *peaks,
                                  bool *gave_up)
{
    const vxp_reader from_memory = VXP_READER_INIT;
    double shown = 0;
    return try_search(context, whole, &from_memory, peaks, gave_up, &shown);
}

/* A mask would leave some of the sampled tiles empty, and a threshold map needs a survey. */
vxp_status vxp_read_in_one_pass(vxp_context *context, const vxp_request *whole,
                                const vxp_reader *reader, vxp_peaks *peaks, bool *gave_up,
                                double *shown)
{
    vxp_worker *worker = NULL;
    VXP_TRY(vxp_choose_worker(context, whole->input.memory, whole->input.device, &worker));
    const bool is_sampled = vxp_threshold_needs_of(whole).tiles;
    *gave_up = worker != context->cpu || !vxp_may_share_reads(reader) ||
               !vxp_is_all_on_host(whole) || !vxp_may_gain_in_place(context, whole) ||
               whole->options.threshold_map != NULL || (is_sampled && vxp_is_masked(whole));
    return *gave_up ? VXP_OK : try_search(context, whole, reader, peaks, gave_up, shown);
}
