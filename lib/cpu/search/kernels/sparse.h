/* The sparse method, for a small window when few voxels are above the threshold.
 *
 * The work narrows in stages, each dearer than the last and run on less. The prescan lists the
 * vectors that may hold a voxel above the threshold (prescan.h). Each of those is compared, as a
 * vector, with its four neighbours in the plane, which leaves little but the tops of spots. These
 * candidates wait in a queue until the scan has read the last plane of their window, and are then
 * checked against it one by one (direct.h). On thresholded data nearly all the time is the
 * prescan's, which is that of reading the memory.
 *
 * On dense data this would cost a window a voxel. So it keeps an account in cycles: each vector
 * earns what sliding it would have cost, and each stage is charged. When the credit runs out, it
 * gives the rest of the tile to a dense method. */
#ifndef VXP_CPU_SEARCH_KERNELS_SPARSE_H
#define VXP_CPU_SEARCH_KERNELS_SPARSE_H

#include "cpu/search/flood.h"
#include "cpu/search/kernels.h"
#include "cpu/search/kernels/direct.h"
#include "cpu/search/kernels/prescan.h"

/* Rough costs in cycles, and what a vector saves by not sliding. */
#define COST_OF_VECTOR 40
#define COST_OF_CANDIDATE 150
#define COST_OF_WINDOW_ROW 40 /* mostly a miss in the cache */
#define SAVED_BY_VECTOR 20

#define CANDIDATES_AHEAD 4
#define QUEUE_LENGTH ((int64_t)(VXP_SPARSE_BYTES / sizeof(candidate)))

typedef struct sparse_search {
    prescan walk;
    vec_range eligible;
    const vxp_search *search;
    int64_t item;
    int64_t credit; /* cycles left before giving up */
    vxp_thread_buffer *buffer;
    candidate *queue; /* in index order, waiting for the rest of their window to reach the cache */
    int64_t queued;
} sparse_search;

/* The highest of a vector of keys and of those neighbours that are cheap to look at. */
ALWAYS_INLINE vec highest_around(const sparse_search *state, vxp_int3 at, row from, vec keys)
{
    const reader *in = &state->walk.in;
    const vxp_int3 radius = state->search->radius;
    /* A voxel stands in for a neighbour that it does not have. */
    const int64_t left = at.x - (radius.x > 0 && at.x > 0);
    const int64_t right = at.x + (radius.x > 0 && at.x + 1 < in->length);
    const row above = row_at(in, at.z, at.y - (radius.y > 0 && at.y > 0));
    const row below =
        row_at(in, at.z, at.y + (radius.y > 0 && at.y + 1 < state->search->volume.shape.y));
    return vec_max(vec_max(keys, vec_max(row_keys(in, from, left), row_keys(in, from, right))),
                   vec_max(row_keys(in, above, at.x), row_keys(in, below, at.x)));
}

/* Queues the candidates of a vector. False means give up. */
ALWAYS_INLINE bool queue_vector(sparse_search *state, vxp_int3 at)
{
    if (state->credit < 0 || state->queued + LANES > QUEUE_LENGTH)
        return false;
    const row from = row_at(&state->walk.in, at.z, at.y);
    const vec keys = row_keys(&state->walk.in, from, at.x);
    const test lost = test_either(vec_greater(highest_around(state, at, from, keys), keys),
                                  vec_outside(keys, state->eligible));
    for (uint64_t lanes = ~test_bits(lost) & first_lanes(state->walk.box.last.x - at.x + 1);
         lanes != 0; lanes &= lanes - 1) {
        const int i = __builtin_ctzll(lanes);
        state->queue[state->queued++] = (candidate){{at.z, at.y, at.x + i}, key_of_lane(keys[i])};
        state->credit -= COST_OF_CANDIDATE;
    }
    return true;
}

/* Lists the hot vectors of a batch, as prescan_rows() does its stretches. */
static int64_t prescan_vectors(const prescan *walk, int64_t z, int64_t first_y, int64_t last_y,
                               batch_place *hot)
{
    batch_place stretches[BATCH_STRETCHES];
    const int64_t stretch_count = prescan_rows(walk, z, first_y, last_y, stretches);
    const screen filter = walk->filter;
    int64_t count = 0;
    for (int64_t i = 0; i < stretch_count; i++) {
        const batch_place where = stretches[i];
        const vxp_int3 at = voxel_in_batch(walk, z, first_y, where);
        const lane *voxels = row_at(&walk->in, z, at.y).voxels;
        if (at.x + STRETCH - 1 <= walk->box.last.x) {
#pragma GCC unroll 8
            for (int64_t x = 0; x < STRETCH; x += LANES) {
                hot[count] = where + (batch_place)x;
                count += lets_through(filter, voxels + at.x + x, LANES);
            }
        } else {
            for (int64_t x = 0; at.x + x <= walk->box.last.x; x += LANES) {
                hot[count] = where + (batch_place)x;
                count += is_hot(filter, voxels, walk->in.length, at.x + x, LANES);
            }
        }
    }
    return count;
}

