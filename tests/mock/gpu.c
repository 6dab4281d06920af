#include "gpu.h"

#include "cpu/cpu.h"
#include "memory.h"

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
    if (memory != VXP_MEMORY_DEVICE) {
        VXP_TRY(vxp_cpu_backend.allocate(engine, memory, size, data));
    } else {
        *data = device_allocate(size);
        if (*data == NULL)
            return VXP_FAIL(engine->error, VXP_ERROR_MEMORY,
                            "out of memory on the mock GPU, asking for %zu bytes", size);
    }
    __atomic_add_fetch(&mock_gpu.allocations, 1, __ATOMIC_RELAXED);
    return VXP_OK;
}

static void release(const vxp_buffer *buffer)
{
    __atomic_sub_fetch(&mock_gpu.allocations, 1, __ATOMIC_RELAXED);
    if (buffer->memory == VXP_MEMORY_DEVICE)
        device_free(buffer->data);
    else
        vxp_cpu_backend.release(buffer);
}

static int locate(vxp_engine *engine, const void *address)
{
    return is_on_device(address) ? engine->device : VXP_ON_HOST;
}

/* A copy that fails may have written anything. */
static vxp_status transfer(vxp_engine *engine, const void *source, size_t size, void *destination)
{
    enter_device();
    memset(destination, 0x55, size);
    vxp_status status = step(engine->error);
    if (status == VXP_OK)
        status = vxp_cpu_backend.transfer(engine, source, size, destination);
    leave_device();
    return status;
}

/* The slots that the CPU back end runs with the device's memory open: for each, its name, the
 * arguments that it passes on, and its parameters after the engine. */
/* clang-format off */
#define KERNELS(X) \
    X(copy, (engine, walk), const vxp_walk *walk) \
    X(map, (engine, mapping, walk), const vxp_mapping *mapping, const vxp_walk *walk) \
    X(rearrange, (engine, job), const vxp_rearrangement *job) \
    X(export_peaks, (engine, job), const vxp_export *job) \
    X(find_unusable, (engine, job, out), const vxp_positions *job, int64_t *out) \
    X(sample, (engine, job), const vxp_sampling *job) \
    X(filter, (engine, job, out), const vxp_filtering *job, float *out) \
    X(resample, (engine, job, out), const struct vxp_resampling *job, bool *out) \
    X(mend_holes, (engine, job), const struct vxp_mending *job) \
    X(extremes, (engine, job, within, out), const vxp_volume *job, vxp_key_range within, \
      vxp_key_range *out) \
    X(survey_padding, (engine, job, out, has), const vxp_padding_survey *job, vxp_padding *out, \
      bool *has) \
    X(blank_out, (engine, job), const vxp_blanking *job) \
    X(measure_tiles, (engine, job, out), const vxp_tile_survey *job, vxp_noise_tile *out) \
    X(settle_noise, (engine, job, out), const struct vxp_noise_settling *job, \
      vxp_threshold *out) \
    X(collect, (engine, job, out), const vxp_search *job, vxp_list *out) \
    X(collect_reaching, (engine, job, out, counts), const struct vxp_cutoffs *job, vxp_list *out, \
      struct vxp_cutoff_counts *counts) \
    X(mark, (engine, job, clear, out), const vxp_search *job, bool clear, void *out) \
    X(sort, (engine, job, from, to), const vxp_ordering *job, vxp_list *from, vxp_list *to) \
    X(top_peaks, (engine, job), const struct vxp_top_job *job) \
    X(pick, (engine, job, out), const vxp_picking *job, vxp_list *out) \
    X(cutoffs, (engine, job, buckets, out), const vxp_thinning *job, uint64_t *buckets, \
      uint64_t *out) \
    X(count_equals, (engine, job, out), const struct vxp_touching *job, uint8_t *out) \
    X(merge, (engine, job), const struct vxp_merging *job) \
    X(join_basins, (engine, job), const struct vxp_basins *job) \
    X(keep_apart, (engine, job, out), const struct vxp_rounds *job, int64_t *out) \
    X(lower_cutoffs, (engine, job, out), const struct vxp_cutoffs *job, int64_t *out) \
    X(list_marked, (engine, job, out), const struct vxp_marked *job, int64_t *out) \
    X(describe, (engine, rule, job), vxp_rule rule, const vxp_peak_job *job) \
    X(count_admitted, (engine, job, out), const vxp_volume *job, uint64_t *out) \
    X(select_median_mad, (engine, job, out), const vxp_selection *job, vxp_median_mad *out) \
    X(median_mad, (engine, job, out), const vxp_median_mad_job *job, vxp_median_mad *out)

/* The rest, and what fills each. The mock has no textures. */
#define OTHER_SLOTS(X) \
    X(open, open_engine) \
    X(close, vxp_cpu_backend.close) \
    X(describe_hardware, vxp_cpu_backend.describe_hardware) \
    X(trim, vxp_cpu_backend.trim) \
    X(finish, finish) \
    X(allocate, allocate) \
    X(release, release) \
    X(locate, locate) \
    X(transfer, transfer) \
    X(allocate_texels, NULL) \
    X(write_texels, NULL) \
    X(release_texels, NULL)
/* clang-format on */

#define NUMBER(name, ...) SLOT_##name,
enum {
    KERNELS(NUMBER) OTHER_SLOTS(NUMBER) SLOTS
};
_Static_assert(offsetof(vxp_backend, open) + SLOTS * sizeof vxp_cuda_backend.open ==
                   sizeof(vxp_backend),
               "vxp_backend has a slot that the mock lacks: add it to KERNELS");

#define WRAP(name, arguments, ...)                                                                 \
    static vxp_status run_##name(vxp_engine *engine, __VA_ARGS__)                                  \
    {                                                                                              \
        enter_device();                                                                            \
        const vxp_status status = vxp_cpu_backend.name arguments;                                  \
        leave_device();                                                                            \
        return status;                                                                             \
    }
KERNELS(WRAP)

#define FILL(name, function) vxp_cuda_backend.name = function;
#define FILL_WRAPPED(name, ...) FILL(name, run_##name)

__attribute__((constructor)) static void fill_table(void)
{
    vxp_cuda_backend.version = VXP_BACKEND_VERSION;
    KERNELS(FILL_WRAPPED)
    OTHER_SLOTS(FILL)
}
