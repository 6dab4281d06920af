/* The cell method's pass over the voxels (shared/cells.h): each cell's best key, its second best,
 * and the place of the best.
 *
 * A cell is often narrower than a vector, and to reduce it by itself would waste most lanes. So all
 * the rows of a line of cells are first reduced to one, in whole vectors whatever the cells' width,
 * with a best, a second and a row number for each column. Only that row's columns are then folded
 * into cells, so the scalar work is divided by the number of a cell's rows. Stretches that the
 * prescan finds to be under the threshold are skipped (prescan.h). */
#ifndef VXP_CPU_SEARCH_KERNELS_CELLS_REDUCE_H
#define VXP_CPU_SEARCH_KERNELS_CELLS_REDUCE_H

#include "cpu/search/cells.h"
#include "cpu/search/kernels/prescan.h"

#define WIDE_CELL 16 /* columns that are worth folding in vectors */
#define BLOCK_ROWS 6 /* that are added in registers; more would fall on one set of the L1 cache */

/* A summary of each column of a line of cells, over its rows since the last fold. */
typedef struct columns {
    lane *best, *second;
    lane *row; /* the number of the last that has the best */
} columns;

typedef struct cell_reducer {
    prescan walk;
    const vxp_cells *cells;
    const vxp_tile *strip;
    lane threshold_key;
    lane *scratch;
    uint32_t places[VXP_FOLD_ROWS]; /* where each numbered row starts in its cell */
    int64_t rows;
} cell_reducer;

ALWAYS_INLINE columns columns_of(const cell_reducer *state, int64_t line)
{
    const int64_t pitch = state->cells->column_pitch;
    lane *first = state->scratch + 3 * line * pitch;
    return (columns){first, first + pitch, first + 2 * pitch};
}

static void clear_columns(cell_reducer *state)
{
    const int64_t width = vxp_box_shape(state->walk.box).x;
    for (int64_t line = 0; line < vxp_box_shape(state->strip->box).y; line++) {
        const columns sums = columns_of(state, line);
        for (int64_t x = 0; x < width; x += LANES) {
            vec_store(sums.best + x, vec_all(ABSENT));
            vec_store(sums.second + x, vec_all(ABSENT));
            vec_store(sums.row + x, vec_all(0));
        }
    }
    state->rows = 0;
}

typedef struct column_vector {
    vec best, second, row;
} column_vector;

ALWAYS_INLINE column_vector load_columns(columns sums, int64_t i)
{
    return (column_vector){vec_load(sums.best + i), vec_load(sums.second + i),
                           vec_load(sums.row + i)};
}

ALWAYS_INLINE void store_columns(columns sums, int64_t i, column_vector some)
{
    vec_store(sums.best + i, some.best);
    vec_store(sums.second + i, some.second);
    vec_store(sums.row + i, some.row);
}

ALWAYS_INLINE column_vector with_keys(column_vector some, vec keys, vec number)
{
    return (column_vector){vec_max(some.best, keys), vec_max(some.second, vec_min(some.best, keys)),
                           vec_select(vec_greater(some.best, keys), some.row, number)};
}

/* Adds the columns from `i` up to `end` of some rows, the first of which is `top` and has that
 * `number`. Returns where it stopped, which is less than a pair of vectors before the end. */
ALWAYS_INLINE int64_t add_pairs(const reader *in, row top, int64_t rows, vec number, columns sums,
                                int64_t origin, int64_t i, int64_t end)
{
    for (; i + 2 * LANES <= end; i += 2 * LANES) {
        column_vector left = load_columns(sums, i);
        column_vector right = load_columns(sums, i + LANES);
        vec own_number = number;
        for (int64_t down = 0; down < rows; down++) {
            const row from = row_below(in, top, down);
            left = with_keys(left, inner_keys(in, from, origin + i), own_number);
            right = with_keys(right, inner_keys(in, from, origin + i + LANES), own_number);
            own_number = vec_minus(own_number, vec_all(-1));
        }
        store_columns(sums, i, left);
        store_columns(sums, i + LANES, right);
    }
    return i;
}

/* Adds up to `width` columns of as many as `rows` rows from `at` on, but none of the next line of
 * cells. Returns how many rows. */
