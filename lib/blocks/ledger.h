/* What is known of a search so far, from the blocks that have been seen. */
#ifndef VXP_BLOCKS_LEDGER_H
#define VXP_BLOCKS_LEDGER_H

#include <pthread.h>

#include "blocks/region.h"
#include "blocks/store.h"
#include "select.h"

/* The weakest candidate that can still be in an item's top. */
typedef struct vxp_cutoff {
    uint64_t key;
    int64_t index;
} vxp_cutoff;

typedef struct vxp_ledger {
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
} vxp_ledger;

#define VXP_NO_EXTREMES ((vxp_key_range){UINT64_MAX, 0})

/* Thresholds that need no statistics are settled at once. The ledger starts zeroed, and needs
 * vxp_ledger_close() even after a failure. All work on it needs the default floating-point mode. */
vxp_status vxp_ledger_open(vxp_context *context, const vxp_request *whole, bool masked,
                           vxp_ledger *ledger);
void vxp_ledger_close(vxp_ledger *ledger);

static inline void vxp_ledger_lock(vxp_ledger *ledger)
{
    (void)pthread_mutex_lock(&ledger->lock);
}

/* Passes on the status of what was done under the lock. */
static inline vxp_status vxp_ledger_unlock(vxp_ledger *ledger, vxp_status status)
{
    (void)pthread_mutex_unlock(&ledger->lock);
    return status;
}

/* The filter's halo and the window's together. */
vxp_sides vxp_ledger_halo(const vxp_ledger *ledger);

/* Whether the mask must be counted before a sample can be taken, and whether any statistic is
 * needed. */
bool vxp_ledger_needs_count(const vxp_ledger *ledger);
bool vxp_ledger_needs_statistics(const vxp_ledger *ledger);

void vxp_ledger_add_extremes(vxp_ledger *ledger, int64_t item, vxp_key_range extremes);

/* The voxels of an item that the mask admits, if there is one, and the index at whose multiples its
 * sample is. */
int64_t vxp_ledger_admitted(const vxp_ledger *ledger, int64_t item);
int64_t vxp_ledger_sample_step(const vxp_ledger *ledger, int64_t item);

/* Makes room for `count` more of the sample, within the memory limit. */
vxp_status vxp_ledger_reserve_sample(vxp_ledger *ledger, int64_t count);

/* Draws the thresholds of some items from their statistics, and uses up the sample, which is
 * theirs alone. */
vxp_status vxp_ledger_settle(vxp_ledger *ledger, int64_t first_item, int64_t items);

#endif
