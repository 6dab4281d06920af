/* A block's threads copy a range of bytes, as into or out of a tile in shared memory. */
#ifndef VOXPEAK_CUDA_BYTES_CUH
#define VOXPEAK_CUDA_BYTES_CUH

#include <voxpeak/cuda/block.cuh>

namespace vxp
{
namespace detail
{

/* The two addresses are equal modulo the word's size. */
template <class Word>
__device__ inline void copy_words(char *to, const char *from, int size)
{
    constexpr int width = sizeof(Word);
    const int head = min(size, int((0 - reinterpret_cast<uintptr_t>(to)) % width));
    const int words = (size - head) / width;
    const int tail = head + words * width;
    block_copy(reinterpret_cast<Word *>(to + head), words,
               reinterpret_cast<const Word *>(from + head));
    for (int i = thread_id(); i < head + (size - tail); i += block_size()) {
        const int at = i < head ? i : tail + (i - head);
        to[at] = from[at];
    }
}

} // namespace detail

/* Copies `size` bytes that do not overlap, and touches no others. Accesses have 16 bytes where the
 * addresses are equal modulo 16, and otherwise 4 or 1. Called as block_copy() is. */
__device__ inline void block_copy_bytes(void *destination, int size, const void *source)
{
    char *to = static_cast<char *>(destination);
    const char *from = static_cast<const char *>(source);
    const uintptr_t apart = reinterpret_cast<uintptr_t>(to) - reinterpret_cast<uintptr_t>(from);
    if (apart % sizeof(uint4) == 0)
        detail::copy_words<uint4>(to, from, size);
    else if (apart % sizeof(uint32_t) == 0)
        detail::copy_words<uint32_t>(to, from, size);
    else
        block_copy(to, size, from);
}

} // namespace vxp

#endif
