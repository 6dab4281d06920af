/* Bad arguments: each gets a status and a message that names it, changes nothing, and leaves the
 * context working. */
#include <math.h>
#include <string.h>

#include "model/trial.h"

#define EXPECT_REFUSAL(call, words)                                                                \
    (EXPECT_ERROR(test_context(), call, VXP_ERROR_ARGUMENT, words), expect_working(test_context()))

static const vxp_find_options defaults = VXP_FIND_OPTIONS_INIT;
static const vxp_int3 one = {1, 1, 1};
static const float voxels[2 * 3 * 4] = {1, 5, 2};

static vxp_array good_input(void)
{
    return vxp_array_3d(voxels, VXP_F32, 2, 3, 4);
}

static void expect_bad_search(const vxp_array *input, const vxp_find_options *options,
                              const char *words)
{
    vxp_peaks *peaks = (vxp_peaks *)&peaks;
    EXPECT_REFUSAL(vxp_find_peaks(test_context(), input, options, &peaks), words);
    ck_assert_ptr_null(peaks);
}

/* In every place that takes an array. The message also says which place that is. */
static void expect_bad_array(const vxp_array *bad, const char *words)
{
    vxp_context *context = test_context();
    float written[COUNT_OF(voxels)] = {0};
    const vxp_array output = vxp_array_3d(written, VXP_F32, 2, 3, 4);
    const vxp_array input = good_input();
    begin_case();
    describe_case("an array whose fault is \"%s\"", words);
    expect_bad_search(bad, NULL, words);
    EXPECT_REFUSAL(vxp_local_max3(context, bad, one, 0, &output), "input");
    EXPECT_REFUSAL(vxp_local_max3(context, &input, one, 0, bad), "output");
    EXPECT_REFUSAL(vxp_array_copy(context, bad, &output), "source");
    EXPECT_REFUSAL(vxp_array_copy(context, &input, bad), "destination");
    vxp_find_options options = defaults;
    options.mask = bad;
    if (bad != NULL)
        expect_bad_search(&input, &options, "mask");
    ck_assert_mem_eq(written, (const float[COUNT_OF(voxels)]){0}, sizeof written);
}

static void null_context(void)
{
    vxp_array array = good_input();
    vxp_peaks *peaks = NULL;
    vxp_peak record;
    const vxp_status statuses[] = {
        vxp_context_create("cpu", NULL),
        vxp_context_set_threads(NULL, 1),
        vxp_context_set_stream(NULL, 0, NULL),
        vxp_array_allocate(NULL, &array, VXP_MEMORY_HOST, &array),
        vxp_array_copy(NULL, &array, &array),
        vxp_find_peaks(NULL, &array, NULL, &peaks),
        vxp_find_peaks_into(NULL, &array, NULL, NULL),
        vxp_local_max3(NULL, &array, one, 0, &array),
        vxp_peaks_read(NULL, NULL, 0, 0, &record),
    };
    for (int i = 0; i < COUNT_OF(statuses); i++)
        EXPECT_ERROR(NULL, statuses[i], VXP_ERROR_ARGUMENT, "context|NULL");
    ck_assert_ptr_nonnull(vxp_context_describe(NULL));
    vxp_context_trim(NULL);
    vxp_context_destroy(NULL);
}

static void null_pointers(void)
{
    vxp_context *context = test_context();
    vxp_array array = good_input();
    vxp_peak record;
    EXPECT_REFUSAL(vxp_find_peaks(context, &array, NULL, NULL), "peaks|NULL");
    EXPECT_REFUSAL(vxp_find_peaks_into(context, &array, NULL, NULL), "peaks|NULL");
    EXPECT_REFUSAL(vxp_peaks_read(context, NULL, 0, 0, &record), "peaks|NULL");
    EXPECT_REFUSAL(vxp_array_allocate(context, NULL, VXP_MEMORY_HOST, &array), "like|NULL");
    EXPECT_REFUSAL(vxp_array_allocate(context, &array, VXP_MEMORY_HOST, NULL), "array|NULL");
    expect_bad_array(NULL, "input|NULL");
    array.data = NULL;
    expect_bad_array(&array, "data|NULL");
}

