/* The cell method's pass over the cells (shared/cells.h): whether each one's best voxel is a peak.
 *
 * The cheapest tests come first. A vector comparison skips the cells under the threshold, and the
 * six cells that share a face settle most others (cells_faces.h). For the rest, the best keys of
 * all the cells near give a word with a bit for each rival, and only those summaries are read.
 * Voxels, which have left the cache, are read last, in the cells that a summary leaves open. Cells
 * wait in a short queue while their summaries are prefetched. */
#ifndef VXP_CPU_SEARCH_KERNELS_CELLS_VERIFY_H
#define VXP_CPU_SEARCH_KERNELS_CELLS_VERIFY_H

#include "cpu/search/kernels/cells_faces.h"
#include "cpu/search/kernels/direct.h"

#define BLOCK 4           /* cells a side whose bits share a word, in C order */
#define CELLS_AT_ONCE 256 /* cells of a line, at a time */
#define MOST_PENDING 128

typedef struct cell_check {
    const vxp_cells *cells;
    const reader *in;
    int64_t item;
    vxp_int3 at; /* in the grid */
    vxp_cell own;
    vxp_box window;
} cell_check;

ALWAYS_INLINE vxp_int3 cell_of_bit(vxp_int3 first, uint64_t bits)
{
    const unsigned bit = (unsigned)__builtin_ctzll(bits);
    return vxp_int3_of(first.z + bit / (BLOCK * BLOCK), first.y + bit / BLOCK % BLOCK,
                       first.x + bit % BLOCK);
}

/* The other cells of a block that have something as high as could beat the candidate. */
ALWAYS_INLINE uint64_t rivals_in(const cell_check *state, vxp_box block)
{
    const vxp_cells *cells = state->cells;
    const vec harmless =
        vec_all(lane_of_key(vxp_tolerated_key(state->own.best, cells->search->ties, true)));
    const vxp_int3 shape = vxp_box_shape(block);
    const lane *first =
        (const lane *)cells->best + vxp_cell_number(cells, state->item, block.first);
    uint64_t rivals = 0;
    for (int64_t z = 0; z < shape.z; z++) {
        for (int64_t y = 0; y < shape.y; y++) {
            const lane *bests = first + (z * cells->grid.count.y + y) * cells->grid.count.x;
            uint64_t line = 0;
            for (int64_t x = 0; x < BLOCK; x += LANES)
                line |= test_bits(vec_greater(vec_load(bests + x), harmless)) << x;
            rivals |= (line & ((1U << shape.x) - 1)) << (z * BLOCK + y) * BLOCK;
        }
    }
    if (vxp_box_contains(block, state->at)) {
        const vxp_int3 own = vxp_box_shape((vxp_box){block.first, state->at});
        rivals &= ~(UINT64_C(1) << (((own.z - 1) * BLOCK + own.y - 1) * BLOCK + own.x - 1));
    }
    return rivals;
}

/* Voxels have left the cache, so they are read only once every summary has been compared. */
static bool block_beats(const cell_check *state, vxp_box block)
{
    const vxp_cells *cells = state->cells;
    const vxp_search *search = cells->search;
    uint64_t open = 0;
    for (uint64_t rivals = rivals_in(state, block); rivals != 0; rivals &= rivals - 1) {
        const vxp_cell other =
            vxp_cell_read(cells, KEY_SIZE, state->item, cell_of_bit(block.first, rivals));
        const vxp_verdict verdict =
            vxp_cell_verdict(&state->own, state->window, search->ties, &other);
        if (verdict == VXP_VERDICT_BEATEN)
            return true;
        open |= (uint64_t)(verdict == VXP_VERDICT_OPEN) << __builtin_ctzll(rivals);
    }
    const candidate own = {state->own.voxel, state->own.best};
    for (; open != 0; open &= open - 1) {
        const vxp_box box =
            vxp_cell_box(&cells->grid, search->volume.shape, cell_of_bit(block.first, open));
        if (box_beats(state->in, search, &own, vxp_box_intersect(box, state->window)))
            return true;
    }
    return false;
}

/* One block holds all the cells near, unless they were cut smaller than the radius allows. */
static bool cells_beat(const cell_check *state)
{
    const vxp_box near = vxp_cells_near(state->cells, state->at);
    for (int64_t z = near.first.z; z <= near.last.z; z += BLOCK) {
        for (int64_t y = near.first.y; y <= near.last.y; y += BLOCK) {
            for (int64_t x = near.first.x; x <= near.last.x; x += BLOCK) {
                const vxp_box block = {{z, y, x}, {z + BLOCK - 1, y + BLOCK - 1, x + BLOCK - 1}};
                if (block_beats(state, vxp_box_intersect(block, near)))
                    return true;
            }
        }
    }
    return false;
}

static bool is_corner(vxp_box box, vxp_int3 voxel)
{
    return ((voxel.z == box.first.z) | (voxel.z == box.last.z)) &
           ((voxel.y == box.first.y) | (voxel.y == box.last.y)) &
           ((voxel.x == box.first.x) | (voxel.x == box.last.x));
}

