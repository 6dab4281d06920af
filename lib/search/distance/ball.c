#include "search/distance/ball.h"

#include <math.h>

/* Lets peaks be exactly the least distance apart, however that and the spacing were rounded. An
 * error of a few units in the last place of a power moves the ball's edge far less than this. */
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

vxp_ball vxp_ball_of(vxp_int3 shape, vxp_double3 spacing, double least, double norm)
{
    const vxp_double3 step = vxp_double3_of(step_of(spacing.z, least), step_of(spacing.y, least),
                                            step_of(spacing.x, least));
    const vxp_int3 reach = vxp_int3_of(reach_of(step.z, shape.z), reach_of(step.y, shape.y),
                                       reach_of(step.x, shape.x));
    return (vxp_ball){step, norm, reach};
}
