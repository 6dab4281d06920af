/* Threshold maps, labels and samples: worked cases and refusals. The random cases are with those of
 * each driver. */
#include <stdlib.h>
#include <string.h>

#include "model/element.h"
#include "model/streamed.h"

static const uint8_t row[] = {0, 9, 0, 7, 0, 8, 0, 6};

static vxp_array the_row(void)
{
    return vxp_array_1d(row, VXP_U8, COUNT_OF(row));
}

static void expect_indices(const vxp_array *input, const vxp_find_options *options,
                           const char *expected)
{
    result found = search_for_result(test_context(), input, options);
    char digits[16] = "";
    for (int64_t i = 0; i < found.count; i++)
        digits[i] = (char)('0' + found.peaks[i].index);
    ck_assert_str_eq(digits, expected);
    release_result(&found);
}

static void thresholds_are_compared_exactly(void)
{
    const int64_t big = INT64_C(1) << 60;
    const int64_t voxels[] = {big + 1, 0, big, 0, big - 1, 0, -big};
    const double limit = (double)big;
    const uint64_t limits[] = {big, 0, big - 1, 0, big - 1, 0, 0};
    const vxp_array input = vxp_array_1d(voxels, VXP_I64, 7);
    const vxp_array one = vxp_array_1d(&limit, VXP_F64, 1), each = vxp_array_1d(limits, VXP_U64, 7);
    vxp_find_options options = VXP_FIND_OPTIONS_INIT;
    options.threshold_map = &one;
    expect_indices(&input, &options, "0");
    options.threshold_map = &each;
    expect_indices(&input, &options, "02");
}

/* The peak on 0 would otherwise drop its neighbour, and `top` would stop before the last label. */
static void labels_come_before_the_distance_and_top(void)
{
    const uint64_t huge = UINT64_C(1) << 63;
    const uint64_t numbers[] = {5, 0, 0, huge, 0, huge, 0, 2};
    const vxp_array input = the_row(), labels = vxp_array_1d(numbers, VXP_U64, 8);
    vxp_find_options options = VXP_FIND_OPTIONS_INIT;
    options.labels = &labels;
    expect_indices(&input, &options, "537");
    options.min_distance = 2;
    options.top_per_label = 1;
    options.top = 2;
    expect_indices(&input, &options, "57");
    result found = search_for_result(test_context(), &input, &options);
    const vxp_label_count expected[] = {{0, 2, 1}, {0, 5, 0}, {0, huge, 1}};
    ck_assert_int_eq(found.labels, 3);
    ck_assert_mem_eq(found.counts, expected, sizeof expected);
    release_result(&found);
}

static void expect_failure(const vxp_find_options *options, vxp_status status, const char *words)
{
    vxp_context *context = test_context();
    const vxp_array input = the_row();
    const vxp_reader reader = VXP_READER_INIT;
    vxp_peaks *peaks = NULL;
    vxp_block_plan plan;
    EXPECT_ERROR(context, vxp_find_peaks(context, &input, options, &peaks), status, words);
    EXPECT_ERROR(context, vxp_find_peaks_streamed(context, &input, options, &reader, &peaks),
                 status, words);
    EXPECT_ERROR(context, vxp_blocks_plan(context, &input, options, &plan), status, words);
}

static void wrong_maps_are_refused(void)
{
    const vxp_array three = vxp_array_1d(row, VXP_U8, 3), reals = vxp_array_1d(row, VXP_F32, 1);
    const vxp_array plane = vxp_array_2d(row, VXP_U8, 1, 8);
    vxp_find_options options = VXP_FIND_OPTIONS_INIT;
    options.top_per_label = 1;
    expect_failure(&options, VXP_ERROR_ARGUMENT, "top_per_label|labels");
    options.labels = &reals;
    expect_failure(&options, VXP_ERROR_ARGUMENT, "labels|float32|integers");
    options.labels = &plane;
    expect_failure(&options, VXP_ERROR_ARGUMENT, "labels|(1,8)|(8)");
    options.threshold_map = &three;
    expect_failure(&options, VXP_ERROR_ARGUMENT, "threshold map|(3)|(8)");
}