/* Queues the candidates of a batch of rows: all of them, or none if it gives up. */
static bool queue_batch(sparse_search *state, int64_t z, int64_t first_y)
{
    const prescan *walk = &state->walk;
    const int64_t rows = vxp_min(walk->batch_rows, walk->box.last.y - first_y + 1);
    const int64_t queued = state->queued;
    state->credit += rows * vxp_divide_up(vxp_box_shape(walk->box).x, LANES) * SAVED_BY_VECTOR;
    batch_place hot[BATCH_STRETCHES * STRETCH / LANES];
    const int64_t count = prescan_vectors(walk, z, first_y, first_y + rows - 1, hot);
    state->credit -= count * COST_OF_VECTOR;
    prefetch_plan next = prefetch_after(walk, z, first_y);
    for (int64_t i = 0; i < count; i++) {
        prefetch_some(&next);
        if (!queue_vector(state, voxel_in_batch(walk, z, first_y, hot[i]))) {
            state->queued = queued;
            return false;
        }
    }
    return true;
}

static void check_candidate(sparse_search *state, const candidate *own)
{
    const vxp_search *search = state->search;
    if (neighbour_beats(search, state->item, own))
        return;
    const vxp_box window = vxp_window(own->voxel, search->radius, search->volume.shape);
    const vxp_int3 shape = vxp_box_shape(window);
    const int64_t cost = shape.z * shape.y * vxp_divide_up(shape.x, LANES) * COST_OF_WINDOW_ROW;
    const bool is_beaten = box_beats(&state->walk.in, search, own, window);
    state->credit -= is_beaten ? cost / 2 : cost;
    if (is_beaten)
        return;
    const vxp_site site = {state->item, own->voxel};
    if (state->buffer->output->flood != NULL && vxp_cpu_is_tied(search, site)) {
        vxp_thread_buffer_put_tied(state->buffer, 1, site);
        return;
    }
    const int64_t index = vxp_batch_index(&search->volume, state->item, own->voxel);
    vxp_thread_buffer_cover(state->buffer, index, 1);
    vxp_thread_buffer_put(state->buffer, index,
                          vxp_voxel_bits(&search->volume, KEY_SIZE, state->item, own->voxel));
}

/* Checks the queued candidates up to this plane. */
static void check_queue(sparse_search *state, int64_t last_z)
{
    int64_t done = 0;
    for (; done < state->queued && state->queue[done].voxel.z <= last_z; done++) {
        const vxp_int3 soon =
            state->queue[vxp_min(done + CANDIDATES_AHEAD, state->queued - 1)].voxel;
        const lane *voxel = row_at(&state->walk.in, soon.z, soon.y).voxels + soon.x;
        for (int64_t z = -1; z <= 1; z++)
            prefetch(voxel, z * state->walk.in.voxels.z_stride, 1);
        check_candidate(state, &state->queue[done]);
    }
    state->queued -= done;
    memmove(state->queue, state->queue + done, (size_t)state->queued * sizeof *state->queue);
}

/* The first row that it left, or the start of the plane after the tile. */
static vxp_int3 search_rows(sparse_search *state, vxp_box box)
{
    vxp_int3 at = box.first;
    for (; at.z <= box.last.z; at.z++, at.y = box.first.y) {
        for (; at.y <= box.last.y; at.y += state->walk.batch_rows) {
            if (!queue_batch(state, at.z, at.y))
                return at;
            if (state->queued > QUEUE_LENGTH / 2)
                check_queue(state, at.z);
        }
        check_queue(state, at.z - state->search->radius.z);
    }
    return at;
}

static vxp_int3 search_sparse(const vxp_search *search, const vxp_tile *tile, void *scratch,
                              vxp_thread_buffer *buffer)
{
    const vxp_int3 shape = vxp_box_shape(tile->box);
    sparse_search state = {
        .walk = {.in = reader_of(&search->volume, tile->item),
                 .filter = screen_of(&search->volume.keys, search->threshold_keys[tile->item])},
        .eligible = vec_range_of(vxp_eligible_keys(search, tile->item)),
        .search = search,
        .item = tile->item,
        /* An advance, so that one bright spot near the start does not end it. */
        .credit = vxp_voxel_count(shape) / LANES / 2,
        .buffer = buffer,
        .queue = scratch};
    prescan_enter(&state.walk, tile->box);
    const vxp_int3 left = search_rows(&state, tile->box);
    check_queue(&state, tile->box.last.z);
    return left;
}

#endif
