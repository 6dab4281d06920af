/* Lengths are fractions of the distance that is far enough, and only those under 1 are raised to a
 * power. So nothing overflows, and what underflows is too small to count. An error of a few units
 * in the last place, from pow() or elsewhere, moves the ball's edge far less than the slack does.
 */
#include "search/distance/ball.h"

#include <math.h>

/* Lets peaks be exactly the least distance apart, however that and the spacing were rounded. */
#define SLACK 0x1p-40

static double step_of(double spacing, double least)
{
    return fmin(spacing / least / (1 - SLACK), 1);
}

/* The most steps that stay under 1, on an axis of `length` voxels. */
static int64_t reach_of(double step, int64_t length)
{
    int64_t inside = 0;
    for (int64_t outside = length; outside - inside > 1;) {
        const int64_t middle = inside + (outside - inside) / 2;
        if ((double)middle * step < 1)
            inside = middle;
        else
            outside = middle;
    }
    return inside;
}

vxp_ball vxp_ball_of(const vxp_distance *distance)
{
    const vxp_int3 shape = distance->shape;
    const vxp_double3 step = vxp_double3_of(step_of(distance->spacing.z, distance->least),
                                            step_of(distance->spacing.y, distance->least),
                                            step_of(distance->spacing.x, distance->least));
    const vxp_int3 reach = vxp_int3_of(reach_of(step.z, shape.z), reach_of(step.y, shape.y),
                                       reach_of(step.x, shape.x));
    return (vxp_ball){step, distance->norm, reach};
}

bool vxp_ball_holds(const vxp_ball *ball, vxp_int3 offset)
{
    if (vxp_abs(offset.z) > ball->reach.z || vxp_abs(offset.y) > ball->reach.y ||
        vxp_abs(offset.x) > ball->reach.x)
        return false;
    const double z = (double)vxp_abs(offset.z) * ball->step.z;
    const double y = (double)vxp_abs(offset.y) * ball->step.y;
    const double x = (double)vxp_abs(offset.x) * ball->step.x;
    /* The usual norms do without pow(), which is slow. */
    if (ball->norm == 2)
        return z * z + y * y + x * x < 1;
    if (ball->norm == 1)
        return z + y + x < 1;
    return isinf(ball->norm) || pow(z, ball->norm) + pow(y, ball->norm) + pow(x, ball->norm) < 1;
}
