/* The table's functions for whole arrays, records, textures and samples. */
#ifndef VXP_CUDA_BULK_CUH
#define VXP_CUDA_BULK_CUH

#include "cuda/engine.cuh"

namespace vxp::gpu
{

vxp_status map(Engine &engine, const vxp_mapping *mapping, const vxp_walk *walk);
vxp_status rearrange(Engine &engine, const vxp_rearrangement *job);
vxp_status export_peaks(Engine &engine, const vxp_export *job);
vxp_status find_unusable(Engine &engine, const vxp_positions *positions, int64_t *number);
vxp_status sample(Engine &engine, const vxp_sampling *job);
vxp_status allocate_texels(Engine &engine, const vxp_texture_view *view, vxp_texels *texels);
vxp_status write_texels(Engine &engine, const vxp_texture_view *view, const void *elements,
                        const vxp_texels *texels);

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
