/* Tiles: a block's threads copy a region of an array, halo included, into shared memory.
 *
 * Every thread of the block makes the call, with the same arguments, and a __syncthreads() comes
 * between it and any use of the tile. Any tile shape works with any block shape. */
#ifndef VOXPEAK_CUDA_TILE_CUH
#define VOXPEAK_CUDA_TILE_CUH

#include <type_traits>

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

    /* Whether the run of 4 elements from `x` on is aligned in every row. */
    __host__ __device__ bool has_aligned_runs(int64_t x) const
    {
        return is_run_aligned<4>(data + x) &&
               (z_stride | y_stride) % int64_t(alignof(run<T, 4>)) == 0;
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

/* Along one axis of a tile, the part that lies inside the source. */
struct tile_span {
    int first, end;

    __device__ tile_span(int64_t origin, int side, int64_t length)
        : first(clip(-origin, side)), end(clip(length - origin, side))
    {
    }
    static __device__ int clip(int64_t at, int side)
    {
        return int(at < 0 ? 0 : at > side ? side : at);
    }
    __device__ bool holds(int at, int count) const { return at >= first && at + count <= end; }
    __device__ bool misses(int at, int count) const { return at + count <= first || at >= end; }
};

template <class U, class T, class Convert>
struct tile_copy {
    U *tile;
    tile_shape shape;
    const pitched<T> &source;
    vxp_int3 origin;
    vxp_edge edge;
    U outside;
    Convert convert;
    tile_span z_span, y_span, x_span;

    /* The run that starts at `x` in a row, with rows counted through all planes. */
    __device__ tile_shape start(unsigned row, int x) const
    {
        const unsigned z = shape.z == 1 ? 0 : row / shape.y;
        return {int(z), int(row - z * shape.y), x};
    }

    __device__ U *target(tile_shape at) const
    {
        return tile + ((at.z * shape.y + at.y) * shape.x + at.x);
    }

    __device__ int length(tile_shape at) const
    {
        return shape.x % tile_run == 0 ? tile_run : min(shape.x - at.x, tile_run);
    }

    __device__ bool is_inside(tile_shape at) const
    {
        return z_span.holds(at.z, 1) & y_span.holds(at.y, 1) & x_span.holds(at.x, tile_run);
    }

    /* A run that is cut short, or not wholly inside the source. */
    __device__ void copy_rim(tile_shape at) const
    {
        U *to = target(at);
        if (edge == VXP_EDGE_CONSTANT &&
            (z_span.misses(at.z, 1) | y_span.misses(at.y, 1) | x_span.misses(at.x, tile_run))) {
            store_run<tile_run>(to, {{outside, outside, outside, outside}}, length(at));
            return;
        }
        const T *row = source.row(vxp_edge_index(edge, origin.z + at.z, source.shape.z),
                                  vxp_edge_index(edge, origin.y + at.y, source.shape.y));
#pragma unroll 1
        for (int i = 0; i < length(at); i++) {
            const int64_t x = vxp_edge_index(edge, origin.x + at.x + i, source.shape.x);
            to[i] = x >= 0 ? convert(row[x]) : outside;
        }
    }

    /* The runs at `x` in every `step`-th row from `first` on. `load` reads a run at an address. */
    template <class Load>
    __device__ __forceinline__ void copy_column(int x, int first, int step, Load load) const
    {
        const int rows = shape.z * shape.y;
        const pitched<T> column = {source.row(origin.z, origin.y) + origin.x + x, source.shape,
                                   source.z_stride, source.y_stride};
        for (int row = first; row < rows; row += tile_batch * step) {
            decltype(load(nullptr)) elements[tile_batch] = {};
#pragma unroll
            for (int k = 0; k < tile_batch; k++) {
                const tile_shape at = start(row + k * step, x);
                if (is_inside(at))
                    elements[k] = load(column.row(at.z, at.y));
            }
#pragma unroll
            for (int k = 0; k < tile_batch; k++)
                if (is_inside(start(row + k * step, x)))
                    store(start(row + k * step, x), elements[k]);
        }
        if (is_inside({0, 0, x}) & is_inside({shape.z - 1, shape.y - 1, x}))
            return;
#pragma unroll 1
        for (int row = first; row < rows; row += step)
            if (!is_inside(start(row, x)))
                copy_rim(start(row, x));
    }

    template <class Run>
    __device__ __forceinline__ void store(tile_shape at, const Run &elements) const
    {
        run<U, tile_run> converted;
#pragma unroll
        for (int i = 0; i < tile_run; i++)
            converted.at[i] = convert(elements[i]);
        store_run(target(at), converted);
    }

    /* A thread keeps to one column of runs, which spares it most of the index arithmetic. */
    template <class Load>
    __device__ __forceinline__ void copy(Load load) const
    {
        const unsigned across = min((shape.x + tile_run - 1) / tile_run, block_size());
        const unsigned down = block_size() / max(across, 1U);
        const unsigned thread = thread_id();
        if (thread < across * down)
            for (int x = thread % across * tile_run; x < shape.x; x += across * tile_run)
                copy_column(x, thread / across, down, load);
    }
};

/* T, which is not deduced from this argument, so that a literal of another type will do. */
template <class T>
using like_tile = std::enable_if_t<true, T>;

} // namespace detail

/* Fills `tile` with convert(element) for the region of `source` that starts at `origin`. The region
 * may reach outside the source, which is never read there: `edge` says what stands in, and
 * VXP_EDGE_CONSTANT puts `outside` in the tile. Accesses are widest where origin.x, shape.x and the
 * source's rows are multiples of 4 elements, and the tile is 16-byte aligned. */
template <class U, class T, class Convert>
__device__ __forceinline__ void load_tile(U *tile, tile_shape shape, const pitched<T> &source,
                                          vxp_int3 origin, vxp_edge edge,
                                          detail::like_tile<U> outside, Convert convert)
{
    using detail::tile_run;
    const detail::tile_copy<U, T, Convert> copy = {tile,
                                                   shape,
                                                   source,
                                                   origin,
                                                   edge,
                                                   outside,
                                                   convert,
                                                   {origin.z, shape.z, source.shape.z},
                                                   {origin.y, shape.y, source.shape.y},
                                                   {origin.x, shape.x, source.shape.x}};
    if (source.has_aligned_runs(origin.x))
        copy.copy([](const T *first) { return load_packed_run<tile_run>(first); });
    else
        copy.copy([](const T *first) { return load_narrow_run<tile_run>(first); });
}

/* The same, with the elements as they are. */
template <class T>
__device__ __forceinline__ void load_tile(T *tile, tile_shape shape, const pitched<T> &source,
                                          vxp_int3 origin, vxp_edge edge,
                                          detail::like_tile<T> outside = T())
{
    load_tile(tile, shape, source, origin, edge, outside, [](const T &element) { return element; });
}

} // namespace vxp

#endif
