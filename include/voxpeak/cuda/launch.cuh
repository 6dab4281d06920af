/* Host-side help with launching kernels. */
#ifndef VOXPEAK_CUDA_LAUNCH_CUH
#define VOXPEAK_CUDA_LAUNCH_CUH

#include <cuda_runtime.h>
#include <stdio.h>

#include <voxpeak/base.h>

namespace vxp
{

/* A grid of at least `blocks` blocks, and at least one, inside the limits of every CUDA device.
 * It can have some to spare, so a kernel compares block_id() with the number that it wants. */
inline dim3 grid_for(int64_t blocks)
{
    const int64_t most_x = INT32_MAX;
    const int64_t most_y = 65535;
    if (blocks <= most_x)
        return dim3(blocks < 1 ? 1 : unsigned(blocks));
    const int64_t z = vxp_divide_up(blocks, most_x * most_y);
    const int64_t y = vxp_divide_up(blocks, most_x * z);
    return dim3(unsigned(vxp_divide_up(blocks, y * z)), unsigned(y), unsigned(z));
}

/* A CUDA result as a status. For a failure, writes one line that starts with `doing`, such as
 * "uploading the taps", to `message`. */
inline vxp_status status_of(cudaError_t result, const char *doing, char *message, size_t size)
{
    if (result == cudaSuccess)
        return VXP_OK;
    (void)snprintf(message, size, "%s: %s (CUDA error %d)", doing, cudaGetErrorString(result),
                   int(result));
    return result == cudaErrorMemoryAllocation ? VXP_ERROR_MEMORY : VXP_ERROR_DEVICE;
}

/* A status with its message, which is empty for VXP_OK. */
struct [[nodiscard]] result {
    vxp_status status;
    char message[252];

    bool ok() const { return status == VXP_OK; }
};

inline result result_of(cudaError_t error, const char *doing)
{
    result made = {VXP_OK, ""};
    made.status = status_of(error, doing, made.message, sizeof made.message);
    return made;
}

} // namespace vxp

#endif
