/* The method for a small window when many voxels are above the bar: a maximum along x, then y, then
 * z, at one cost whatever the data.
 *
 * A plane of the tile is laid out as one long line, with room between its rows. Along every axis
 * the neighbours are then at fixed distances, however short the rows. The maxima before and after a
 * voxel cover its earlier and its later neighbours, so ties come out right. While it is alive, its
 * own maximum so far is its key. */
#ifndef VXP_CPU_KERNELS_SLIDE_H
#define VXP_CPU_KERNELS_SLIDE_H

#include "cpu/kernels/contest.h"
#include "cpu/kernels/prefetch.h"

#define STEP_WORDS (2048 / KEY_SIZE / WORD) /* that go through x and y while in the L1 cache */
#define WIDEST (2 * VXP_SLIDE_MAX_RADIUS + 1)

/* Places in keys and bits count from the tile's first voxel in a plane. */
typedef struct slider {
    reader in;
    rules by;
    vec bar;
    const vxp_search *search;
    int64_t item;
    lookahead ahead;
    vxp_box box, halo;
    vxp_slide_layout layout;
    char *scratch;
    vxp_sink *sink;
} slider;

ALWAYS_INLINE void fill_keys(lane *keys, int64_t first, int64_t end, vec bar)
{
    do
        vec_store(keys + first, bar);
    while ((first += LANES) < end);
}

/* Returns how many of the `width` voxels from `first` on it took, in whole words. */
ALWAYS_INLINE int64_t read_words(const reader *in, row from, int64_t first, int64_t width,
                                 int64_t ahead, vec bar, lane *keys)
{
    int64_t x = 0;
    for (; x + WORD <= width; x += WORD) {
        prefetch(from.voxels + first + x, ahead, WORD);
#pragma GCC unroll 8
        for (int64_t bit = 0; bit < WORD; bit += LANES)
            vec_store(keys + x + bit, vec_max(inner_keys(in, from, first + x + bit), bar));
    }
    return x;
}

/* Writes a row's keys, and the bar from there to the next row's. */
ALWAYS_INLINE void read_row(const slider *state, const reader *in, int64_t z, int64_t y, lane *keys)
{
    const vec bar = state->bar;
    const row from = row_at(in, z, y);
    const int64_t first = state->box.first.x;
    const int64_t start = state->halo.first.x - first;
    const int64_t end = state->halo.last.x + 1 - first;
    const int64_t ahead = bytes_ahead(&state->ahead, z, y);
    for (int64_t x = start; x < 0; x += LANES) {
        prefetch(from.voxels + first + x, ahead, LANES);
        vec_store(keys + x, vec_max(row_keys(in, from, first + x), bar));
    }
    int64_t x = 0;
    WITH_PLAIN_ROW(in, from, x = read_words(in, from, first, end, ahead, bar, keys));
    for (; x < end; x += LANES) {
        prefetch(from.voxels + first + x, ahead, LANES);
        vec_store(keys + x, vec_max(row_keys(in, from, first + x), bar));
    }
    fill_keys(keys, end, start + state->layout.pitch, bar);
}

static void emit_plane(const slider *state, int64_t z, int64_t first_y, const uint64_t *alive)
{
    const vxp_box box = state->box;
    const int64_t width = vxp_box_shape(box).x;
    int64_t index =
        vxp_batch_index(&state->search->volume, state->item, vxp_int3_of(z, first_y, box.first.x));
    for (int64_t y = first_y; y <= box.last.y; y++, index += state->in.length) {
        const lane *voxels = row_at(&state->in, z, y).voxels + box.first.x;
        const uint64_t place = (uint64_t)((y - box.first.y) * state->layout.pitch);
        const uint64_t *words = alive + place / WORD;
        const unsigned shift = place % WORD;
        vxp_sink_cover(state->sink, index, width);
        for (int64_t x = 0; x < width; x += WORD, words++) {
            uint64_t peaks = words[0] >> shift | words[1] << 1 << (WORD - 1 - shift);
            if (width - x < WORD)
                peaks &= vxp_low_bits((int)(width - x));
            if (peaks != 0)
                vxp_sink_put_word(state->sink, peaks, index + x, voxels + x, KEY_SIZE);
        }
    }
}

static uint64_t *alive_in_plane(const slider *state, int64_t z)
{
    const vxp_slide_layout *layout = &state->layout;
    return (uint64_t *)(state->scratch + layout->alive) + layout->margin +
           z % (state->search->radius.z + 1) * (layout->words + 2 * layout->margin);
}

