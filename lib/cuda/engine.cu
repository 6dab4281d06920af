/* Opening a GPU, its memory, and the table that the module exports. */
#include "cuda/engine.cuh"

#include <cuda.h>
#include <dlfcn.h>
#include <stdlib.h>

extern "C" VXP_API const vxp_backend vxp_cuda_backend;

namespace vxp::gpu
{
namespace
{

/* The runtime has loaded the driver by the time that this is called. */
template <class Function>
Function *driver_function(const char *name)
{
    return reinterpret_cast<Function *>(dlsym(dlopen("libcuda.so.1", RTLD_NOW), name));
}

/* Makes a GPU current for a while. It puts back the thread's CUDA context, which may be none or the
 * caller's own: to put back a device's number would start a context on that device. */
class DeviceScope
{
public:
    explicit DeviceScope(int device)
    {
        static const auto get = driver_function<decltype(cuCtxGetCurrent)>("cuCtxGetCurrent");
        is_saved_ = get(&previous_) == CUDA_SUCCESS;
        result_ = cudaSetDevice(device);
    }
    DeviceScope(const DeviceScope &) = delete;
    ~DeviceScope()
    {
        static const auto set = driver_function<decltype(cuCtxSetCurrent)>("cuCtxSetCurrent");
        if (is_saved_)
            (void)set(previous_);
    }
    cudaError_t result() const { return result_; }

private:
    CUcontext previous_ = nullptr;
    bool is_saved_;
    cudaError_t result_;
};

/* A function of an Engine, as the table's function of a vxp_engine. */
template <auto Function>
struct Entry;

template <class... Arguments, vxp_status (*Function)(Engine &, Arguments...)>
struct Entry<Function> {
    static vxp_status call(vxp_engine *base, Arguments... arguments)
    {
        Engine &engine = *static_cast<Engine *>(base);
        const DeviceScope scope(engine.device);
        VXP_TRY(engine.check(scope.result(), "selecting the GPU"));
        return Function(engine, arguments...);
    }
};

/* Loads only if the module has code that the card can run. */
__global__ void probe() {}

vxp_status check_device(const Engine &engine)
{
    int count = 0;
    int driver = 0;
    const cudaError_t result = cudaGetDeviceCount(&count);
    if (result != cudaSuccess && cudaDriverGetVersion(&driver) == cudaSuccess && driver == 0)
        return VXP_FAIL(engine.error, VXP_ERROR_UNAVAILABLE,
                        "CUDA does not start: no NVIDIA driver is installed");
    const char *visible = getenv("CUDA_VISIBLE_DEVICES");
    if (result == cudaErrorNoDevice && visible != nullptr)
        return VXP_FAIL(engine.error, VXP_ERROR_UNAVAILABLE,
                        "CUDA sees no GPU, with CUDA_VISIBLE_DEVICES set to \"%.64s\"", visible);
    VXP_TRY(engine.check(result, result == cudaErrorInitializationError
                                     ? "CUDA does not start, as in a process that was forked from "
                                       "one that had started it"
                                     : "CUDA does not start"));
    if (engine.device >= count)
        return VXP_FAIL(engine.error, VXP_ERROR_UNAVAILABLE, "there is no GPU %d: CUDA sees %d",
                        engine.device, count);
    return VXP_OK;
}

vxp_status check_code(const Engine &engine)
{
    cudaFuncAttributes attributes;
    const cudaError_t result = cudaFuncGetAttributes(&attributes, probe);
    char doing[320] = "loading the CUDA module's code";
    cudaDeviceProp card;
    if (result == cudaSuccess || cudaGetDeviceProperties(&card, engine.device) != cudaSuccess)
        return engine.check(result, doing);
    if (result == cudaErrorNoKernelImageForDevice || result == cudaErrorInvalidDeviceFunction)
        (void)snprintf(doing, sizeof doing,
                       "the CUDA module has no code for this GPU; build it --with-cuda-arch=%d%d",
                       card.major, card.minor);
    else if (result == cudaErrorUnsupportedPtxVersion)
        (void)snprintf(doing, sizeof doing,
                       "the CUDA module has only PTX for this GPU, and the driver is too old to "
                       "compile that of CUDA %d.%d; update the driver, or build the module "
                       "--with-cuda-arch=%d%d",
                       __CUDACC_VER_MAJOR__, __CUDACC_VER_MINOR__, card.major, card.minor);
    return engine.check(result, doing);
}

vxp_status start(Engine &engine)
{
    VXP_TRY(check_code(engine));
    VXP_TRY(engine.check(cudaDeviceGetAttribute(&engine.multiprocessors,
                                                cudaDevAttrMultiProcessorCount, engine.device),
                         "asking for the GPU's size"));
    VXP_TRY(engine.check(cudaStreamCreate(&engine.own_stream), "creating a stream"));
    VXP_TRY(engine.check(cudaEventCreateWithFlags(&engine.delivered, cudaEventDisableTiming),
                         "creating an event"));
    return engine.check(cudaMallocHost(&engine.mailbox, Engine::mailbox_size),
                        "allocating pinned memory");
}

/* The caller may be capturing a graph, which would otherwise forbid pinning memory. Changing the
 * mode makes a context current, so it too needs the DeviceScope. */
vxp_status start_beside_capture(Engine &engine)
{
    cudaStreamCaptureMode mode = cudaStreamCaptureModeRelaxed;
    (void)cudaThreadExchangeStreamCaptureMode(&mode);
    const vxp_status status = start(engine);
    (void)cudaThreadExchangeStreamCaptureMode(&mode);
    return status;
}

void close(vxp_engine *base)
{
    Engine *engine = static_cast<Engine *>(base);
    if (engine->own_stream != nullptr) {
        const DeviceScope scope(engine->device);
        (void)cudaStreamDestroy(engine->own_stream);
        if (engine->delivered != nullptr)
            (void)cudaEventDestroy(engine->delivered);
        (void)cudaFreeHost(engine->mailbox);
    }
    free(engine);
}

vxp_status open(int device, vxp_error *error, vxp_engine **opened)
{
    Engine *engine = static_cast<Engine *>(calloc(1, sizeof(Engine)));
    if (engine == nullptr)
        return VXP_FAIL(error, VXP_ERROR_MEMORY, "out of host memory");
    *static_cast<vxp_engine *>(engine) = {&vxp_cuda_backend, error, VXP_MEMORY_DEVICE, device, 0,
                                          nullptr,           {}};
    vxp_status status = check_device(*engine);
    if (status == VXP_OK)
        status = Entry<start_beside_capture>::call(engine);
    if (status != VXP_OK) {
        close(engine);
        return VXP_ERROR_UNAVAILABLE;
    }
    *opened = engine;
    return VXP_OK;
}

void describe_hardware(vxp_engine *engine, char *text, size_t size)
{
    cudaDeviceProp card;
    const cudaError_t result = cudaGetDeviceProperties(&card, engine->device);
    if (status_of(result, "describing the GPU", text, size) == VXP_OK)
        (void)snprintf(text, size, "%.128s, %zu MiB, compute capability %d.%d", card.name,
                       card.totalGlobalMem >> 20, card.major, card.minor);
}

void trim(vxp_engine *engine)
{
    for (vxp_buffer &buffer : static_cast<Engine *>(engine)->scratch)
        vxp_buffer_release(&buffer);
    static_cast<Engine *>(engine)->last_room = 0;
    static_cast<Engine *>(engine)->is_flag_down = false;
}

vxp_status allocate(Engine &engine, vxp_memory memory, size_t size, void **data)
{
    const bool pinned = memory == VXP_MEMORY_PINNED;
    char doing[96];
    (void)snprintf(doing, sizeof doing, "allocating %zu bytes of %s memory", size,
                   pinned ? "pinned" : "device");
    return engine.check(
        pinned ? cudaHostAlloc(data, size, cudaHostAllocPortable) : cudaMalloc(data, size), doing);
}

void release(const vxp_buffer *buffer)
{
    const DeviceScope scope(buffer->device);
    (void)(buffer->memory == VXP_MEMORY_PINNED ? cudaFreeHost(buffer->data)
                                               : cudaFree(buffer->data));
}

void release_texels(const vxp_texels *texels)
{
    const DeviceScope scope(texels->device);
    if (texels->handle != 0)
        (void)cudaDestroyTextureObject(texels->handle);
    (void)cudaFreeArray(static_cast<cudaArray_t>(texels->storage));
}

int locate(vxp_engine *engine, const void *address)
{
    const DeviceScope scope(engine->device);
    cudaPointerAttributes attributes;
    /* A broken CUDA, as in a forked child, must not stop work on host memory. */
    if (cudaPointerGetAttributes(&attributes, address) != cudaSuccess) {
        (void)cudaGetLastError();
        return VXP_ANYWHERE;
    }
    if (attributes.type == cudaMemoryTypeManaged)
        return VXP_ANYWHERE;
    return attributes.type == cudaMemoryTypeDevice ? attributes.device : VXP_ON_HOST;
}

constexpr vxp_backend make_table()
{
    vxp_backend table = {};
    table.version = VXP_BACKEND_VERSION;
    table.open = open;
    table.close = close;
    table.describe_hardware = describe_hardware;
    table.trim = trim;
    table.finish = Entry<finish>::call;
    table.allocate = Entry<allocate>::call;
    table.release = release;
    table.locate = locate;
    table.transfer = Entry<transfer>::call;
    table.copy = Entry<copy>::call;
    table.map = Entry<map>::call;
    table.rearrange = Entry<rearrange>::call;
    table.export_peaks = Entry<export_peaks>::call;
    table.find_unusable = Entry<find_unusable>::call;
    table.sample = Entry<sample>::call;
    table.allocate_texels = Entry<allocate_texels>::call;
    table.write_texels = Entry<write_texels>::call;
    table.release_texels = release_texels;
    table.extremes = Entry<extremes>::call;
    table.survey_padding = Entry<survey_padding>::call;
    table.blank_out = Entry<blank_out>::call;
    table.measure_tiles = Entry<measure_tiles>::call;
    table.settle_noise = Entry<settle_noise>::call;
    table.collect = Entry<collect>::call;
    table.collect_reaching = Entry<collect_reaching>::call;
    table.mark = Entry<mark>::call;
    table.sort = Entry<sort>::call;
    table.top_peaks = Entry<top_peaks>::call;
    table.filter = Entry<filter>::call;
    table.resample = Entry<resample>::call;
    table.mend_holes = Entry<mend_holes>::call;
    table.pick = Entry<pick>::call;
    table.cutoffs = Entry<cutoffs>::call;
    table.count_equals = Entry<count_equals>::call;
    table.merge = Entry<merge>::call;
    table.join_basins = Entry<join_basins>::call;
    table.keep_apart = Entry<keep_apart>::call;
    table.lower_cutoffs = Entry<lower_cutoffs>::call;
    table.list_marked = Entry<list_marked>::call;
    table.describe = Entry<describe>::call;
    table.count_admitted = Entry<count_admitted>::call;
    table.select_median_mad = Entry<select_median_mad>::call;
    table.median_mad = Entry<median_mad>::call;
    return table;
}

} // namespace

vxp_status finish(Engine &engine)
{
    return engine.check(cudaStreamSynchronize(engine.queue()), "running on the GPU");
}

vxp_status transfer(Engine &engine, const void *source, size_t size, void *destination)
{
    VXP_TRY(
        engine.check(cudaMemcpyAsync(destination, source, size, cudaMemcpyDefault, engine.queue()),
                     "copying to or from the GPU"));
    return finish(engine);
}

vxp_status Engine::download(const void *source, size_t size, void *destination)
{
    if (size > mailbox_size)
        return transfer(*this, source, size, destination);
    VXP_TRY(transfer(*this, source, size, mailbox));
    memcpy(destination, mailbox, size);
    return VXP_OK;
}

} // namespace vxp::gpu

const vxp_backend vxp_cuda_backend = vxp::gpu::make_table();
