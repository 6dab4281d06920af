/* A filter as the back ends get it, and the arithmetic that fixes its bits.
 *
 * Voxels go through vxp_filter_start(), a pass along x, one along y and one along z, and then
 * vxp_filter_finish(). A pass along an axis whose taps have radius 0 changes nothing, so it may be
 * left out. A hole is a voxel that is not finite as float32. If there are any, vxp_hole_filtering()
 * and vxp_hole_value() give each a value, the filter runs on those, and the holes become NaN. */
#ifndef VXP_SHARED_FILTERING_H
#define VXP_SHARED_FILTERING_H

#include <float.h>

#include <voxpeak/filter.h>

#include "shared/convert.h"
#include "shared/search.h"

#define VXP_DOG_RATIO 1.6

/* Two fields, a and b, go from pass to pass. Every pass makes a <- first(a). */
typedef enum vxp_recipe {
    /* There is no b. */
    VXP_RECIPE_GAUSSIAN = VXP_FILTER_GAUSSIAN,
    /* b starts as a does, and b <- second(b). */
    VXP_RECIPE_DOG = VXP_FILTER_DOG,
    /* Along x, b <- second(a). Along y and z, b <- second(a) + first(b). */
    VXP_RECIPE_LOG = VXP_FILTER_LOG,
    /* The mean of the finite voxels: they start as vxp_mean_term() and vxp_mean_weight(), and
     * b <- second(b). */
    VXP_RECIPE_MEAN
} vxp_recipe;

/* Symmetric taps. weights[k] is for the voxels at -k and +k, so weights[0] is half of the centre's.
 */
typedef struct vxp_taps {
    const float *weights; /* in host memory */
    int radius;           /* at most the axis's length */
} vxp_taps;

typedef struct vxp_axis_taps {
    vxp_taps first, second; /* the second reaches at least as far */
} vxp_axis_taps;

/* A batch of items of one shape, not empty. Axes of length 1 come first. */
typedef struct vxp_filtering {
    vxp_rows voxels;
    vxp_type type;
    int64_t items;
    vxp_int3 shape;
    vxp_recipe recipe;
    vxp_axis_taps z, y, x;
    /* At the ends of each axis, so many voxels' response may be left unwritten. */
    vxp_int3 skipped_before, skipped_after;
    int64_t host_scratch;   /* the bytes that all threads may take, if one can do with them */
    vxp_segments *segments; /* of the response, or NULL */
} vxp_filtering;

/* Fields are this much smaller than the voxels, so that no sum overflows. */
#define VXP_FILTER_HEADROOM 16.0F

VXP_INLINE float vxp_filter_start(float voxel)
{
    return voxel * (1 / VXP_FILTER_HEADROOM);
}

/* A sum starts at 0 and takes its taps from the farthest to the centre: small terms first. */
VXP_INLINE float vxp_add_tap(float sum, float weight, float before, float after)
{
    return fmaf(weight, before + after, sum);
}

/* The same for the centre tap, in fewer steps. Doubling is exact, so the bits are equal. */
VXP_INLINE float vxp_add_centre(float sum, float weight, float centre)
{
    return fmaf(2 * weight, centre, sum);
}

/* The response is finite, and a zero in it is +0. */
VXP_INLINE float vxp_filter_finish(vxp_recipe recipe, float a, float b)
{
    float field = a;
    if (recipe == VXP_RECIPE_DOG)
        field = a - b;
    else if (recipe == VXP_RECIPE_LOG)
        field = b;
    else if (recipe == VXP_RECIPE_MEAN)
        field = a / (b > FLT_MIN ? b : FLT_MIN);
#ifdef __CUDA_ARCH__
    /* The product is exact unless it overflows, and then this gives the largest number. */
    return __fmaf_rz(field, VXP_FILTER_HEADROOM, 0);
#else
    const uint32_t bits = vxp_float_to_bits(fmaf(field, VXP_FILTER_HEADROOM, 0));
    /* The bits just below an infinity's are those of the largest number of its sign. */
    return vxp_float_from_bits(bits - ((bits & 0x7fffffff) == 0x7f800000));
#endif
}

/* Nothing past the first mirror image has a weight that matters, so out there any input will do,
 * and that spares a division. */
VXP_INLINE int64_t vxp_mirror_once(int64_t at, int64_t length)
{
    at = at < 0 ? -1 - at : at;
    return at < length ? at : vxp_max(2 * length - 1 - at, 0);
}

VXP_INLINE bool vxp_is_hole(float value)
{
    return (vxp_float_to_bits(value) & 0x7f800000) == 0x7f800000;
}

VXP_INLINE float vxp_mean_term(float field)
{
    return vxp_is_hole(field) ? 0.0F : field;
}

VXP_INLINE float vxp_mean_weight(float field)
{
    return vxp_is_hole(field) ? 0.0F : 1.0F;
}

/* The job whose response at a hole is the mean around it, by the widest Gaussian of `job`. */
static inline vxp_filtering vxp_hole_filtering(const vxp_filtering *job)
{
    vxp_filtering mean = *job;
    vxp_axis_taps *const axes[] = {&mean.z, &mean.y, &mean.x};
    for (int axis = 0; axis < 3; axis++) {
        if (job->recipe == VXP_RECIPE_DOG)
            axes[axis]->first = axes[axis]->second;
        else
            axes[axis]->second = axes[axis]->first;
    }
    mean.recipe = VXP_RECIPE_MEAN;
    mean.segments = NULL;
    return mean;
}

VXP_INLINE float vxp_filter_voxel(const vxp_filtering *job, int64_t item, vxp_int3 at)
{
    const int size = vxp_format_of(job->type).size;
    const char *element = vxp_row(&job->voxels, item, at.z, at.y) + at.x * size;
    return vxp_element_to_float(job->type, vxp_load_bits(element, size));
}

/* The first finite voxel within the taps' reach, looking along x, then y, then z; or a hole. */
VXP_INLINE float vxp_voxel_near_hole(const vxp_filtering *job, int64_t item, vxp_int3 hole)
{
    for (int axis = 2; axis >= 0; axis--) {
        const vxp_int3 unit = vxp_int3_of(axis == 0, axis == 1, axis == 2);
        const int64_t reach = unit.z * job->z.second.radius + unit.y * job->y.second.radius +
                              unit.x * job->x.second.radius;
        for (int64_t step = 1; step <= reach; step = step > 0 ? -step : 1 - step) {
            const vxp_int3 at =
                vxp_int3_of(hole.z + step * unit.z, hole.y + step * unit.y, hole.x + step * unit.x);
            if ((uint64_t)at.z >= (uint64_t)job->shape.z ||
                (uint64_t)at.y >= (uint64_t)job->shape.y ||
                (uint64_t)at.x >= (uint64_t)job->shape.x)
                continue;
            const float voxel = vxp_filter_voxel(job, item, at);
            if (!vxp_is_hole(voxel))
                return voxel;
        }
    }
    return vxp_float_from_bits(VXP_NAN_BITS);
}

#define VXP_MEAN_ROUNDING 0x1p-20F

/* What stands in for a hole. The mean of equal voxels can be a few roundings off their value, which
 * would ring a hole in a flat region with false peaks. So a voxel that is that near takes over. */
VXP_INLINE float vxp_hole_value(const vxp_filtering *job, int64_t item, vxp_int3 hole, float mean,
                                float rounding)
{
    if (mean == 0)
        return mean; /* which spares the search deep inside large holes */
    const float voxel = vxp_voxel_near_hole(job, item, hole);
    return fabsf(voxel - mean) <= fabsf(mean) * rounding ? voxel : mean;
}

#endif
