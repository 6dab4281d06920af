/* What is known of a search so far, from the blocks that have been seen. */
#ifndef VXP_BLOCKS_STATE_H
#define VXP_BLOCKS_STATE_H

#include <pthread.h>

#include "blocks/cut.h"
#include "blocks/member.h"
#include "search/noise/sample.h"
#include "search/run.h"

/* The weakest candidate that can still be in an item's top. */
typedef struct vxp_cutoff {
    uint64_t key;
    int64_t index;
} vxp_cutoff;

typedef struct vxp_block_state {
    vxp_context *context;
    /* Those of the first scale, and of the next or NULL: see scales.h. */
    struct vxp_block_state *first, *larger;
    vxp_request whole;        /* its inputs' elements are not read */
    vxp_volume volume;        /* with neither voxels nor mask */
    vxp_search_window window; /* its offsets last until a block is searched */
    vxp_threshold_needs needs;
    vxp_halos halos;
    vxp_halos unpadded_halos; /* for items in which 0 is not taken for blank */
    bool has_plateaus;        /* that may cross blocks */
    int64_t limit;            /* on memory */
    int64_t good_limit;       /* one that is no lower, and whose blocks cost little time; or 0 */
    bool tries_cutoffs;       /* on blocks of whole items, as the schedule has decided */
    bool has_rivals;          /* as vxp_has_rivals() says */

    /* Threads that each have a block of their own take the lock to use what follows, or the
     * context. */
    int threads;
    pthread_mutex_t lock;

    /* For each item. */
    uint64_t *admitted; /* voxels, by the mask */
    vxp_key_range *extremes;
    vxp_key_range *map_extremes; /* NULL without a threshold map */
    vxp_threshold *thresholds;
    vxp_cutoff *cutoffs;
    vxp_padding *padding;            /* NULL unless that is looked for */
    vxp_sampled_tile **tile_samples; /* NULL without tiles; each is NULL while it is empty */
    int64_t tile_slots;              /* in each of those */

    vxp_value_range *image_ranges; /* NULL unless a filter may round too much away */
    vxp_label_set labels;
    vxp_table sample;
    /* Both have the columns that could only be told while the voxels were at hand. The second also
     * has the member's column and a position, which most candidates are thus spared. It holds what
     * is no peak yet, and the peaks that need that position. */
    vxp_table candidates, members;
    int64_t unchecked; /* entries that are known to fit the limit, whichever table they go to; the
                        * first state counts for all */
    int64_t dropped[VXP_STEP_COUNT]; /* before they were stored, or since */
} vxp_block_state;

/* NOLINTBEGIN(bugprone-macro-parentheses): it declares `state` */
#define VXP_EACH_SCALE(state, first)                                                               \
    for (vxp_block_state *state = (first); (state) != NULL; (state) = (state)->larger)
/* NOLINTEND(bugprone-macro-parentheses) */

#define VXP_BOUNDLESS (INT64_C(1) << 56) /* as a limit on memory */

/* Of the memory limit. Labels take it from the blocks' share. */
#define VXP_LABEL_EIGHTHS 1

/* Thresholds that need no statistics are settled at once. The state starts zeroed, and needs
 * vxp_state_close() even after a failure. All work on it needs the default floating-point mode. */
vxp_status vxp_state_open(vxp_context *context, const vxp_request *whole, vxp_block_state *state);
void vxp_state_close(vxp_block_state *state);

static inline bool vxp_state_needs_whole_items(const vxp_block_state *state)
{
    return vxp_has_stage(&state->whole, VXP_STAGE_WHOLE);
}

static inline bool vxp_state_takes_whole_items(const vxp_block_state *state)
{
    return state->tries_cutoffs || vxp_state_needs_whole_items(state);
}

static inline void vxp_state_lock(vxp_block_state *state)
{
    (void)pthread_mutex_lock(&state->lock);
}

/* Passes on the status of what was done under the lock. */
static inline vxp_status vxp_state_unlock(vxp_block_state *state, vxp_status status)
{
    (void)pthread_mutex_unlock(&state->lock);
    return status;
}

/* Whether the mask must be counted before a sample can be taken, whether a statistic of the voxels
 * is needed, and whether any is. */
bool vxp_state_needs_count(const vxp_block_state *state);
bool vxp_state_measures_voxels(const vxp_block_state *state);
bool vxp_state_needs_statistics(const vxp_block_state *state);

/* The halos that the items of a region need, as far as their padding is known. */
const vxp_halos *vxp_state_halos(const vxp_block_state *state, const vxp_region *region);

/* Whether the evidence shows padding in any of a region's items. Statistics that were taken along
 * with it are then wrong. */
bool vxp_state_shows_padding(const vxp_block_state *state, const vxp_region *region);

/* Uses up that evidence, and forgets those items' statistics. The sample is theirs alone. */
void vxp_state_settle_padding(vxp_block_state *state, const vxp_region *region);

/* Makes an item's sample of tiles, if it has none yet. */
vxp_status vxp_state_open_tile_sample(vxp_block_state *state, int64_t item);

void vxp_state_add_extremes(vxp_block_state *state, int64_t item, vxp_key_range extremes);

/* The voxels of an item that the mask admits, if there is one, and the index at whose multiples its
 * sample is. */
int64_t vxp_state_admitted(const vxp_block_state *state, int64_t item);
int64_t vxp_state_sample_step(const vxp_block_state *state, int64_t item);

/* Whether a candidate that is no member of a plateau is worth keeping. One that is not is counted
 * as dropped. `failed` is as in vxp_member. */
bool vxp_state_screen(vxp_block_state *state, int64_t index, uint64_t value, uint8_t failed);

/* Counts voxels that merging dropped, if the search does. */
void vxp_state_count_members(vxp_block_state *state, int64_t count);

/* Draws the thresholds of some items from their statistics, and uses up the sample, which is
 * theirs alone. */
vxp_status vxp_state_settle(vxp_block_state *state, int64_t first_item, int64_t items);

#endif
