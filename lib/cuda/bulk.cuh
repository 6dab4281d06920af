/* What the kernels for whole arrays and records share. */
#ifndef VXP_CUDA_BULK_CUH
#define VXP_CUDA_BULK_CUH

#include "cuda/engine.cuh"

namespace vxp::gpu
{

/* Maps the elements of any walk, from index `first` on. */
vxp_status map_strided(Engine &engine, const vxp_mapping &mapping, const vxp_walk &walk,
                       int64_t first);

/* Calls `function` with a zero of the unsigned type that has `size` bytes. */
#pragma nv_exec_check_disable
template <class Function>
__host__ __device__ __forceinline__ void with_word(int size, Function function)
{
    if (size == 1)
        function(uint8_t());
    else if (size == 2)
        function(uint16_t());
    else if (size == 4)
        function(uint32_t());
    else
        function(uint64_t());
}

} // namespace vxp::gpu

#endif
