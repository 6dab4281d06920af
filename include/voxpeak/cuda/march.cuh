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

/* For a 16-byte-aligned tile of Height x Width elements, and a block of `Threads` threads. Loads
 * are wide where x, the source's width and its strides are multiples of 4 elements. */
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
        : source_(source),
          wide_(source.has_aligned_runs(x) && x % length == 0 && source.shape.x % length == 0),
          y_(y), row_(thread_id() / across), column_(thread_id() % across * (wide_ ? length : 1)),
          first_(source.row(0, y + row_) + x + column_)
    {
        const detail::tile_span columns(x, row_ < down ? Width : 0, source.shape.x);
#pragma unroll
        for (int i = 0; i < length; i++)
            columns_ |= unsigned(columns.holds(column_ + (wide_ ? 0 : i * across), 1)) << i;
        move(0);
    }

    /* Moves the tile along y, for the fetches that follow. */
    __device__ __forceinline__ void move(int64_t rows)
    {
        y_ += rows;
        first_ = advance(first_, rows * source_.y_stride);
        const detail::tile_span span(y_, columns_ != 0 ? Height : 0, source_.shape.y);
        rows_ = 0;
#pragma unroll
        for (int k = 0; k < rounds; k++)
            rows_ |= unsigned(span.holds(row_ + k * down, 1)) << k;
    }

    /* Starts to read a plane, which may lie outside the source. */
    __device__ __forceinline__ void fetch(int64_t z)
    {
        fetched_ = uint64_t(z) < uint64_t(source_.shape.z) ? rows_ : 0;
        if (wide_)
            fetch_runs(z, [](const T *first) { return load_packed_run<length>(first); });
        else
            fetch_runs(z, [&](const T *first) {
                run<T, length> elements = {};
#pragma unroll
                for (int i = 0; i < length; i++)
                    if ((columns_ >> i & 1) != 0)
                        elements.at[i] = first[i * across];
                decltype(load_packed_run<length>(first)) packed;
                memcpy(&packed, &elements, sizeof packed);
                return packed;
            });
    }

    /* Fills the tile with convert(element) for the plane last fetched. At the source's sides
     * it may also convert a zero, and discard the result. */
    template <class U, class Convert>
    __device__ __forceinline__ void store(U *tile, detail::like_tile<U> outside,
                                          Convert convert) const
    {
        if (wide_)
            store_runs(tile, outside, convert, [](U *to, const run<U, length> &elements) {
                *reinterpret_cast<run<U, length> *>(to) = elements;
            });
        else
            store_runs(tile, outside, convert, [&](U *to, const run<U, length> &elements) {
#pragma unroll
                for (int i = 0; i < length; i++)
                    to[i * across] = (columns_ >> i & 1) != 0 ? elements[i] : outside;
            });
    }

    __device__ __forceinline__ void store(T *tile, T outside = T()) const
    {
        store(tile, outside, [](const T &element) { return element; });
    }

private:
    static __device__ const T *advance(const T *address, int64_t bytes)
    {
        return reinterpret_cast<const T *>(reinterpret_cast<const char *>(address) + bytes);
    }

    template <class U, class Convert, class Put>
    __device__ __forceinline__ void store_runs(U *tile, U outside, Convert convert, Put put) const
    {
        U *to = tile + row_ * Width + column_;
#pragma unroll
        for (int k = 0; k < rounds; k++, to += down * Width) {
            if ((fetched_ >> k & 1) != 0)
                put(to, {{convert(runs_[k][0]), convert(runs_[k][1]), convert(runs_[k][2]),
                          convert(runs_[k][3])}});
            else if (row_ < down && row_ + k * down < Height)
                put(to, {{outside, outside, outside, outside}});
        }
    }

    template <class Load>
    __device__ __forceinline__ void fetch_runs(int64_t z, Load load)
    {
        const T *first = advance(first_, z * source_.z_stride);
#pragma unroll
        for (int k = 0; k < rounds; k++, first = advance(first, down * source_.y_stride))
            if ((fetched_ >> k & 1) != 0)
                runs_[k] = load(first);
    }

    const pitched<T> source_;
    /* Otherwise a thread's elements lie `across` apart, so that a warp's lie side by side. */
    const bool wide_;
    int64_t y_;
    const int row_, column_; /* of this thread's first element */
    const T *first_;
    unsigned columns_ = 0;        /* a bit for each element of a run that is inside the source */
    unsigned rows_, fetched_ = 0; /* a bit for each of its runs */
    decltype(load_packed_run<length>(static_cast<const T *>(nullptr))) runs_[rounds] = {};
};

} // namespace vxp

#endif
