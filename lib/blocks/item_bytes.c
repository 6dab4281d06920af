#include "blocks/item_bytes.h"

/* Lists of members, so that putting and taking cannot differ. */
#define NUMBER(member) offsetof(vxp_threshold, member)
static const size_t threshold_numbers[] = {
    NUMBER(value),
    /* The rest only with `snr`. */
    NUMBER(median), NUMBER(noise), NUMBER(tiles.lowest), NUMBER(tiles.highest),
    NUMBER(tiles.item.level), NUMBER(tiles.item.noise), NUMBER(tiles.item.ceiling),
    NUMBER(tiles.item.step), NUMBER(tiles.item.least_roughness), NUMBER(tiles.item.event),
    NUMBER(tiles.item.mean)};

#define MOST_NUMBERS ((int)(sizeof threshold_numbers / sizeof *threshold_numbers))

/* A tile starts with these, which go two to a word. Its counts fill the last word. */
#define TILE_FLOATS 9
_Static_assert(offsetof(vxp_noise_tile, points) == TILE_FLOATS * sizeof(float) &&
                   sizeof(vxp_noise_tile) == (TILE_FLOATS + 1) * sizeof(float) &&
                   (TILE_FLOATS + 1) / 2 + 2 == VXP_TILE_WORDS,
               "a tile has changed, and so must its bytes");

enum {
    ADMITS_WEAKEST = 1,
    IS_PADDED = 2,
    HAS_FULL_TILES = 4
};

static int number_count(const vxp_block_state *state)
{
    return vxp_has_snr(&state->whole) ? MOST_NUMBERS : 1;
}

static int evidence_count(const vxp_block_state *state)
{
    return state->padding != NULL ? VXP_EVIDENCE_COUNT : 0;
}

/* Only with the candidates, whose blocks have all been filtered. */
static int range_count(const vxp_block_state *state, vxp_content content)
{
    return content == VXP_CONTENT_CANDIDATES && state->image_ranges != NULL ? VXP_VALUE_PARTS : 0;
}

int vxp_item_words(const vxp_block_state *state, vxp_content content)
{
    if (content >= VXP_CONTENT_THRESHOLDS)
        return 2 * range_count(state, content) + 2 + number_count(state);
    const int ranges = 1 + (state->map_extremes != NULL);
    return 1 + (content == VXP_CONTENT_COUNTS ? 0 : 2 * ranges) + evidence_count(state);
}

static void put_threshold(const vxp_block_state *state, const vxp_threshold *own, uint8_t **at)
{
    vxp_put_word(at, own->threshold_key.key);
    vxp_put_word(at, (own->threshold_key.admits_weakest ? ADMITS_WEAKEST : 0) |
                         (own->is_padded ? IS_PADDED : 0) |
                         (own->tiles.item.has_full_tiles ? HAS_FULL_TILES : 0));
    for (int number = 0; number < number_count(state); number++)
        vxp_put_word(at, vxp_double_to_bits(
                             *(const double *)((const char *)own + threshold_numbers[number])));
}

static bool take_threshold(const vxp_block_state *state, bool known, vxp_threshold *own,
                           const uint8_t **at)
{
    uint8_t so_far[(2 + MOST_NUMBERS) * VXP_WORD];
    uint8_t *end = so_far;
    put_threshold(state, own, &end);
    const bool is_same = memcmp(so_far, *at, (size_t)(end - so_far)) == 0;
    own->threshold_key.key = vxp_take_word(at);
    const uint64_t flags = vxp_take_word(at);
    own->threshold_key.admits_weakest = (flags & ADMITS_WEAKEST) != 0;
    own->is_padded = (flags & IS_PADDED) != 0;
    own->tiles.item.has_full_tiles = (flags & HAS_FULL_TILES) != 0;
    for (int number = 0; number < number_count(state); number++)
        *(double *)((char *)own + threshold_numbers[number]) =
            vxp_double_from_bits(vxp_take_word(at));
    return vxp_fits_element(state, own->threshold_key.key) && (is_same || !known);
}

static void put_range(vxp_key_range keys, uint8_t **at)
{
    vxp_put_word(at, keys.first);
    vxp_put_word(at, keys.last);
}

static void join_range(vxp_key_range *keys, const uint8_t **at)
{
    const uint64_t first = vxp_take_word(at);
    *keys = vxp_join_extremes(*keys, (vxp_key_range){first, vxp_take_word(at)});
}

