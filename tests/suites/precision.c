/* Images that float32 cannot resolve: a filter refuses them, in every way to search. */
#include <float.h>
#include <math.h>

#include "model/filter_case.h"
#include "model/pieces.h"
#include "model/result.h"

#define LENGTH 64

typedef struct row {
    vxp_type type;
    double level, height; /* of the background, and of one spot above it */
    double first;         /* the first voxel, or NaN for the level */
    const char *words;    /* of the refusal, or NULL if the spot is found */
} row;

static const row rows[] = {{VXP_F64, 0, 1e-50, NAN, "float32|multiply"},
                           {VXP_F64, 1e9, 10, NAN, "1000000010|subtract"},
                           {VXP_F64, -1e9, 10, 0, "subtract"},
                           {VXP_F64, 1e9, 10, 0, "subtract"},
                           {VXP_F64, 1, 1e-9, NAN, "subtract"},
                           {VXP_F64, 1e37, 1e39, NAN, "divide"},
                           {VXP_U32, 1e9, 10, NAN, "uint32|subtract"},
                           {VXP_U32, 1e9, 10, 0, "subtract"},
                           {VXP_I64, -1e15, 10, NAN, "subtract"},
                           {VXP_F64, 1e9, 10, -9999, "subtract"},
                           {VXP_F64, 0, 1e-30, NAN, NULL},
                           {VXP_F64, 1e9, 1e5, NAN, NULL},
                           {VXP_F64, 5, 10, -DBL_MAX, NULL},
                           {VXP_U32, 1e7, 40, NAN, NULL},
                           {VXP_I64, 0, 1e18, NAN, NULL}};

typedef union voxels {
    double f64[LENGTH];
    uint32_t u32[LENGTH];
    int64_t i64[LENGTH];
} voxels;

static vxp_array draw_row(const row *given, voxels *room)
{
    for (int i = 0; i < LENGTH; i++) {
        const double value = i == 0 && !isnan(given->first)
                                 ? given->first
                                 : given->level + (i == 50) * given->height;
        if (given->type == VXP_F64)
            room->f64[i] = value;
        else if (given->type == VXP_U32)
            room->u32[i] = (uint32_t)value;
        else
            room->i64[i] = (int64_t)value;
    }
    return vxp_array_1d(room, given->type, LENGTH);
}

static void expect_outcome(const row *given, vxp_status status, vxp_peaks *peaks)
{
    vxp_peak strongest = {0};
    if (given->words != NULL)
        EXPECT_ERROR(test_context(), status, VXP_ERROR_LIMIT, given->words);
    else if (EXPECT_OK(test_context(), status) &&
             EXPECT_OK(test_context(), vxp_peaks_read(test_context(), peaks, 0, 1, &strongest)))
        ck_assert_int_eq(strongest.index, 50);
    vxp_peaks_destroy(peaks);
}

static void the_spot_is_found_or_the_image_refused(void)
{
    vxp_context *context = test_context();
    vxp_find_options options = VXP_FIND_OPTIONS_INIT;
    options.filter = VXP_FILTER_DOG;
    options.sigma = vxp_double3_all(1);
    generator random = {1};
    for (int i = 0; i < COUNT_OF(rows); i++) {
        begin_case();
        describe_case("row %d", i);
        voxels room;
        const vxp_array input = draw_row(&rows[i], &room);
        vxp_peaks *peaks = NULL;
        vxp_status status = vxp_find_peaks(context, &input, &options, &peaks);
        expect_outcome(&rows[i], status, peaks);
        status = vxp_find_peaks_streamed(context, &input, &options, NULL, &peaks);
        expect_outcome(&rows[i], status, peaks);
        vxp_bytes candidates = collect_in_chunks(&random, &input, &options);
        status = vxp_blocks_select(context, &input, &options, &candidates, &peaks);
        expect_outcome(&rows[i], status, peaks);
        vxp_bytes_release(&candidates);

        float response[LENGTH] = {0};
        const vxp_array output = vxp_array_1d(response, VXP_F32, LENGTH);
        const vxp_filter_options filter = filter_of(options.filter, options.sigma);
        ck_assert_int_eq(vxp_apply_filter(context, &input, &filter, &output), status);
        ck_assert(status == VXP_OK ? response[50] > 0 : response[50] == 0);
    }
}

static void each_item_is_judged_by_itself(void)
{
    const double items[2][4] = {{0, 5, 0, 0}, {1, 1 + 1e-9, 1, 1}};
    const vxp_array input = vxp_array_2d(items, VXP_F64, 2, 4);
    vxp_context *context = test_context();
    vxp_find_options options = VXP_FIND_OPTIONS_INIT;
    options.batch = 1;
    options.filter = VXP_FILTER_GAUSSIAN;
    options.sigma = vxp_double3_all(1);
    vxp_peaks *peaks = NULL;
    EXPECT_ERROR(context, vxp_find_peaks(context, &input, &options, &peaks), VXP_ERROR_LIMIT,
                 "an item");
    vxp_bytes candidates = collect_in_chunks(&(generator){1}, &input, &options);
    EXPECT_ERROR(context, vxp_blocks_select(context, &input, &options, &candidates, &peaks),
                 VXP_ERROR_LIMIT, "an item");
    vxp_bytes_release(&candidates);
}

static void a_flat_image_is_no_fault(void)
{
    const double flat[] = {0.3, 0.1 + 0.2, 0.3, 0.3};
    const vxp_array input = vxp_array_1d(flat, VXP_F64, COUNT_OF(flat));
    vxp_find_options options = VXP_FIND_OPTIONS_INIT;
    options.filter = VXP_FILTER_GAUSSIAN;
    options.sigma = vxp_double3_all(1);
    result found = search_for_result(test_context(), &input, &options);
    ck_assert_int_eq(found.count, 0);
    release_result(&found);
}

const test precision_suite[] = {
    TEST(the_spot_is_found_or_the_image_refused, ON_BACKENDS),
    TEST(each_item_is_judged_by_itself, ON_BACKENDS),
    TEST(a_flat_image_is_no_fault, ON_BACKENDS),
    END_OF_SUITE,
};
