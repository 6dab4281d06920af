/* The height of a ridge that runs through a peak.
 *
 * A DoG or LoG turns the sharp edge of a cell into a ridge, which is too narrow for tiles to
 * follow. Noise puts peaks all along it. What tells those from spots is that the response stays
 * high on two sides of them, whereas round a spot it falls to 0 and below.
 *
 * So the response is read on two rings round the peak, in its plane. A ring's height is the most
 * that two points on opposite sides both reach, and the ridge's is that of the lower ring. The
 * outer ring lies beyond the spot itself, and the inner one in the gap to any neighbouring spot. A
 * plane is enough, since it cuts the surface of a body in a line, or lies in it.
 *
 * After a Gaussian the same serves for the shoulder inside a rim, where the tiles' level lags. */
#ifndef VXP_SHARED_RIDGE_H
#define VXP_SHARED_RIDGE_H

#include "shared/list.h"

#define VXP_RING_QUARTER 6 /* points, which are 15 degrees apart */
#define VXP_RING_POINTS (4 * VXP_RING_QUARTER)

/* The voxels along each axis to the points that are 0, 15, ... 90 degrees from it. */
typedef struct vxp_ring {
    int32_t y[VXP_RING_QUARTER + 1], x[VXP_RING_QUARTER + 1];
} vxp_ring;

/* All is 0 where ridges are not looked for. */
typedef struct vxp_rings {
    vxp_ring inner, outer;
    double margin; /* the level of a ridge, over its height */
} vxp_rings;

/* Minus infinity where the voxel is absent. `sign` turns the response into a strength. */
VXP_INLINE float vxp_ring_point(const vxp_volume *response, float sign, vxp_site site, int32_t y,
                                int32_t x)
{
    const vxp_int3 at = {site.voxel.z, site.voxel.y + y, site.voxel.x + x};
    if ((uint64_t)at.y >= (uint64_t)response->shape.y ||
        (uint64_t)at.x >= (uint64_t)response->shape.x || vxp_is_masked_out(response, site.item, at))
        return -INFINITY;
    const float strength =
        sign * ((const float *)vxp_row(&response->voxels, site.item, at.z, at.y))[at.x];
    return strength == strength ? strength : -INFINITY;
}

/* Sides are opposite from 150 degrees on, so that the ridge may bend. */
VXP_INLINE double vxp_ring_height(const vxp_volume *response, bool minima, vxp_site site,
                                  const vxp_ring *ring)
{
    const float sign = minima ? -1 : 1;
    float points[VXP_RING_POINTS + VXP_RING_POINTS / 2]; /* one and a half times round */
    for (int i = 0; i < VXP_RING_QUARTER; i++) {
        const int rest = VXP_RING_QUARTER - i;
        points[i] = points[i + VXP_RING_POINTS] =
            vxp_ring_point(response, sign, site, ring->y[rest], ring->x[i]);
        points[i + VXP_RING_QUARTER] = points[i + 5 * VXP_RING_QUARTER] =
            vxp_ring_point(response, sign, site, ring->y[i], -ring->x[rest]);
        points[i + 2 * VXP_RING_QUARTER] =
            vxp_ring_point(response, sign, site, -ring->y[rest], -ring->x[i]);
        points[i + 3 * VXP_RING_QUARTER] =
            vxp_ring_point(response, sign, site, -ring->y[i], ring->x[rest]);
    }
    float height = -INFINITY;
    for (int i = 0; i < VXP_RING_POINTS; i++) {
        const float *facing = &points[i + VXP_RING_POINTS / 2];
        float other = facing[0] > facing[-1] ? facing[0] : facing[-1];
        other = other > facing[-2] ? other : facing[-2];
        const float both = other < points[i] ? other : points[i];
        height = both > height ? both : height;
    }
    return (double)height;
}

#endif
