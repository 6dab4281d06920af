#include "runtime/context.h"

#include <ctype.h>
#include <stdlib.h>

#include "cpu/cpu.h"
#include "os/cancel.h"
#include "os/memory.h"
#include "os/module.h"
#include "os/threads.h"

/* Where failures go that have no context to hold them. */
static _Thread_local vxp_error thread_error;

const char *vxp_version(void)
{
    return PACKAGE_VERSION;
}

void *vxp_allocate_zeroed(vxp_error *error, int64_t count, size_t size)
{
    void *memory = calloc((size_t)vxp_max(count, 1), size);
    if (memory == NULL)
        vxp_error_set(error, "out of host memory, asking for %lld x %zu bytes", (long long)count,
                      size);
    return memory;
}

vxp_status vxp_check_context(const vxp_context *context)
{
    if (context == NULL)
        return VXP_FAIL(&thread_error, VXP_ERROR_ARGUMENT, "context is NULL");
    return VXP_OK;
}

static vxp_status open_worker(vxp_context *context, const vxp_backend *backend, int device,
                              vxp_worker **opened)
{
    vxp_worker *worker = vxp_allocate_zeroed(&context->error, 1, sizeof *worker);
    if (worker == NULL)
        return VXP_ERROR_MEMORY;
    const vxp_status status = backend->open(device, &context->error, &worker->engine);
    if (status != VXP_OK) {
        free(worker);
        return status;
    }
    if (worker->engine->memory == VXP_MEMORY_DEVICE)
        (void)snprintf(worker->name, sizeof worker->name, "cuda:%d", device);
    else
        (void)snprintf(worker->name, sizeof worker->name, "cpu");
    *opened = worker;
    return VXP_OK;
}

void vxp_trim_worker(vxp_worker *worker)
{
    if (worker == NULL)
        return;
    for (int i = 0; i < VXP_SCRATCH_COUNT; i++)
        vxp_buffer_release(&worker->scratch[i]);
    vxp_buffer_release(&worker->pinned);
    vxp_list_release(&worker->candidates);
    vxp_list_release(&worker->spare);
    vxp_table_release(&worker->table);
    worker->engine->backend->trim(worker->engine);
}

static void close_worker(vxp_worker *worker)
{
    if (worker == NULL)
        return;
    worker->engine->backend->close(worker->engine);
    free(worker);
}

static vxp_status check_device(vxp_context *context, int device)
{
    if (device < 0 || device >= VXP_MAX_DEVICES)
        return VXP_REFUSE(context, "device is %d, but GPUs are numbered from 0 to at most %d",
                          device, VXP_MAX_DEVICES - 1);
    return VXP_OK;
}

vxp_status vxp_gpu_worker(vxp_context *context, int device, vxp_worker **worker)
{
    VXP_TRY(check_device(context, device));
    VXP_TRY(vxp_check_cuda_not_inherited(&context->error));
    if (context->gpus[device] == NULL) {
        const vxp_backend *backend = NULL;
        VXP_TRY(vxp_load_cuda_module(&context->error, &backend));
        VXP_TRY(open_worker(context, backend, device, &context->gpus[device]));
        vxp_note_cuda_started();
    }
    *worker = context->gpus[device];
    (*worker)->engine->stream = context->streams[device];
    (*worker)->busy = true;
    return VXP_OK;
}

vxp_status vxp_home_worker(vxp_context *context, vxp_memory memory, int device, vxp_worker **worker)
{
    if (memory == VXP_MEMORY_DEVICE)
        return vxp_gpu_worker(context, device, worker);
    *worker = context->cpu;
    return VXP_OK;
}

vxp_status vxp_choose_worker(vxp_context *context, vxp_memory memory, int device,
                             vxp_worker **worker)
{
    if (context->choice == VXP_CHOICE_CPU)
        return vxp_home_worker(context, VXP_MEMORY_HOST, 0, worker);
    const bool uploads = context->choice == VXP_CHOICE_CUDA || vxp_is_offloading(context);
    if (context->choice == VXP_CHOICE_CUDA_DEVICE || (uploads && memory != VXP_MEMORY_DEVICE))
        return vxp_gpu_worker(context, context->device, worker);
    return vxp_home_worker(context, memory, device, worker);
}

vxp_status vxp_finish(vxp_context *context, vxp_status status)
{
    for (int device = 0; device < VXP_MAX_DEVICES; device++) {
        vxp_worker *worker = context->gpus[device];
        if (worker == NULL || !worker->busy)
            continue;
        worker->busy = false;
        if (status == VXP_OK) {
            status = worker->engine->backend->finish(worker->engine);
        } else {
            const vxp_error first = context->error;
            (void)worker->engine->backend->finish(worker->engine);
            context->error = first;
        }
    }
    return status;
}

void vxp_leave_queued(vxp_context *context)
{
    for (int device = 0; device < VXP_MAX_DEVICES; device++)
        if (context->gpus[device] != NULL)
            context->gpus[device]->busy = false;
}

/* Reads the N of "cuda:N". */
static bool parse_device(const char *name, int *device)
{
    static const char prefix[] = "cuda:";
    if (strncmp(name, prefix, strlen(prefix)) != 0 || !isdigit((unsigned char)name[strlen(prefix)]))
        return false;
    char *end = NULL;
    const long number = strtol(name + strlen(prefix), &end, 10);
    *device = (int)vxp_min(number, INT32_MAX);
    return *end == '\0';
}

