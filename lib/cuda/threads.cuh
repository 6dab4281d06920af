/* How threads are numbered, and how those of a block gather what they find. */
#ifndef VXP_CUDA_THREADS_CUH
#define VXP_CUDA_THREADS_CUH

#include <voxpeak/cuda/block.cuh>
#include <voxpeak/cuda/launch.cuh>

namespace vxp::gpu
{

constexpr int warp_size = 32;
constexpr unsigned all_lanes = 0xffffffff;

/* This thread's id in the whole grid. */
__device__ inline int64_t global_id()
{
    return block_id() * block_size() + thread_id();
}

/* This thread's id in its warp, in a block of one dimension. */
__device__ inline int lane_id()
{
    return int(threadIdx.x % warp_size);
}

/* Clears the highest bit that is set, and returns its number. */
template <class Bits>
__device__ unsigned take_highest_bit(Bits &bits)
{
    const unsigned number = sizeof bits == 8 ? 63 - __clzll(bits) : 31 - __clz(bits);
    bits ^= Bits(1) << number;
    return number;
}

/* A list in shared memory that counts what it has no room for. */
template <class T, int Capacity>
struct Queue {
    int count;
    T entries[Capacity];

    /* Returns whether there was room. */
    __device__ bool push(const T &entry)
    {
        const int place = atomicAdd(&count, 1);
        if (place < Capacity)
            entries[place] = entry;
        return place < Capacity;
    }
    __device__ bool overflowed() const { return count > Capacity; }
    __device__ int held() const { return min(count, Capacity); }
};

/* The whole block adds up its threads' counts, and one thread calls claim(total) unless that is 0.
 * Returns the result of that, plus the counts of the threads that came before this one. */
template <class Claim>
__device__ int64_t claim_in_block(unsigned count, Claim claim)
{
    __shared__ unsigned total;
    __shared__ int64_t first;
    if (threadIdx.x == 0)
        total = 0;
    if (!__syncthreads_or(count != 0))
        return 0;
    const unsigned before = count != 0 ? atomicAdd(&total, count) : 0;
    __syncthreads();
    if (threadIdx.x == 0)
        first = int64_t(claim(total));
    __syncthreads();
    return first + before;
}

/* A grid with a thread for each of `count` things. */
inline dim3 grid_of_threads(int64_t count, int block_threads)
{
    return grid_for(vxp_divide_up(count, block_threads));
}

} // namespace vxp::gpu

#endif
