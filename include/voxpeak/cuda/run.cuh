/* Runs: a few neighbouring elements, moved with one wide access where their address allows. */
#ifndef VOXPEAK_CUDA_RUN_CUH
#define VOXPEAK_CUDA_RUN_CUH

#include <cuda_runtime.h>
#include <type_traits>

#include <voxpeak/base.h>

namespace vxp
{
namespace detail
{

/* The widest access, of up to 16 bytes, that divides an object of this size. */
__host__ __device__ constexpr size_t widest_access(size_t size)
{
    return size % 16 == 0 ? 16 : size & (~size + 1);
}

} // namespace detail

template <class T, int N>
struct alignas(alignof(T) > 16 ? alignof(T) : detail::widest_access(N * sizeof(T))) run {
    T at[N];

    __host__ __device__ const T &operator[](int i) const { return at[i]; }
};

template <int N, class T>
__host__ __device__ inline bool is_run_aligned(const T *first)
{
    return reinterpret_cast<uintptr_t>(first) % alignof(run<T, N>) == 0;
}

/* Reads N elements at an address that is_run_aligned(). */
template <int N, class T>
__device__ inline run<T, N> load_aligned_run(const T *first)
{
    return *reinterpret_cast<const run<T, N> *>(first);
}

/* A run of small integers that stays packed in 32-bit registers until an element is used. A plain
 * run takes a register for each element as soon as it is loaded, which limits the loads in flight.
 */
template <class T, int N>
struct packed_run {
    static constexpr int per_word = 4 / sizeof(T);
    run<uint32_t, N / per_word> words;

    __device__ T operator[](int i) const
    {
        return T(words[i / per_word] >> (i % per_word * 8 * sizeof(T)));
    }
};

/* load_aligned_run() as a packed_run where that saves registers, and otherwise as a run. */
template <int N, class T>
__device__ inline auto load_packed_run(const T *first)
{
    if constexpr (std::is_integral_v<T> && !std::is_same_v<T, bool> && sizeof(T) < 4 &&
                  N * sizeof(T) % 4 == 0)
        return packed_run<T, N>{
            load_aligned_run<N * sizeof(T) / 4>(reinterpret_cast<const uint32_t *>(first))};
    else
        return load_aligned_run<N>(first);
}

/* Reads `count` > 0 elements, or N if that is fewer, one by one. The rest repeat the first. */
template <int N, class T>
__device__ inline run<T, N> load_narrow_run(const T *first, int count = N)
{
    run<T, N> elements;
#pragma unroll
    for (int i = 0; i < N; i++)
        elements.at[i] = first[i < count ? i : 0];
    return elements;
}

/* The same, with a wide access if it can. */
template <int N, class T>
__device__ inline run<T, N> load_run(const T *first, int count = N)
{
    return count >= N && is_run_aligned<N>(first) ? load_aligned_run<N>(first)
                                                  : load_narrow_run<N>(first, count);
}

/* Writes the first `count` elements, or N if that is fewer. */
template <int N, class T>
__device__ inline void store_run(T *first, const run<T, N> &elements, int count = N)
{
    if (count >= N && is_run_aligned<N>(first)) {
        *reinterpret_cast<run<T, N> *>(first) = elements;
        return;
    }
#pragma unroll
    for (int i = 0; i < N; i++)
        if (i < count)
            first[i] = elements.at[i];
}

} // namespace vxp

#endif
