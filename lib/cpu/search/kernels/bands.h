/* Bands, for a middling window when many voxels are above the threshold.
 *
 * A band is radius.y + 1 rows of radius.z + 1 planes, so the voxels of one of its columns all lie
 * in each other's windows. The columns' maxima make one line, and a peak is a maximum of that line
 * too, within radius.x. So a voxel costs one maximum and one select, and only the line slides. That
 * leaves about one candidate in 2 * radius.x + 1 columns of noise. Each is checked against its
 * whole window, in vectors and without branches, in a ring of key planes that is in the cache
 * (key_planes.h).
 *
 * A column offers only its last best voxel, which does not serve VXP_TIES_ALL. */
#ifndef VXP_CPU_SEARCH_KERNELS_BANDS_H
#define VXP_CPU_SEARCH_KERNELS_BANDS_H

#include "cpu/search/kernels/key_planes.h"
#include "cpu/simd/bit_list.h"

#define MOST_CANDIDATES 512

typedef struct band_search {
    key_planes tile;
    vxp_int3 radius;
    vxp_band_layout layout;
    lane *ring;
    lane *best, *row; /* the line: each column's best key, and the number of the last row with it */
    uint64_t *peaks;
    /* The key planes of a layer of bands, from radius.z on, amid those that their windows reach. */
    const lane *near[3 * VXP_BAND_MAX_DEPTH];
    struct {
        int32_t plane, place;
    } rows[VXP_BAND_MAX_ROWS]; /* of a band, by number */
} band_search;

ALWAYS_INLINE lane *key_plane_of(const band_search *state, int64_t z)
{
    const int64_t slot = (z + state->radius.z) % (3 * state->radius.z + 1);
    return state->ring + slot * state->layout.key_plane_pitch + state->layout.margin;
}

static void read_key_plane(const band_search *state, int64_t z)
{
    const key_planes *tile = &state->tile;
    const reader in = tile->in;
    lane *key_plane = key_plane_of(state, z);
    int64_t place = -state->layout.margin;
    if (z >= tile->halo.first.z && z <= tile->halo.last.z) {
        place = (tile->halo.first.y - tile->box.first.y) * tile->pitch;
        fill_keys(key_plane, -state->layout.margin, place, tile->threshold_key);
        for (int64_t y = tile->halo.first.y; y <= tile->halo.last.y; y++, place += tile->pitch)
            read_row(tile, &in, z, y, key_plane + place);
        place += tile->halo.first.x - tile->box.first.x;
    }
    fill_keys(key_plane, place, state->layout.key_plane_pitch - state->layout.margin - LANES,
              tile->threshold_key);
}

/* Of the band with so many planes whose first row is at `place`. */
static void make_line(const band_search *state, int64_t planes, int64_t rows, int64_t place)
{
    const vxp_int3 radius = state->radius;
    const int64_t pitch = state->layout.pitch;
    const int64_t end = vxp_round_up(vxp_box_shape(state->tile.box).x, WORD) + radius.x;
    lane *const bests = state->best, *const numbers = state->row;
    for (int64_t x = -vxp_round_up(radius.x, LANES); x < end; x += GROUP * LANES) {
        vec best[GROUP], last[GROUP];
#pragma GCC unroll 4
        for (int i = 0; i < GROUP; i++)
            best[i] = last[i] = vec_all(ABSENT);
        vec number = vec_all(0);
        for (int64_t plane = 0; plane < planes; plane++) {
            const lane *from = state->near[radius.z + plane] + place + x;
            for (int64_t left = rows; left > 0; left--, from += pitch, number += 1) {
#pragma GCC unroll 4
                for (int i = 0; i < GROUP; i++) {
                    const vec keys = vec_load(from + i * LANES);
                    last[i] = vec_select(vec_greater(best[i], keys), last[i], number);
                    best[i] = vec_max(best[i], keys);
                }
            }
            number += (lane)(radius.y + 1 - rows);
        }
#pragma GCC unroll 4
        for (int i = 0; i < GROUP; i++) {
            vec_store(bests + x + i * LANES, best[i]);
            vec_store(numbers + x + i * LANES, last[i]);
        }
    }
}

