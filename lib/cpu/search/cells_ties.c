/* VXP_TIES_ALL in a cell whose best key several voxels have. Each is a peak unless a higher voxel
 * is in reach, but to check them one by one would cost a window each.
 *
 * A cell is no wider than radius + 1, so what a voxel outside it reaches is a box in one of its
 * corners. What survives of a row is therefore one interval. A higher voxel narrows that interval
 * in the farthest row that it reaches, in the table for its corner in z and y; one sweep of each
 * table then passes that on to the rows nearer to the corner.
 *
 * The other cells' best voxels shade first, since their summaries have them. To read their other
 * voxels costs many times as much. So before that, the cell shrinks to the box round the voxels
 * that still stand, which mostly are none, or a few that one summary rules out together. */
#include "cpu/search/cells.h"

#define CORNERS 4

/* From `first` to `last`, counted from the cell's first x. */
typedef struct interval {
    int32_t first, last;
} interval;

typedef struct tied_cell {
    const vxp_cells *cells;
    int64_t item;
    uint64_t key;
    vxp_box box;
    vxp_int3 shape;
    interval *tables; /* by corner, and then by distance from it in z and in y */
    bool is_shaded;   /* whether the tables are in use */
    bool has_rivals;  /* a cell near it has several higher voxels */
} tied_cell;

int64_t vxp_cpu_tied_scratch_bytes(vxp_int3 cell)
{
    return CORNERS * cell.z * cell.y * (int64_t)sizeof(interval);
}

static interval whole_row(const tied_cell *cell)
{
    return (interval){0, (int32_t)cell->shape.x - 1};
}

static void narrow(interval *narrowed, interval by)
{
    narrowed->first = (int32_t)vxp_max(narrowed->first, by.first);
    narrowed->last = (int32_t)vxp_min(narrowed->last, by.last);
}

/* The entry for row (z, y) of the cell, in the table for a corner at its first or last z and y. */
static interval *entry(const tied_cell *cell, bool last_z, bool last_y, int64_t z, int64_t y)
{
    const vxp_int3 shape = cell->shape;
    const int64_t corner = 2 * last_z + last_y;
    return cell->tables + (corner * shape.z + (last_z ? shape.z - 1 - z : z)) * shape.y +
           (last_y ? shape.y - 1 - y : y);
}

/* Rules out what a higher voxel reaches. Returns false if that is the whole cell. */
static bool shade(tied_cell *cell, vxp_int3 voxel)
{
    const vxp_search *search = cell->cells->search;
    const vxp_box reached =
        vxp_box_intersect(vxp_window(voxel, search->radius, search->volume.shape), cell->box);
    const vxp_int3 size = vxp_box_shape(reached);
    if (size.z <= 0 || size.y <= 0 || size.x <= 0)
        return true;
    if (vxp_voxel_count(size) == vxp_voxel_count(cell->shape))
        return false;
    if (!cell->is_shaded)
        for (int64_t i = 0; i < CORNERS * cell->shape.z * cell->shape.y; i++)
            cell->tables[i] = whole_row(cell);
    cell->is_shaded = true;
    const vxp_int3 origin = cell->box.first;
    const bool last_z = reached.first.z != origin.z;
    const bool last_y = reached.first.y != origin.y;
    interval left = whole_row(cell);
    if (reached.first.x == origin.x)
        left.first += (int32_t)size.x;
    else
        left.last -= (int32_t)size.x;
    narrow(entry(cell, last_z, last_y, (last_z ? reached.first.z : reached.last.z) - origin.z,
                 (last_y ? reached.first.y : reached.last.y) - origin.y),
           left);
    return true;
}

/* Shades by the nearest higher voxel of every 64 in another cell's row. That cell is all on
 * one side of this one in x, or in line with it, so the others reach no further. */
static bool shade_by_row(tied_cell *cell, vxp_int3 at, int64_t last)
{
    const vxp_volume *volume = &cell->cells->search->volume;
    for (; at.x <= last; at.x += 64) {
        const uint64_t higher =
            cell->cells->kernels->above(volume, cell->item, at, last, cell->key);
        if (higher == 0)
            continue;
        const int nearest =
            at.x < cell->box.first.x ? 63 - __builtin_clzll(higher) : __builtin_ctzll(higher);
        if (!shade(cell, vxp_int3_of(at.z, at.y, at.x + nearest)))
            return false;
    }
    return true;
}

/* Shades by another cell's best voxel or, with `by_voxels`, by its other higher ones. */
static bool shade_by_cell(tied_cell *cell, vxp_int3 at, bool by_voxels)
{
    const vxp_cells *cells = cell->cells;
    const vxp_volume *volume = &cells->search->volume;
    const int size = volume->keys.size;
    if (vxp_cell_key(cells->best, size, vxp_cell_number(cells, cell->item, at)) <= cell->key)
        return true;
    const vxp_cell other = vxp_cell_read(cells, size, cell->item, at);
    cell->has_rivals |= other.second > cell->key;
    if (!by_voxels)
        return shade(cell, other.voxel);
    if (other.second <= cell->key)
        return true;
    const vxp_box box =
        vxp_box_intersect(vxp_cell_box(&cells->grid, volume->shape, at),
                          vxp_box_grow(cell->box, cells->search->radius, volume->shape));
    for (int64_t z = box.first.z; box.first.x <= box.last.x && z <= box.last.z; z++)
        for (int64_t y = box.first.y; y <= box.last.y; y++)
            if (!shade_by_row(cell, vxp_int3_of(z, y, box.first.x), box.last.x))
                return false;
    return true;
}

