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
 * After a Gaussian the same serves for the shoulder inside a rim, where the tiles' level lags.
 *
 * A DoG or LoG also puts a side lobe round anything small and dark, such as a dead pixel or dust.
 * A lobe bends too tightly to pass for a ridge, but the inner ring crosses the trough beside it. */
#ifndef VXP_SHARED_RIDGE_H
#define VXP_SHARED_RIDGE_H

#include "shared/always_inline.h"
#include "shared/list.h"

/* The points in a quarter of a ring. With fewer, a thin ridge could pass between two of them. */
#define VXP_INNER_QUARTER 6
#define VXP_OUTER_QUARTER 12

/* The voxels along each axis to a quarter's points, from 0 to 90 degrees from that axis. */
typedef struct vxp_ring {
    int32_t y[VXP_OUTER_QUARTER + 1], x[VXP_OUTER_QUARTER + 1];
} vxp_ring;

typedef struct vxp_rings {
    vxp_ring inner, outer;
    double margin; /* a ridge's level, over its height; 0 where no ring is read */
    bool has_side_lobes;
} vxp_rings;

/* NaN where the voxel is absent. `sign` turns the response into a strength. */
VXP_INLINE float vxp_ring_point(const vxp_volume *response, float sign, vxp_site site, int32_t y,
                                int32_t x)
{
    const vxp_int3 at = {site.voxel.z, site.voxel.y + y, site.voxel.x + x};
    if ((uint64_t)at.y >= (uint64_t)response->shape.y ||
        (uint64_t)at.x >= (uint64_t)response->shape.x || vxp_is_masked_out(response, site.item, at))
        return NAN;
    return sign * ((const float *)vxp_row(&response->voxels, site.item, at.z, at.y))[at.x];
}

typedef struct vxp_ring_heights {
    float both;   /* the most that two opposite points reach */
    float single; /* the highest point whose opposite is absent, as where a ridge meets a face */
    float lowest, highest;
} vxp_ring_heights;

/* Sides are opposite from 150 degrees on, so that the ridge may bend. */
VXP_ALWAYS_INLINE vxp_ring_heights vxp_read_ring(const vxp_volume *response, bool minima,
                                                 vxp_site site, const vxp_ring *ring, int quarter)
{
    const float sign = minima ? -1 : 1;
    float points[6 * VXP_OUTER_QUARTER]; /* one and a half times round */
    for (int i = 0; i < quarter; i++) {
        const int rest = quarter - i;
        points[i] = points[i + 4 * quarter] =
            vxp_ring_point(response, sign, site, ring->y[rest], ring->x[i]);
        points[i + quarter] = points[i + 5 * quarter] =
            vxp_ring_point(response, sign, site, ring->y[i], -ring->x[rest]);
        points[i + 2 * quarter] = vxp_ring_point(response, sign, site, -ring->y[rest], -ring->x[i]);
        points[i + 3 * quarter] = vxp_ring_point(response, sign, site, -ring->y[i], ring->x[rest]);
    }
    /* A NaN fails every comparison, and so is never chosen. */
    vxp_ring_heights found = {-INFINITY, -INFINITY, INFINITY, -INFINITY};
    for (int i = 0; i < 4 * quarter; i++) {
        const float own = points[i], *facing = &points[i + 2 * quarter];
        float other = -INFINITY;
        for (int turn = 0; turn <= quarter / 3; turn++)
            other = facing[-turn] > other ? facing[-turn] : other;
        const float both = other < own ? other : own;
        found.both = both > found.both ? both : found.both;
        found.single = *facing != *facing && own > found.single ? own : found.single;
        found.lowest = own < found.lowest ? own : found.lowest;
        found.highest = own > found.highest ? own : found.highest;
    }
    return found;
}

/* Noise alone lifts the highest of single points by about one noise more than that of pairs. */
VXP_INLINE double vxp_ring_height(vxp_ring_heights ring, double noise)
{
    return vxp_higher((double)ring.single - noise, (double)ring.both);
}

#endif