/* Whether the best of the next column on that side is as high, and later. */
ALWAYS_INLINE test loses_tie(const band_search *state, int64_t x, int side)
{
    const test is_lower = vec_greater(vec_load(state->best + x), vec_load(state->best + x + side));
    const test is_earlier =
        vec_greater(vec_load(state->row + x) + (lane)(side < 0), vec_load(state->row + x + side));
    return test_not(test_either(is_lower, is_earlier));
}

/* Which of a group of columns from `x` on may hold a peak. */
ALWAYS_INLINE uint64_t candidate_columns(const band_search *state, int64_t x)
{
    const lane *best = state->best + x;
    vec others[GROUP];
    test above[GROUP], level[GROUP];
#pragma GCC unroll 4
    for (int i = 0; i < GROUP; i++)
        others[i] = state->tile.threshold_key;
    for (int64_t d = 1; d <= state->radius.x; d++) {
#pragma GCC unroll 4
        for (int i = 0; i < GROUP; i++)
            others[i] = vec_max(
                others[i], vec_max(vec_load(best + i * LANES - d), vec_load(best + i * LANES + d)));
    }
#pragma GCC unroll 4
    for (int i = 0; i < GROUP; i++) {
        const vec keys = vec_load(best + i * LANES);
        above[i] = vec_greater(keys, others[i]);
        level[i] =
            test_unless(vec_greater(keys, state->tile.threshold_key), vec_greater(others[i], keys));
    }
    const uint64_t candidates = group_bits(level);
    if (candidates == group_bits(above))
        return candidates;
    /* Or every column of a plateau would be checked. */
    test lost[GROUP];
#pragma GCC unroll 4
    for (int i = 0; i < GROUP; i++)
        lost[i] =
            test_either(loses_tie(state, x + i * LANES, -1), loses_tie(state, x + i * LANES, 1));
    return candidates & ~group_bits(lost);
}

/* Whether the voxel at a place of the key plane `*own` is a peak. It does not branch on the keys.
 */
ALWAYS_INLINE bool is_unbeaten(const lane *const *own, int64_t place, int64_t pitch,
                               vxp_int3 radius, vxp_ties ties)
{
    const lane key = (*own)[place];
    const vec earlier = vec_all((lane)(key - vxp_tie_beats(ties, false)));
    const vec later = vec_all((lane)(key - vxp_tie_beats(ties, true)));
    uint64_t in_other_rows = 0, as_earlier = 0, as_later = 0; /* a bit for each x that wins */
    place -= radius.x;
    for (int64_t x = 0; x <= 2 * radius.x; x += LANES, place += LANES) {
        const lane *keys = *own + place;
        vec before = vec_all(ABSENT), after = before;
        for (int64_t y = 1; y <= radius.y; y++) {
            before = vec_max(before, vec_load(keys - y * pitch));
            after = vec_max(after, vec_load(keys + y * pitch));
        }
        for (int64_t z = 1; z <= radius.z; z++) {
            const lane *back = own[-z] + place, *front = own[z] + place;
            for (int64_t y = -radius.y; y <= radius.y; y++) {
                before = vec_max(before, vec_load(back + y * pitch));
                after = vec_max(after, vec_load(front + y * pitch));
            }
        }
        const test wins = test_either(vec_greater(before, earlier), vec_greater(after, later));
        in_other_rows |= test_bits(wins) << x;
        as_earlier |= test_bits(vec_greater(vec_load(keys), earlier)) << x;
        as_later |= test_bits(vec_greater(vec_load(keys), later)) << x;
    }
    const uint64_t side = vxp_low_bits((int)radius.x);
    return ((in_other_rows & vxp_low_bits(2 * (int)radius.x + 1)) | (as_earlier & side) |
            (as_later >> (radius.x + 1) & side)) == 0;
}