static bool shade_by_cells(tied_cell *cell, vxp_box near, bool by_voxels)
{
    for (int64_t z = near.first.z; z <= near.last.z; z++)
        for (int64_t y = near.first.y; y <= near.last.y; y++)
            for (int64_t x = near.first.x; x <= near.last.x; x++)
                if (!shade_by_cell(cell, vxp_int3_of(z, y, x), by_voxels))
                    return false;
    return true;
}

static void sweep(interval *table, vxp_int3 shape)
{
    for (int64_t z = shape.z - 1; z >= 0; z--) {
        for (int64_t y = shape.y - 1; y >= 0; y--) {
            interval *own = table + z * shape.y + y;
            if (y + 1 < shape.y)
                narrow(own, own[1]);
            if (z + 1 < shape.z)
                narrow(own, own[shape.y]);
        }
    }
}

static void sweep_tables(const tied_cell *cell)
{
    for (int corner = 0; cell->is_shaded && corner < CORNERS; corner++)
        sweep(cell->tables + corner * cell->shape.z * cell->shape.y, cell->shape);
}

static interval survivors(const tied_cell *cell, int64_t z, int64_t y)
{
    interval left = whole_row(cell);
    for (int corner = 0; cell->is_shaded && corner < CORNERS; corner++)
        narrow(&left, *entry(cell, corner / 2, corner % 2, z, y));
    return left;
}

/* Starts afresh with the box round the survivors that have the key. Returns false if none has. */
static bool shrink(tied_cell *cell)
{
    const vxp_volume *volume = &cell->cells->search->volume;
    const vxp_int3 origin = cell->box.first;
    vxp_box kept = {vxp_int3_all(INT64_MAX), vxp_int3_all(-1)};
    sweep_tables(cell);
    for (int64_t z = origin.z; z <= cell->box.last.z; z++) {
        for (int64_t y = origin.y; y <= cell->box.last.y; y++) {
            const interval left = survivors(cell, z - origin.z, y - origin.y);
            const int64_t last = origin.x + left.last;
            for (int64_t x = origin.x + left.first; x <= last; x += 64) {
                const uint64_t tied = cell->cells->kernels->above(
                    volume, cell->item, vxp_int3_of(z, y, x), last, cell->key - 1);
                if (tied == 0)
                    continue;
                kept.first = vxp_int3_of(vxp_min(kept.first.z, z), vxp_min(kept.first.y, y),
                                         vxp_min(kept.first.x, x + __builtin_ctzll(tied)));
                kept.last = vxp_int3_of(z, vxp_max(kept.last.y, y),
                                        vxp_max(kept.last.x, x + 63 - __builtin_clzll(tied)));
            }
        }
    }
    if (kept.last.z < 0)
        return false;
    cell->box = kept;
    cell->shape = vxp_box_shape(kept);
    cell->is_shaded = false;
    return true;
}

static void emit_row(const tied_cell *cell, int64_t z, int64_t y, vxp_thread_buffer *buffer)
{
    const vxp_volume *volume = &cell->cells->search->volume;
    const int size = volume->keys.size;
    const interval left = survivors(cell, z, y);
    const vxp_int3 origin = cell->box.first;
    const int64_t last = origin.x + left.last;
    for (vxp_int3 at = {origin.z + z, origin.y + y, origin.x + left.first}; at.x <= last;
         at.x += 64) {
        const uint64_t peaks =
            cell->cells->kernels->above(volume, cell->item, at, last, cell->key - 1);
        if (peaks != 0)
            vxp_thread_buffer_put_word(
                buffer, peaks, vxp_batch_index(volume, cell->item, at),
                vxp_row(&volume->voxels, cell->item, at.z, at.y) + at.x * size, size);
    }
}

void vxp_cpu_verify_tied(const vxp_cells *cells, int64_t item, vxp_int3 at, void *scratch,
                         vxp_thread_buffer *buffer)
{
    const vxp_volume *volume = &cells->search->volume;
    const vxp_box box = vxp_cell_box(&cells->grid, volume->shape, at);
    const uint64_t key = vxp_cell_read(cells, volume->keys.size, item, at).best;
    tied_cell cell = {cells, item, key, box, vxp_box_shape(box), scratch, false, false};
    const vxp_box near = vxp_cells_near(cells, at);
    if (!shade_by_cells(&cell, near, false))
        return;
    if (cell.has_rivals &&
        !(shrink(&cell) && shade_by_cells(&cell, near, false) && shade_by_cells(&cell, near, true)))
        return;
    sweep_tables(&cell);
    for (int64_t z = 0; z < cell.shape.z; z++)
        for (int64_t y = 0; y < cell.shape.y; y++)
            emit_row(&cell, z, y, buffer);
}
