/* nvcc works with no compiler on Windows but Microsoft's, so there is no module to load. */
#include "os/module.h"

vxp_status vxp_load_cuda_module(vxp_error *error, const vxp_backend **backend)
{
    (void)backend;
    return VXP_FAIL(error, VXP_ERROR_UNAVAILABLE,
                    "there is no CUDA module for Windows: to use a GPU, run voxpeak under WSL");
}

void vxp_note_cuda_started(void) {}

vxp_status vxp_check_cuda_not_inherited(vxp_error *error)
{
    (void)error;
    return VXP_OK;
}
