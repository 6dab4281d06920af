/* Linked with the CUDA module's own objects. The linker's --wrap, in tests/modules/local.am, sends
 * their calls for the runtime's resources through here. */
#include <voxpeak/base.h>

#include "watcher.h"

extern "C" {
VXP_API watcher cuda_watcher;
cudaError_t __real_cudaMalloc(void **data, size_t size);
}

/* A real failure, so that the runtime remembers it as it would any other. */
static cudaError_t run_out()
{
    void *data = nullptr;
    return __real_cudaMalloc(&data, size_t(1) << 50);
}

#define TAKES(function, parameters, arguments)                                                     \
    extern "C" cudaError_t __real_##function parameters;                                           \
    extern "C" cudaError_t __wrap_##function parameters                                            \
    {                                                                                              \
        if (cuda_watcher.refuses(#function))                                                       \
            return run_out();                                                                      \
        const cudaError_t result = __real_##function arguments;                                    \
        cuda_watcher.count(result == cudaSuccess);                                                 \
        return result;                                                                             \
    }

/* A release that fails, such as a second one, upsets the count too. */
#define GIVES_BACK(function, Handle)                                                               \
    extern "C" cudaError_t __real_##function(Handle handle);                                       \
    extern "C" cudaError_t __wrap_##function(Handle handle)                                        \
    {                                                                                              \
        const cudaError_t result = __real_##function(handle);                                      \
        if (handle)                                                                                \
            cuda_watcher.count(result == cudaSuccess ? -1 : 1);                                    \
        return result;                                                                             \
    }

/* clang-format off */
TAKES(cudaMalloc, (void **data, size_t size), (data, size))
TAKES(cudaMallocHost, (void **data, size_t size), (data, size))
TAKES(cudaHostAlloc, (void **data, size_t size, unsigned flags), (data, size, flags))
TAKES(cudaMalloc3DArray,
      (cudaArray_t *array, const cudaChannelFormatDesc *channel, cudaExtent extent, unsigned flags),
      (array, channel, extent, flags))
TAKES(cudaCreateTextureObject,
      (cudaTextureObject_t *handle, const cudaResourceDesc *resource,
       const cudaTextureDesc *reading, const cudaResourceViewDesc *view),
      (handle, resource, reading, view))
TAKES(cudaStreamCreate, (cudaStream_t *stream), (stream))
TAKES(cudaEventCreateWithFlags, (cudaEvent_t *event, unsigned flags), (event, flags))

GIVES_BACK(cudaFree, void *)
GIVES_BACK(cudaFreeHost, void *)
GIVES_BACK(cudaFreeArray, cudaArray_t)
GIVES_BACK(cudaDestroyTextureObject, cudaTextureObject_t)
GIVES_BACK(cudaStreamDestroy, cudaStream_t)
GIVES_BACK(cudaEventDestroy, cudaEvent_t)
