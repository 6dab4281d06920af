/* The offsets that are too near to a kept peak.
 *
 * Lengths are fractions of the distance that is far enough, and only those under 1 are raised to a
 * power. So nothing overflows, and what underflows is too small to count. */
#ifndef VXP_SHARED_BALL_H
#define VXP_SHARED_BALL_H

#include "shared/elementary.h"
#include "shared/integer.h"

typedef struct vxp_ball {
    vxp_double3 step; /* a voxel's size, in units of the distance that is far enough; at most 1 */
    double norm;
    vxp_int3 reach; /* no offset in the ball is longer on any axis, nor does any leave the item */
} vxp_ball;

/* What the minimum distance is asked to do. */
typedef struct vxp_distance {
    vxp_int3 shape; /* of an item, with 1 for the axes that it lacks */
    int64_t items;
    vxp_ball ball;
    int64_t top; /* the most peaks to keep of an item; positive */
} vxp_distance;

VXP_INLINE double vxp_ball_power(const vxp_ball *ball, double length)
{
    return vxp_exp(ball->norm * vxp_log(length));
}

VXP_INLINE bool vxp_ball_holds(const vxp_ball *ball, vxp_int3 offset)
{
    if (vxp_abs(offset.z) > ball->reach.z || vxp_abs(offset.y) > ball->reach.y ||
        vxp_abs(offset.x) > ball->reach.x)
        return false;
    const double z = (double)vxp_abs(offset.z) * ball->step.z;
    const double y = (double)vxp_abs(offset.y) * ball->step.y;
    const double x = (double)vxp_abs(offset.x) * ball->step.x;
    /* The usual norms do without powers, which are slow. */
    if (ball->norm == 2)
        return z * z + y * y + x * x < 1;
    if (ball->norm == 1)
        return z + y + x < 1;
    return ball->norm == (double)INFINITY ||
           vxp_ball_power(ball, z) + vxp_ball_power(ball, y) + vxp_ball_power(ball, x) < 1;
}

VXP_INLINE bool vxp_is_too_near(const vxp_ball *ball, vxp_int3 a, vxp_int3 b)
{
    return vxp_ball_holds(ball, vxp_int3_of(a.z - b.z, a.y - b.y, a.x - b.x));
}

/* About how many peaks an item has room for: one in each box whose sides are the least distance. */
VXP_INLINE int64_t vxp_room_for_peaks(vxp_int3 shape, const vxp_ball *ball)
{
    return vxp_divide_up(shape.z, ball->reach.z + 1) * vxp_divide_up(shape.y, ball->reach.y + 1) *
           vxp_divide_up(shape.x, ball->reach.x + 1);
}

#endif