static void malformed_arrays(void)
{
    vxp_array bad[8];
    for (int i = 0; i < COUNT_OF(bad); i++)
        bad[i] = good_input();
    bad[0].type = (vxp_type)0;
    expect_bad_array(&bad[0], "type 0");
    bad[1].type = (vxp_type)(VXP_F64 + 1);
    expect_bad_array(&bad[1], "type 13");
    bad[2].axes = 0;
    expect_bad_array(&bad[2], "0 axes");
    bad[3].axes = VXP_MAX_AXES + 1;
    expect_bad_array(&bad[3], "9 axes");
    bad[4].shape[1] = -3;
    expect_bad_array(&bad[4], "negative|2,-3,4");
    bad[5].memory = (vxp_memory)3;
    expect_bad_array(&bad[5], "memory kind 3");
    bad[6].reserved[3] = 1;
    expect_bad_array(&bad[6], "reserved");
    bad[7].memory = VXP_MEMORY_DEVICE;
    bad[7].device = -1;
    expect_bad_search(&bad[7], NULL, "device|-1");
    EXPECT_REFUSAL(vxp_array_allocate(test_context(), &bad[7], (vxp_memory)3, &bad[7]),
                   "memory kind 3");
}

static void sizes_that_overflow(void)
{
    const int64_t big = INT64_C(1) << 32;
    const int64_t shapes[][3] = {
        {big, big, 1}, {big, big, big}, {1, 1, INT64_MAX}, {1, 2, INT64_C(1) << 61}};
    for (int i = 0; i < COUNT_OF(shapes); i++) {
        vxp_array bad = vxp_array_nd(voxels, VXP_F32, 3, shapes[i]);
        expect_bad_array(&bad, "overflows");
        EXPECT_REFUSAL(vxp_array_allocate(test_context(), &bad, VXP_MEMORY_HOST, &bad),
                       "overflows");
    }
    const int64_t strides[] = {INT64_MAX, INT64_MIN, INT64_C(1) << 62};
    for (int i = 0; i < COUNT_OF(strides); i++) {
        vxp_array bad = good_input();
        bad.strides[1] = strides[i];
        expect_bad_array(&bad, "overflows|stride");
    }
}

static void bad_options(void)
{
    const vxp_array input = good_input();
    vxp_find_options bad[] = {defaults, defaults, defaults, defaults, defaults, defaults, defaults};
    bad[0].radius.z = -1;
    expect_bad_search(&input, &bad[0], "radius|along z|negative");
    bad[1].radius.y = INT64_MIN;
    expect_bad_search(&input, &bad[1], "radius|along y|negative");
    bad[2].radius.x = -2;
    expect_bad_search(&input, &bad[2], "radius|along x|negative");
    bad[3].threshold = NAN;
    expect_bad_search(&input, &bad[3], "threshold|NaN");
    bad[3].threshold = 5;
    bad[3].threshold_remainder = 1;
    expect_bad_search(&input, &bad[3], "threshold_remainder|rounding to 5");
    bad[4].ties = (vxp_ties)99;
    expect_bad_search(&input, &bad[4], "ties|99");
    bad[5].order = (vxp_order)-1;
    expect_bad_search(&input, &bad[5], "order|-1");
    bad[6].size = 0;
    expect_bad_search(&input, &bad[6], "VXP_FIND_OPTIONS_INIT");
}

static void wrong_axes_and_masks(void)
{
    const vxp_array input = good_input();
    const vxp_array row = vxp_array_1d(voxels, VXP_F32, 4);
    const vxp_array four_axes = vxp_array_nd(voxels, VXP_F32, 4, (const int64_t[]){1, 2, 3, 4});
    const vxp_array short_mask = vxp_array_2d(voxels, VXP_U8, 2, 4);
    const vxp_array turned_mask = vxp_array_2d(voxels, VXP_U8, 4, 3);
    vxp_find_options options = defaults;
    expect_bad_search(&four_axes, &options, "4 axes|batch");
    options.mask = &input;
    expect_bad_search(&input, &options, "mask|float32");
    options.mask = &short_mask;
    expect_bad_search(&input, &options, "mask|(2,4)|(2,3,4)");
    options.batch = 1;
    options.mask = &turned_mask;
    expect_bad_search(&input, &options, "mask|(4,3)|(2,3,4)");
    options.mask = NULL;
    expect_bad_search(&row, &options, "axes|batch");
}

