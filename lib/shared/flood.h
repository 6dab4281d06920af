/* The short cut where the window holds just the voxels that touch, and all plateaus are small, as
 * those of noise and of spots in integers are.
 *
 * The last voxel of each plateau that stands is then a peak by VXP_TIES_LAST, the fastest search.
 * Most of those peaks touch no equal voxel, and stay as they are. Each other one floods its plateau
 * and is replaced by that plateau's peak, unless it meets a higher voxel, which shows a step on a
 * slope, or a later member, which leaves the plateau to that one. No peak needs to know of another,
 * so a GPU can do this before the host knows how long the list is.
 *
 * If any plateau is too large, all of this is discarded, and merging.h settles the whole search. */
#ifndef VXP_SHARED_FLOOD_H
#define VXP_SHARED_FLOOD_H

#include "shared/plateau.h"
#include "shared/touching.h"

typedef enum vxp_flood_result {
    VXP_FLOOD_ALONE,   /* no equal voxel touches it */
    VXP_FLOOD_PLATEAU, /* it is the last voxel of one that stands */
    VXP_FLOOD_DROPPED,
    VXP_FLOOD_GAVE_UP
} vxp_flood_result;

/* A member is its offset from the flood's start, in a word that rises with the index. */
#define VXP_MOST_FLOODED 512
#define VXP_FLOOD_FIELD (2U * VXP_MOST_FLOODED)

VXP_INLINE uint32_t vxp_pack_member(uint32_t z, uint32_t y, uint32_t x)
{
    return (z * VXP_FLOOD_FIELD + y) * VXP_FLOOD_FIELD + x;
}

VXP_INLINE vxp_int3 vxp_unpack_member(vxp_int3 start, uint32_t member)
{
    return vxp_int3_of(start.z + member / VXP_FLOOD_FIELD / VXP_FLOOD_FIELD - VXP_MOST_FLOODED,
                       start.y + member / VXP_FLOOD_FIELD % VXP_FLOOD_FIELD - VXP_MOST_FLOODED,
                       start.x + member % VXP_FLOOD_FIELD - VXP_MOST_FLOODED);
}

/* The plateaus that a back end makes room for, where it has this many peaks. */
VXP_INLINE int64_t vxp_flood_room(int64_t peaks)
{
    return vxp_max(peaks / 2, vxp_min(peaks, 65536));
}

VXP_INLINE void vxp_sum_members(const vxp_volume *volume, vxp_site start, const uint32_t *members,
                                int count, vxp_plateau *all)
{
    for (int i = 1; i < count; i++) {
        const vxp_int3 at = vxp_unpack_member(start.voxel, members[i]);
        all->sum = vxp_int3_of(all->sum.z + at.z, all->sum.y + at.y, all->sum.x + at.x);
        all->is_thick_z |= at.z != start.voxel.z;
        all->is_thick_y |= at.y != start.voxel.y;
        all->is_thick_x |= at.x != start.voxel.x;
    }
    all->members = count;
    vxp_int3 nearest = vxp_unpack_member(start.voxel, members[1]);
    /* Of two, the earlier one is as near. */
    for (int i = 0; count > 2 && i < count; i++) {
        const vxp_int3 at = vxp_unpack_member(start.voxel, members[i]);
        if (vxp_is_nearer(all, at, nearest))
            nearest = at;
    }
    all->index = start.item * vxp_voxel_count(volume->shape) + vxp_index_of(volume->shape, nearest);
    all->value = vxp_voxel_bits(volume, volume->keys.size, start.item, nearest);
}

/* The bit that a member has among the voxels that touch `centre`, or 0. A field of their difference
 * is 0, 1 or 2 if it touches; one that borrowed from the next is far larger. */
VXP_INLINE uint32_t vxp_touching_bit(uint32_t centre, uint32_t member)
{
    const uint32_t ones = vxp_pack_member(1, 1, 1);
    const uint32_t apart = member - centre + ones;
    const uint32_t too_far = (apart | (apart + ones)) & ~(3 * ones);
    /* This product has 9 z + 3 y + x in the field of z. */
    const uint32_t number = apart * vxp_pack_member(1, 3, 9) / vxp_pack_member(1, 0, 0) % 32;
    return (uint32_t)(too_far == 0) << number;
}

/* Floods from a peak, with room for `most` members, which is at most VXP_MOST_FLOODED. `size` is
 * keys.size, given apart to be a constant. */
VXP_ALWAYS_INLINE vxp_flood_result vxp_flood(const vxp_touching *job, int size, vxp_site start,
                                             uint64_t value, uint32_t *members, int most,
                                             vxp_plateau *plateau)
{
    members[0] = vxp_pack_member(VXP_MOST_FLOODED, VXP_MOST_FLOODED, VXP_MOST_FLOODED);
    int count = 1;
    /* Members come in layers round the start, and touch none before the layer before their own. */
    for (int next = 0, before = 0, layer = 0, after = 1; next < count; next++) {
        if (next == after) {
            before = layer;
            layer = after;
            after = count;
        }
        const vxp_site site = {start.item, vxp_unpack_member(start.voxel, members[next])};
        const vxp_comparison near =
            vxp_compare_touching(&job->volume, size, job->extends, site, value);
        if (near.higher != 0)
            return VXP_FLOOD_DROPPED;
        uint32_t known = 0;
        for (int other = before; other < count; other++)
            known |= vxp_touching_bit(members[next], members[other]);
        for (uint32_t equal = near.equal & ~known; equal != 0; equal &= equal - 1) {
            const uint32_t i = vxp_lowest_bit(equal);
            const uint32_t member =
                members[next] + vxp_pack_member(i / 9, i / 3 % 3, i % 3) - vxp_pack_member(1, 1, 1);
            if (member > members[0])
                return VXP_FLOOD_DROPPED;
            if (count == most)
                return VXP_FLOOD_GAVE_UP;
            members[count++] = member;
        }
    }
    if (count == 1)
        return VXP_FLOOD_ALONE;
    const vxp_plateau first = {1, start.voxel, 0, 0, false, false, false};
    *plateau = first;
    vxp_sum_members(&job->volume, start, members, count, plateau);
    return VXP_FLOOD_PLATEAU;
}

#endif