/* Along x and y. */
static lane *maxima_in_plane(const slider *state, int64_t z)
{
    return (lane *)(state->scratch + state->layout.planes) +
           z % (2 * state->search->radius.z + 1) * state->layout.plane_words * WORD;
}

static axis axis_of(const lane *keys, int64_t radius, int64_t step, lane *maxima,
                    const lane *lines[WIDEST])
{
    for (int64_t i = -radius; i <= radius; i++)
        lines[radius + i] = keys + i * step;
    return (axis){lines + radius, radius, radius, maxima};
}

/* Takes a plane through x and y. An axis with no radius is left out, unless all are. */
static void slide_plane(const slider *state, int64_t z)
{
    const reader in = state->in;
    const vxp_int3 radius = state->search->radius;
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
    memset(alive - layout.margin, 0xff, (size_t)(layout.words + 2 * layout.margin) * sizeof *alive);

    int64_t place = (state->halo.first.y - state->box.first.y) * layout.pitch;
    if (has_x || radius.y > 0)
        fill_keys(keys, -(layout.margin + 1) * WORD, place, state->bar);
    int64_t x_done = -layout.margin;
    int64_t y_done = 0;
    for (int64_t y = state->halo.first.y; y <= state->halo.last.y; y++) {
        read_row(state, &in, z, y, keys + place);
        place += layout.pitch;
        int64_t ready = (place + layout.margin * WORD) / WORD - layout.margin - 1;
        if (y == state->halo.last.y) {
            ready = layout.words + layout.margin;
            fill_keys(keys, place + state->halo.first.x - state->box.first.x,
                      ready * WORD + radius.x, state->bar);
        } else if (ready - x_done < STEP_WORDS) {
            continue;
        }
        if (has_x)
            contest(&state->by, &along_x, alive, x_done, ready);
        x_done = ready;
        if (radius.y > 0)
            contest(&state->by, &along_y, alive, y_done, ready - layout.margin);
        y_done = vxp_max(y_done, ready - layout.margin);
    }
}

/* Takes a plane through z. */
static void finish_plane(const slider *state, int64_t z, uint64_t *alive)
{
    const vxp_int3 radius = state->search->radius;
    const lane *lines[WIDEST];
    const axis along_z = {lines + radius.z, vxp_min(radius.z, z),
                          vxp_min(radius.z, state->halo.last.z - z), NULL};
    for (int64_t i = -along_z.before; i <= along_z.after; i++)
        lines[radius.z + i] = maxima_in_plane(state, z + i);
    /* On noise, one voxel is left of each window in the plane. */
    if (state->by.are_usual && (2 * radius.y + 1) * (2 * radius.x + 1) >= 4 * LANES)
        contest_sparsely(&along_z, alive, state->layout.words);
    else
        contest(&state->by, &along_z, alive, 0, state->layout.words);
}

static void slide(const vxp_search *search, const vxp_tile *tile, int64_t first_y, void *scratch,
                  vxp_sink *sink)
{
    const vxp_volume *volume = &search->volume;
    slider state = {.in = reader_of(volume, tile->item),
                    .by = {vec_range_of(vxp_eligible_keys(search, tile->item)),
                           vec_all((lane)vxp_tie_beats(search->ties, false)),
                           vec_all((lane)vxp_tie_beats(search->ties, true)),
                           search->ties == VXP_TIES_LAST && !volume->keys.weakest_pass},
                    .bar = vec_all(lane_of_key(search->bars[tile->item])),
                    .search = search,
                    .item = tile->item,
                    .box = tile->box,
                    .halo = vxp_box_grow(tile->box, search->radius, volume->shape),
                    .layout = vxp_slide_layout_of(search, vxp_box_shape(tile->box)),
                    .scratch = scratch,
                    .sink = sink};
    state.ahead = lookahead_in(&state.in, state.halo);
    const vxp_int3 first = tile->box.first;
    for (int64_t z = state.halo.first.z; z <= tile->box.last.z + search->radius.z; z++) {
        if (z <= state.halo.last.z)
            slide_plane(&state, z);
        const int64_t ready = z - search->radius.z;
        if (ready < first.z)
            continue;
        uint64_t *alive = alive_in_plane(&state, ready);
        if (search->radius.z > 0)
            finish_plane(&state, ready, alive);
        emit_plane(&state, ready, ready == first.z ? vxp_max(first.y, first_y) : first.y, alive);
    }
}

#endif
