/* A list in host memory whose entries carry what could only be told while the voxels were at hand.
 */
#ifndef VXP_BLOCKS_STORE_H
#define VXP_BLOCKS_STORE_H

#include "runtime/context.h"

typedef struct vxp_entry {
    int64_t index; /* in the whole */
    uint64_t value;
    uint8_t equals;       /* as plateaus.h says; 0 unless it is part of a plateau */
    vxp_double3 position; /* in the whole */
} vxp_entry;

typedef struct vxp_store {
    vxp_list list;
    vxp_buffer equals, positions;
    bool has_equals, has_positions;
} vxp_store;

/* Makes room for `capacity` entries, keeping those that it has. */
vxp_status vxp_store_reserve(vxp_worker *cpu, vxp_store *store, int64_t capacity);

void vxp_store_release(vxp_store *store);

/* Puts the entries in index order. It overwrites the worker's candidates. */
vxp_status vxp_store_sort(vxp_worker *cpu, const vxp_volume *volume, vxp_store *store);

static inline vxp_entry vxp_store_get(const vxp_store *store, int64_t at)
{
    vxp_entry entry = {.index = ((const int64_t *)store->list.indices.data)[at],
                       .value = ((const uint64_t *)store->list.values.data)[at]};
    if (store->has_equals)
        entry.equals = ((const uint8_t *)store->equals.data)[at];
    if (store->has_positions)
        entry.position = ((const vxp_double3 *)store->positions.data)[at];
    return entry;
}

/* These two need room, in host memory. */
static inline void vxp_list_append(vxp_list *list, int64_t index, uint64_t value)
{
    /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): it supposes room with no memory */
    ((int64_t *)list->indices.data)[list->count] = index;
    ((uint64_t *)list->values.data)[list->count++] = value;
}

static inline void vxp_store_append(vxp_store *store, const vxp_entry *entry)
{
    const int64_t at = store->list.count;
    vxp_list_append(&store->list, entry->index, entry->value);
    if (store->has_equals)
        ((uint8_t *)store->equals.data)[at] = entry->equals;
    if (store->has_positions)
        ((vxp_double3 *)store->positions.data)[at] = entry->position;
}

#endif
