/* Opening the CPU back end: its instruction set, its threads and its memory. */
#include "cpu/engine.h"

#include <stdlib.h>

#include "os/memory.h"

static const char *const isa_names[VXP_ISA_COUNT] = {"portable", "neon", "avx2", "avx512"};

/* Whether its kernels are built, and this processor can run them. */
static bool is_usable(vxp_isa isa)
{
#ifdef VXP_HAVE_NEON
    if (isa == VXP_ISA_NEON)
        return true;
#endif
#ifdef VXP_HAVE_AVX2
    if (isa == VXP_ISA_AVX2)
        return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
               __builtin_cpu_supports("bmi2");
#endif
#ifdef VXP_HAVE_AVX512
    if (isa == VXP_ISA_AVX512) /* no processor has these and lacks AVX2's */
        return __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
               __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl");
#endif
    return isa == VXP_ISA_PORTABLE;
}

static vxp_status choose_isa(vxp_error *error, vxp_isa *isa)
{
    const char *cap = getenv("VOXPEAK_CPU_ISA");
    int level = VXP_ISA_COUNT - 1;
    while (cap != NULL && cap[0] != '\0' && level >= 0 && strcmp(cap, isa_names[level]) != 0)
        level--;
    if (level < 0)
        return VXP_FAIL(error, VXP_ERROR_ARGUMENT,
                        "VOXPEAK_CPU_ISA is \"%.64s\", but must be portable, neon, avx2 or avx512",
                        cap);
    while (!is_usable((vxp_isa)level))
        level--;
    *isa = (vxp_isa)level;
    return VXP_OK;
}

vxp_status vxp_cpu_reserve(vxp_engine *engine, vxp_cpu_scratch slot, int64_t count, size_t size,
                           void **data)
{
    vxp_buffer *buffer = &vxp_cpu_engine_of(engine)->scratch[slot];
    const vxp_status status = vxp_buffer_reserve(engine, buffer, count, size);
    *data = buffer->data;
    return status;
}

static vxp_status out_of_memory(vxp_error *error, size_t size)
{
    return VXP_FAIL(error, VXP_ERROR_MEMORY, "out of host memory, asking for %zu bytes", size);
}

static vxp_status open_engine(int device, vxp_error *error, vxp_engine **opened)
{
    vxp_isa isa = VXP_ISA_PORTABLE;
    VXP_TRY(choose_isa(error, &isa));
    vxp_cpu_engine *engine = calloc(1, sizeof *engine);
    if (engine == NULL)
        return out_of_memory(error, sizeof *engine);
    engine->base = (vxp_engine){
        .backend = &vxp_cpu_backend, .error = error, .memory = VXP_MEMORY_HOST, .device = device};
    engine->isa = isa;
    *opened = &engine->base;
    return VXP_OK;
}

static void close_engine(vxp_engine *engine)
{
    free(engine);
}

static void describe_hardware(vxp_engine *engine, char *text, size_t size)
{
    const int threads = vxp_most_threads(engine, INT64_MAX);
    (void)snprintf(text, size, "%d thread%s, %s", threads, threads == 1 ? "" : "s",
                   isa_names[vxp_cpu_engine_of(engine)->isa]);
}

static void trim(vxp_engine *engine)
{
    for (int i = 0; i < VXP_CPU_SCRATCH_COUNT; i++)
        vxp_buffer_release(&vxp_cpu_engine_of(engine)->scratch[i]);
    for (int i = 0; i < VXP_CPU_LIST_COUNT; i++)
        vxp_list_release(&vxp_cpu_engine_of(engine)->lists[i]);
}

static vxp_status finish(vxp_engine *engine)
{
    (void)engine;
    return VXP_OK;
}

static vxp_status allocate(vxp_engine *engine, vxp_memory memory, size_t size, void **data)
{
    (void)memory;
    *data = vxp_allocate_aligned(size);
    return *data != NULL ? VXP_OK : out_of_memory(engine->error, size);
}

static void release(const vxp_buffer *buffer)
{
    vxp_free_aligned(buffer->data);
}

static vxp_status transfer(vxp_engine *engine, const void *source, size_t size, void *destination)
{
    (void)engine;
    memcpy(destination, source, size);
    return VXP_OK;
}

const vxp_backend vxp_cpu_backend = {
    .version = VXP_BACKEND_VERSION,
    .open = open_engine,
    .close = close_engine,
    .describe_hardware = describe_hardware,
    .trim = trim,
    .finish = finish,
    .allocate = allocate,
    .release = release,
    .transfer = transfer,
    .copy = vxp_cpu_copy,
    .map = vxp_cpu_map,
    .rearrange = vxp_cpu_rearrange,
    .export_peaks = vxp_cpu_export_peaks,
    .find_unusable = vxp_cpu_find_unusable,
    .sample = vxp_cpu_sample,
    .filter = vxp_cpu_filter,
    .resample = vxp_cpu_resample,
    .mend_holes = vxp_cpu_mend_holes,
    .extremes = vxp_cpu_extremes,
    .survey_padding = vxp_cpu_survey_padding,
    .blank_out = vxp_cpu_blank_out,
    .measure_tiles = vxp_cpu_measure_tiles,
    .settle_noise = vxp_cpu_settle_noise,
    .collect = vxp_cpu_collect,
    .collect_reaching = vxp_cpu_collect_reaching,
    .mark = vxp_cpu_mark,
    .sort = vxp_cpu_sort,
    .top_peaks = vxp_cpu_top_peaks,
    .pick = vxp_cpu_pick,
    .cutoffs = vxp_cpu_cutoffs,
    .count_equals = vxp_cpu_count_equals,
    .merge = vxp_cpu_merge,
    .join_basins = vxp_cpu_join_basins,
    .keep_apart = vxp_cpu_keep_apart,
    .lower_cutoffs = vxp_cpu_lower_cutoffs,
    .list_marked = vxp_cpu_list_marked,
    .describe = vxp_cpu_describe,
    .count_admitted = vxp_cpu_count_admitted,
    .select_median_mad = vxp_cpu_select_median_mad,
    .median_mad = vxp_cpu_median_mad,
};
