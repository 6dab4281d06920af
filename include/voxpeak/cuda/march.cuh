/* A tile that a block reloads for plane after plane, with a constant outside the source.
 *
 * It does what load_tile() does for one plane, but works out the geometry once, and lets the next
 * plane's loads travel while the block computes:
 *
 *     vxp::marching_tile<float, 34, 136, 256> march(source, y, x);
 *     march.fetch(0);
 *     for (int64_t z = 0; z < source.shape.z; z++) {
 *         march.store(tile, 0.0f);
 *         __syncthreads();
 *         march.fetch(z + 1);
 *         ... use the tile ...
 *         __syncthreads();
 *     }
 */
#ifndef VOXPEAK_CUDA_MARCH_CUH
#define VOXPEAK_CUDA_MARCH_CUH

#include <voxpeak/cuda/tile.cuh>

namespace vxp
{

/* For a 16-byte-aligned tile of Height x Width elements, and a block of `Threads` threads. The
 * early loads need x, the source's width and its strides to be multiples of 4 elements. */
template <class T, int Height, int Width, int Threads>
class marching_tile
{
    static constexpr int length = detail::tile_run;
    static constexpr int across = Width / length;
    static_assert(Width % length == 0 && across <= Threads,
                  "the width must be a multiple of 4, and at most 4 for each thread");
    static constexpr int down = Threads / across;
    static constexpr int rounds = (Height + down - 1) / down;
    static_assert(rounds <= 32, "the tile is too large for the block's registers");

public:
    /* The tile's first element is at (y, x) in each plane. */
    __device__ marching_tile(const pitched<T> &source, int64_t y, int64_t x)
        : source_(source), origin_{0, y, x}, row_(thread_id() / across),
          column_(thread_id() % across * length), first_(source.row(0, y + row_) + x + column_),
          regular_(source.has_aligned_runs(x) && x % length == 0 && source.shape.x % length == 0)
    {
        const bool has_column = row_ < down && uint64_t(x + column_) < uint64_t(source.shape.x);
        const detail::tile_span rows(y, has_column ? Height : 0, source.shape.y);
#pragma unroll
        for (int k = 0; k < rounds; k++)
            inside_ |= unsigned(rows.holds(row_ + k * down, 1)) << k;
    }

    /* Starts to read a plane, which may lie outside the source. */
    __device__ __forceinline__ void fetch(int64_t z)
    {
        origin_.z = z;
        fetched_ = regular_ && uint64_t(z) < uint64_t(source_.shape.z) ? inside_ : 0;
        const char *address = reinterpret_cast<const char *>(first_) + z * source_.z_stride;
#pragma unroll
        for (int k = 0; k < rounds; k++, address += down * source_.y_stride)
            if ((fetched_ >> k & 1) != 0)
                runs_[k] = load_packed_run<length>(reinterpret_cast<const T *>(address));
    }

    /* Fills the tile with convert(element) for the plane last fetched. */
    template <class U, class Convert>
    __device__ __forceinline__ void store(U *tile, U outside, Convert convert) const
    {
        if (!regular_) {
            load_tile(tile, {1, Height, Width}, source_, origin_, VXP_EDGE_CONSTANT, outside,
                      convert);
            return;
        }
#pragma unroll
        for (int k = 0; k < rounds; k++) {
            auto *to =
                reinterpret_cast<run<U, length> *>(tile + (row_ + k * down) * Width + column_);
            if ((fetched_ >> k & 1) != 0)
                *to = {{convert(runs_[k][0]), convert(runs_[k][1]), convert(runs_[k][2]),
                        convert(runs_[k][3])}};
            else if (row_ < down && row_ + k * down < Height)
                *to = {{outside, outside, outside, outside}};
        }
    }

    __device__ __forceinline__ void store(T *tile, T outside = T()) const
    {
        store(tile, outside, [](const T &element) { return element; });
    }

private:
    const pitched<T> source_;
    vxp_int3 origin_;
    const int row_, column_; /* of this thread's first run */
    const T *const first_;
    const bool regular_;
    unsigned inside_ = 0, fetched_ = 0; /* a bit for each of its runs */
    decltype(load_packed_run<length>(static_cast<const T *>(nullptr))) runs_[rounds] = {};
};

} // namespace vxp

#endif
