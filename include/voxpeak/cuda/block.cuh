/* Linear ids of blocks and threads, for launches of 1, 2 or 3 dimensions. x runs fastest. */
#ifndef VOXPEAK_CUDA_BLOCK_CUH
#define VOXPEAK_CUDA_BLOCK_CUH

#include <cuda_runtime.h>

#include <voxpeak/base.h>

namespace vxp
{

__device__ inline int64_t block_id()
{
    return (int64_t(blockIdx.z) * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
}

/* The number of threads in a block. */
__device__ inline int block_size()
{
    return int(blockDim.x * blockDim.y * blockDim.z);
}

/* This thread's id within its block. */
__device__ inline int thread_id()
{
    return int((threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x);
}

} // namespace vxp

#endif
