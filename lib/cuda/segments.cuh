/* A response's vxp_segments, as the kernels that write and read them see them. */
#ifndef VXP_CUDA_SEGMENTS_CUH
#define VXP_CUDA_SEGMENTS_CUH

#include "cuda/engine.cuh"

namespace vxp::gpu
{

struct Segments {
    float *extremes; /* null for none */
    bool minima;
    int64_t length, stride;

    static Segments made(const vxp_segments *given)
    {
        if (given == nullptr || given->length == 0)
            return {};
        return {static_cast<float *>(given->extremes->data), given->minima, given->length,
                given->stride};
    }

    /* Makes room for those of so many lines, if they are `wanted` and would spare any reading. */
    vxp_status open(Engine &engine, vxp_segments *wanted, int64_t lines, int64_t line_length,
                    int64_t line_stride)
    {
        if (wanted == nullptr || line_length < VXP_SEGMENT_LENGTH / 4)
            return VXP_OK;
        const int64_t count = lines * vxp_divide_up(line_length, VXP_SEGMENT_LENGTH);
        VXP_TRY(vxp_buffer_reserve(&engine, wanted->extremes, count, sizeof(float)));
        wanted->length = line_length;
        wanted->stride = line_stride;
        *this = made(wanted);
        return VXP_OK;
    }

    /* That of the voxel `along` a line, which lies at `outer` and `inner` on the other axes. */
    __device__ float *at(int64_t outer, int64_t along, int64_t inner) const
    {
        const int64_t in_line = vxp_divide_up(length, VXP_SEGMENT_LENGTH);
        return extremes + (outer * in_line + along / VXP_SEGMENT_LENGTH) * stride + inner;
    }

    template <int N>
    __device__ __forceinline__ float extreme(float so_far, const float (&values)[N]) const
    {
        if (minima) {
#pragma unroll
            for (const float value : values)
                so_far = fminf(so_far, value);
        } else {
#pragma unroll
            for (const float value : values)
                so_far = fmaxf(so_far, value);
        }
        return so_far;
    }
};

} // namespace vxp::gpu

#endif