static void check_candidates(const band_search *state, int64_t band_place, const uint32_t *columns,
                             int64_t count)
{
    const vxp_int3 radius = state->radius;
    const int64_t pitch = state->layout.pitch;
    const int64_t plane_words = state->layout.plane_words;
    const vxp_ties ties = state->tile.search->ties;
    for (int64_t i = 0; i < count; i++) {
        const unsigned_lane number = (unsigned_lane)state->row[columns[i]];
        const int64_t plane = state->rows[number].plane;
        const int64_t place = band_place + state->rows[number].place + columns[i];
        const uint64_t is_peak =
            is_unbeaten(state->near + radius.z + plane, place, pitch, radius, ties);
        (state->peaks + plane * plane_words)[(uint64_t)place / WORD] |= is_peak
                                                                        << (uint64_t)place % WORD;
    }
}

static void verify_line(const band_search *state, int64_t band_place)
{
    const int64_t width = vxp_box_shape(state->tile.box).x;
    for (int64_t x = 0; x < width;) {
        uint32_t columns[MOST_CANDIDATES];
        uint32_t *end = columns;
        for (; x < width && end <= columns + MOST_CANDIDATES - WORD; x += WORD) {
            uint64_t candidates = 0;
            for (int64_t bit = 0; bit < WORD; bit += GROUP * LANES)
                candidates |= candidate_columns(state, x + bit) << bit;
            end = list_bits(candidates & vxp_low_bits((int)vxp_min(width - x, WORD)), x, 4, end);
        }
        check_candidates(state, band_place, columns, end - columns);
    }
}

/* Finds the peaks of so many planes from `z` on, once the ring has all that their windows reach. */
static void verify_layer(band_search *state, int64_t z, int64_t planes)
{
    const vxp_int3 radius = state->radius;
    const vxp_band_layout *layout = &state->layout;
    const int64_t height = vxp_box_shape(state->tile.box).y;
    memset(state->peaks, 0, (size_t)(planes * layout->plane_words) * sizeof *state->peaks);
    for (int64_t i = 0; i <= 3 * radius.z; i++)
        state->near[i] = key_plane_of(state, z - radius.z + i);
    for (int64_t y = 0; y < height; y += radius.y + 1) {
        make_line(state, planes, vxp_min(radius.y + 1, height - y), y * layout->pitch);
        verify_line(state, y * layout->pitch);
    }
    for (int64_t plane = 0; plane < planes; plane++)
        emit_plane(&state->tile, z + plane, state->peaks + plane * layout->plane_words, NULL);
}

static void search_bands(const vxp_search *search, const vxp_tile *tile, int64_t first_y,
                         void *scratch, vxp_thread_buffer *buffer)
{
    const vxp_int3 radius = search->radius;
    const vxp_band_layout layout = vxp_band_layout_of(search, vxp_box_shape(tile->box));
    band_search state = {.tile = key_planes_of(search, tile, first_y, layout.pitch, buffer),
                         .radius = radius,
                         .layout = layout,
                         .ring = scratch,
                         .best = (lane *)((char *)scratch + layout.best),
                         .row = (lane *)((char *)scratch + layout.row),
                         .peaks = (uint64_t *)((char *)scratch + layout.peaks)};
    for (int32_t plane = 0, number = 0; plane <= radius.z; plane++) {
        for (int64_t y = 0; y <= radius.y; y++, number++) {
            state.rows[number].plane = plane;
            state.rows[number].place = (int32_t)(y * layout.pitch);
        }
    }
    int64_t unread = tile->box.first.z - radius.z;
    for (int64_t z = tile->box.first.z; z <= tile->box.last.z; z += radius.z + 1) {
        const int64_t planes = vxp_min(radius.z + 1, tile->box.last.z - z + 1);
        for (; unread < z + planes + radius.z; unread++)
            read_key_plane(&state, unread);
        verify_layer(&state, z, planes);
    }
}

#endif
