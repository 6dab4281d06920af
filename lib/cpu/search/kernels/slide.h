/* The sliding maximum, for a small window when many voxels are above the threshold.
 *
 * The maximum over a box is separable: take it along x, then of those along y, then of those along
 * z. So a voxel costs the sum of the window's sides and not their product, whatever the data. Each
 * voxel has a bit, "alive", which is cleared on the first axis where a neighbour's maximum beats
 * it. While it is alive, its own maximum so far is its key. The maxima before and after it are kept
 * apart, and cover its earlier and its later neighbours, so ties come out right at no further cost.
 * For flooding, a second bit says that no earlier neighbour is equal either.
 *
 * The tile is swept along z, and the input is read once. Rows go through x and y while they are in
 * the L1 cache, and a ring of 2 * radius.z + 1 planes of maxima stays in L2. With the layout of
 * key_planes.h, one loop serves all three axes (slide_axis.h). */
#ifndef VXP_CPU_SEARCH_KERNELS_SLIDE_H
#define VXP_CPU_SEARCH_KERNELS_SLIDE_H

#include "cpu/search/kernels/slide_axis.h"

#define STEP_WORDS (2048 / KEY_SIZE / WORD) /* that go through x and y while in the L1 cache */
#define WIDEST (2 * VXP_KEY_PLANE_MAX_RADIUS + 1)

typedef struct slide_search {
    key_planes tile;
    rules by;
    vxp_slide_layout layout;
    char *scratch;
} slide_search;

static uint64_t *alive_in_plane(const slide_search *state, int64_t z)
{
    const vxp_slide_layout *layout = &state->layout;
    return (uint64_t *)(state->scratch + layout->alive) + layout->margin +
           z % (state->tile.search->radius.z + 1) * (layout->words + 2 * layout->margin);
}

/* Along x and y. */
static lane *maxima_in_plane(const slide_search *state, int64_t z)
{
    return (lane *)(state->scratch + state->layout.planes) +
           z % (2 * state->tile.search->radius.z + 1) * state->layout.plane_words * WORD;
}

static axis axis_of(const lane *keys, int64_t radius, int64_t step, lane *maxima,
                    const lane *lines[WIDEST])
{
    for (int64_t i = -radius; i <= radius; i++)
        lines[radius + i] = keys + i * step;
    return (axis){lines + radius, radius, radius, maxima};
}

/* Takes a plane through x and y. An axis with no radius is left out, unless all are. */
static void slide_plane(const slide_search *state, int64_t z)
{
    const reader in = state->tile.in;
    const vxp_int3 radius = state->tile.search->radius;
    const vxp_slide_layout layout = state->layout;
    const bool has_x = radius.x > 0 || radius.y + radius.z == 0;
    lane *after_y = radius.z > 0 ? maxima_in_plane(state, z) : NULL;
    lane *after_x = radius.y > 0 ? (lane *)(state->scratch + layout.lines) : after_y;
    lane *keys = has_x ? (lane *)(state->scratch + layout.keys) : after_x;
    const lane *lines[2][WIDEST];
    const axis along_x = axis_of(keys, radius.x, 1, after_x, lines[0]);
    const axis along_y =
        axis_of(radius.y > 0 ? after_x : keys, radius.y, layout.pitch, after_y, lines[1]);
    uint64_t *alive = alive_in_plane(state, z);
    const size_t alive_bytes = (size_t)(layout.words + 2 * layout.margin) * sizeof *alive;
    memset(alive - layout.margin, 0xff, alive_bytes);
    if (layout.alone != 0)
        memset(alive - layout.margin + layout.alone, 0xff, alive_bytes);

    int64_t place = (state->tile.halo.first.y - state->tile.box.first.y) * layout.pitch;
    if (has_x || radius.y > 0)
        fill_keys(keys, -(layout.margin + 1) * WORD, place, state->tile.threshold_key);
    int64_t x_done = -layout.margin;
    int64_t y_done = 0;
    for (int64_t y = state->tile.halo.first.y; y <= state->tile.halo.last.y; y++) {
        read_row(&state->tile, &in, z, y, keys + place);
        place += layout.pitch;
        int64_t ready = (place + layout.margin * WORD) / WORD - layout.margin - 1;
        if (y == state->tile.halo.last.y) {
            ready = layout.words + layout.margin;
            fill_keys(keys, place + state->tile.halo.first.x - state->tile.box.first.x,
                      ready * WORD + radius.x, state->tile.threshold_key);
        } else if (ready - x_done < STEP_WORDS) {
            continue;
        }
        if (has_x)
            slide_axis(&state->by, &along_x, alive, x_done, ready);
        x_done = ready;
        if (radius.y > 0)
            slide_axis(&state->by, &along_y, alive, y_done, ready - layout.margin);
        y_done = vxp_max(y_done, ready - layout.margin);
    }
}

/* Takes a plane through z. */
static void finish_plane(const slide_search *state, int64_t z, uint64_t *alive)
{
    const vxp_int3 radius = state->tile.search->radius;
    const lane *lines[WIDEST];
    const axis along_z = {lines + radius.z, vxp_min(radius.z, z),
                          vxp_min(radius.z, state->tile.halo.last.z - z), NULL};
    for (int64_t i = -along_z.before; i <= along_z.after; i++)
        lines[radius.z + i] = maxima_in_plane(state, z + i);
    slide_axis(&state->by, &along_z, alive, 0, state->layout.words);
}

static void slide(const vxp_search *search, const vxp_tile *tile, int64_t first_y, void *scratch,
                  vxp_thread_buffer *buffer)
{
    const vxp_slide_layout layout = vxp_slide_layout_of(search, vxp_box_shape(tile->box));
    const slide_search state = {key_planes_of(search, tile, first_y, layout.pitch, buffer),
                                {vec_range_of(vxp_eligible_keys(search, tile->item)),
                                 vec_all((lane)vxp_tie_beats(search->ties, false)),
                                 vec_all((lane)vxp_tie_beats(search->ties, true)),
                                 search->ties == VXP_TIES_LAST && !search->volume.keys.weakest_pass,
                                 layout.alone},
                                layout,
                                scratch};
    const vxp_box halo = state.tile.halo;
    for (int64_t z = halo.first.z; z <= tile->box.last.z + search->radius.z; z++) {
        if (z <= halo.last.z)
            slide_plane(&state, z);
        const int64_t ready = z - search->radius.z;
        if (ready < tile->box.first.z)
            continue;
        uint64_t *alive = alive_in_plane(&state, ready);
        if (search->radius.z > 0)
            finish_plane(&state, ready, alive);
        emit_plane(&state.tile, ready, alive, layout.alone != 0 ? alive + layout.alone : NULL);
    }
}

#endif
