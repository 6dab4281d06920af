/* The cell method's pass over the cells: whether each one's best voxel is a peak. */
#ifndef VXP_CPU_KERNELS_JUDGE_H
#define VXP_CPU_KERNELS_JUDGE_H

#include "cpu/cells.h"
#include "cpu/kernels/direct.h"
#include "cpu/kernels/summarise.h"

typedef struct trial {
    const vxp_cells *cells;
    const reader *in;
    int64_t item;
    vxp_int3 at; /* in the grid */
    vxp_cell own;
    vxp_box window;
    vxp_box near; /* the cells that the window may touch */
} trial;

static bool open_cell_beats(const trial *state, vxp_int3 at)
{
    const vxp_search *search = state->cells->search;
    const candidate own = {state->own.voxel, state->own.best};
    const vxp_box box = vxp_cell_box(&state->cells->grid, search->volume.shape, at);
    return box_beats(state->in, search->ties, &own, vxp_box_intersect(box, state->window));
}

/* The verdict of one line of cells. With `settle`, their voxels decide what is open. */
ALWAYS_INLINE vxp_verdict line_verdict(const trial *state, int64_t z, int64_t y, bool settle)
{
    const vxp_cells *cells = state->cells;
    const vxp_ties ties = cells->search->ties;
    const lane harmless = lane_of_key(vxp_tolerated_key(state->own.best, ties, true));
    const lane *bests =
        (const lane *)cells->best + vxp_cell_number(cells, state->item, vxp_int3_of(z, y, 0));
    vxp_verdict worst = VXP_VERDICT_CLEAR;
    for (vxp_int3 at = {z, y, state->near.first.x}; at.x <= state->near.last.x; at.x++) {
        if (bests[at.x] <= harmless ||
            (at.x == state->at.x && y == state->at.y && z == state->at.z))
            continue;
        const vxp_cell other = vxp_cell_read(cells, KEY_SIZE, state->item, at);
        const vxp_verdict verdict = vxp_cell_verdict(&state->own, state->window, ties, &other);
        if (verdict == VXP_VERDICT_BEATEN ||
            (verdict == VXP_VERDICT_OPEN && settle && open_cell_beats(state, at)))
            return VXP_VERDICT_BEATEN;
        if (verdict == VXP_VERDICT_OPEN && !settle)
            worst = VXP_VERDICT_OPEN;
    }
    return worst;
}

ALWAYS_INLINE int64_t next_in_cycle(int64_t at, int64_t first, int64_t last)
{
    return at == last ? first : at + 1;
}

/* Starts from the cell's own line, where a higher voxel most likely lies within the window. */
static vxp_verdict verdict_of_cells(const trial *state, bool settle)
{
    const vxp_box near = state->near;
    vxp_verdict worst = VXP_VERDICT_CLEAR;
    int64_t z = state->at.z;
    do {
        int64_t y = state->at.y;
        do {
            const vxp_verdict verdict = line_verdict(state, z, y, settle);
            if (verdict == VXP_VERDICT_BEATEN)
                return verdict;
            if (verdict == VXP_VERDICT_OPEN)
                worst = verdict;
        } while ((y = next_in_cycle(y, near.first.y, near.last.y)) != state->at.y);
    } while ((z = next_in_cycle(z, near.first.z, near.last.z)) != state->at.z);
    return worst;
}

static bool is_corner(vxp_box box, vxp_int3 voxel)
{
    return ((voxel.z == box.first.z) | (voxel.z == box.last.z)) &
           ((voxel.y == box.first.y) | (voxel.y == box.last.y)) &
           ((voxel.x == box.first.x) | (voxel.x == box.last.x));
}

/* Voxels have left the cache, so they are the last resort, except that a best in a corner suggests
 * a slope or a plateau, which summaries always leave open. */
static bool is_peak(trial *state)
{
    const vxp_search *search = state->cells->search;
    const candidate own = {state->own.voxel, state->own.best};
    const bool in_corner =
        is_corner(vxp_cell_box(&state->cells->grid, search->volume.shape, state->at), own.voxel);
    if (in_corner && neighbour_beats(search, state->item, &own))
        return false;
    state->window = vxp_window(own.voxel, search->radius, search->volume.shape);
    state->near = vxp_cells_near(state->cells, state->at);
    const vxp_verdict verdict = verdict_of_cells(state, false);
    if (verdict != VXP_VERDICT_OPEN)
        return verdict == VXP_VERDICT_CLEAR;
    return verdict_of_cells(state, true) == VXP_VERDICT_CLEAR;
}

static void judge(const vxp_cells *cells, const vxp_tile *strip, void *scratch, vxp_sink *sink)
{
    const vxp_search *search = cells->search;
    const vxp_volume *volume = &search->volume;
    const reader in = reader_of(volume, strip->item);
    const lane bar = lane_of_key(search->bars[strip->item]);
    const int64_t last = strip->box.last.x;
    trial state = {.cells = cells, .in = &in, .item = strip->item, .at = strip->box.first};
    const lane *bests =
        (const lane *)cells->best + vxp_cell_number(cells, state.item, state.at) - state.at.x;
    for (; (state.at.x = next_above(bests, state.at.x, last, bar)) <= last; state.at.x++) {
        state.own = vxp_cell_read(cells, KEY_SIZE, state.item, state.at);
        const bool is_tied = state.own.second == state.own.best;
        if (state.own.best > vxp_peak_ceiling(&volume->keys) ||
            (is_tied && search->ties == VXP_TIES_NONE))
            continue;
        if (is_tied && search->ties == VXP_TIES_ALL)
            vxp_cpu_judge_tied(cells, state.item, state.at, scratch, sink);
        else if (is_peak(&state))
            vxp_sink_put(sink, vxp_batch_index(volume, state.item, state.own.voxel),
                         vxp_voxel_bits(volume, KEY_SIZE, state.item, state.own.voxel));
    }
}

#endif
