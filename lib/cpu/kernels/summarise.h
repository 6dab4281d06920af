/* The cell method's pass over the voxels.
 *
 * The rows of a line of cells are first reduced to one, in vectors, whatever the cells' width. Only
 * that row's columns are then folded into cells. */
#ifndef VXP_CPU_KERNELS_SUMMARISE_H
#define VXP_CPU_KERNELS_SUMMARISE_H

#include "cpu/cells.h"
#include "cpu/kernels/screen.h"

#define FOLD_ROWS 256 /* as many as the narrowest lane can number */

/* A summary of each column over the rows since the last fold. */
typedef struct columns {
    lane *best, *second;
    lane *row;                  /* the number of the last that has the best */
    uint32_t places[FOLD_ROWS]; /* where each row starts in its cell */
    int rows;
    int64_t first, last; /* the x that they span */
} columns;

typedef struct summariser {
    reader in;
    screen filter;
    const vxp_cells *cells;
    lane bar;
    int64_t line; /* the number of the cell at x = 0 */
    int64_t ahead;
    columns sums;
} summariser;

static void clear_columns(columns *sums)
{
    lane *best = sums->best;
    lane *second = sums->second;
    for (int64_t x = 0, last = sums->last - sums->first; x <= last; x += LANES) {
        vec_store(best + x, vec_all(ABSENT));
        vec_store(second + x, vec_all(ABSENT));
        vec_store(sums->row + x, vec_all(0));
    }
    sums->rows = 0;
}

ALWAYS_INLINE void add_row(summariser *state, int64_t z, int64_t y)
{
    const reader in = state->in;
    const screen filter = state->filter;
    const row from = row_at(&in, z, y);
    const int64_t first = state->sums.first;
    const int64_t last = state->sums.last;
    lane *const bests = state->sums.best;
    lane *const seconds = state->sums.second;
    lane *const rows = state->sums.row;
    const vec number = vec_all((lane)state->sums.rows);
    for (int64_t x = first; (x = skip_quiet(&filter, &in, from, x, last, state->ahead)) <= last;) {
        for (const int64_t end = vxp_min(x + STRETCH, last + 1); x < end; x += LANES) {
            const int64_t i = x - first;
            const vec keys = row_keys(&in, from, x);
            const vec best = vec_load(bests + i);
            vec_store(seconds + i, vec_max(vec_load(seconds + i), vec_min(best, keys)));
            vec_store(rows + i, vec_select(vec_greater(best, keys), vec_load(rows + i), number));
            vec_store(bests + i, vec_max(best, keys));
        }
    }
}

/* Adds the columns from `x` to `last` to the cell that they lie in, which starts at `origin`. */
ALWAYS_INLINE void fold_cell(const summariser *state, int64_t cell, int64_t origin, int64_t x,
                             int64_t last)
{
    const columns *sums = &state->sums;
    lane *const bests = state->cells->best;
    lane *const seconds = state->cells->second;
    const bool is_new = bests[cell] == ABSENT;
    lane best = bests[cell];
    lane second = (lane)(is_new ? ABSENT : seconds[cell]);
    uint32_t place = is_new ? 0 : state->cells->places[cell];
    for (; x <= last; x++) {
        const int64_t i = x - sums->first;
        const lane key = sums->best[i];
        const uint32_t at = sums->places[(uint8_t)sums->row[i]] + (uint32_t)(x - origin);
        /* Without branches, which noise would defeat. */
        const uint32_t wins = (key > best) | ((key == best) & (at > place));
        place ^= (place ^ at) & -wins;
        second = lane_max(second, lane_max(sums->second[i], lane_min(best, key)));
        best = lane_max(best, key);
    }
    bests[cell] = best;
    seconds[cell] = second;
    state->cells->places[cell] = place;
}

/* The first of the keys from `i` to `last` that is above the bar, or one past `last`. It reads up
 * to a vector further. */
ALWAYS_INLINE int64_t next_above(const lane *keys, int64_t i, int64_t last, lane bar)
{
    if (i <= last && keys[i] > bar)
        return i;
    for (; i <= last; i += LANES) {
        const uint64_t above = test_bits(vec_greater(vec_load(keys + i), vec_all(bar)));
        if (above != 0)
            return i + __builtin_ctzll(above);
    }
    return i;
}

static void fold(summariser *state)
{
    const columns *sums = &state->sums;
    const int64_t width = state->cells->grid.cell.x;
    const int64_t last = sums->last - sums->first;
    int64_t cell = sums->first / width;
    for (int64_t i = 0; (i = next_above(sums->best, i, last, state->bar)) <= last; cell++) {
        const int64_t x = sums->first + i;
        if (x >= (cell + 1) * width)
            cell = x / width;
        const int64_t end = vxp_min((cell + 1) * width, sums->last + 1);
        fold_cell(state, state->line + cell, cell * width, x, end - 1);
        i = end - sums->first;
    }
}

static void add_rows(summariser *state, vxp_box box)
{
    columns *sums = &state->sums;
    clear_columns(sums);
    for (int64_t z = box.first.z; z <= box.last.z; z++) {
        for (int64_t y = box.first.y; y <= box.last.y; y++) {
            if (sums->rows == FOLD_ROWS) {
                fold(state);
                clear_columns(sums);
            }
            sums->places[sums->rows] =
                vxp_cell_place(state->cells, z - box.first.z, y - box.first.y);
            add_row(state, z, y);
            sums->rows++;
        }
    }
    fold(state);
}

static void summarise(const vxp_cells *cells, const vxp_tile *strip, void *scratch)
{
    const vxp_search *search = cells->search;
    const vxp_box box = {vxp_cell_box(&cells->grid, search->volume.shape, strip->box.first).first,
                         vxp_cell_box(&cells->grid, search->volume.shape, strip->box.last).last};
    const int64_t first_cell = vxp_cell_number(cells, strip->item, strip->box.first);
    summariser state; /* no initialiser, since clearing the places would outlast a tiny item */
    state.in = reader_of(&search->volume, strip->item);
    /* Keys over the ceiling cannot be peaks, but the cells must know of them. */
    state.filter = search->volume.keys.weakest_pass
                       ? (screen){vec_all(0), vec_all(ABSENT)}
                       : screen_of(&search->volume.keys, search->bars[strip->item]);
    state.cells = cells;
    state.bar = lane_of_key(search->bars[strip->item]);
    state.line = first_cell - strip->box.first.x;
    state.ahead = lookahead(&state.in, vxp_box_shape(box).x);
    state.sums.best = scratch;
    state.sums.second = state.sums.best + cells->column_pitch;
    state.sums.row = state.sums.second + cells->column_pitch;
    lane *const bests = (lane *)cells->best + first_cell;
    for (int64_t i = 0, count = vxp_box_shape(strip->box).x; i < count; i++)
        bests[i] = ABSENT;
    for (int64_t x = box.first.x; x <= box.last.x; x += cells->columns) {
        state.sums.first = x;
        state.sums.last = vxp_min(x + cells->columns - 1, box.last.x);
        add_rows(&state, box);
    }
}

#endif
