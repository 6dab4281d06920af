#include <math.h>

#include "model/steps/steps.h"

static double finite_or_zero(double move)
{
    return isfinite(move) ? move : 0;
}

/* Along an axis on which the peak is at `at` of `side`, and a step adds `stride` to the index. */
static double parabola_move(const image *item, int64_t index, int64_t at, int64_t side,
                            int64_t stride)
{
    if (at == 0 || at == side - 1 || !item->present[index - stride] ||
        !item->present[index + stride])
        return 0;
    const double a = (double)item->values[index - stride];
    const double b = (double)item->values[index];
    const double c = (double)item->values[index + stride];
    if (a - 2 * b + c >= 0)
        return 0;
    return fmax(-0.5, fmin(0.5, finite_or_zero(0.5 * (a - c) / (a - 2 * b + c))));
}

static vxp_double3 parabola_moves(const image *item, int64_t index)
{
    const vxp_int3 shape = item->shape;
    const vxp_int3 at = voxel_at(shape, index);
    const bool extends = item->extends.z || item->extends.y || item->extends.x;
    const vxp_int3 axes = extends ? item->extends : vxp_int3_all(1);
    return vxp_double3_of(axes.z ? parabola_move(item, index, at.z, shape.z, shape.y * shape.x) : 0,
                          axes.y ? parabola_move(item, index, at.y, shape.y, shape.x) : 0,
                          axes.x ? parabola_move(item, index, at.x, shape.x, 1) : 0);
}

static bool has_weight(const image *item, int64_t index, const tour *on)
{
    return item->present[on->index] && isfinite(item->values[on->index]) &&
           (on->index == index || in_window(item, voxel_at(item->shape, index), on->at));
}

static vxp_double3 centroid_moves(const image *item, int64_t index)
{
    const vxp_int3 at = voxel_at(item->shape, index);
    vxp_double3 moments = {0, 0, 0};
    if (isinf(item->values[index]))
        return moments;
    double lowest = INFINITY;
    for (tour on = start_tour(item->shape, at, item->reach); tour_on(&on);)
        if (has_weight(item, index, &on))
            lowest = fmin(lowest, (double)item->values[on.index]);
    double mass = 0;
    for (tour on = start_tour(item->shape, at, item->reach); tour_on(&on);) {
        const double weight =
            has_weight(item, index, &on) ? (double)item->values[on.index] - lowest : 0;
        mass += weight;
        moments.z += weight * (double)(on.at.z - at.z);
        moments.y += weight * (double)(on.at.y - at.y);
        moments.x += weight * (double)(on.at.x - at.x);
    }
    return vxp_double3_of(finite_or_zero(moments.z / mass), finite_or_zero(moments.y / mass),
                          finite_or_zero(moments.x / mass));
}

vxp_double3 refined_position(const image *item, const candidate *peak)
{
    const vxp_double3 from = peak->position;
    if (item->options->refine == VXP_REFINE_NONE)
        return from;
    const vxp_double3 move = item->options->refine == VXP_REFINE_PARABOLA
                                 ? parabola_moves(item, peak->index)
                                 : centroid_moves(item, peak->index);
    return vxp_double3_of(peak->thick.z ? from.z : from.z + move.z,
                          peak->thick.y ? from.y : from.y + move.y,
                          peak->thick.x ? from.x : from.x + move.x);
}