ALWAYS_INLINE int64_t add_block(const cell_reducer *state, const reader *in, int64_t first_y,
                                vxp_int3 at, int64_t rows, int64_t width)
{
    const uint32_t height = (uint32_t)state->cells->grid.cell.y;
    const uint32_t down = (uint32_t)(at.y - first_y);
    const columns sums = columns_of(state, down / height);
    const int64_t number = state->rows + down % height;
    const int64_t origin = state->walk.box.first.x;
    const int64_t end = vxp_min(at.x + width, state->walk.box.last.x + 1) - origin;
    const row top = row_at(in, at.z, at.y);
    rows = rows == 1 ? 1 : vxp_min(rows, height - down % height);
    int64_t i = at.x - origin;
    WITH_PLAIN_ROW(in, top,
                   i = add_pairs(in, top, rows, vec_all((lane)number), sums, origin, i, end));
    for (; i < end; i += LANES) {
        column_vector some = load_columns(sums, i);
        for (int64_t y = 0; y < rows; y++)
            some = with_keys(some, row_keys(in, row_at(in, at.z, at.y + y), origin + i),
                             vec_all((lane)(number + y)));
        store_columns(sums, i, some);
    }
    return rows;
}

/* Adds rows of one plane. The first of each line of cells has the number `state->rows`. */
static void add_band(const cell_reducer *state, int64_t z, int64_t first_y, int64_t last_y)
{
    const prescan *walk = &state->walk;
    const reader in = walk->in;
    const int64_t width = vxp_box_shape(walk->box).x;
    for (int64_t y = first_y; y <= last_y; y += walk->batch_rows) {
        const int64_t end = vxp_min(y + walk->batch_rows, last_y + 1);
        batch_place hot[BATCH_STRETCHES];
        const int64_t count = prescan_rows(walk, z, y, end - 1, hot);
        prefetch_plan next = prefetch_after(walk, z, y);
        if (2 * count > (end - y) * vxp_divide_up(width, STRETCH))
            for (vxp_int3 at = {z, y, walk->box.first.x}; at.y < end;)
                at.y += add_block(state, &in, first_y, at, vxp_min(end - at.y, BLOCK_ROWS), width);
        else
            for (int64_t i = 0; i < count; prefetch_some(&next), i++)
                (void)add_block(state, &in, first_y, voxel_in_batch(walk, z, y, hot[i]), 1,
                                STRETCH);
    }
}

/* The first of the keys from `i` to `last` that is above the threshold, or one past `last`. It
 * reads up to a vector further. */
ALWAYS_INLINE int64_t next_above(const lane *keys, int64_t i, int64_t last, lane threshold_key)
{
    if (i <= last && keys[i] > threshold_key)
        return i;
    for (; i <= last; i += LANES) {
        const uint64_t above = test_bits(vec_greater(vec_load(keys + i), vec_all(threshold_key)));
        if (above != 0)
            return i + __builtin_ctzll(above);
    }
    return i;
}

/* The highest of at least LANES keys, leaving out those above `limit`. */
ALWAYS_INLINE lane highest_up_to(const lane *keys, int64_t first, int64_t last, lane limit)
{
    vec highest = vec_all(ABSENT);
    for (int64_t i = first; i <= last; i += LANES) {
        const vec some = vec_load(keys + vxp_min(i, last + 1 - LANES));
        highest = vec_max(highest, vec_select(vec_greater(some, vec_all(limit)), highest, some));
    }
    return vec_highest(highest);
}

typedef struct summary {
    lane best, second;
    uint32_t place;
} summary;

/* Adds column `i` to a cell that starts at column `origin`. No branch, which noise would defeat. */
ALWAYS_INLINE void add_column(const cell_reducer *state, columns sums, int64_t i, int64_t origin,
                              summary *cell)
{
    const lane key = sums.best[i];
    const uint32_t place = state->places[(uint8_t)sums.row[i]] + (uint32_t)(i - origin);
    const uint32_t wins = (key > cell->best) | ((key == cell->best) & (place > cell->place));
    cell->place ^= (cell->place ^ place) & -wins;
    cell->second = lane_max(cell->second, lane_max(sums.second[i], lane_min(cell->best, key)));
    cell->best = lane_max(cell->best, key);
}

/* Adds the columns from `i`, which is above the threshold, to `last`. Of many, only the highest
 * have to go one by one. */