/* A best in a corner suggests a slope or a plateau, which summaries always leave open. */
static bool is_peak(cell_check *state)
{
    const vxp_search *search = state->cells->search;
    const candidate own = {state->own.voxel, state->own.best};
    const bool in_corner =
        is_corner(vxp_cell_box(&state->cells->grid, search->volume.shape, state->at), own.voxel);
    if (in_corner && neighbour_beats(search, state->item, &own))
        return false;
    state->window = vxp_window(own.voxel, search->radius, search->volume.shape);
    return !cells_beat(state);
}

/* From the key where that tells, which spares a miss in the cache. It does not for -0. */
ALWAYS_INLINE uint64_t bits_of_best(const cell_check *state)
{
    const vxp_volume *volume = &state->cells->search->volume;
    if (volume->keys.weakest_pass || state->own.best == vxp_sign_bit(KEY_SIZE))
        return vxp_voxel_bits(volume, KEY_SIZE, state->item, state->own.voxel);
    return vxp_key_element(&volume->keys, state->own.best);
}

ALWAYS_INLINE void verify_cell(cell_check *state, void *scratch, vxp_thread_buffer *buffer)
{
    const vxp_search *search = state->cells->search;
    const vxp_volume *volume = &search->volume;
    state->own = vxp_cell_read(state->cells, KEY_SIZE, state->item, state->at);
    const bool is_tied = state->own.second == state->own.best;
    if (state->own.best > vxp_peak_ceiling(&volume->keys) ||
        (is_tied && search->ties == VXP_TIES_NONE))
        return;
    if (is_tied && search->ties == VXP_TIES_ALL)
        vxp_cpu_verify_tied(state->cells, state->item, state->at, scratch, buffer);
    else if (is_peak(state))
        vxp_thread_buffer_put(buffer, vxp_batch_index(volume, state->item, state->own.voxel),
                              bits_of_best(state));
}

/* Cells that wait for their summaries to reach the cache. */
typedef struct pending {
    vxp_int3 cells[MOST_PENDING + LANES];
    int64_t count;
    bool tries_faces; /* it only saves time, so the latest line may decide for all */
} pending;

static void verify_pending(cell_check *state, pending *waiting, void *scratch,
                           vxp_thread_buffer *buffer)
{
    for (int64_t i = 0; i < waiting->count; i++) {
        state->at = waiting->cells[i];
        if (!waiting->tries_faces || !loses_at_a_face(state->cells, state->item, state->at))
            verify_cell(state, scratch, buffer);
    }
    waiting->count = 0;
}

/* Enters those of `count` cells of a line that may hold a peak. */
ALWAYS_INLINE void enter_cells(cell_check *state, vxp_int3 first, int64_t count, pending *waiting,
                               void *scratch, vxp_thread_buffer *buffer)
{
    const vxp_cells *cells = state->cells;
    const lane threshold_key = lane_of_key(cells->search->threshold_keys[state->item]);
    const int64_t number = vxp_cell_number(cells, state->item, first);
    const int64_t plane = cells->grid.count.y * cells->grid.count.x;
    const lane *bests = (const lane *)cells->best + number;
    lane unbeaten[CELLS_AT_ONCE + LANES];
    /* With VXP_TIES_ALL, a cell's other voxels may stand where its best does not. */
    const bool has_faces = cells->search->ties != VXP_TIES_ALL;
    const bool is_crowded = bests[0] > threshold_key && bests[count - 1] > threshold_key;
    if (has_faces && is_crowded) {
        list_unbeaten(cells, state->item, first, count, unbeaten);
        bests = unbeaten;
    }
    waiting->tries_faces = has_faces && !is_crowded;
    for (int64_t x = 0; x < count; x += LANES) {
        uint64_t left = test_bits(vec_greater(vec_load(bests + x), vec_all(threshold_key))) &
                        first_lanes(count - x);
        for (; left != 0; left &= left - 1) {
            const int64_t i = x + __builtin_ctzll(left);
            prefetch((const lane *)cells->second + number + i, 0, 1);
            prefetch((const lane *)(cells->places + number + i), 0, 1);
            prefetch((const lane *)(cells->places + number + i),
                     plane * (int64_t)sizeof *cells->places, 1);
            waiting->cells[waiting->count++] = vxp_int3_of(first.z, first.y, first.x + i);
        }
        if (waiting->count >= MOST_PENDING)
            verify_pending(state, waiting, scratch, buffer);
    }
}

static void verify(const vxp_cells *cells, const vxp_tile *strip, void *scratch,
                   vxp_thread_buffer *buffer)
{
    const reader in = reader_of(&cells->search->volume, strip->item);
    const vxp_box box = strip->box;
    cell_check state = {.cells = cells, .in = &in, .item = strip->item};
    pending waiting;
    waiting.count = 0;
    for (int64_t y = box.first.y; y <= box.last.y; y++)
        for (int64_t x = box.first.x; x <= box.last.x; x += CELLS_AT_ONCE)
            enter_cells(&state, vxp_int3_of(box.first.z, y, x),
                        vxp_min(CELLS_AT_ONCE, box.last.x - x + 1), &waiting, scratch, buffer);
    verify_pending(&state, &waiting, scratch, buffer);
}

#endif
