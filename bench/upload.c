/* Ordinary host memory searched on a GPU, against a plain cudaMemcpy of it. */
#include "bench.h"
#include "groups.h"
#include "oracle.h"
#include "table.h"
#include "toolkit.h"

typedef struct upload {
    vxp_context *context;
    const input *volume;
    digest expected;
    vxp_peaks *peaks;
} upload;

static void run_search(void *state)
{
    upload *timed = state;
    vxp_context *context = timed->context;
    const vxp_array *host = &timed->volume->host;
    vxp_find_options options = VXP_FIND_OPTIONS_INIT;
    options.ties = VXP_TIES_LAST;
    options.threshold = timed->volume->threshold;
    search_into(context, host, &options, &timed->peaks);
}

static bool is_right(void *state)
{
    const upload *timed = state;
    const vxp_find_options by_value = VXP_FIND_OPTIONS_INIT;
    return same_digest(digest_list(timed->peaks, &by_value), timed->expected);
}

static void time_within(row *measured, const char *heading, int64_t limit, upload timed)
{
    require(timed.context, vxp_context_set_memory_limit(timed.context, limit));
    add_cell(measured, heading, time_checked(run_search, is_right, &timed), measured->floor_ms);
    require(timed.context, vxp_context_set_memory_limit(timed.context, 0));
    vxp_peaks_destroy(timed.peaks);
}

void bench_upload(const backend *on)
{
    if (!on->is_cuda || !is_selected("input", "spots") || !is_selected("type", "float32"))
        return;
    input volume = make_input(on, SPOTS, VXP_F32, standard_shape(VXP_F32));
    oracle known = {.of = &volume};
    const upload timed = {on->context, &volume, expected_digest(&known, vxp_int3_all(1)), NULL};
    row measured = {.work = "pageable spots float32",
                    .headings_name = "sent",
                    .baseline_name = "memcpy",
                    .floor_ms = memcpy_ms(on, volume.host.data, volume.placed.data)};
    time_within(&measured, "whole", 0, timed);
    /* A limit under the array's size sends it as one that is too large for the GPU would be. */
    time_within(&measured, "blocks", TOOLKIT_BYTES - 1, timed);
    print_row(on, &measured);
    release_oracle(&known);
    release_input(&volume);
}
