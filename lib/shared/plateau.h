/* A plateau, as the sums from which its peak and that peak's position follow. */
#ifndef VXP_SHARED_PLATEAU_H
#define VXP_SHARED_PLATEAU_H

#include "shared/list.h"
#include "shared/squeeze.h"

/* The most members for which the sums of their coordinates, and vxp_is_nearer(), fit 64 bits. */
VXP_INLINE int64_t vxp_most_members(vxp_int3 shape)
{
    return (INT64_C(1) << 60) / vxp_max(vxp_max(shape.z, shape.y), vxp_max(shape.x, 1));
}

typedef struct vxp_plateau {
    int64_t members;
    vxp_int3 sum;                            /* of their coordinates */
    int64_t index;                           /* of the member nearest to the mean, so far */
    uint64_t value;                          /* of some member */
    bool is_thick_z, is_thick_y, is_thick_x; /* whether they differ on that axis */
} vxp_plateau;

/* A plateau of one run. */
VXP_INLINE vxp_plateau vxp_plateau_of(const vxp_volume *volume, int64_t index, uint64_t value,
                                      int64_t length)
{
    const vxp_int3 at = vxp_site_of(volume, index).voxel;
    const vxp_int3 sum = {at.z * length, at.y * length, at.x * length + length * (length - 1) / 2};
    const vxp_plateau made = {length, sum, index, value, false, false, length > 1};
    return made;
}

/* Whether `a` is nearer to a plateau's mean than `b`, or as near and earlier.
 *
 * The members times the difference of the squared distances is the sum over the axes of
 * (a - b) (members (a + b) - 2 sum). That may pass 64 bits, but then its sign is clear in doubles.
 */
VXP_INLINE bool vxp_is_nearer(const vxp_plateau *all, vxp_int3 a, vxp_int3 b)
{
    const vxp_int3 apart = {a.z - b.z, a.y - b.y, a.x - b.x};
    const vxp_int3 pull = {all->members * (a.z + b.z) - 2 * all->sum.z,
                           all->members * (a.y + b.y) - 2 * all->sum.y,
                           all->members * (a.x + b.x) - 2 * all->sum.x};
    const double roughly = (double)apart.z * (double)pull.z + (double)apart.y * (double)pull.y +
                           (double)apart.x * (double)pull.x;
    if (roughly < -0x1p62 || roughly > 0x1p62)
        return roughly < 0;
    const uint64_t exactly = (uint64_t)apart.z * (uint64_t)pull.z +
                             (uint64_t)apart.y * (uint64_t)pull.y +
                             (uint64_t)apart.x * (uint64_t)pull.x;
    return exactly != 0 ? exactly >> 63 != 0 : vxp_is_later(b, a);
}

/* The plateau's mean on the axes along which it is thick, and a `refined` position on the others.
 * Positions are in the item's own axes. */
VXP_INLINE vxp_double3 vxp_plateau_position(const vxp_plateau *all, vxp_int3 item_shape,
                                            vxp_double3 refined)
{
    const double n = (double)all->members;
    const vxp_double3 mean = vxp_unsqueeze(
        vxp_double3_of((double)all->sum.z / n, (double)all->sum.y / n, (double)all->sum.x / n),
        item_shape);
    const vxp_double3 thick = vxp_unsqueeze(
        vxp_double3_of(all->is_thick_z, all->is_thick_y, all->is_thick_x), item_shape);
    return vxp_double3_of(thick.z != 0 ? mean.z : refined.z, thick.y != 0 ? mean.y : refined.y,
                          thick.x != 0 ? mean.x : refined.x);
}

#endif
