/* The method for a small window when few voxels are above the bar: stream past the others, and
 * check those few directly. It gives up on a tile as soon as sliding would be cheaper. */
#ifndef VXP_CPU_KERNELS_SIFT_H
#define VXP_CPU_KERNELS_SIFT_H

#include "cpu/kernels.h"
#include "cpu/kernels/direct.h"
#include "cpu/kernels/screen.h"

/* Rough costs in cycles, and what sifting a vector saves over sliding. */
#define COST_OF_VECTOR 40
#define COST_OF_CANDIDATE 60
#define COST_OF_WINDOW_ROW 4
#define SAVED_BY_VECTOR 16

#define QUEUE_LENGTH ((int64_t)(VXP_SIFT_BYTES / sizeof(candidate)))

typedef struct sifter {
    reader in;
    screen filter;
    vec_range eligible;
    const vxp_search *search;
    int64_t item, ahead;
    int64_t credit; /* cycles left before giving up */
    vxp_sink *sink;
    candidate *queue; /* in index order, waiting for the rest of their window to reach the cache */
    int64_t queued;
} sifter;

/* The lanes that are eligible, and not lower than a neighbour that is cheap to look at. */
ALWAYS_INLINE uint64_t likely_peaks(const sifter *state, vxp_int3 at, row from, vec keys)
{
    const reader *in = &state->in;
    const vxp_int3 radius = state->search->radius;
    vec around = keys;
    if (radius.x > 0 && at.x > 0)
        around = vec_max(around, row_keys(in, from, at.x - 1));
    if (radius.x > 0 && at.x + 1 < in->length)
        around = vec_max(around, row_keys(in, from, at.x + 1));
    if (radius.y > 0 && at.y > 0)
        around = vec_max(around, row_keys(in, row_at(in, at.z, at.y - 1), at.x));
    if (radius.y > 0 && at.y + 1 < state->search->volume.shape.y)
        around = vec_max(around, row_keys(in, row_at(in, at.z, at.y + 1), at.x));
    return ~test_bits(vec_greater(around, keys) | vec_outside(keys, state->eligible));
}

/* Queues the candidates among a vector's voxels up to `last`. False means give up. */
static bool sift_vector(sifter *state, vxp_int3 at, row from, int64_t last)
{
    state->credit -= COST_OF_VECTOR;
    if (state->credit < 0 || state->queued + LANES > QUEUE_LENGTH)
        return false;
    const vec keys = row_keys(&state->in, from, at.x);
    uint64_t lanes = likely_peaks(state, at, from, keys) & first_lanes(last - at.x + 1);
    for (; lanes != 0; lanes &= lanes - 1) {
        const int i = __builtin_ctzll(lanes);
        state->queue[state->queued++] =
            (candidate){{at.z, at.y, at.x + i}, key_of_lane((lane)keys[i])};
        state->credit -= COST_OF_CANDIDATE;
    }
    return true;
}

/* Queues the candidates of a row from `at` to `last`: all of them, or none if it gives up. */
ALWAYS_INLINE bool sift_row(sifter *state, vxp_int3 at, int64_t last)
{
    const reader *in = &state->in;
    const row from = row_at(in, at.z, at.y);
    const int64_t queued = state->queued;
    state->credit += (last - at.x + 1) * SAVED_BY_VECTOR / LANES;
    while ((at.x = skip_quiet(&state->filter, in, from, at.x, last, state->ahead)) <= last) {
        for (const int64_t end = vxp_min(at.x + STRETCH, last + 1); at.x < end; at.x += LANES) {
            if (!is_quiet(&state->filter, in, from, at.x, 1) &&
                !sift_vector(state, at, from, last)) {
                state->queued = queued;
                return false;
            }
        }
    }
    return true;
}

static void check_candidate(sifter *state, const candidate *own)
{
    const vxp_search *search = state->search;
    if (neighbour_beats(search, state->item, own))
        return;
    const vxp_box window = vxp_window(own->voxel, search->radius, search->volume.shape);
    const vxp_int3 shape = vxp_box_shape(window);
    state->credit -= shape.z * shape.y * vxp_divide_up(shape.x, LANES) * COST_OF_WINDOW_ROW;
    if (box_beats(&state->in, search->ties, own, window))
        return;
    const int64_t index = vxp_batch_index(&search->volume, state->item, own->voxel);
    vxp_sink_cover(state->sink, index, 1);
    vxp_sink_put(state->sink, index,
                 vxp_voxel_bits(&search->volume, KEY_SIZE, state->item, own->voxel));
}

/* Checks the queued candidates up to this plane. */
static void check_queue(sifter *state, int64_t last_z)
{
    int64_t done = 0;
    while (done < state->queued && state->queue[done].voxel.z <= last_z)
        check_candidate(state, &state->queue[done++]);
    state->queued -= done;
    memmove(state->queue, state->queue + done, (size_t)state->queued * sizeof *state->queue);
}

/* The first row that it left, or the start of the plane after the tile. */
static vxp_int3 sift_rows(sifter *state, vxp_box box)
{
    vxp_int3 at = box.first;
    for (; at.z <= box.last.z; at.z++, at.y = box.first.y) {
        for (; at.y <= box.last.y; at.y++) {
            if (!sift_row(state, at, box.last.x))
                return at;
            if (state->queued > QUEUE_LENGTH / 2)
                check_queue(state, at.z);
        }
        check_queue(state, at.z - state->search->radius.z);
    }
    return at;
}

static vxp_int3 sift(const vxp_search *search, const vxp_tile *tile, void *scratch, vxp_sink *sink)
{
    const vxp_int3 shape = vxp_box_shape(tile->box);
    sifter state = {.in = reader_of(&search->volume, tile->item),
                    .filter = screen_of(&search->volume.keys, search->bars[tile->item]),
                    .eligible = vec_range_of(vxp_eligible_keys(search, tile->item)),
                    .search = search,
                    .item = tile->item,
                    /* An advance, so that one bright spot near the start does not end it. */
                    .credit = vxp_voxel_count(shape) / LANES / 2,
                    .sink = sink,
                    .queue = scratch};
    state.ahead = lookahead(&state.in, shape.x);
    const vxp_int3 left = sift_rows(&state, tile->box);
    check_queue(&state, tile->box.last.z);
    return left;
}

#endif
