#include "runtime/dispatch.h"

/* Nobody asked for the GPU, so the memory for more voxels than this is not kept from others. */
#define MOST_KEPT_VOXELS 0x1p28

/* A GPU that is started already serves best. Without one, the device stays 0. */
static bool find_started_gpu(vxp_context *context)
{
    for (int device = 0; device < VXP_MAX_DEVICES; device++)
        if (context->gpus[device] != NULL) {
            context->device = device;
            return true;
        }
    return false;
}

bool vxp_may_offload(const vxp_context *context, vxp_memory memory)
{
    return context->choice == VXP_CHOICE_AUTO && memory != VXP_MEMORY_DEVICE &&
           !context->dispatch.has_given_up && context->dispatch.round != VXP_ROUND_REPEATED;
}

void vxp_dispatch(vxp_context *context, vxp_task task)
{
    vxp_dispatch_state *dispatch = &context->dispatch;
    if (!vxp_may_offload(context, task.memory))
        return;
    const double saving = vxp_gpu_saving_seconds(&task, context->cpu);
    if (saving <= 0)
        return;
    /* No call knows how many will follow. Starting once that would have paid for itself costs at
     * most twice what foresight would. */
    dispatch->forgone_seconds += saving;
    if (!find_started_gpu(context) && dispatch->forgone_seconds < VXP_CUDA_START_SECONDS)
        return;
    dispatch->round = VXP_ROUND_ON_GPU;
    dispatch->keeps_memory = task.voxels <= MOST_KEPT_VOXELS;
    dispatch->error_before = context->error;
}

bool vxp_dispatch_failed(vxp_context *context, vxp_status status)
{
    if (context == NULL)
        return false;
    vxp_dispatch_state *dispatch = &context->dispatch;
    const bool was_on_gpu = vxp_is_offloading(context);
    const bool is_callers_doing =
        status == VXP_ERROR_ARGUMENT || status == VXP_ERROR_CANCELLED || status == VXP_ERROR_READ;
    const bool failed = was_on_gpu && status != VXP_OK && !is_callers_doing;
    dispatch->round = failed ? VXP_ROUND_REPEATED : VXP_ROUND_PLAIN;
    if (failed || (was_on_gpu && !dispatch->keeps_memory))
        vxp_trim_worker(context->gpus[context->device]);
    if (failed) {
        /* Memory may be free next time, or the next call smaller. */
        dispatch->has_given_up = status == VXP_ERROR_UNAVAILABLE || status == VXP_ERROR_DEVICE;
        context->error = dispatch->error_before;
    }
    return failed;
}
