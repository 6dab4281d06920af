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
    const int64_t count = vxp_voxel_count(sides);
    for (int64_t first = 0; first < count; first += warp_size) {
        const vxp_int3 offset = vxp_voxel_of(sides, vxp_min(first + lane_id(), count - 1));
        if (step(vxp_int3{box.first.z + offset.z, box.first.y + offset.y, box.first.x + offset.x},
                 first + lane_id() < count))
            return true;
    }
    return false;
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

} // namespace vxp::gpu

#endif