void vxp_put_item(const vxp_block_state *state, vxp_content content, int64_t item, uint8_t **at)
{
    for (int part = 0; part < range_count(state, content); part++)
        put_range(state->image_ranges[item].keys[part], at);
    if (content >= VXP_CONTENT_THRESHOLDS) {
        put_threshold(state, &state->thresholds[item], at);
        return;
    }
    for (int kind = 0; kind < evidence_count(state); kind++)
        vxp_put_word(at, state->padding[item].counts[kind]);
    if (content == VXP_CONTENT_COUNTS) {
        vxp_put_word(at, state->admitted[item]);
        return;
    }
    vxp_put_word(at, state->thresholds[item].is_padded);
    put_range(state->extremes[item], at);
    if (state->map_extremes != NULL)
        put_range(state->map_extremes[item], at);
}

bool vxp_take_item(vxp_block_state *state, vxp_content content, bool known, int64_t item,
                   const uint8_t **at)
{
    vxp_threshold *threshold = &state->thresholds[item];
    for (int part = 0; part < range_count(state, content); part++)
        join_range(&state->image_ranges[item].keys[part], at);
    if (content >= VXP_CONTENT_THRESHOLDS)
        return take_threshold(state, known, threshold, at);
    for (int kind = 0; kind < evidence_count(state); kind++)
        state->padding[item].counts[kind] += vxp_take_word(at);
    if (content == VXP_CONTENT_COUNTS) {
        state->admitted[item] += vxp_take_word(at);
        return state->admitted[item] <= (uint64_t)vxp_voxel_count(state->whole.shape);
    }
    const bool was_padded = threshold->is_padded;
    threshold->is_padded = vxp_take_word(at) != 0;
    join_range(&state->extremes[item], at);
    if (state->map_extremes != NULL)
        join_range(&state->map_extremes[item], at);
    return vxp_fits_element(state, state->extremes[item].last) &&
           (threshold->is_padded == was_padded || !known);
}

static void put_tile(uint64_t place, const vxp_sampled_tile *sampled, uint8_t **at)
{
    const vxp_noise_tile *tile = &sampled->tile;
    uint32_t halves[TILE_FLOATS + 1];
    memcpy(halves, tile, TILE_FLOATS * sizeof *halves);
    halves[TILE_FLOATS] = tile->points | (uint32_t)tile->isolated << 8 |
                          (uint32_t)tile->is_full << 16 | (uint32_t)tile->is_partly_flat << 17 |
                          (uint32_t)tile->at_lowest << 24;
    vxp_put_word(at, place);
    vxp_put_word(at, sampled->rank);
    for (int half = 0; half <= TILE_FLOATS; half += 2)
        vxp_put_word(at, halves[half] | (uint64_t)halves[half + 1] << 32);
}

int64_t vxp_put_tiles(const vxp_block_state *state, uint8_t **at)
{
    int64_t count = 0;
    for (int64_t item = 0; state->tile_samples != NULL && item < state->whole.items; item++) {
        const vxp_sampled_tile *sample = state->tile_samples[item];
        for (int64_t slot = 0; sample != NULL && slot < state->tile_slots; slot++) {
            count += sample[slot].rank != 0;
            if (sample[slot].rank != 0 && at != NULL)
                put_tile((uint64_t)(item * state->tile_slots + slot), &sample[slot], at);
        }
    }
    return count;
}

vxp_status vxp_take_tile(vxp_block_state *state, const uint8_t **at, bool *is_right)
{
    const uint64_t place = vxp_take_word(at);
    vxp_sampled_tile sampled = {.rank = vxp_take_word(at)};
    uint32_t halves[TILE_FLOATS + 1];
    for (int half = 0; half <= TILE_FLOATS; half += 2) {
        const uint64_t word = vxp_take_word(at);
        halves[half] = (uint32_t)word;
        halves[half + 1] = (uint32_t)(word >> 32);
    }
    memcpy(&sampled.tile, halves, TILE_FLOATS * sizeof *halves);
    sampled.tile.points = (uint8_t)halves[TILE_FLOATS];
    sampled.tile.isolated = (uint8_t)(halves[TILE_FLOATS] >> 8);
    sampled.tile.is_full = halves[TILE_FLOATS] >> 16 & 1;
    sampled.tile.is_partly_flat = halves[TILE_FLOATS] >> 17 & 1;
    sampled.tile.at_lowest = (uint8_t)(halves[TILE_FLOATS] >> 24);
    *is_right = place < (uint64_t)(state->whole.items * state->tile_slots);
    if (!*is_right)
        return VXP_OK;
    const int64_t item = (int64_t)place / state->tile_slots;
    VXP_TRY(vxp_state_open_tile_sample(state, item));
    vxp_sampled_tile *slot = &state->tile_samples[item][(int64_t)place % state->tile_slots];
    *slot = sampled.rank > slot->rank ? sampled : *slot;
    return VXP_OK;
}
