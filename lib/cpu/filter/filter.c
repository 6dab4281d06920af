/* Filters on the CPU: cutting the work into tiles, and giving them to threads.
 *
 * A thread takes a tile through the passes along x, y and z at one go (kernels/tile.c), so the
 * input is read once and the response written once, and what lies between stays in the cache. The
 * price is the halo, which neighbouring tiles each filter again. So tiles are as large as the cache
 * allows, and are cut further only to occupy the threads.
 *
 * The first sweep supposes that there are no holes (voxels that are not finite), and gives up at
 * one. Three more sweeps then fill the holes, filter, and write NaN back; tile.h lists them. */
#include <stdatomic.h>

#include "cpu/bulk.h"
#include "cpu/filter/tile.h"
#include "os/float_mode.h"
#include "shared/cells.h"

#define RING_BYTES (INT64_C(3) << 20) /* the rings of planes aim to stay in the cache */
#define WIDE_ROW 256                  /* long enough to stream, and short enough for L1 */
#define LONG_SIDE 1024
#define TILES_PER_THREAD 4

static vxp_filter_kernel *const kernels[VXP_ISA_COUNT] = {VXP_ISA_TABLE(vxp_filter_tile)};

typedef struct tiling {
    vxp_cell_grid grid; /* of the tiles in an item */
    int64_t tiles;
    int threads;
    int64_t space_size; /* in bytes, for each thread */
    void *spaces;
} tiling;

static vxp_int3 reach_of(const vxp_filtering *job)
{
    return vxp_int3_of(job->z.second.radius, job->y.second.radius, job->x.second.radius);
}

static int64_t fields_of(const vxp_filtering *job)
{
    return vxp_fields_of(job->recipe);
}

static int64_t plane_slots_of(const vxp_filtering *job)
{
    return vxp_plane_slots(job->z.second.radius, job->shape.z);
}

/* Of the box that the tiles cover. */
static vxp_int3 covered_of(const vxp_filtering *job)
{
    const vxp_int3 before = job->skipped_before, after = job->skipped_after;
    return vxp_int3_of(job->shape.z - before.z - after.z, job->shape.y - before.y - after.y,
                       job->shape.x - before.x - after.x);
}

/* The side of equal tiles, each at most `most`, that cover `length`. */
static int64_t even_side(int64_t length, int64_t most)
{
    return vxp_divide_up(length, vxp_divide_up(length, most));
}

static int64_t count_tiles(const vxp_filtering *job, vxp_int3 tile)
{
    return job->items * vxp_voxel_count(vxp_cell_grid_of(covered_of(job), tile).count);
}

/* Halves z or y, whichever adds less halo, until there are enough tiles or halos would take over.
 */
static vxp_int3 share_out(const vxp_filtering *job, vxp_int3 tile, int64_t wanted)
{
    const vxp_int3 reach = reach_of(job);
    while (count_tiles(job, tile) < wanted) {
        const int64_t z_room = tile.z / (2 * reach.z + 1);
        const int64_t y_room = tile.y / (2 * reach.y + 1);
        if (vxp_max(z_room, y_room) < 2)
            break;
        int64_t *side = z_room > y_room ? &tile.z : &tile.y;
        *side = vxp_divide_up(*side, 2);
        if (*side > VXP_FILTER_BAND)
            *side = vxp_round_up(*side, VXP_FILTER_BAND);
    }
    return tile;
}

static vxp_int3 choose_tile(const vxp_filtering *job, int threads)
{
    const vxp_int3 shape = covered_of(job);
    const vxp_int3 reach = reach_of(job);
    const int64_t least_z = vxp_least_tile_side(reach.z, shape.z);
    const int64_t least_y = vxp_least_tile_side(reach.y, shape.y);
    /* Half is left for the ring of rows and the rest. */
    const int64_t ring = vxp_min(RING_BYTES, job->host_scratch / threads / 2);
    const int64_t area = ring / (int64_t)sizeof(float) / fields_of(job) / plane_slots_of(job);
    vxp_int3 tile;
    tile.x = vxp_max(vxp_min(area / least_y, WIDE_ROW), 1);
    tile.x =
        vxp_round_up(even_side(shape.x, vxp_round_up(tile.x, VXP_FILTER_BLOCK)), VXP_FILTER_BLOCK);
    tile.y = even_side(shape.y, vxp_max(vxp_min(area / tile.x, LONG_SIDE), least_y));
    tile.y = vxp_min(vxp_round_up(tile.y, VXP_FILTER_BAND), shape.y);
    tile.z = even_side(shape.z, vxp_max(LONG_SIDE, least_z));
    return share_out(job, tile, threads > 1 ? TILES_PER_THREAD * threads : 1);
}

/* Hands out pieces of a thread's memory. With no memory, it only adds up their sizes. */
typedef struct carver {
    char *memory;
    int64_t used;
} carver;

static void *carve(carver *from, int64_t count, size_t size)
{
    void *piece = from->memory != NULL ? from->memory + from->used : NULL;
    from->used += vxp_round_up(count * (int64_t)size, VXP_CACHE_LINE);
    return piece;
}

