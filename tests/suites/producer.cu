#include "producer.h"

static const char *message_of(cudaError_t error)
{
    return error == cudaSuccess ? nullptr : cudaGetErrorString(error);
}

static __global__ void idle_then_copy(const char *source, size_t size, char *destination)
{
    constexpr long long idle_cycles = 200'000'000;
    const long long start = clock64();
    while (clock64() - start < idle_cycles) {
    }
    for (size_t i = threadIdx.x; i < size; i += blockDim.x)
        destination[i] = source[i];
}

const char *create_stream(void **stream)
{
    return message_of(
        cudaStreamCreateWithFlags(reinterpret_cast<cudaStream_t *>(stream), cudaStreamNonBlocking));
}

const char *destroy_stream(void *stream)
{
    return message_of(cudaStreamDestroy(static_cast<cudaStream_t>(stream)));
}

const char *produce_slowly(void *stream, const void *source, size_t size, void *destination)
{
    idle_then_copy<<<1, 32, 0, static_cast<cudaStream_t>(stream)>>>(
        static_cast<const char *>(source), size, static_cast<char *>(destination));
    return message_of(cudaGetLastError());
}

const char *begin_capture(void *stream)
{
    return message_of(
        cudaStreamBeginCapture(static_cast<cudaStream_t>(stream), cudaStreamCaptureModeGlobal));
}

const char *end_capture(void *stream, void **graph)
{
    return message_of(cudaStreamEndCapture(static_cast<cudaStream_t>(stream),
                                           reinterpret_cast<cudaGraph_t *>(graph)));
}

const char *replay_and_destroy(void *graph, void *stream)
{
    cudaGraphExec_t ready = nullptr;
    cudaError_t error = cudaGraphInstantiateWithFlags(&ready, static_cast<cudaGraph_t>(graph), 0);
    if (error == cudaSuccess) {
        const cudaError_t launch = cudaGraphLaunch(ready, static_cast<cudaStream_t>(stream));
        error = launch != cudaSuccess ? launch
                                      : cudaStreamSynchronize(static_cast<cudaStream_t>(stream));
        (void)cudaGraphExecDestroy(ready);
    }
    (void)cudaGraphDestroy(static_cast<cudaGraph_t>(graph));
    return message_of(error);
}

const char *allocate_managed(size_t size, void **data)
{
    return message_of(cudaMallocManaged(data, size));
}

const char *free_managed(void *data)
{
    return message_of(cudaFree(data));
}
