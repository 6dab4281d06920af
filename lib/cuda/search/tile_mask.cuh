/* A mask, applied to a tile of keys in shared memory. */
#ifndef VXP_CUDA_SEARCH_TILE_MASK_CUH
#define VXP_CUDA_SEARCH_TILE_MASK_CUH

#include "cuda/search/job.cuh"

namespace vxp::gpu
{

/* Zeroes the keys of a loaded tile where the mask says so, and waits until that is done. */
template <int Height, int Pitch, class Key>
__device__ void apply_mask(Key *tile, const vxp_volume &volume, int64_t item, vxp_int3 origin)
{
#pragma unroll 1
    for (int i = threadIdx.x; i < Height * Pitch; i += blockDim.x) {
        const vxp_int3 voxel = {origin.z, origin.y + i / Pitch, origin.x + i % Pitch};
        /* A key that is not 0 is inside the volume. */
        if (tile[i] != 0 && vxp_is_masked_out(&volume, item, voxel))
            tile[i] = 0;
    }
    __syncthreads();
}

} // namespace vxp::gpu

#endif
