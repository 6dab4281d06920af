#include "model/driver.h"

#include "harness/system.h"

driver open_driver(void)
{
    driver opened;
    *(void **)&opened.start = function_of_cuda_driver("cuInit");
    *(void **)&opened.get_current = function_of_cuda_driver("cuCtxGetCurrent");
    *(void **)&opened.set_current = function_of_cuda_driver("cuCtxSetCurrent");
    *(void **)&opened.create = function_of_cuda_driver("cuCtxCreate_v2");
    *(void **)&opened.destroy = function_of_cuda_driver("cuCtxDestroy_v2");
    *(void **)&opened.retain_primary = function_of_cuda_driver("cuDevicePrimaryCtxRetain");
    *(void **)&opened.memory = function_of_cuda_driver("cuMemGetInfo_v2");
    return opened;
}
