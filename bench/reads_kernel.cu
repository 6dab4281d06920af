/* A plain read of device memory in 16-byte loads, timed by events, so without the cost of a call.
 */
#include <cmath>

#include "reads.h"

static constexpr int block_threads = 256;

/* Never written in practice, but the compiler cannot know that, and so keeps the loads. */
static __device__ unsigned sink;

template <int Loads>
static __global__ void read_tiles(const uint4 *__restrict__ data, size_t count)
{
    constexpr size_t tile = size_t{Loads} * block_threads;
    unsigned sum = 0;
    for (size_t at = blockIdx.x * tile + threadIdx.x; at < count; at += gridDim.x * tile) {
        uint4 words[Loads];
#pragma unroll
        for (int i = 0; i < Loads; i++) {
            const size_t index = at + i * block_threads;
            words[i] = index < count ? data[index] : uint4{};
        }
#pragma unroll
        for (int i = 0; i < Loads; i++)
            sum ^= words[i].x ^ words[i].y ^ words[i].z ^ words[i].w;
    }
    if (sum == 0x9e3779b9)
        atomicXor(&sink, sum);
}

/* Variants differ in the loads that a thread has in flight, and in whether blocks loop. */
double read_on_gpu(int variant, const void *data, size_t size)
{
    static constexpr decltype(&read_tiles<2>) kernels[] = {read_tiles<2>, read_tiles<4>,
                                                           read_tiles<8>, read_tiles<16>};
    static_assert(2 * sizeof kernels / sizeof *kernels == GPU_READ_VARIANTS);
    const auto kernel = kernels[variant / 2];
    const size_t count = size / sizeof(uint4);
    int processors = 0;
    int resident = 0;
    cudaDeviceGetAttribute(&processors, cudaDevAttrMultiProcessorCount, 0);
    cudaOccupancyMaxActiveBlocksPerMultiprocessor(&resident, kernel, block_threads, 0);
    const int64_t tiles = vxp_divide_up(count, block_threads * (2 << variant / 2));
    const unsigned blocks = variant % 2 ? processors * resident : tiles;

    cudaEvent_t start = nullptr;
    cudaEvent_t stop = nullptr;
    float time = 0;
    cudaEventCreate(&start);
    cudaEventCreate(&stop);
    cudaEventRecord(start);
    kernel<<<blocks, block_threads>>>(static_cast<const uint4 *>(data), count);
    cudaEventRecord(stop);
    cudaEventSynchronize(stop);
    cudaEventElapsedTime(&time, start, stop);
    cudaEventDestroy(start);
    cudaEventDestroy(stop);
    /* The runtime remembers the failure of any call above. */
    return cudaGetLastError() == cudaSuccess ? time : NAN;
}

double gpu_bytes_in_use(void)
{
    size_t available = 0;
    size_t total = 0;
    return cudaMemGetInfo(&available, &total) == cudaSuccess ? double(total - available) : NAN;
}
