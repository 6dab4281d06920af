/* The best k of the candidates that a block of threads is offered.
 *
 * Finding a candidate's rank means waiting for memory, and each offer has few candidates. So they
 * are queued until there is about one for each thread. The ranks that reach a cutoff are then
 * appended to those that are held. Whenever that has added enough, a radix selection finds a cutoff
 * that exactly k reach, and the others are dropped. They are sorted only once, at the end. */
#ifndef VXP_CUDA_TOP_BEST_CUH
#define VXP_CUDA_TOP_BEST_CUH

#include "cuda/warp.cuh"

namespace vxp::gpu
{

/* The selection has a thread for each value of a byte. */
constexpr int best_threads = 256;

/* The most candidates in one thread's offer. */
constexpr int most_offered = 16;

/* No two ranks are equal, and 0 is none. Every thread of the block makes every call, and each call
 * ends with a barrier. */
template <class Rank>
class Best
{
    static constexpr int enough_queued = best_threads * 3 / 4;

public:
    struct Shared {
        int queued, held;
        uint32_t queue[enough_queued + most_offered * best_threads];
        unsigned bins[best_threads];
        unsigned warp_sums[best_threads / warp_size];
        int byte, wanted; /* what a pass of the selection chose, and still wants from there */
        bool is_exact;
    };

    /* `ranks` has room for `capacity`, at least k + best_threads. The cutoff is not 0. */
    __device__ Best(Shared &shared, Rank *ranks, int capacity, int k, int rank_bits, Rank cutoff)
        : shared_(shared), ranks_(ranks), capacity_(capacity), k_(k), rank_bits_(rank_bits),
          cutoff_(cutoff)
    {
        if (threadIdx.x == 0)
            shared_.queued = shared_.held = 0;
        __syncthreads();
    }

    /* Lower ranks cannot be among the best. */
    __device__ Rank cutoff() const { return cutoff_; }

    /* Offers candidate_of(number) for the number of each bit that is set. Whole warps call
     * rank_of(candidate, is_given) together, and it returns 0 where none is given. With `settles`,
     * which the last offer needs, nothing is left queued and at most k are held. */
    template <class CandidateOf, class RankOf>
    __device__ void offer(unsigned numbers, bool settles, CandidateOf candidate_of, RankOf rank_of)
    {
        int end = numbers != 0 ? atomicAdd(&shared_.queued, __popc(numbers)) : 0;
#pragma unroll 1
        while (numbers != 0)
            shared_.queue[end++] = candidate_of(take_highest_bit(numbers));
        if (!__syncthreads_or(settles || end > enough_queued))
            return;
        const int queued = shared_.queued;
        bool is_last = false;
#pragma unroll 1
        for (int first = 0; !is_last; first += best_threads) {
            const int own = first + threadIdx.x;
            append(rank_of(own < queued ? shared_.queue[own] : 0, own < queued));
            is_last = first + best_threads >= queued;
            const bool is_due = is_last && held_ >= k_ && appended_ > (settles ? 0 : k_ / 2);
            if (is_due || held_ + best_threads > capacity_)
                trim();
        }
        if (threadIdx.x == 0)
            shared_.queued = 0;
        __syncthreads();
    }

    /* After the last offer, fills the k places up with 0. They are in any order. */
    __device__ void finish()
    {
#pragma unroll 1
        for (int i = held_ + threadIdx.x; i < k_; i += best_threads)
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

    __device__ void append(Rank rank)
    {
        if (rank >= cutoff_)
            ranks_[atomicAdd(&shared_.held, 1)] = rank;
        const int added = __syncthreads_count(rank >= cutoff_);
        held_ += added;
        appended_ += added;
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
    __device__ Rank select()
    {
        Rank settled = 0;
        unsigned wanted = k_;
#pragma unroll 1
        for (int shift = rank_bits_ - 8;; shift -= 8) {
            shared_.bins[threadIdx.x] = 0;
            __syncthreads();
#pragma unroll 1
            for (int i = threadIdx.x; i < held_; i += best_threads) {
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

    /* The same for a k of 1, and quicker: each pass settles 32 bits. */
    __device__ Rank select_highest()
    {
        shared_.bins[threadIdx.x] = 0;
        __syncthreads();
        Rank settled = 0;
#pragma unroll
        for (int word = (8 * sizeof(Rank) > 64 ? 2 : 1); word >= 0; word--) {
#pragma unroll 1
            for (int i = threadIdx.x; i < held_; i += best_threads) {
                const Rank rest = (ranks_[i] ^ settled) >> 32 * word;
                if (rest <= UINT32_MAX)
                    atomicMax(&shared_.bins[word], unsigned(rest));
            }
            __syncthreads();
            settled |= Rank(shared_.bins[word]) << 32 * word;
        }
        return settled;
    }

    /* Keeps k of at least so many. A round writes only to places that it or an earlier one read. */
    __device__ void trim()
    {
        const Rank selected = k_ == 1 ? select_highest() : select();
        cutoff_ = selected > cutoff_ ? selected : cutoff_;
        if (threadIdx.x == 0)
            shared_.held = 0;
#pragma unroll 1
        for (int first = 0; first < held_; first += best_threads) {
            const int own = first + threadIdx.x;
            const Rank rank = own < held_ ? ranks_[own] : 0;
            __syncthreads();
            if (rank >= cutoff_)
                ranks_[atomicAdd(&shared_.held, 1)] = rank;
        }
        held_ = k_;
        appended_ = 0;
        __syncthreads();
    }

    Shared &shared_;
    Rank *const ranks_;
    const int capacity_, k_, rank_bits_;
    Rank cutoff_;
    int held_ = 0;     /* as in shared memory, where it cannot be read while others append */
    int appended_ = 0; /* since the last trim */
};

} // namespace vxp::gpu

#endif