static vxp_status parse_choice(vxp_context *context, const char *argument)
{
    const char *name = argument != NULL ? argument : getenv("VOXPEAK_BACKEND");
    if (name == NULL || (argument == NULL && name[0] == '\0') || strcmp(name, "auto") == 0)
        context->choice = VXP_CHOICE_AUTO;
    else if (strcmp(name, "cpu") == 0)
        context->choice = VXP_CHOICE_CPU;
    else if (strcmp(name, "cuda") == 0)
        context->choice = VXP_CHOICE_CUDA;
    else if (parse_device(name, &context->device))
        context->choice = VXP_CHOICE_CUDA_DEVICE;
    else
        return VXP_REFUSE(context, "unknown back end \"%.64s\"%s: use auto, cpu, cuda or cuda:N",
                          name, argument == NULL ? " in VOXPEAK_BACKEND" : "");
    return VXP_OK;
}

static vxp_status start_context(vxp_context *context, const char *backend)
{
    VXP_TRY(parse_choice(context, backend));
    VXP_TRY(vxp_context_set_memory_limit(context, 0));
    VXP_TRY(open_worker(context, &vxp_cpu_backend, 0, &context->cpu));
    vxp_worker *worker = NULL;
    return vxp_finish(context, vxp_choose_worker(context, VXP_MEMORY_HOST, 0, &worker));
}

vxp_status vxp_context_create(const char *backend, vxp_context **context)
{
    if (context == NULL)
        return VXP_FAIL(&thread_error, VXP_ERROR_ARGUMENT, "context is NULL");
    *context = vxp_allocate_zeroed(&thread_error, 1, sizeof **context);
    if (*context == NULL)
        return VXP_ERROR_MEMORY;
    const vxp_status status = start_context(*context, backend);
    if (status != VXP_OK) {
        thread_error = (*context)->error;
        vxp_context_destroy(*context);
        *context = NULL;
    }
    return status;
}

vxp_status vxp_open_helper(vxp_context **place, vxp_error *error)
{
    if (*place != NULL)
        return VXP_OK;
    vxp_context *helper = vxp_allocate_zeroed(error, 1, sizeof *helper);
    if (helper == NULL)
        return VXP_ERROR_MEMORY;
    const vxp_status status = open_worker(helper, &vxp_cpu_backend, 0, &helper->cpu);
    if (status != VXP_OK) {
        *error = helper->error;
        free(helper);
        return status;
    }
    helper->choice = VXP_CHOICE_CPU;
    helper->cpu->engine->threads = 1;
    *place = helper;
    return VXP_OK;
}

static void for_each_worker(vxp_context *context, void (*visit)(vxp_worker *))
{
    if (context == NULL)
        return;
    visit(context->cpu);
    for (int device = 0; device < VXP_MAX_DEVICES; device++)
        visit(context->gpus[device]);
}

/* NOLINTBEGIN(misc-no-recursion): helpers go two deep, for a group and for its blocks */
void vxp_context_destroy(vxp_context *context)
{
    vxp_context_trim(context);
    for_each_worker(context, close_worker);
    free(context);
}

void vxp_context_trim(vxp_context *context)
{
    if (context == NULL)
        return;
    vxp_list_release(&context->on_host);
    for_each_worker(context, vxp_trim_worker);
    while (context->helper != NULL) {
        vxp_context *helper = context->helper;
        context->helper = helper->next;
        vxp_context_destroy(helper);
    }
}
/* NOLINTEND(misc-no-recursion) */

const char *vxp_context_error(const vxp_context *context)
{
    return context != NULL ? context->error.text : thread_error.text;
}

const char *vxp_context_describe(vxp_context *context)
{
    vxp_worker *worker = NULL;
    if (context == NULL || vxp_choose_worker(context, VXP_MEMORY_HOST, 0, &worker) != VXP_OK)
        return "";
    worker->engine->backend->describe_hardware(worker->engine, context->description,
                                               sizeof context->description);
    return context->description;
}

vxp_status vxp_context_set_threads(vxp_context *context, int threads)
{
    VXP_TRY(vxp_check_context(context));
    if (threads < 0 || threads > VXP_MAX_THREADS)
        return VXP_REFUSE(context, "threads is %d, but must be from 1 to %d, or 0 for the default",
                          threads, VXP_MAX_THREADS);
    context->cpu->engine->threads = threads;
    return VXP_OK;
}

int vxp_context_threads(vxp_context *context)
{
    return context != NULL ? vxp_threads_for(context->cpu->engine, INT64_MAX) : 0;
}

vxp_status vxp_context_set_memory_limit(vxp_context *context, int64_t bytes)
{
    VXP_TRY(vxp_check_context(context));
    if (bytes < 0)
        return VXP_REFUSE(context,
                          "the memory limit is %lld, but must be positive, or 0 for the default",
                          (long long)bytes);
    context->memory_limit = bytes != 0 ? bytes : vxp_system_memory_limit() / 2;
    return VXP_OK;
}

int64_t vxp_context_memory_limit(const vxp_context *context)
{
    return context != NULL ? context->memory_limit : 0;
}

vxp_status vxp_context_set_cancel(vxp_context *context, vxp_cancel_function *cancel, void *user)
{
    VXP_TRY(vxp_check_context(context));
    vxp_set_cancel(context->cpu->engine, cancel, user);
    return VXP_OK;
}

vxp_status vxp_context_set_stream(vxp_context *context, int device, void *stream)
{
    VXP_TRY(vxp_check_context(context));
    VXP_TRY(check_device(context, device));
    context->streams[device] = stream;
    return VXP_OK;
}
