#include <voxpeak/cuda/launch.cuh>

#include "update.h"

static constexpr int threads = 256;

template <bool ByHand, vxp_layout Layout>
static __global__ void update(char *data, int64_t count)
{
    const int64_t i = int64_t{blockIdx.x} * threads + threadIdx.x;
    if (i >= count)
        return;
    if (ByHand)
        update_by_hand(Layout, data, count, i);
    else
        update_with_accessors(Layout, data, count, i);
}

bool update_on_gpu(bool by_hand, vxp_layout layout, char *data, int64_t count)
{
    static constexpr void (*kernels[][2])(char *, int64_t) = {
        {update<false, VXP_LAYOUT_AOS>, update<true, VXP_LAYOUT_AOS>},
        {update<false, VXP_LAYOUT_SOA>, update<true, VXP_LAYOUT_SOA>},
        {update<false, VXP_LAYOUT_GROUPS>, update<true, VXP_LAYOUT_GROUPS>}};
    const auto kernel = kernels[layout][by_hand];
    kernel<<<vxp::grid_for(vxp_divide_up(count, threads)), threads>>>(data, count);
    return cudaGetLastError() == cudaSuccess && cudaStreamSynchronize(nullptr) == cudaSuccess;
}

bool copy_on_gpu(const void *source, size_t size, void *destination)
{
    return cudaMemcpy(destination, source, size, cudaMemcpyDefault) == cudaSuccess &&
           cudaStreamSynchronize(nullptr) == cudaSuccess;
}
