/* The tiles of a noise map: sharing the work among threads. */
#include "cpu/list/noise.h"

#include "os/float_mode.h"
#include "shared/item_noise.h"

#define TILE_COST INT64_C(4096) /* as so many bytes of a plain read */

static vxp_tile_measurer *const measurers[VXP_ISA_COUNT] = {VXP_ISA_TABLE(vxp_measure_run)};

/* The last tile of a row may have been moved back, and is then measured alone. */
static void measure_run(vxp_engine *engine, const vxp_tile_survey *job, int64_t number, int count,
                        vxp_tile_space *space, vxp_noise_tile *tiles)
{
    vxp_tile_measurer *measure = measurers[vxp_cpu_engine_of(engine)->isa];
    const vxp_int3 shape = vxp_box_shape(job->tiles);
    const vxp_int3 first = job->tiles.first;
    const vxp_int3 at = vxp_voxel_of(shape, number % vxp_voxel_count(shape));
    vxp_site tile = {number / vxp_voxel_count(shape),
                     {first.z + at.z, first.y + at.y, first.x + at.x}};
    const int64_t last = tile.voxel.x + count - 1;
    const int in_line = count - (vxp_tile_start(&job->grid.x, last) != last * job->grid.x.pitch);
    if (in_line > 0)
        measure(job, tile, in_line, space, tiles + number);
    tile.voxel.x = last;
    if (in_line < count)
        measure(job, tile, 1, space, tiles + number + in_line);
}

vxp_status vxp_cpu_measure_tiles(vxp_engine *engine, const vxp_tile_survey *job,
                                 vxp_noise_tile *tiles)
{
    const vxp_tile_axis *axis = &job->grid.x;
    const int64_t count = vxp_tile_count(job);
    const int64_t in_row = vxp_box_shape(job->tiles).x;
    const int64_t at_once = axis->pitch == vxp_tile_side(axis)
                                ? vxp_min(VXP_RUN_COLUMNS / axis->points, VXP_TILE_RUN)
                                : 1;
    const int64_t runs = vxp_divide_up(in_row, at_once);
    const int threads = vxp_threads_for(engine, count * TILE_COST);
    void *spaces = NULL;
    VXP_TRY(
        vxp_cpu_reserve(engine, VXP_CPU_SCRATCH_WORK, threads, sizeof(vxp_tile_space), &spaces));
#pragma omp parallel num_threads(threads)
    {
        const vxp_float_mode callers = vxp_float_mode_enter();
        vxp_tile_space *space = (vxp_tile_space *)spaces + vxp_thread_number();
#pragma omp for schedule(dynamic, 8)
        for (int64_t run = 0; run < count / in_row * runs; run++) {
            const int64_t start = run % runs * at_once;
            measure_run(engine, job, run / runs * in_row + start,
                        (int)vxp_min(at_once, in_row - start), space, tiles);
        }
        vxp_float_mode_leave(&callers);
    }
    return VXP_OK;
}

static vxp_threshold settle_item(const vxp_noise_settling *job, int64_t item)
{
    const vxp_noise_rule *rule = &job->rule;
    const int64_t count = job->item_tiles;
    const vxp_noise_tile *tiles = job->tiles + item * count;
    vxp_tile_team team;
    vxp_lowest_ranks lowest = {0};
    team.own = (int)vxp_min(count, VXP_SAMPLED_TILES);
    for (int64_t first = 0; first < count; first += VXP_SAMPLED_TILES)
        for (int slot = 0; slot < vxp_min(count - first, VXP_SAMPLED_TILES); slot++) {
            const vxp_noise_tile *tile = &tiles[first + slot];
            const uint64_t rank = vxp_rank_for_sample(tile, first + slot);
            if (first == 0 || rank > team.keys[slot]) {
                team.keys[slot] = rank;
                team.tiles[slot] = tile;
            }
            vxp_offer_lowest(rule, tile, &lowest);
        }
    return vxp_threshold_of_item(job, item, &lowest, vxp_summarise_sample(rule, &team));
}

vxp_status vxp_cpu_settle_noise(vxp_engine *engine, const vxp_noise_settling *job,
                                vxp_threshold *thresholds)
{
#pragma omp parallel if (job->items > 1)                                                           \
    num_threads(vxp_threads_for(engine, job->items * job->item_tiles * TILE_COST / 8))
    {
        const vxp_float_mode callers = vxp_float_mode_enter();
#pragma omp for
        for (int64_t item = 0; item < job->items; item++)
            thresholds[item] = settle_item(job, item);
        vxp_float_mode_leave(&callers);
    }
    return VXP_OK;
}
