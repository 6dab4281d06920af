/* What the bytes of a step hold for each item, and the sampled tiles. A function that takes them
 * adds them to the state, and returns whether they can be right. */
#ifndef VXP_BLOCKS_ITEM_BYTES_H
#define VXP_BLOCKS_ITEM_BYTES_H

#include "blocks/state.h"

#define VXP_WORD 8
#define VXP_TILE_WORDS 7

typedef enum vxp_content {
    VXP_CONTENT_COUNTS,     /* of the mask, and of the evidence of padding */
    VXP_CONTENT_STATISTICS, /* extremes and samples; in a first round, that evidence too */
    VXP_CONTENT_THRESHOLDS, /* what the statistics of all blocks become */
    VXP_CONTENT_CANDIDATES
} vxp_content;

static inline void vxp_put_word(uint8_t **at, uint64_t word)
{
    for (int byte = 0; byte < VXP_WORD; byte++)
        (*at)[byte] = (uint8_t)(word >> 8 * byte);
    *at += VXP_WORD;
}

static inline uint64_t vxp_take_word(const uint8_t **at)
{
    uint64_t word = 0;
    for (int byte = 0; byte < VXP_WORD; byte++)
        word |= (uint64_t)(*at)[byte] << 8 * byte;
    *at += VXP_WORD;
    return word;
}

static inline bool vxp_fits_element(const vxp_block_state *state, uint64_t bits)
{
    return bits <= vxp_low_bits(8 * state->volume.keys.size);
}

int vxp_item_words(const vxp_block_state *state, vxp_content content);
void vxp_put_item(const vxp_block_state *state, vxp_content content, int64_t item, uint8_t **at);

/* Thresholds that are `known` must be the same again. */
bool vxp_take_item(vxp_block_state *state, vxp_content content, bool known, int64_t item,
                   const uint8_t **at);

/* Returns how many tiles there are, and only counts them if `at` is NULL. */
int64_t vxp_put_tiles(const vxp_block_state *state, uint8_t **at);
vxp_status vxp_take_tile(vxp_block_state *state, const uint8_t **at, bool *is_right);

#endif