ALWAYS_INLINE void fold_cell(const cell_reducer *state, columns sums, int64_t number,
                             int64_t origin, int64_t i, int64_t last)
{
    lane *const bests = state->cells->best;
    lane *const seconds = state->cells->second;
    summary cell = {bests[number], ABSENT, 0};
    if (cell.best != ABSENT)
        cell = (summary){cell.best, seconds[number], state->cells->places[number]};
    if (last - i + 1 < vxp_max(LANES, WIDE_CELL)) {
        for (; i <= last; i++)
            add_column(state, sums, i, origin, &cell);
    } else {
        const lane under_top = (lane)(highest_up_to(sums.best, i, last, HIGHEST) - 1);
        cell.second = lane_max(cell.second, highest_up_to(sums.best, i, last, under_top));
        for (; (i = next_above(sums.best, i, last, under_top)) <= last; i++)
            add_column(state, sums, i, origin, &cell);
    }
    bests[number] = cell.best;
    seconds[number] = cell.second;
    state->cells->places[number] = cell.place;
}

ALWAYS_INLINE int64_t first_cell(const cell_reducer *state, int64_t line)
{
    const vxp_int3 first = state->strip->box.first;
    return vxp_cell_number(state->cells, state->strip->item,
                           vxp_int3_of(first.z, first.y + line, 0));
}

static void fold_line(const cell_reducer *state, int64_t line)
{
    const columns sums = columns_of(state, line);
    const int64_t width = state->cells->grid.cell.x;
    const int64_t first = state->walk.box.first.x;
    const int64_t last = state->walk.box.last.x - first;
    const int64_t number = first_cell(state, line);
    int64_t cell = state->strip->box.first.x;
    for (int64_t i = 0; (i = next_above(sums.best, i, last, state->threshold_key)) <= last;
         cell++) {
        if (first + i >= (cell + 1) * width)
            cell = (first + i) / width;
        const int64_t end = vxp_min((cell + 1) * width - first, last + 1);
        fold_cell(state, sums, number + cell, cell * width - first, i, end - 1);
        i = end;
    }
}

static void fold(const cell_reducer *state)
{
    for (int64_t line = 0; line < vxp_box_shape(state->strip->box).y; line++)
        fold_line(state, line);
}

/* A band is a whole plane of the box or, if one cell is too high to number its rows, a part. */
static void add_box(cell_reducer *state, vxp_box box)
{
    const int64_t height = state->cells->grid.cell.y;
    const int64_t band = height > VXP_FOLD_ROWS ? VXP_FOLD_ROWS : vxp_box_shape(box).y;
    const int64_t numbers = vxp_min(height, band);
    prescan_enter(&state->walk, box);
    clear_columns(state);
    for (int64_t z = box.first.z; z <= box.last.z; z++) {
        for (int64_t y = box.first.y; y <= box.last.y; y += band) {
            if (state->rows + numbers > VXP_FOLD_ROWS) {
                fold(state);
                clear_columns(state);
            }
            for (int64_t i = 0; i < numbers; i++)
                state->places[state->rows + i] =
                    vxp_cell_place(state->cells, z - box.first.z, y - box.first.y + i);
            add_band(state, z, y, vxp_min(y + band - 1, box.last.y));
            state->rows += numbers;
        }
    }
    fold(state);
}

static void reduce_cells(const vxp_cells *cells, const vxp_tile *strip, void *scratch)
{
    const vxp_search *search = cells->search;
    cell_reducer state; /* no initialiser, since clearing the places would outlast a tiny item */
    state.walk.in = reader_of(&search->volume, strip->item);
    state.walk.filter = screen_of_rivals(&search->volume.keys, search->threshold_keys[strip->item]);
    state.cells = cells;
    state.strip = strip;
    state.threshold_key = lane_of_key(search->threshold_keys[strip->item]);
    state.scratch = scratch;
    for (int64_t line = 0; line < vxp_box_shape(strip->box).y; line++) {
        lane *bests = (lane *)cells->best + first_cell(&state, line) + strip->box.first.x;
        const int64_t count = vxp_box_shape(strip->box).x;
#pragma omp simd
        for (int64_t i = 0; i < count; i++)
            bests[i] = ABSENT;
    }
    vxp_box box = {vxp_cell_box(&cells->grid, search->volume.shape, strip->box.first).first,
                   vxp_cell_box(&cells->grid, search->volume.shape, strip->box.last).last};
    for (const int64_t last = box.last.x; box.first.x <= last; box.first.x += cells->columns) {
        box.last.x = vxp_min(box.first.x + cells->columns - 1, last);
        add_box(&state, box);
    }
}

#endif
