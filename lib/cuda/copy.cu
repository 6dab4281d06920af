/* Copies between strided arrays. */
#include "cuda/engine.cuh"

namespace vxp::gpu
{
namespace
{

constexpr int threads = 256;

__global__ void copy_elements(const vxp_walk walk, int size)
{
    const int64_t index = global_id();
    if (index < walk.count)
        memcpy(vxp_walk_address(&walk, 0, index), vxp_walk_address(&walk, 1, index), size);
}

} // namespace

vxp_status copy(Engine &engine, const vxp_walk *walk)
{
    copy_elements<<<grid_of_threads(walk->count, threads), threads, 0, engine.queue()>>>(
        *walk, vxp_format_of(walk->operands[0].type).size);
    return engine.launched("copying an array");
}

} // namespace vxp::gpu
