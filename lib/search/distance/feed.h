/* Brings a sorted list to the host in slices, leaving behind what is no longer wanted. */
#ifndef VXP_SEARCH_DISTANCE_FEED_H
#define VXP_SEARCH_DISTANCE_FEED_H

#include "runtime/context.h"

/* Zeroed but for its first three members, it is at the list's start. */
typedef struct vxp_feed {
    vxp_engine *engine; /* in whose memory the list is */
    const vxp_list *list;
    vxp_worker *cpu;
    int64_t position; /* of the first peak after the slice */
    /* The latest slice, in host memory. */
    const int64_t *indices;
    const uint64_t *values;
    int64_t count;
} vxp_feed;

/* Moves to the next slice, of which there is one. It may pass over peaks with an index under
 * `wanted`, which is the first of an item. */
vxp_status vxp_feed_advance(vxp_feed *feed, int64_t wanted);

/* The index of any one peak of the list. */
vxp_status vxp_feed_peek(const vxp_feed *feed, int64_t position, int64_t *index);

#endif
