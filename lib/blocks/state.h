/* What is known of a search so far, from the blocks that have been seen. */
#ifndef VXP_BLOCKS_STATE_H
#define VXP_BLOCKS_STATE_H

#include <pthread.h>

#include "blocks/region.h"
#include "blocks/store.h"
#include "search/select.h"

/* The weakest candidate that can still be in an item's top. */
typedef struct vxp_cutoff {
    uint64_t key;
    int64_t index;
} vxp_cutoff;

typedef struct vxp_block_state {
    vxp_context *context;
    vxp_request whole;        /* its input's elements and its mask are not read */
    vxp_volume volume;        /* with neither voxels nor mask */
    vxp_search_window window; /* its offsets last until a block is searched */
    bool masked;
    vxp_threshold_needs needs;
    vxp_sides filter_halo, window_halo;

    /* Threads that each have a block of their own take the lock to use what follows, or the
     * context. */
    int threads;
    pthread_mutex_t lock;

    /* For each item. */
    uint64_t *admitted; /* voxels, by the mask */
    vxp_key_range *extremes;
    vxp_threshold *thresholds;
    vxp_cutoff *cutoffs;

    vxp_store sample;
    vxp_store candidates;
    int64_t dropped[VXP_STEP_COUNT]; /* before they were stored, or since */
} vxp_block_state;

#define VXP_NO_EXTREMES ((vxp_key_range){UINT64_MAX, 0})

/* Thresholds that need no statistics are settled at once. The state starts zeroed, and needs
 * vxp_state_close() even after a failure. All work on it needs the default floating-point mode. */
vxp_status vxp_state_open(vxp_context *context, const vxp_request *whole, bool masked,
                          vxp_block_state *state);
void vxp_state_close(vxp_block_state *state);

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

/* The filter's halo and the window's together. */
vxp_sides vxp_state_halo(const vxp_block_state *state);

/* Whether the mask must be counted before a sample can be taken, and whether any statistic is
 * needed. */
bool vxp_state_needs_count(const vxp_block_state *state);
bool vxp_state_needs_statistics(const vxp_block_state *state);

void vxp_state_add_extremes(vxp_block_state *state, int64_t item, vxp_key_range extremes);

/* The voxels of an item that the mask admits, if there is one, and the index at whose multiples its
 * sample is. */
int64_t vxp_state_admitted(const vxp_block_state *state, int64_t item);
int64_t vxp_state_sample_step(const vxp_block_state *state, int64_t item);

/* Makes room for `count` more of the sample, within the memory limit. */
vxp_status vxp_state_reserve_sample(vxp_block_state *state, int64_t count);

/* Draws the thresholds of some items from their statistics, and uses up the sample, which is
 * theirs alone. */
vxp_status vxp_state_settle(vxp_block_state *state, int64_t first_item, int64_t items);

#endif
