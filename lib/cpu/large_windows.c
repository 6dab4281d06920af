/* The search for large windows, by the method of shared/cells.h. */
#include "cpu/cells.h"
#include "cpu/engine.h"
#include "cpu/team.h"

#define MAX_CELL_VOXELS (INT64_C(1) << 28) /* a place's three fields then fit in 32 bits */
#define MIN_CUT_VOXELS 4096                /* a smaller cell is not cut for the threads' sake */
#define COLUMN_BYTES 8192                  /* three such rows stay in the L1 cache */

static int64_t tied_bytes(const vxp_search *search, vxp_int3 cell)
{
    return search->ties == VXP_TIES_ALL ? vxp_cpu_tied_scratch_bytes(cell) : 0;
}

/* The widest cells that the radius allows, cut down until every thread can have some. */
static vxp_int3 choose_cell(const vxp_team *team, int64_t columns)
{
    const vxp_search *search = team->search;
    const vxp_volume *volume = &search->volume;
    const int64_t job_voxels = vxp_min(vxp_job_voxels(volume, team->threads), MAX_CELL_VOXELS);
    const int64_t spare_bytes = vxp_volume_bytes(volume) / team->threads / 8;
    vxp_int3 cell = {search->radius.z + 1, search->radius.y + 1, search->radius.x + 1};
    while (vxp_voxel_count(cell) > MIN_CUT_VOXELS) {
        const int64_t strip_width = vxp_max(cell.x, vxp_min(columns, volume->shape.x));
        if (cell.z * cell.y * strip_width <= job_voxels && tied_bytes(search, cell) <= spare_bytes)
            break;
        int64_t *side = cell.z >= cell.y ? &cell.z : &cell.y;
        if (*side == 1 || cell.x > vxp_max(columns, *side))
            side = &cell.x;
        *side = vxp_divide_up(*side, 2);
    }
    return cell;
}

static vxp_status reserve_table(vxp_engine *engine, vxp_cells *cells)
{
    const vxp_volume *volume = &cells->search->volume;
    const int64_t size = volume->keys.size;
    /* In whole vectors, and with one to spare for the last that `judge` reads. */
    const int64_t count =
        (volume->items * vxp_voxel_count(cells->grid.count) / VXP_CACHE_LINE + 2) * VXP_CACHE_LINE;
    vxp_buffer *table = &vxp_cpu_engine_of(engine)->scratch[VXP_CPU_SCRATCH_CELLS];
    VXP_TRY(vxp_buffer_reserve(engine, table, count, 2 * (size_t)size + sizeof *cells->places));
    cells->best = table->data;
    cells->second = (char *)table->data + count * size;
    cells->places = (uint32_t *)((char *)table->data + 2 * count * size);
    return VXP_OK;
}

static vxp_cells plan_cells(const vxp_team *team)
{
    const vxp_search *search = team->search;
    const int64_t size = search->volume.keys.size;
    const int64_t columns = vxp_min(COLUMN_BYTES / size, search->volume.shape.x);
    const vxp_int3 cell = choose_cell(team, columns);
    const int y_shift = vxp_bit_width((uint64_t)cell.x - 1);
    return (vxp_cells){.search = search,
                       .kernels = team->kernels,
                       .grid = vxp_cell_grid_of(search->volume.shape, cell),
                       .reach = {vxp_divide_up(search->radius.z, cell.z),
                                 vxp_divide_up(search->radius.y, cell.y),
                                 vxp_divide_up(search->radius.x, cell.x)},
                       .y_shift = y_shift,
                       .z_shift = y_shift + vxp_bit_width((uint64_t)cell.y - 1),
                       .columns = columns,
                       .column_pitch = (columns / VXP_CACHE_LINE + 2) * VXP_CACHE_LINE};
}

static void summarise(const void *plan, const vxp_tile *strip, void *scratch, vxp_sink *sink)
{
    const vxp_cells *cells = plan;
    (void)sink;
    cells->kernels->summarise(cells, strip, scratch);
}

static void judge(const void *plan, const vxp_tile *strip, void *scratch, vxp_sink *sink)
{
    const vxp_cells *cells = plan;
    cells->kernels->judge(cells, strip, scratch, sink);
}

vxp_status vxp_cpu_search_cells(const vxp_team *team)
{
    const vxp_volume *volume = &team->search->volume;
    vxp_cells cells = plan_cells(team);
    VXP_TRY(reserve_table(team->engine, &cells));
    const vxp_int3 cell = cells.grid.cell;
    const int64_t strip_cells =
        cells.columns == volume->shape.x ? cells.grid.count.x : vxp_max(1, cells.columns / cell.x);
    const vxp_tiling strips =
        vxp_tiling_of(volume->items, cells.grid.count, vxp_int3_of(1, 1, strip_cells),
                      vxp_job_voxels(volume, team->threads) / vxp_voxel_count(cell) / 2);
    const int64_t scratch_bytes =
        vxp_max(3 * cells.column_pitch * volume->keys.size, tied_bytes(team->search, cell));
    VXP_TRY(vxp_team_run(team, &strips, scratch_bytes, summarise, &cells));
    return vxp_team_run(team, &strips, scratch_bytes, judge, &cells);
}
