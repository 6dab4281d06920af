/* Reading a vxp_texture in a kernel. T is the texture's element: float, or an integer of 8 to 32
 * bits, with uint16_t for the bits of the 16-bit floats. */
#ifndef VOXPEAK_CUDA_TEXTURE_CUH
#define VOXPEAK_CUDA_TEXTURE_CUH

#include <string.h>

#include <voxpeak/cuda/tile.cuh>
#include <voxpeak/sample.h>

namespace vxp
{

/* The element at a voxel inside the texture. */
template <class T>
__device__ inline T fetch_inside(const vxp_texture_view &texture, vxp_int3 voxel)
{
    const float x = float(int(voxel.x)) + 0.5F;
    const float y = float(int(voxel.y)) + 0.5F;
    if (texture.axes == 2)
        return tex2D<T>(texture.handle, x, y);
    return tex3D<T>(texture.handle, x, y, float(int(voxel.z)) + 0.5F);
}

/* The element at any voxel, by the texture's edge mode. An image ignores z. */
template <class T>
__device__ inline T fetch(const vxp_texture_view &texture, vxp_int3 voxel)
{
    const vxp_int3 inside = {
        texture.axes == 2 ? 0 : vxp_edge_index(texture.edge, voxel.z, texture.shape.z),
        vxp_edge_index(texture.edge, voxel.y, texture.shape.y),
        vxp_edge_index(texture.edge, voxel.x, texture.shape.x)};
    if (inside.z >= 0 && inside.y >= 0 && inside.x >= 0)
        return fetch_inside<T>(texture, inside);
    const uint64_t bits = texture.outside;
    T outside;
    memcpy(&outside, &bits, sizeof outside);
    return outside;
}

/* Fills `tile` with the region of the texture that starts at `origin`, as in tile.cuh. */
template <class T>
__device__ inline void load_tile(T *tile, tile_shape shape, const vxp_texture_view &texture,
                                 vxp_int3 origin)
{
    block_generate(tile, shape.z * shape.y * shape.x, [&](int i) {
        const int row = i / shape.x;
        return fetch<T>(
            texture, {origin.z + row / shape.y, origin.y + row % shape.y, origin.x + i % shape.x});
    });
}

} // namespace vxp

#endif
