#include "model/gpu_faults.h"

#include <string.h>

#include "model/trial.h"

static uint8_t row[64 * MIB];

vxp_array offloaded_input(void)
{
    const bool is_made = row[77] != 0;
    for (size_t at = 1; !is_made && at < sizeof row - 5; at += 2)
        row[at] = 1;
    row[77] = 3;
    row[sizeof row - 5] = 2;
    return vxp_array_1d(row, VXP_U8, sizeof row);
}

const vxp_find_options *offloaded_options(void)
{
    static vxp_find_options options = VXP_FIND_OPTIONS_INIT;
    options.ties = VXP_TIES_LAST;
    options.radius.x = 2;
    return &options;
}

void expect_search_on(vxp_context *context, const char *backend)
{
    const vxp_array input = offloaded_input();
    vxp_peaks *peaks = NULL;
    vxp_peak found[2];
    if (EXPECT_OK(context, vxp_context_set_threads(context, 1)) &&
        EXPECT_OK(context, vxp_find_peaks(context, &input, offloaded_options(), &peaks)) &&
        EXPECT_OK(context, vxp_peaks_read(context, peaks, 0, 2, found)) &&
        (strcmp(vxp_peaks_backend(peaks), backend) != 0 || vxp_peaks_count(peaks) != 2 ||
         found[0].index != 77 || found[1].index != sizeof row - 5))
        report_failure("%d peaks from %s, not the right two from %s", (int)vxp_peaks_count(peaks),
                       vxp_peaks_backend(peaks), backend);
    vxp_peaks_destroy(peaks);
}

void expect_cuda_unavailable(const char *words)
{
    vxp_context *context = NULL;
    EXPECT_ERROR(NULL, vxp_context_create("cuda", &context), VXP_ERROR_UNAVAILABLE, words);
    ck_assert_ptr_null(context);
    ASSERT_OK(NULL, vxp_context_create("auto", &context));
    expect_search_on(context, "cpu");

    vxp_array array = vxp_array_1d((const uint8_t[]){1, 2}, VXP_U8, 2);
    vxp_array made;
    for (vxp_memory memory = VXP_MEMORY_PINNED; memory <= VXP_MEMORY_DEVICE; memory++)
        EXPECT_ERROR(context, vxp_array_allocate(context, &array, memory, &made),
                     VXP_ERROR_UNAVAILABLE, words);
    vxp_peaks *peaks = NULL;
    ASSERT_OK(context, vxp_find_peaks(context, &array, NULL, &peaks));
    array.memory = VXP_MEMORY_DEVICE;
    EXPECT_ERROR(context, vxp_find_peaks_into(context, &array, NULL, peaks), VXP_ERROR_UNAVAILABLE,
                 words);
    if (vxp_peaks_count(peaks) != 0)
        report_failure("the list still has the peaks of the search before");
    vxp_peaks_destroy(peaks);
    expect_working(context);
    vxp_context_destroy(context);
}

gpu_filler fill_gpu(vxp_context *context)
{
    gpu_filler held = {0};
    for (int64_t size = MIB * MIB / 4; size >= 4 * MIB && held.count < COUNT_OF(held.arrays);) {
        const vxp_array like = vxp_array_1d(NULL, VXP_U8, size);
        if (vxp_array_allocate(context, &like, VXP_MEMORY_DEVICE, &held.arrays[held.count]) ==
            VXP_OK)
            held.count++;
        else
            size /= 2;
    }
    return held;
}

void release_gpu_filler(gpu_filler *held)
{
    while (held->count > 0)
        vxp_array_release(&held->arrays[--held->count]);
}
