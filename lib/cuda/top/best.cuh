/* The best k of the ranks that a block of threads is offered.
 *
 * Threads append the ranks that reach a cutoff. When those are about 2k, a radix selection finds a
 * cutoff that exactly k reach, and the others are dropped. They are sorted only once, at the end.
 */
#ifndef VXP_CUDA_TOP_BEST_CUH
#define VXP_CUDA_TOP_BEST_CUH

#include "cuda/warp.cuh"

namespace vxp::gpu
{

/* The selection has a thread for each value of a byte. */
constexpr int best_threads = 256;

/* No two ranks are equal, and 0 is none. Every thread of the block makes every call, and each call
 * ends with a barrier. */
template <class Rank>
class Best
{
public:
    struct Shared {
        int count; /* of the ranks that were appended, or for which there was no room */
        unsigned bins[best_threads];
        unsigned warp_sums[best_threads / warp_size];
        int byte, wanted; /* what a pass of the selection chose, and still wants from there */
        bool is_exact;
    };

    /* `ranks` has room for `capacity`, at least 2k. The cutoff is not 0. */
    __device__ Best(Shared &shared, Rank *ranks, int capacity, int k, int rank_bits, Rank cutoff)
        : shared_(shared), ranks_(ranks), capacity_(capacity), k_(k), rank_bits_(rank_bits),
          cutoff_(cutoff)
    {
        if (threadIdx.x == 0)
            shared_.count = 0;
        __syncthreads();
    }

    /* Lower ranks cannot be among the best. */
    __device__ Rank cutoff() const { return cutoff_; }

    /* Offers rank_of(number) for the number of each bit that is set. Whole warps call that
     * together, with -1 in lanes that have nothing to offer, for which it returns 0. With
     * `is_urgent`, the cutoff rises as soon as there are more than k. */
    template <class RankOf>
    __device__ void offer(unsigned pending, bool is_urgent, RankOf rank_of)
    {
        const int enough = is_urgent ? k_ : min(capacity_, 2 * k_ + warp_size);
        do {
            bool is_crowded = false, is_full = false;
            while (__any_sync(all_lanes, pending != 0 && !is_full)) {
                const Rank rank = rank_of(is_full ? -1 : __ffs(pending) - 1);
                if (rank >= cutoff_) {
                    const int place = atomicAdd(&shared_.count, 1);
                    is_crowded = place >= enough;
                    is_full = place >= capacity_;
                    if (!is_full)
                        ranks_[place] = rank;
                }
                if (!is_full)
                    pending &= pending - 1;
            }
            if (!__syncthreads_or(is_crowded))
                return;
            trim(min(shared_.count, capacity_));
        } while (__syncthreads_or(pending != 0));
    }

    /* Leaves the best k first, in any order, with 0 for those that there are not. */
    __device__ void finish()
    {
        const int held = shared_.count;
        if (held > k_)
            trim(held);
#pragma unroll 1
        for (int i = held + threadIdx.x; i < k_; i += best_threads)
            ranks_[i] = 0;
        __syncthreads();
    }

    /* Then puts the highest first, by a bitonic sort. Each merge starts by comparing mirrored
     * places, so that all comparisons have one direction, and those past the end can be skipped. */
    __device__ void sort()
    {
#pragma unroll 1
        for (int half = 1; half < k_; half *= 2)
#pragma unroll 1
            for (int distance = half; distance > 0; distance /= 2) {
#pragma unroll 1
                for (int pair = threadIdx.x;; pair += best_threads) {
                    const int low = 2 * pair - (pair & (distance - 1));
                    const int high = low ^ (distance == half ? 2 * half - 1 : distance);
                    if (low >= k_)
                        break;
                    if (high < k_)
                        order(ranks_[low], ranks_[high]);
                }
                __syncthreads();
            }
    }

    __device__ Rank operator[](int place) const
    {
        return ranks_[place];
    }

private:
    __device__ static void order(Rank &first, Rank &second)
    {
        const Rank a = first, b = second;
        if (a < b) {
            first = b;
            second = a;
        }
    }

    /* The sum of `value` over this thread and those below it. */
    __device__ unsigned sum_through_thread(unsigned value)
    {
        const int warp = threadIdx.x / warp_size;
        unsigned sum = sum_through_lane(value);
        if (lane_id() == warp_size - 1)
            shared_.warp_sums[warp] = sum;
        __syncthreads();
#pragma unroll
        for (int other = 0; other < best_threads / warp_size; other++)
            sum += other < warp ? shared_.warp_sums[other] : 0;
        return sum;
    }

    /* A rank that exactly k of those held reach. Each pass settles a byte of it, from the top. */
    __device__ Rank select(int held)
    {
        Rank settled = 0;
        unsigned wanted = k_;
#pragma unroll 1
        for (int shift = rank_bits_ - 8;; shift -= 8) {
            shared_.bins[threadIdx.x] = 0;
            __syncthreads();
#pragma unroll 1
            for (int i = threadIdx.x; i < held; i += best_threads) {
                const Rank rest = (ranks_[i] ^ settled) >> shift;
                if (rest < best_threads)
                    atomicAdd(&shared_.bins[unsigned(rest)], 1);
            }
            __syncthreads();
            const int byte = best_threads - 1 - threadIdx.x;
            const unsigned equal = shared_.bins[byte];
            const unsigned higher = sum_through_thread(equal) - equal;
            if (higher < wanted && wanted <= higher + equal) {
                shared_.byte = byte;
                shared_.wanted = wanted - higher;
                shared_.is_exact = wanted == higher + equal;
            }
            __syncthreads();
            settled |= Rank(shared_.byte) << shift;
            wanted = shared_.wanted;
            if (shared_.is_exact || shift == 0)
                return settled;
        }
    }

    /* Keeps k of more. A round writes only to places that it or an earlier one has read. The caller
     * adds a barrier. */
    __device__ void trim(int held)
    {
        const Rank selected = select(held);
        cutoff_ = selected > cutoff_ ? selected : cutoff_;
        if (threadIdx.x == 0)
            shared_.count = 0;
#pragma unroll 1
        for (int i = threadIdx.x; i - int(threadIdx.x) < held; i += best_threads) {
            const Rank rank = i < held ? ranks_[i] : 0;
            __syncthreads();
            if (rank >= cutoff_)
                ranks_[atomicAdd(&shared_.count, 1)] = rank;
        }
    }

    Shared &shared_;
    Rank *const ranks_;
    const int capacity_, k_, rank_bits_;
    Rank cutoff_;
};

} // namespace vxp::gpu

#endif
