/* The labels that occur in each item. Memory goes by their number, whatever their values. */
#ifndef VXP_TABLE_LABELS_H
#define VXP_TABLE_LABELS_H

#include "shared/error.h"
#include "shared/key.h"

typedef struct vxp_label {
    int64_t item;
    uint64_t key; /* so that negative labels come first */
} vxp_label;

/* Zeroed, it is empty. Labels are appended, and sorted whenever the room runs out. */
typedef struct vxp_label_set {
    vxp_key_rule keys;
    bool is_shared;  /* all items have the same labels, which stand under item 0 */
    vxp_label *each; /* for free() */
    int64_t count, room;
    int64_t most; /* the room that a memory limit leaves, or 0 for no limit */
} vxp_label_set;

static inline vxp_label vxp_label_of(const vxp_label_set *set, int64_t item, uint64_t bits)
{
    return (vxp_label){set->is_shared ? 0 : item, vxp_key(&set->keys, bits)};
}

/* Whether the first comes before the second, is the same or comes after: -1, 0 or 1. */
int vxp_compare_labels(const void *first, const void *second);

/* The set may have it already. */
vxp_status vxp_add_label(vxp_error *error, vxp_label_set *set, vxp_label label);

/* Leaves each label once, by rising item and key. */
void vxp_sort_labels(vxp_label_set *set);

/* Its place in a sorted set, or -1. */
int64_t vxp_find_label(const vxp_label_set *set, vxp_label label);

#endif
