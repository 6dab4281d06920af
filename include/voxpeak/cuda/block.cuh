/* Linear ids of blocks and threads, for launches of 1, 2 or 3 dimensions, where x runs fastest; and
 * work that a block's threads share. */
#ifndef VOXPEAK_CUDA_BLOCK_CUH
#define VOXPEAK_CUDA_BLOCK_CUH

#include <cuda_runtime.h>
#include <iterator>

#include <voxpeak/base.h>

namespace vxp
{
namespace detail
{

template <class Cursor>
using value_of = typename std::iterator_traits<Cursor>::value_type;

} // namespace detail

__device__ inline int64_t block_id()
{
    return (int64_t(blockIdx.z) * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
}

/* The number of threads in a block. */
__device__ inline int block_size()
{
    return int(blockDim.x * blockDim.y * blockDim.z);
}

/* This thread's id within its block. */
__device__ inline int thread_id()
{
    return int((threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x);
}

/* The functions below write destination[0] to destination[count - 1], through a pointer or a
 * vxp::cursor. Every thread of the block makes the call, with the same arguments, and a
 * __syncthreads() comes before any reads what another wrote. A source may be the destination, but
 * does not otherwise overlap it. */

/* destination[i] = make(i). */
template <class To, class Make>
__device__ __forceinline__ void block_generate(To destination, int count, Make make)
{
    /* A thread makes several values before it stores one, so that their loads overlap. */
    constexpr int batch = sizeof(detail::value_of<To>) <= 16 ? 4 : 1;
    const unsigned step = block_size();
    const unsigned end = max(count, 0);
    for (unsigned first = thread_id(); first < end; first += batch * step) {
        detail::value_of<To> values[batch] = {};
#pragma unroll
        for (int k = 0; k < batch; k++)
            if (first + k * step < end)
                values[k] = make(int(first + k * step));
#pragma unroll
        for (int k = 0; k < batch; k++)
            if (first + k * step < end)
                destination[first + k * step] = values[k];
    }
}

template <class To>
__device__ inline void block_fill(To destination, int count, const detail::value_of<To> &value)
{
    block_generate(destination, count, [&](int) { return value; });
}

/* destination[i] = start + i * step. */
template <class To>
__device__ inline void block_iota(To destination, int count, detail::value_of<To> start = 0,
                                  detail::value_of<To> step = 1)
{
    using T = detail::value_of<To>;
    block_generate(destination, count, [&](int i) { return T(start + T(i) * step); });
}

/* destination[i] = function(source[i]). */
template <class To, class From, class Function>
__device__ inline void block_transform(To destination, int count, From source, Function function)
{
    block_generate(destination, count,
                   [&](int i) { return function(detail::value_of<From>(source[i])); });
}

/* destination[i] = function(a[i], b[i]). */
template <class To, class A, class B, class Function>
__device__ inline void block_transform(To destination, int count, A a, B b, Function function)
{
    block_generate(destination, count, [&](int i) {
        return function(detail::value_of<A>(a[i]), detail::value_of<B>(b[i]));
    });
}

template <class To, class From>
__device__ inline void block_copy(To destination, int count, From source)
{
    block_generate(destination, count, [&](int i) { return detail::value_of<From>(source[i]); });
}

} // namespace vxp

#endif
