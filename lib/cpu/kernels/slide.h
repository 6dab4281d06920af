/* The method for a small window when many voxels are above the bar: a maximum along x, then y, then
 * z, at one cost whatever the data.
 *
 * Each voxel has a bit that says it is still alive. Along each axis it must hold its own against
 * the maxima before and after it, which between them cover its earlier and its later neighbours, so
 * ties come out right. While it is alive, its own maximum so far is its key. */
#ifndef VXP_CPU_KERNELS_SLIDE_H
#define VXP_CPU_KERNELS_SLIDE_H

#include "cpu/kernels.h"
#include "cpu/kernels/prefetch.h"

#define WORD VXP_SLIDE_WORD
#define GROUP (WORD / LANES < 4 ? WORD / LANES : 4) /* vectors in an inner loop */

/* The latest 2 * radius + 1 lines or planes. Each is listed twice, so no window wraps. */
typedef struct ring {
    lane *slots[2 * (2 * VXP_SLIDE_MAX_RADIUS + 1)];
    int64_t length;
} ring;

/* The lines that a line is compared with. Those outside the volume are left out. */
typedef struct neighbours {
    lane *const *own; /* in a list with `before` lines ahead of it and `after` behind */
    int64_t before, after;
    int64_t offset; /* into each */
} neighbours;

typedef struct slider {
    reader in;
    vec_range eligible;
    vec earlier_tie, later_tie; /* 1 if an equal neighbour on that side wins */
    const vxp_search *search;
    int64_t item;
    lookahead ahead;
    vxp_box box, halo;
    int64_t words; /* in a line */
    ring shifts;   /* the row's keys, from each x in a window */
    ring lines;    /* maxima along x */
    ring planes;   /* maxima along x and y */
    uint64_t *alive;
    vxp_sink *sink;
} slider;

static void ring_fill(ring *filled, int64_t radius, lane *first, int64_t pitch)
{
    filled->length = 2 * radius + 1;
    for (int64_t i = 0; i < filled->length; i++)
        filled->slots[i] = filled->slots[i + filled->length] = first + i * pitch;
}

/* The neighbours of line `at` of `count`. */
ALWAYS_INLINE neighbours ring_around(const ring *from, int64_t at, int64_t count)
{
    const int64_t radius = from->length / 2;
    return (neighbours){from->slots + (at + radius + 1) % from->length + radius,
                        vxp_min(radius, at), vxp_min(radius, count - 1 - at), 0};
}

ALWAYS_INLINE void highest_of(lane *const *lines, int64_t count, int64_t at, vec highest[GROUP])
{
#pragma GCC unroll 4
    for (int i = 0; i < GROUP; i++)
        highest[i] = count > 0 ? vec_load(lines[0] + at + i * LANES) : vec_all(ABSENT);
    for (int64_t line = 1; line < count; line++)
#pragma GCC unroll 4
        for (int i = 0; i < GROUP; i++)
            highest[i] = vec_max(highest[i], vec_load(lines[line] + at + i * LANES));
}

/* One axis: clears the bits of the beaten voxels, and writes the maxima unless `maxima` is NULL. */
ALWAYS_INLINE void contest(const slider *state, neighbours around, uint64_t *alive, lane *maxima)
{
    const vec earlier_tie = state->earlier_tie;
    const vec later_tie = state->later_tie;
    const lane *own = *around.own + around.offset;
    for (int64_t word = 0, words = state->words; word < words; word++) {
        if (maxima == NULL && alive[word] == 0)
            continue;
        uint64_t beaten = 0;
        for (int64_t bit = 0; bit < WORD; bit += GROUP * LANES) {
            const int64_t x = word * WORD + bit;
            vec before[GROUP];
            vec after[GROUP];
            highest_of(around.own - around.before, around.before, around.offset + x, before);
            highest_of(around.own + 1, around.after, around.offset + x, after);
            uint64_t lost = 0;
#pragma GCC unroll 4
            for (int i = 0; i < GROUP; i++) {
                const vec keys = vec_load(own + x + i * LANES);
                lost |= test_bits(test_either(vec_greater(before[i], vec_minus(keys, earlier_tie)),
                                              vec_greater(after[i], vec_minus(keys, later_tie))))
                        << i * LANES;
                if (maxima != NULL)
                    vec_store(maxima + x + i * LANES, vec_max(keys, vec_max(before[i], after[i])));
            }
            beaten |= lost << bit;
        }
        alive[word] &= ~beaten;
    }
}

/* Reads a row's keys, with those within reach on either side, and brings the eligible to life. */
static void read_row(const slider *state, int64_t z, int64_t y, uint64_t *alive)
{
    const reader in = state->in;
    const vec_range eligible = state->eligible;
    const row from = row_at(&in, z, y);
    const int64_t first = state->box.first.x;
    const int64_t width = state->box.last.x - first + 1;
    const int64_t ahead = bytes_ahead(&state->ahead, z, y);
    lane *keys = state->shifts.slots[state->search->radius.x];
    for (int64_t x = state->halo.first.x; x < first; x += LANES)
        vec_store(keys + (x - first), row_keys(&in, from, x));
    int64_t x = 0;
    for (; x + WORD <= width; x += WORD) {
        prefetch(from.voxels + first + x, ahead, WORD);
        uint64_t outside = 0;
#pragma GCC unroll 4
        for (int64_t bit = 0; bit < WORD; bit += LANES) {
            const vec read = inner_keys(&in, from, first + x + bit);
            vec_store(keys + x + bit, read);
            outside |= test_bits(vec_outside(read, eligible)) << bit;
        }
        alive[x / WORD] = ~outside;
    }
    if (x < width) {
        prefetch(from.voxels + first + x, ahead, WORD);
        alive[x / WORD] = 0;
    }
    for (; first + x <= state->halo.last.x; x += LANES) {
        const vec read = row_keys(&in, from, first + x);
        vec_store(keys + x, read);
        if (x < width)
            alive[x / WORD] |= (~test_bits(vec_outside(read, eligible)) & first_lanes(width - x))
                               << x % WORD;
    }
}

