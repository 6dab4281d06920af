/* With `top`, the minimum distance needs only the start of each item's peaks. So a GPU's list
 * crosses the bus in slices, and once an item has its `top`, a search of the sorted indices skips
 * to the next. */
#include "search/distance/feed.h"

/* Slices double, from a length that crosses in about the time that it takes to start a transfer, to
 * one that still fits a cache. */
#define SHORTEST_SLICE 4096
#define LONGEST_SLICE 65536

vxp_status vxp_feed_peek(const vxp_feed *feed, int64_t position, int64_t *index)
{
    const int64_t *indices = feed->list->indices.data;
    return feed->engine->backend->transfer(feed->engine, indices + position, sizeof *index, index);
}

/* Gallops, and then bisects, to within the shortest slice of the first peak that is wanted. */
static vxp_status skip(vxp_feed *feed, int64_t wanted)
{
    bool overshot = false;
    for (int64_t stride = SHORTEST_SLICE; stride >= SHORTEST_SLICE;) {
        int64_t index = wanted;
        if (stride < feed->list->count - feed->position)
            VXP_TRY(vxp_feed_peek(feed, feed->position + stride, &index));
        if (index < wanted)
            feed->position += stride;
        else
            overshot = true;
        stride = overshot ? stride / 2 : stride * 2;
    }
    return VXP_OK;
}

static vxp_status download(vxp_feed *feed)
{
    vxp_engine *engine = feed->engine;
    vxp_buffer *scratch = &feed->cpu->scratch[VXP_SCRATCH_SLICE];
    const size_t size = (size_t)feed->count * sizeof(int64_t);
    VXP_TRY(vxp_buffer_reserve(feed->cpu->engine, scratch, 2, size));
    int64_t *indices = scratch->data;
    uint64_t *values = (uint64_t *)(indices + feed->count);
    VXP_TRY(engine->backend->transfer(engine, feed->indices, size, indices));
    VXP_TRY(engine->backend->transfer(engine, feed->values, size, values));
    feed->indices = indices;
    feed->values = values;
    return VXP_OK;
}

vxp_status vxp_feed_advance(vxp_feed *feed, int64_t wanted)
{
    const int64_t next = feed->position;
    if (feed->count > 0 && feed->indices[feed->count - 1] < wanted)
        VXP_TRY(skip(feed, wanted));
    const bool afresh = feed->count == 0 || feed->position != next;
    const int64_t length = afresh ? SHORTEST_SLICE : vxp_min(2 * feed->count, LONGEST_SLICE);
    feed->count = vxp_min(length, feed->list->count - feed->position);
    feed->indices = (const int64_t *)feed->list->indices.data + feed->position;
    feed->values = (const uint64_t *)feed->list->values.data + feed->position;
    feed->position += feed->count;
    return feed->engine->memory == VXP_MEMORY_HOST ? VXP_OK : download(feed);
}
