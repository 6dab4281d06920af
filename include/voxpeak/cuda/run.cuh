/* Runs: a few neighbouring elements, moved with one wide access where their address allows. */
#ifndef VOXPEAK_CUDA_RUN_CUH
#define VOXPEAK_CUDA_RUN_CUH

#include <cuda_runtime.h>

#include <voxpeak/base.h>

namespace vxp
{

/* The widest access, of up to 16 bytes, that divides an object of this size. */
__host__ __device__ constexpr size_t widest_access(size_t size)
{
    return size % 16 == 0 ? 16 : size & (~size + 1);
}

template <class T, int N>
struct alignas(widest_access(N * sizeof(T))) alignas(T) run {
    T at[N];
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

/* Reads `count` > 0 elements, or N if that is fewer. The rest of the run repeats the first. */
template <int N, class T>
__device__ inline run<T, N> load_run(const T *first, int count = N)
{
    if (count >= N && is_run_aligned<N>(first))
        return load_aligned_run<N>(first);
    run<T, N> elements;
#pragma unroll
    for (int i = 0; i < N; i++)
        elements.at[i] = first[i < count ? i : 0];
    return elements;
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
