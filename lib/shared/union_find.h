/* Union-find without locks, as in Jaiganesh and Burtscher's ECL-CC. Each node has a parent, and a
 * root is its own. vxp_unite() gives a node only an earlier one for a parent, so the root of a
 * group is then its first node, whatever the order in which threads come. */
#ifndef VXP_SHARED_UNION_FIND_H
#define VXP_SHARED_UNION_FIND_H

#include "shared/atomic.h"

/* NOLINTBEGIN(readability-non-const-parameter): it misses the atomic stores */

/* Halves the path on the way. A parent that another thread overwrites is still an ancestor. */
VXP_INLINE int32_t vxp_find_root(int32_t *parents, int32_t node)
{
    int32_t parent = VXP_LOAD(int32_t, &parents[node]);
    while (parent != node) {
        const int32_t grandparent = VXP_LOAD(int32_t, &parents[parent]);
        if (grandparent != parent)
            VXP_STORE(int32_t, &parents[node], grandparent);
        node = grandparent;
        parent = VXP_LOAD(int32_t, &parents[node]);
    }
    return node;
}

VXP_INLINE void vxp_unite(int32_t *parents, int32_t a, int32_t b)
{
    for (;;) {
        a = vxp_find_root(parents, a);
        b = vxp_find_root(parents, b);
        const int32_t first = a < b ? a : b;
        const int32_t second = a < b ? b : a;
        if (a == b || vxp_compare_and_swap32(&parents[second], second, first) == second)
            return;
    }
}

/* Once all nodes are joined, makes the root a node's parent, and returns it. Each thread writes
 * only its own node's, yet shortens the way of the others. */
VXP_INLINE int32_t vxp_point_at_root(int32_t *parents, int64_t node)
{
    int32_t parent = VXP_LOAD(int32_t, &parents[node]);
    for (int32_t next = VXP_LOAD(int32_t, &parents[parent]); next != parent;
         next = VXP_LOAD(int32_t, &parents[parent])) {
        parent = next;
        VXP_STORE(int32_t, &parents[node], parent);
    }
    return parent;
}

/* NOLINTEND(readability-non-const-parameter) */

#endif
