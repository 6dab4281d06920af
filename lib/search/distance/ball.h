/* The offsets that are too near to a kept peak. */
#ifndef VXP_SEARCH_DISTANCE_BALL_H
#define VXP_SEARCH_DISTANCE_BALL_H

#include "shared/integer.h"

typedef struct vxp_distance {
    vxp_int3 shape;      /* of an item, with 1 for the axes that it lacks */
    vxp_double3 spacing; /* positive and finite */
    double least;        /* positive, and perhaps infinite */
    double norm;         /* 1 or more, and perhaps infinite */
    int64_t top;         /* the most peaks to keep of an item; positive */
} vxp_distance;

typedef struct vxp_ball {
    vxp_double3 step; /* a voxel's size, in units of the distance that is far enough; at most 1 */
    double norm;
    vxp_int3 reach; /* no offset in the ball is longer on any axis, nor does any leave the item */
} vxp_ball;

vxp_ball vxp_ball_of(const vxp_distance *distance);

bool vxp_ball_holds(const vxp_ball *ball, vxp_int3 offset);

#endif
