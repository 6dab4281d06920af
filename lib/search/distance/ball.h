/* The ball of a minimum distance. */
#ifndef VXP_SEARCH_DISTANCE_BALL_H
#define VXP_SEARCH_DISTANCE_BALL_H

#include "shared/ball.h"

/* The spacing is positive and finite. `least` is positive and the norm 1 or more, and both may be
 * infinite. */
vxp_ball vxp_ball_of(vxp_int3 shape, vxp_double3 spacing, double least, double norm);

#endif
