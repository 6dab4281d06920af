/* The local maxima of a volume, with a texture, a tile in shared memory and a thread for each
 * voxel.
 *
 * A block loads its 4 x 8 x 16 voxels and their halo from the texture into the tile, once. Each
 * thread then compares its voxel with its whole window there, and stops at the first that beats it.
 * Of equal voxels, the last in memory wins. The output is the voxel's value at a peak, and 0
 * elsewhere.
 *
 * The halo and the window grow with the cube of the radius, which the library's kernels avoid. This
 * one is short enough to check by eye, and so serves as their reference.
 *
 *   nvcc -std=c++17 -c plain_max3.cu $(pkg-config --cflags voxpeak) */
#include "plain_max3.h"

#include <voxpeak/cuda/launch.cuh>
#include <voxpeak/cuda/texture.cuh>

namespace
{

constexpr int block_z = 4, block_y = 8, block_x = 16;

struct Search {
    vxp_texture_view texture;
    vxp::tile_shape radius, tile;
    vxp_int3 blocks;
    double threshold;
};

__device__ bool is_inside(vxp_int3 shape, int64_t z, int64_t y, int64_t x)
{
    return z >= 0 && z < shape.z && y >= 0 && y < shape.y && x >= 0 && x < shape.x;
}

/* `centre` points into the tile. A NaN fails both comparisons, and so beats nothing. */
template <class T>
__device__ bool is_beaten(const Search &search, const T *centre, vxp_int3 voxel)
{
    const vxp::tile_shape radius = search.radius;
    for (int z = -radius.z; z <= radius.z; z++) {
        for (int y = -radius.y; y <= radius.y; y++) {
            for (int x = -radius.x; x <= radius.x; x++) {
                const int step = (z * search.tile.y + y) * search.tile.x + x;
                if ((step > 0 ? centre[step] >= *centre : centre[step] > *centre) &&
                    is_inside(search.texture.shape, voxel.z + z, voxel.y + y, voxel.x + x))
                    return true;
            }
        }
    }
    return false;
}

template <class T>
__global__ void __launch_bounds__(block_z *block_y *block_x)
    mark_peaks(const Search search, T *output)
{
    extern __shared__ uint4 shared[];
    T *tile = reinterpret_cast<T *>(shared);
    const int64_t block = vxp::block_id();
    const vxp_int3 corner = {block / search.blocks.x / search.blocks.y * block_z,
                             block / search.blocks.x % search.blocks.y * block_y,
                             block % search.blocks.x * block_x};
    const vxp::tile_shape radius = search.radius;
    vxp::load_tile(tile, search.tile, search.texture,
                   {corner.z - radius.z, corner.y - radius.y, corner.x - radius.x});
    __syncthreads();

    const vxp_int3 shape = search.texture.shape;
    const vxp_int3 voxel = {corner.z + threadIdx.z, corner.y + threadIdx.y, corner.x + threadIdx.x};
    if (!is_inside(shape, voxel.z, voxel.y, voxel.x))
        return;
    const int row = (threadIdx.z + radius.z) * search.tile.y + threadIdx.y + radius.y;
    const T *centre = tile + row * search.tile.x + threadIdx.x + radius.x;
    const bool is_peak = *centre > search.threshold && !is_beaten(search, centre, voxel);
    output[(voxel.z * shape.y + voxel.y) * shape.x + voxel.x] = is_peak ? *centre : T(0);
}

template <class T>
const char *run(const Search &search, void *output)
{
    const int bytes = search.tile.z * search.tile.y * search.tile.x * int(sizeof(T));
    (void)cudaFuncSetAttribute(mark_peaks<T>, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes);
    const dim3 grid = vxp::grid_for(search.blocks.z * search.blocks.y * search.blocks.x);
    mark_peaks<T>
        <<<grid, dim3(block_x, block_y, block_z), bytes>>>(search, static_cast<T *>(output));
    cudaError_t error = cudaGetLastError();
    if (error == cudaSuccess)
        error = cudaStreamSynchronize(nullptr);
    return error == cudaSuccess ? nullptr : cudaGetErrorString(error);
}

} // namespace

const char *plain_local_max3(const vxp_texture *texture, vxp_int3 radius, double threshold,
                             void *output)
{
    const vxp_texture_view view = vxp_texture_view_of(texture);
    const vxp::tile_shape reach = {int(radius.z), int(radius.y), int(radius.x)};
    const Search search = {view,
                           reach,
                           {block_z + 2 * reach.z, block_y + 2 * reach.y, block_x + 2 * reach.x},
                           {vxp_divide_up(view.shape.z, block_z),
                            vxp_divide_up(view.shape.y, block_y),
                            vxp_divide_up(view.shape.x, block_x)},
                           threshold};
    if (view.type == VXP_U8)
        return run<uint8_t>(search, output);
    if (view.type == VXP_U16)
        return run<uint16_t>(search, output);
    return view.type == VXP_F32 ? run<float>(search, output) : "the plain kernel lacks this type";
}
