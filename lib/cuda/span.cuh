/* An axis as a thread sees it from somewhere along it, in numbers that fit an int. */
#ifndef VXP_CUDA_SPAN_CUH
#define VXP_CUDA_SPAN_CUH

#include "cuda/engine.cuh"

namespace vxp::gpu
{

struct Span {
    int first, end;

    static __device__ Span around(int64_t origin, int64_t length)
    {
        constexpr int64_t far = 1 << 29;
        return {int(vxp_max(-origin, -far)), int(vxp_min(length - origin, far))};
    }

    /* As vxp_mirror_once(). */
    __device__ int mirror(int at) const
    {
        at = max(at, 2 * first - 1 - at);
        return max(min(at, 2 * end - 1 - at), first);
    }
};

} // namespace vxp::gpu

#endif
