/* Host arrays on their way to a GPU: through the pinned buffers, and in blocks. */
#include <stdlib.h>
#include <string.h>

#include "model/element.h"
#include "model/patterns.h"
#include "model/trial.h"

/* The buffers take 8 MiB each, so these end before, at and after the end of either. */
static void every_byte_arrives(void)
{
    static const int64_t sizes[] = {16 * MIB - 1, 16 * MIB, 16 * MIB + 1, 24 * MIB, 41 * MIB + 5};
    vxp_context *context = test_context();
    for (int i = 0; i < COUNT_OF(sizes); i++) {
        const vxp_array host = new_array(VXP_U8, 1, &sizes[i]);
        const vxp_array back = new_array(VXP_U8, 1, &sizes[i]);
        for (int64_t at = 0; at < sizes[i]; at++)
            ((uint8_t *)host.data)[at] = (uint8_t)scramble(at + i);
        vxp_array device;
        ASSERT_OK(context, vxp_context_set_threads(context, 2 + i));
        ASSERT_OK(context, vxp_array_allocate(context, &host, VXP_MEMORY_DEVICE, &device));
        ASSERT_OK(context, vxp_array_copy(context, &host, &device));
        ASSERT_OK(context, vxp_array_copy(context, &device, &back));
        ck_assert_msg(memcmp(host.data, back.data, (size_t)sizes[i]) == 0, "size number %d", i);
        vxp_array_release(&device);
        free(host.data);
        free(back.data);
    }
}

/* One list takes each result in turn, so it moves between the GPU's memory and the host's. */
static void expect_any_limit(const vxp_array *input, const vxp_find_options *options)
{
    static const int64_t limits[] = {0, 48 * MIB, 0};
    vxp_context *context = test_context();
    result expected = search_for_result(cpu_context(), input, options);
    vxp_peaks *peaks = NULL;
    for (int i = 0; i < COUNT_OF(limits); i++) {
        ASSERT_OK(context, vxp_context_set_memory_limit(context, limits[i]));
        ASSERT_OK(context, peaks == NULL ? vxp_find_peaks(context, input, options, &peaks)
                                         : vxp_find_peaks_into(context, input, options, peaks));
        ck_assert_ptr_nonnull(strstr(vxp_peaks_backend(peaks), "cuda"));
        result found = read_result(context, peaks);
        expect_identical(limits[i] != 0 ? "in blocks" : "whole", &found, &expected);
        release_result(&found);
    }
    vxp_peaks_destroy(peaks);
    release_result(&expected);
}

static void an_array_past_the_limit_goes_in_blocks(void)
{
    const vxp_array input = new_noise(1, VXP_F32, vxp_int3_of(203, 250, 251));
    vxp_find_options options = VXP_FIND_OPTIONS_INIT;
    options.top = 1000;
    expect_any_limit(&input, &options);
    options.relative = 0.6;
    options.filter = VXP_FILTER_GAUSSIAN;
    options.sigma = vxp_double3_all(0.7);
    options.ties = VXP_TIES_CENTER;
    options.refine = VXP_REFINE_PARABOLA;
    expect_any_limit(&input, &options);
    free(input.data);
}

/* All items are the same memory, so 256 GiB take 64 MiB here. No limit stands in the way: the
 * search finds for itself that they do not fit. */
static void an_array_larger_than_the_gpu_goes_in_blocks(void)
{
    if (strcmp(setting("VOXPEAK_TEST_HUGE", ""), "1") != 0)
        skip_test("VOXPEAK_TEST_HUGE is not 1");
    vxp_context *context = test_context();
    const int64_t shape[] = {4096, 4096, 4096};
    const vxp_array item = new_array(VXP_F32, 2, shape + 1);
    ((float *)item.data)[12345] = 1;
    vxp_array batch = vxp_array_nd(item.data, VXP_F32, 3, shape);
    batch.strides[0] = 0;
    vxp_find_options options = VXP_FIND_OPTIONS_INIT;
    options.batch = 1;
    options.threshold = 0;
    vxp_peaks *peaks = NULL;
    ASSERT_OK(context, vxp_context_set_memory_limit(context, INT64_MAX));
    ASSERT_OK(context, vxp_find_peaks(context, &batch, &options, &peaks));
    ck_assert_int_eq(vxp_peaks_count(peaks), shape[0]);
    for (int64_t i = 0; i < shape[0]; i++) {
        vxp_peak peak;
        ASSERT_OK(context, vxp_peaks_read(context, peaks, i, 1, &peak));
        ck_assert(peak.item == i && peak.index == 12345);
    }
    vxp_peaks_destroy(peaks);
    free(item.data);
}

const test uploads_suite[] = {
    TEST(every_byte_arrives, ON_CUDA),
    TEST(an_array_past_the_limit_goes_in_blocks, ON_CUDA),
    TEST(an_array_larger_than_the_gpu_goes_in_blocks, ON_CUDA),
    END_OF_SUITE,
};
