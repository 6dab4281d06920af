/* The search for large windows, by the cell method of shared/cells.h.
 *
 * It makes two parallel passes over strips of cells. The first reads every voxel once, and writes
 * each cell's summary to a table (kernels/cells_reduce.h). The second reads that table, and voxels
 * only where it must (kernels/cells_verify.h). The larger the window, the smaller the table, so the
 * time tends to that of one read. This file chooses the shapes: cells as large as still leave work
 * for every thread, and strips that are read in long unbroken pieces. */
#include <stdatomic.h>

#include "cpu/engine.h"
#include "cpu/search/cells.h"
#include "cpu/search/team.h"

#define MAX_CELL_VOXELS (INT64_C(1) << 28) /* a place's three fields then fit in 32 bits */
#define MIN_CUT_VOXELS 4096                /* a smaller cell is not cut for the threads' sake */
#define COLUMN_BYTES 16384                 /* of a row that is reduced at a time */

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
    vxp_int3 cell = {search->radius.z + 1, search->radius.y + 1, search->radius.x + 1};
    while (vxp_voxel_count(cell) > MIN_CUT_VOXELS) {
        const int64_t strip_width = vxp_max(cell.x, vxp_min(columns, volume->shape.x));
        if (cell.z * cell.y * strip_width <= job_voxels &&
            tied_bytes(search, cell) <= vxp_team_spare_bytes(team))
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
    /* In whole vectors, and with one to spare for the last that `verify` reads. */
    const int64_t count =
        (volume->items * vxp_voxel_count(cells->grid.count) / VXP_CACHE_LINE + 2) * VXP_CACHE_LINE;
    VXP_TRY(vxp_cpu_reserve(engine, VXP_CPU_SCRATCH_CELLS, count,
                            2 * (size_t)size + sizeof *cells->places, &cells->best));
    cells->second = (char *)cells->best + count * size;
    cells->places = (uint32_t *)((char *)cells->second + count * size);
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

/* The scratch that it takes to reduce a line of cells. */
static int64_t line_bytes(const vxp_cells *cells)
{
    return 3 * cells->column_pitch * cells->search->volume.keys.size;
}

/* Whole rows where they fit, and then enough lines of cells for each plane to be read in a burst.
 */
static vxp_int3 choose_strip(const vxp_team *team, const vxp_cells *cells)
{
    const vxp_volume *volume = &team->search->volume;
    const vxp_int3 cell = cells->grid.cell;
    if (cells->columns < volume->shape.x)
        return vxp_int3_of(1, 1, vxp_max(1, cells->columns / cell.x));
    const int64_t voxels = vxp_min(VXP_BURST_BYTES / volume->keys.size,
                                   vxp_job_voxels(volume, team->threads) / cell.z);
    const int64_t lines =
        vxp_min(voxels / (cell.y * volume->shape.x),
                vxp_min(vxp_team_spare_bytes(team), VXP_BURST_BYTES) / line_bytes(cells));
    const bool one_line = cell.z == 1 || cell.y > VXP_FOLD_ROWS || lines == 0;
    return vxp_int3_of(1, one_line ? 1 : vxp_min(lines, cells->grid.count.y), cells->grid.count.x);
}

static void reduce_cells(const void *plan, const vxp_tile *strip, void *scratch,
                         vxp_thread_buffer *buffer)
{
    const vxp_cells *cells = plan;
    (void)buffer;
    cells->kernels->reduce_cells(cells, strip, scratch);
}

static void verify(const void *plan, const vxp_tile *strip, void *scratch,
                   vxp_thread_buffer *buffer)
{
    const vxp_cells *cells = plan;
    cells->kernels->verify(cells, strip, scratch, buffer);
}

typedef struct blank_search {
    const vxp_cells *cells;
    atomic_bool *found;
} blank_search;

/* The weakest integer can be a peak only in a cell that has nothing higher. In most data, each
 * cell's first row rules that out. A wide cell may pass for blank, since only its start is read. */
static void find_blank_cell(const void *plan, const vxp_tile *strip, void *scratch,
                            vxp_thread_buffer *buffer)
{
    const blank_search *blanks = plan;
    const vxp_cells *cells = blanks->cells;
    const vxp_volume *volume = &cells->search->volume;
    (void)scratch, (void)buffer;
    for (vxp_int3 at = strip->box.first; at.z <= strip->box.last.z && !*blanks->found;
         at = vxp_next_in_box(strip->box, at)) {
        const vxp_box box = vxp_cell_box(&cells->grid, volume->shape, at);
        bool is_blank = true;
        for (vxp_int3 row = box.first; is_blank && row.z <= box.last.z; row.z++)
            for (row.y = box.first.y; is_blank && row.y <= box.last.y; row.y++)
                is_blank = cells->kernels->above(volume, strip->item, row, box.last.x,
                                                 VXP_WEAKEST_KEY) == 0;
        if (is_blank)
            *blanks->found = true;
    }
}

vxp_status vxp_cpu_search_cells(const vxp_team *team)
{
    const vxp_volume *volume = &team->search->volume;
    vxp_cells cells = plan_cells(team);
    VXP_TRY(reserve_table(team->engine, &cells));
    const vxp_int3 cell = cells.grid.cell;
    const vxp_int3 strip = choose_strip(team, &cells);
    const vxp_tiling strips =
        vxp_tiling_of(volume->items, cells.grid.count, strip,
                      vxp_job_voxels(volume, team->threads) / vxp_voxel_count(cell));
    const int64_t scratch_bytes =
        vxp_max(strip.y * line_bytes(&cells), tied_bytes(team->search, cell));
    if (volume->keys.weakest_pass) {
        atomic_bool found = false;
        VXP_TRY(vxp_team_run(team, &strips, 0, find_blank_cell, &(blank_search){&cells, &found}));
        if (!found)
            return VXP_OK;
    }
    VXP_TRY(vxp_team_run(team, &strips, scratch_bytes, reduce_cells, &cells));
    return vxp_team_run(team, &strips, scratch_bytes, verify, &cells);
}
