/* Tiles: a block's threads copy a region of an array, halo included, into shared memory.
 *
 * Every thread of the block makes the call, with the same arguments, and a __syncthreads() comes
 * between it and any use of the tile. Any tile shape works with any block shape. */
#ifndef VOXPEAK_CUDA_TILE_CUH
#define VOXPEAK_CUDA_TILE_CUH

#include <voxpeak/cuda/block.cuh>
#include <voxpeak/cuda/run.cuh>
#include <voxpeak/edge.h>

namespace vxp
{

/* An array, not empty, whose rows have no gaps. An image has shape.z = 1. */
template <class T>
struct pitched {
    const T *data;
    vxp_int3 shape;
    int64_t z_stride, y_stride; /* in bytes */

    __host__ __device__ const T *row(int64_t z, int64_t y) const
    {
        return reinterpret_cast<const T *>(reinterpret_cast<const char *>(data) +
                                           (z * z_stride + y * y_stride));
    }
};

/* A tile's sides. Its elements are in C order with no gaps. */
struct tile_shape {
    int z, y, x;
};

namespace detail
{

constexpr int tile_run = 4;   /* elements that a thread moves at once */
constexpr int tile_batch = 4; /* runs that it asks for before it waits for one */

/* Reads `count` elements from `at` on, and returns a bit for each that is not the constant. */
template <class T>
__device__ inline unsigned fetch_run(const pitched<T> &source, vxp_int3 at, int count,
                                     vxp_edge edge, run<T, tile_run> &elements)
{
    const int64_t z = vxp_edge_index(edge, at.z, source.shape.z);
    const int64_t y = vxp_edge_index(edge, at.y, source.shape.y);
    if (z < 0 || y < 0)
        return 0;
    const T *row = source.row(z, y);
    if (at.x >= 0 && at.x + count <= source.shape.x) {
        elements = load_run<tile_run>(row + at.x, count);
        return (1U << tile_run) - 1;
    }
    unsigned fetched = 0;
#pragma unroll
    for (int i = 0; i < tile_run; i++) {
        const int64_t x = vxp_edge_index(edge, at.x + i, source.shape.x);
        if (i < count && x >= 0) {
            elements.at[i] = row[x];
            fetched |= 1U << i;
        }
    }
    return fetched;
}

} // namespace detail

/* Fills `tile` with convert(element) for the region of `source` that starts at `origin`. The region
 * may reach outside the source, which is never read there: `edge` says what stands in, and
 * VXP_EDGE_CONSTANT puts `outside` in the tile. Accesses are widest where origin.x, shape.x and the
 * source's rows are multiples of 4 elements, and the tile is 16-byte aligned. */
template <class U, class T, class Convert>
__device__ __forceinline__ void load_tile(U *tile, tile_shape shape, const pitched<T> &source,
                                          vxp_int3 origin, vxp_edge edge, U outside,
                                          Convert convert)
{
    using detail::tile_batch;
    using detail::tile_run;
    const unsigned row_runs = (shape.x + tile_run - 1) / tile_run;
    const unsigned runs = shape.z * shape.y * row_runs;
    const auto count_from = [&](int x) {
        return shape.x % tile_run == 0 ? tile_run : min(shape.x - x, tile_run);
    };
    for (unsigned first = thread_id(); first < runs; first += tile_batch * block_size()) {
        run<T, tile_run> elements[tile_batch] = {};
        unsigned fetched[tile_batch] = {};
#pragma unroll
        for (int k = 0; k < tile_batch; k++) {
            const unsigned number = first + k * block_size();
            const unsigned row = number / row_runs;
            const int x = int(number % row_runs) * tile_run;
            const unsigned z = shape.z == 1 ? 0 : row / shape.y;
            const vxp_int3 at = {origin.z + z, origin.y + (row - z * shape.y), origin.x + x};
            if (number < runs)
                fetched[k] = detail::fetch_run(source, at, count_from(x), edge, elements[k]);
        }
#pragma unroll
        for (int k = 0; k < tile_batch; k++) {
            const unsigned number = first + k * block_size();
            const int x = int(number % row_runs) * tile_run;
            run<U, tile_run> converted;
#pragma unroll
            for (int i = 0; i < tile_run; i++)
                converted.at[i] = (fetched[k] >> i & 1) != 0 ? convert(elements[k].at[i]) : outside;
            if (number < runs)
                store_run(tile + number / row_runs * shape.x + x, converted, count_from(x));
        }
    }
}

/* The same, with the elements as they are. */
template <class T>
__device__ __forceinline__ void load_tile(T *tile, tile_shape shape, const pitched<T> &source,
                                          vxp_int3 origin, vxp_edge edge, T outside = T())
{
    load_tile(tile, shape, source, origin, edge, outside, [](const T &element) { return element; });
}

} // namespace vxp

#endif
