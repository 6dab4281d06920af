/* The copy of a tile that the dense methods work on: its planes as keys, and its peaks as bits at
 * the same places.
 *
 * A key plane is one long line, with room between its rows. Along every axis the neighbours are
 * then at fixed distances, and short rows share vectors. Places count from the tile's first voxel
 * in the plane. Keys under the threshold are raised to it, and it also fills the room and stands
 * for what is masked out. It beats no peak, so the kernels need no case for an edge, a mask, NaN or
 * the element's type. */
#ifndef VXP_CPU_SEARCH_KERNELS_KEY_PLANES_H
#define VXP_CPU_SEARCH_KERNELS_KEY_PLANES_H

#include "cpu/search/kernels.h"
#include "cpu/search/kernels/prefetch.h"
#include "cpu/search/key_plane_layouts.h"

#define WORD VXP_KEY_PLANE_WORD

typedef struct key_planes {
    reader in;
    vec threshold_key;
    const vxp_search *search;
    int64_t item;
    vxp_box box, halo;
    int64_t first_y; /* of the first plane's peaks */
    int64_t pitch;
    lookahead ahead;
    vxp_thread_buffer *buffer;
} key_planes;

static key_planes key_planes_of(const vxp_search *search, const vxp_tile *tile, int64_t first_y,
                                int64_t pitch, vxp_thread_buffer *buffer)
{
    key_planes made = {.in = reader_of(&search->volume, tile->item),
                       .threshold_key = vec_all(lane_of_key(search->threshold_keys[tile->item])),
                       .search = search,
                       .item = tile->item,
                       .box = tile->box,
                       .halo = vxp_box_grow(tile->box, search->radius, search->volume.shape),
                       .first_y = first_y,
                       .pitch = pitch,
                       .buffer = buffer};
    made.ahead = lookahead_in(&made.in, made.halo);
    return made;
}

ALWAYS_INLINE void fill_keys(lane *keys, int64_t first, int64_t end, vec threshold_key)
{
    do
        vec_store(keys + first, threshold_key);
    while ((first += LANES) < end);
}

/* Returns how many of the `width` voxels from `first` on it took, in whole words. */
ALWAYS_INLINE int64_t read_words(const reader *in, row from, int64_t first, int64_t width,
                                 int64_t ahead, vec threshold_key, lane *keys)
{
    int64_t x = 0;
    for (; x + WORD <= width; x += WORD) {
        prefetch(from.voxels + first + x, ahead, WORD);
#pragma GCC unroll 8
        for (int64_t bit = 0; bit < WORD; bit += LANES)
            vec_store(keys + x + bit,
                      vec_max(inner_keys(in, from, first + x + bit), threshold_key));
    }
    return x;
}

/* Writes a row's keys, and the threshold from there to the next row's. */
ALWAYS_INLINE void read_row(const key_planes *state, const reader *in, int64_t z, int64_t y,
                            lane *keys)
{
    const vec threshold_key = state->threshold_key;
    const row from = row_at(in, z, y);
    const int64_t first = state->box.first.x;
    const int64_t start = state->halo.first.x - first;
    const int64_t end = state->halo.last.x + 1 - first;
    const int64_t ahead = bytes_ahead(&state->ahead, z, y);
    for (int64_t x = start; x < 0; x += LANES) {
        prefetch(from.voxels + first + x, ahead, LANES);
        vec_store(keys + x, vec_max(row_keys(in, from, first + x), threshold_key));
    }
    int64_t x = 0;
    WITH_PLAIN_ROW(in, from, x = read_words(in, from, first, end, ahead, threshold_key, keys));
    for (; x < end; x += LANES) {
        prefetch(from.voxels + first + x, ahead, LANES);
        vec_store(keys + x, vec_max(row_keys(in, from, first + x), threshold_key));
    }
    fill_keys(keys, end, start + state->pitch, threshold_key);
}

ALWAYS_INLINE uint64_t word_at(const uint64_t *bits, uint64_t place)
{
    const uint64_t *words = bits + place / WORD;
    return words[0] >> place % WORD | words[1] << 1 << (WORD - 1 - place % WORD);
}

/* Unless `alone` is NULL, the peaks that lack their bit in it touch an equal voxel. */
static void emit_plane(const key_planes *state, int64_t z, const uint64_t *alive,
                       const uint64_t *alone)
{
    const vxp_box box = state->box;
    const int64_t width = vxp_box_shape(box).x;
    const int64_t first_y = z == box.first.z ? vxp_max(box.first.y, state->first_y) : box.first.y;
    int64_t index =
        vxp_batch_index(&state->search->volume, state->item, vxp_int3_of(z, first_y, box.first.x));
    for (int64_t y = first_y; y <= box.last.y; y++, index += state->in.length) {
        const lane *voxels = row_at(&state->in, z, y).voxels + box.first.x;
        const uint64_t place = (uint64_t)((y - box.first.y) * state->pitch);
        vxp_thread_buffer_cover(state->buffer, index, width);
        for (int64_t x = 0; x < width; x += WORD) {
            uint64_t peaks = word_at(alive, place + (uint64_t)x);
            if (width - x < WORD)
                peaks &= vxp_low_bits((int)(width - x));
            const uint64_t tied = alone != NULL ? peaks & ~word_at(alone, place + (uint64_t)x) : 0;
            if (tied != 0)
                vxp_thread_buffer_put_tied(state->buffer, tied,
                                           (vxp_site){state->item, {z, y, box.first.x + x}});
            peaks ^= tied;
            if (peaks != 0)
                vxp_thread_buffer_put_word(state->buffer, peaks, index + x, voxels + x, KEY_SIZE);
        }
    }
}

#endif