static vxp_filter_space carve_space(const vxp_filtering *job, vxp_int3 tile, carver *from)
{
    const vxp_int3 reach = reach_of(job);
    const int64_t line = vxp_round_up(tile.x + 2 * reach.x, VXP_FILTER_BLOCK);
    const int64_t pitch = vxp_tile_pitch(tile.x);
    vxp_filter_space space = {.width = tile.x,
                              .pitch = pitch,
                              .row_slots = vxp_min(2 * reach.y + VXP_FILTER_BAND, job->shape.y),
                              .plane_slots = plane_slots_of(job),
                              .plane_size = (tile.y | 1) * pitch};
    for (int field = 0; field < fields_of(job); field++) {
        space.line[field] = carve(from, line + VXP_FILTER_BLOCK, sizeof(float));
        space.rows[field] = carve(from, space.row_slots * pitch, sizeof(float));
        space.planes[field] = carve(from, space.plane_slots * space.plane_size, sizeof(float));
        space.sums[field] = carve(from, VXP_FILTER_PLANES * pitch, sizeof(float));
    }
    if (fields_of(job) == 1) { /* never used, but offsets are added to them */
        space.planes[1] = space.planes[0];
        space.sums[1] = space.sums[0];
    }
    space.y_places = carve(from, tile.y + 2 * reach.y, sizeof(int64_t));
    space.z_places = carve(from, tile.z + 2 * reach.z, sizeof(int64_t));
    space.line_blocks = line / VXP_FILTER_BLOCK;
    space.line_marks = carve(from, space.line_blocks, sizeof(uint64_t));
    space.marks =
        carve(from, space.plane_slots * tile.y * (tile.x / VXP_FILTER_BLOCK), sizeof(uint64_t));
    space.holes = carve(from, line + 1, sizeof *space.holes);
    return space;
}

static vxp_status plan_tiles(vxp_engine *engine, const vxp_filtering *job, tiling *plan)
{
    const vxp_int3 reach = reach_of(job);
    const int64_t voxels = job->items * vxp_voxel_count(job->shape);
    /* A voxel takes about as long as reading a few bytes, and one more for each tap. */
    const int64_t cost = (int64_t)sizeof(float) + vxp_min(reach.z + reach.y + reach.x, 64);
    plan->threads = vxp_threads_for(engine, voxels * cost);
    plan->grid = vxp_cell_grid_of(covered_of(job), choose_tile(job, plan->threads));
    plan->tiles = count_tiles(job, plan->grid.cell);
    carver measure = {NULL, 0};
    (void)carve_space(job, plan->grid.cell, &measure);
    plan->space_size = measure.used;
    const int64_t with_room = vxp_max(job->host_scratch / plan->space_size, 1);
    plan->threads = (int)vxp_min(plan->threads, vxp_min(plan->tiles, with_room));
    return vxp_cpu_reserve(engine, VXP_CPU_SCRATCH_WORK, plan->threads, (size_t)plan->space_size,
                           &plan->spaces);
}

static void place_tile(const tiling *plan, int64_t number, vxp_filter_tile *tile)
{
    const int64_t per_item = vxp_voxel_count(plan->grid.count);
    const vxp_box box = vxp_cell_box(&plan->grid, covered_of(tile->job),
                                     vxp_voxel_of(plan->grid.count, number % per_item));
    tile->item = number / per_item;
    const vxp_int3 skipped = tile->job->skipped_before;
    tile->first =
        vxp_int3_of(skipped.z + box.first.z, skipped.y + box.first.y, skipped.x + box.first.x);
    tile->size = vxp_box_shape(box);
    tile->space.width = vxp_round_up(tile->size.x, VXP_FILTER_BLOCK);
}

static vxp_status sweep_tiles(vxp_engine *engine, const vxp_filtering *job, vxp_filter_sweep sweep,
                              float *response, bool *finished)
{
    tiling plan;
    VXP_TRY(plan_tiles(engine, job, &plan));
    const int64_t bytes = job->items * vxp_voxel_count(job->shape) * (int64_t)sizeof *response;
    atomic_bool gave_up = false;
#pragma omp parallel num_threads(plan.threads)
    {
        const vxp_float_mode callers = vxp_float_mode_enter();
        carver own = {(char *)plan.spaces + vxp_thread_number() * plan.space_size, 0};
        vxp_filter_tile tile = {.job = job, .sweep = sweep};
        tile.response = response;
        tile.streaming = bytes >= VXP_STREAM_BYTES;
        tile.space = carve_space(job, plan.grid.cell, &own);
#pragma omp for schedule(guided)
        for (int64_t number = 0; number < plan.tiles; number++) {
            if (vxp_is_cancelled(engine))
                continue;
            place_tile(&plan, number, &tile);
            if (!gave_up && !kernels[vxp_cpu_engine_of(engine)->isa](&tile))
                gave_up = true;
        }
        vxp_end_streaming();
        vxp_float_mode_leave(&callers);
    }
    *finished = !gave_up;
    return vxp_check_cancel(engine);
}

/* How many of the skipped voxels have no bearing on the others. */
static vxp_int3 out_of_reach(const vxp_filtering *job, vxp_int3 skipped)
{
    const vxp_int3 reach = reach_of(job);
    return vxp_int3_of(vxp_max(skipped.z - reach.z, 0), vxp_max(skipped.y - reach.y, 0),
                       vxp_max(skipped.x - reach.x, 0));
}

vxp_status vxp_cpu_filter(vxp_engine *engine, const vxp_filtering *job, float *response)
{
    bool finished = false;
    VXP_TRY(sweep_tiles(engine, job, VXP_SWEEP_CLEAN, response, &finished));
    if (finished)
        return VXP_OK;
    vxp_filtering mean = vxp_hole_filtering(job);
    mean.skipped_before = out_of_reach(job, job->skipped_before);
    mean.skipped_after = out_of_reach(job, job->skipped_after);
    VXP_TRY(sweep_tiles(engine, &mean, VXP_SWEEP_FILL, response, &finished));
    VXP_TRY(sweep_tiles(engine, job, VXP_SWEEP_FILLED, response, &finished));
    return sweep_tiles(engine, job, VXP_SWEEP_RESTORE, response, &finished);
}