static void emit_row(const slider *state, int64_t z, int64_t y, const uint64_t *alive)
{
    const vxp_int3 start = {z, y, state->box.first.x};
    const int64_t index = vxp_batch_index(&state->search->volume, state->item, start);
    const unsigned_lane *voxels = (const unsigned_lane *)row_at(&state->in, z, y).voxels + start.x;
    vxp_sink_cover(state->sink, index, state->box.last.x - start.x + 1);
    for (int64_t word = 0; word < state->words; word++)
        if (alive[word] != 0)
            vxp_sink_put_word(state->sink, alive[word], index + word * WORD, voxels + word * WORD,
                              KEY_SIZE);
}

/* The bits of a plane's rows, from the first row of the halo. */
static uint64_t *alive_in_plane(const slider *state, int64_t z)
{
    return state->alive +
           z % (state->search->radius.z + 1) * vxp_box_shape(state->halo).y * state->words;
}

/* Takes a plane through x and y. */
static void slide_plane(const slider *state, int64_t z)
{
    const int64_t radius = state->search->radius.y;
    const int64_t rows = state->search->volume.shape.y;
    const int64_t reach = state->search->radius.x;
    const neighbours along_x = {state->shifts.slots + reach, reach, reach, 0};
    uint64_t *alive = alive_in_plane(state, z);
    lane *maxima = state->planes.slots[z % state->planes.length];
    for (int64_t y = state->halo.first.y; y <= state->box.last.y + radius; y++) {
        if (y < rows) {
            uint64_t *bits = alive + (y - state->halo.first.y) * state->words;
            read_row(state, z, y, bits);
            contest(state, along_x, bits, state->lines.slots[y % state->lines.length]);
        }
        const int64_t ready = y - radius;
        if (ready >= state->box.first.y)
            contest(state, ring_around(&state->lines, ready, rows),
                    alive + (ready - state->halo.first.y) * state->words,
                    maxima + (ready - state->box.first.y) * state->words * WORD);
    }
}

/* Takes a plane through z, and emits its peaks from row `first_y` on. */
static void finish_plane(const slider *state, int64_t z, int64_t first_y)
{
    neighbours along_z = ring_around(&state->planes, z, state->search->volume.shape.z);
    uint64_t *alive = alive_in_plane(state, z);
    for (int64_t y = first_y; y <= state->box.last.y; y++) {
        uint64_t *bits = alive + (y - state->halo.first.y) * state->words;
        along_z.offset = (y - state->box.first.y) * state->words * WORD;
        if (state->planes.length > 1)
            contest(state, along_z, bits, NULL);
        emit_row(state, z, y, bits);
    }
}

static void lay_out(slider *state, char *scratch)
{
    const vxp_int3 radius = state->search->radius;
    const vxp_int3 shape = vxp_box_shape(state->box);
    const vxp_slide_layout layout = vxp_slide_layout_of(shape, radius, KEY_SIZE);
    const int64_t pitch = layout.words * WORD;
    state->words = layout.words;
    state->alive = (uint64_t *)(scratch + layout.alive);
    /* What read_row() never writes is outside the volume, or beyond any voxel's reach. */
    for (int64_t x = 0; x < layout.lines / KEY_SIZE; x += LANES)
        vec_store((lane *)scratch + x, vec_all(ABSENT));
    ring_fill(&state->shifts, radius.x, (lane *)scratch + WORD - radius.x, 1);
    ring_fill(&state->lines, radius.y, (lane *)(scratch + layout.lines), pitch);
    ring_fill(&state->planes, radius.z, (lane *)(scratch + layout.planes), shape.y * pitch);
}

static void slide(const vxp_search *search, const vxp_tile *tile, int64_t first_y, void *scratch,
                  vxp_sink *sink)
{
    slider state; /* no initialiser, since clearing the rings would outlast a tiny tile */
    state.in = reader_of(&search->volume, tile->item);
    state.eligible = vec_range_of(vxp_eligible_keys(search, tile->item));
    state.earlier_tie = vec_all((lane)vxp_tie_beats(search->ties, false));
    state.later_tie = vec_all((lane)vxp_tie_beats(search->ties, true));
    state.search = search;
    state.item = tile->item;
    state.box = tile->box;
    state.halo = vxp_box_grow(tile->box, search->radius, search->volume.shape);
    state.ahead = lookahead_in(&state.in, state.halo);
    state.sink = sink;
    lay_out(&state, scratch);
    const vxp_int3 first = tile->box.first;
    for (int64_t z = state.halo.first.z; z <= tile->box.last.z + search->radius.z; z++) {
        if (z <= state.halo.last.z)
            slide_plane(&state, z);
        const int64_t ready = z - search->radius.z;
        if (ready >= first.z)
            finish_plane(&state, ready, ready == first.z ? vxp_max(first.y, first_y) : first.y);
    }
}

#endif
