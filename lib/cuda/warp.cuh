/* Steps that a whole warp takes together. */
#ifndef VXP_CUDA_WARP_CUH
#define VXP_CUDA_WARP_CUH

#include "cuda/engine.cuh"

namespace vxp::gpu
{

__device__ inline vxp_int3 from_lane(vxp_int3 value, int lane)
{
    return {__shfl_sync(all_lanes, value.z, lane), __shfl_sync(all_lanes, value.y, lane),
            __shfl_sync(all_lanes, value.x, lane)};
}

/* The warp calls step(lane) for each lane whose `chosen` is true, until a call returns true. */
template <class Step>
__device__ bool any_chosen_lane(bool chosen, Step step)
{
    for (unsigned lanes = __ballot_sync(all_lanes, chosen); lanes != 0; lanes &= lanes - 1)
        if (step(__ffs(lanes) - 1))
            return true;
    return false;
}

/* The warp calls step(at, inside) with a point of `box` for each lane, until it has had them all or
 * a call returns true. Lanes left over get `inside` false. */
template <class Step>
__device__ bool any_round_of(vxp_box box, Step step)
{
    const vxp_int3 sides = vxp_box_shape(box);
    /* One warp's divisions would take longer than all else, so each lane walks on from its first.
     */
    const auto point = [&](unsigned number) {
        const unsigned width = unsigned(vxp_min(sides.x, warp_size + 1));
        const unsigned height = unsigned(vxp_min(sides.y, warp_size + 1));
        return vxp_int3{number / width / height, number / width % height, number % width};
    };
    const vxp_int3 stride = point(warp_size);
    const vxp_int3 own = point(lane_id());
    vxp_int3 at = {box.first.z + own.z, box.first.y + own.y, box.first.x + own.x};
    while (__any_sync(all_lanes, at.z <= box.last.z)) {
        if (step(vxp_int3{vxp_min(at.z, box.last.z), at.y, at.x}, at.z <= box.last.z))
            return true;
        at.x += stride.x;
        const bool next_row = at.x > box.last.x;
        at.x -= next_row ? sides.x : 0;
        at.y += stride.y + next_row;
        const bool next_plane = at.y > box.last.y;
        at.y -= next_plane ? sides.y : 0;
        at.z += stride.z + next_plane;
    }
    return false;
}

template <class T>
__device__ T highest_in_warp(T value)
{
    for (int distance = 1; distance < warp_size; distance *= 2)
        value = max(value, __shfl_xor_sync(all_lanes, value, distance));
    return value;
}

/* The sum of `value` over this lane and those below it. */
__device__ inline unsigned sum_through_lane(unsigned value)
{
    for (int distance = 1; distance < warp_size; distance *= 2) {
        const unsigned below = __shfl_up_sync(all_lanes, value, distance);
        value += lane_id() >= distance ? below : 0;
    }
    return value;
}

/* Adds all the lanes' terms to a sum, with one atomic operation at most. */
__device__ inline void add_for_warp(unsigned long long *sum, unsigned long long term)
{
    for (int distance = 1; distance < warp_size; distance *= 2)
        term += __shfl_xor_sync(all_lanes, term, distance);
    if (lane_id() == 0 && term != 0)
        atomicAdd(sum, term);
}

} // namespace vxp::gpu

#endif