static void bad_outputs(void)
{
    vxp_context *context = test_context();
    const vxp_array input = good_input();
    float written[COUNT_OF(voxels)] = {0};
    vxp_array output = vxp_array_3d(written, VXP_F32, 2, 3, 4);
    EXPECT_REFUSAL(vxp_local_max3(context, &input, vxp_int3_of(1, -1, 1), 0, &output), "radius");
    EXPECT_REFUSAL(vxp_local_max3(context, &input, one, NAN, &output), "threshold|NaN");
    output.strides[1] = 8;
    EXPECT_REFUSAL(vxp_local_max3(context, &input, one, 0, &output), "output|overlap each other");
    output.strides[1] = 0;
    EXPECT_REFUSAL(vxp_array_copy(context, &input, &output), "destination|overlap each other");
    output = vxp_array_3d(written, VXP_I32, 2, 3, 4);
    EXPECT_REFUSAL(vxp_local_max3(context, &input, one, 0, &output), "int32|float32");
    EXPECT_REFUSAL(vxp_array_copy(context, &input, &output), "int32|float32");
    output = vxp_array_3d(written, VXP_F32, 2, 4, 3);
    EXPECT_REFUSAL(vxp_local_max3(context, &input, one, 0, &output), "(2,4,3)|(2,3,4)");
    EXPECT_REFUSAL(vxp_array_copy(context, &input, &output), "(2,4,3)|(2,3,4)");
    ck_assert_mem_eq(written, (const float[COUNT_OF(voxels)]){0}, sizeof written);
}

static void output_that_overlaps_input(void)
{
    const vxp_array whole = vxp_array_1d(voxels, VXP_F32, COUNT_OF(voxels));
    /* The same bytes, one element in common, one byte in common, and a reversal onto the input. */
    const int64_t offsets_and_strides[][2] = {{0, 4}, {28, 4}, {31, 4}, {56, -4}};
    for (int memory = 0; memory < memory_kinds(); memory++) {
        begin_case();
        placement placed = place("both", &whole, packed_layout(&whole, (vxp_memory)memory));
        vxp_array input = placed.view;
        input.shape[0] = 8;
        for (int i = 0; i < COUNT_OF(offsets_and_strides); i++) {
            vxp_array output = input;
            output.data = (char *)input.data + offsets_and_strides[i][0];
            output.strides[0] = offsets_and_strides[i][1];
            EXPECT_REFUSAL(vxp_local_max3(test_context(), &input, one, 0, &output),
                           "output overlaps input");
        }
        expect_unchanged("the input", &placed);
        release_placement(&placed);
    }
}

static void memory_described_wrongly(void)
{
    static const vxp_memory really_and_described[][2] = {{VXP_MEMORY_HOST, VXP_MEMORY_DEVICE},
                                                         {VXP_MEMORY_PINNED, VXP_MEMORY_DEVICE},
                                                         {VXP_MEMORY_DEVICE, VXP_MEMORY_HOST},
                                                         {VXP_MEMORY_DEVICE, VXP_MEMORY_PINNED}};
    const vxp_array packed = good_input();
    for (int i = 0; i < COUNT_OF(really_and_described); i++) {
        placement placed =
            place("input", &packed, packed_layout(&packed, really_and_described[i][0]));
        placed.view.memory = really_and_described[i][1];
        expect_bad_array(&placed.view, placed.view.memory == VXP_MEMORY_DEVICE
                                           ? "described as device memory"
                                           : "described as host memory");
        release_placement(&placed);
    }
}

const test arguments_suite[] = {
    TEST(null_context, ON_PORTABLE),         TEST(null_pointers, ON_BACKENDS),
    TEST(malformed_arrays, ON_BACKENDS),     TEST(sizes_that_overflow, ON_BACKENDS),
    TEST(bad_options, ON_BACKENDS),          TEST(wrong_axes_and_masks, ON_BACKENDS),
    TEST(bad_outputs, ON_BACKENDS),          TEST(output_that_overlaps_input, ON_BACKENDS),
    TEST(memory_described_wrongly, ON_CUDA), END_OF_SUITE,
};
