/* A window of any form, and the rules that look through it from one peak. */
#ifndef VXP_SHARED_NEIGHBOURS_H
#define VXP_SHARED_NEIGHBOURS_H

#include "shared/list.h"

typedef struct vxp_offset {
    int32_t z, y, x;
} vxp_offset;

typedef struct vxp_neighbours {
    vxp_int3 box;     /* the radius of the window, or of a box that fits inside it */
    vxp_int3 reach;   /* the radius of a box round it */
    vxp_int3 extends; /* 1 on the axes along which the window reaches, and 0 on the others */
    /* The whole window in C order, its centre too, if it is more than the box; otherwise NULL. */
    const vxp_offset *offsets;
    int64_t offset_count;
    bool is_empty; /* as the caller gave it, whatever the array's shape */
} vxp_neighbours;

VXP_INLINE vxp_int3 vxp_neighbour_offset(const vxp_neighbours *window, int64_t number)
{
    const vxp_offset offset = window->offsets[number];
    return vxp_int3_of(offset.z, offset.y, offset.x);
}

/* One of several threads that take turns at the same piece of work. */
typedef struct vxp_turns {
    int first, step;
} vxp_turns;

/* Whether nothing at the window's offsets beats the `key` at a site. They are taken from both ends
 * in turn, because on a slope or a plateau one of two opposite voxels wins. */
VXP_INLINE bool vxp_stands_among_offsets(const vxp_volume *volume, const vxp_neighbours *window,
                                         vxp_ties ties, vxp_site site, uint64_t key,
                                         vxp_turns turns)
{
    const vxp_int3 centre = {0, 0, 0};
    for (int64_t turn = turns.first; turn < window->offset_count; turn += turns.step) {
        const vxp_int3 offset = vxp_neighbour_offset(
            window, turn % 2 == 0 ? window->offset_count - 1 - turn / 2 : turn / 2);
        uint64_t bits = 0;
        if (vxp_is_same_voxel(offset, centre) || !vxp_read_beside(volume, site, offset, &bits))
            continue;
        const uint64_t other = vxp_key(&volume->keys, bits);
        if (other > key || (other == key && vxp_tie_beats(ties, vxp_is_later(offset, centre))))
            return false;
    }
    return true;
}

#endif