static void wrong_samples_are_refused(void)
{
    static const char *const names[][2] = {{NULL, "no name"},
                                           {"", "no name"},
                                           {"a\nb", "plain text"},
                                           {"\xb5m", "UTF-8"},
                                           {"a\xc2", "UTF-8"},
                                           {"a ", "space"},
                                           {"=1", "formula"},
                                           {"x", "another column"},
                                           {"frame", "another column"},
                                           {"label", "another column"},
                                           {"\xc2\xb5", "another column"}};
    const vxp_array input = the_row(), three = vxp_array_1d(row, VXP_U8, 3);
    vxp_named_array samples[] = {{"\xc2\xb5", &input}, {"b", &three}};
    vxp_find_options options = VXP_FIND_OPTIONS_INIT;
    options.labels = &input;
    options.sample_count = 2;
    expect_failure(&options, VXP_ERROR_ARGUMENT, "samples is NULL");
    options.samples = samples;
    expect_failure(&options, VXP_ERROR_ARGUMENT, "sample \"b\"|(3)|(8)");
    for (int i = 0; i < COUNT_OF(names); i++) {
        samples[1] = (vxp_named_array){names[i][0], &input};
        expect_failure(&options, VXP_ERROR_ARGUMENT, names[i][1]);
    }
    char long_name[VXP_MAX_NAME + 2] = "";
    samples[1].name = memset(long_name, 'a', VXP_MAX_NAME + 1);
    expect_failure(&options, VXP_ERROR_LIMIT, "64 bytes|63");
    options.sample_count = VXP_MAX_SAMPLES + 1;
    expect_failure(&options, VXP_ERROR_LIMIT, "17|16");
}

static void blocks_must_agree_about_the_maps(void)
{
    vxp_context *context = test_context();
    const vxp_array input = the_row(), other = vxp_array_1d(row, VXP_I8, 8),
                    one = vxp_array_1d(row, VXP_U8, 1);
    const vxp_named_array samples[] = {{"a", &input}, {"b", &input}, {"a", &other}};
    vxp_find_options options = VXP_FIND_OPTIONS_INIT;
    options.threshold = 0;
    options.labels = &input;
    options.samples = samples;
    options.sample_count = 1;
    vxp_block block = {.voxels = input, .core_shape = {8}};
    vxp_array maps[] = {[VXP_MAP_LABELS] = other, [VXP_MAP_SAMPLES] = input};
    vxp_bytes bytes = {0}, merged = {0};
    EXPECT_ERROR(context, vxp_blocks_collect(context, &input, &options, NULL, &block, &bytes),
                 VXP_ERROR_ARGUMENT, "labels|no maps");
    block.maps = maps;
    EXPECT_ERROR(context, vxp_blocks_collect(context, &input, &options, NULL, &block, &bytes),
                 VXP_ERROR_ARGUMENT, "labels|int8|uint8");
    maps[VXP_MAP_LABELS] = input;
    ASSERT_OK(context, vxp_blocks_collect(context, &input, &options, NULL, &block, &bytes));
    vxp_find_options changed[] = {options, options, options, options, options};
    changed[0].labels = &one;
    changed[1].top_per_label = 3;
    changed[2].samples = samples + 1;
    changed[3].samples = samples + 2;
    changed[4].sample_count = 2;
    for (int i = 0; i < COUNT_OF(changed); i++)
        EXPECT_ERROR(context, vxp_blocks_merge(context, &input, &changed[i], &bytes, 1, &merged),
                     VXP_ERROR_ARGUMENT, "other options");
    vxp_bytes_release(&bytes);
}

static void labels_keep_within_the_memory_limit(void)
{
    source from = noise_source(VXP_U16, 4, 50, 100);
    const vxp_array labels = new_array(VXP_U64, 3, from.voxels.shape);
    vxp_find_options options = top_ten();
    options.labels = &labels;
    for (int64_t i = 0; i < element_count(&labels); i++)
        set_element(&labels, i, scramble((uint64_t)i % 100));
    EXPECT_OK(test_context(), read_from(&from, 256 * KIB, &options));
    for (int64_t i = 0; i < element_count(&labels); i++)
        set_element(&labels, i, scramble((uint64_t)i));
    EXPECT_ERROR(test_context(), read_from(&from, 256 * KIB, &options), VXP_ERROR_MEMORY, "labels");
    free(labels.data);
    free(from.voxels.data);
}

const test maps_suite[] = {
    TEST(thresholds_are_compared_exactly, ON_BACKENDS),
    TEST(labels_come_before_the_distance_and_top, ON_BACKENDS),
    TEST(wrong_maps_are_refused, ON_PORTABLE),
    TEST(wrong_samples_are_refused, ON_PORTABLE),
    TEST(blocks_must_agree_about_the_maps, ON_PORTABLE),
    TEST(labels_keep_within_the_memory_limit, ON_BACKENDS),
    END_OF_SUITE,
};
