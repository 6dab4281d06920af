#include "gpu.h"

#include "cpu/cpu.h"

VXP_API extern mock_state mock_gpu;
VXP_API extern vxp_backend vxp_cuda_backend;

mock_state mock_gpu;
vxp_backend vxp_cuda_backend;

static vxp_status step(vxp_error *error)
{
    mock_gpu.steps++;
    if (mock_gpu.failure == VXP_OK || mock_gpu.steps_left-- > 0)
        return VXP_OK;
    return VXP_FAIL(error, mock_gpu.failure, "the mock GPU fails");
}

static vxp_status open_engine(int device, vxp_error *error, vxp_engine **engine)
{
    mock_gpu.opens++;
    if (step(error) != VXP_OK)
        return VXP_ERROR_UNAVAILABLE;
    VXP_TRY(vxp_cpu_backend.open(device, error, engine));
    (*engine)->backend = &vxp_cuda_backend;
    (*engine)->memory = VXP_MEMORY_DEVICE;
    return VXP_OK;
}

static vxp_status finish(vxp_engine *engine)
{
    return step(engine->error);
}

static vxp_status allocate(vxp_engine *engine, vxp_memory memory, size_t size, void **data)
{
    VXP_TRY(step(engine->error));
    VXP_TRY(vxp_cpu_backend.allocate(engine, memory, size, data));
    __atomic_add_fetch(&mock_gpu.allocations, 1, __ATOMIC_RELAXED);
    return VXP_OK;
}

static void release(const vxp_buffer *buffer)
{
    __atomic_sub_fetch(&mock_gpu.allocations, 1, __ATOMIC_RELAXED);
    vxp_cpu_backend.release(buffer);
}

static int locate(vxp_engine *engine, const void *address)
{
    (void)engine;
    (void)address;
    return VXP_ANYWHERE;
}

/* A copy that fails may have written anything. */
static vxp_status transfer(vxp_engine *engine, const void *source, size_t size, void *destination)
{
    memset(destination, 0x55, size);
    VXP_TRY(step(engine->error));
    return vxp_cpu_backend.transfer(engine, source, size, destination);
}

__attribute__((constructor)) static void fill_table(void)
{
    vxp_cuda_backend = vxp_cpu_backend;
    vxp_cuda_backend.open = open_engine;
    vxp_cuda_backend.finish = finish;
    vxp_cuda_backend.allocate = allocate;
    vxp_cuda_backend.release = release;
    vxp_cuda_backend.locate = locate;
    vxp_cuda_backend.transfer = transfer;
}
