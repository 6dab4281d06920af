/* Peak lists as records and columns. */
#include <stdlib.h>
#include <string.h>

#include "model/collection.h"
#include "model/element.h"
#include "model/patterns.h"
#include "model/reference.h"
#include "model/search_case.h"

static void try_column(generator *random, const vxp_peaks *peaks, const vxp_peak *all,
                       int64_t first, int64_t count)
{
    static const size_t ends[] = {offsetof(vxp_peak, index), offsetof(vxp_peak, voxel),
                                  offsetof(vxp_peak, position), offsetof(vxp_peak, value),
                                  sizeof(vxp_peak)};
    const vxp_column column = (vxp_column)draw_between(random, 0, VXP_COLUMN_VALUE);
    const bool per_axis = column == VXP_COLUMN_VOXEL || column == VXP_COLUMN_POSITION;
    const int64_t shape[] = {count, per_axis ? draw_between(random, 2, 3) : 1};
    const vxp_array packed =
        new_array(column < VXP_COLUMN_POSITION ? VXP_I64 : VXP_F64, 1 + per_axis, shape);
    placement placed = place("column", &packed, draw_layout(random, &packed, AS_OUTPUT));
    const size_t size = 8 * (size_t)shape[1];
    for (int64_t i = 0; i < count; i++)
        memcpy((char *)packed.data + (size_t)i * size,
               (const char *)&all[first + i] + ends[column] - size, size);
    if (EXPECT_OK(test_context(),
                  vxp_peaks_export_column(test_context(), peaks, first, column, &placed.view)))
        expect_contents("column", &placed, &packed);
    release_placement(&placed);
    free(packed.data);
}

static void try_exports(vxp_refine refine)
{
    const vxp_array images = new_noise(1, VXP_F32, vxp_int3_of(3, 50, 61));
    vxp_find_options options = VXP_FIND_OPTIONS_INIT;
    options.batch = 1;
    options.refine = refine;
    vxp_peaks *lists[2];
    ASSERT_OK(cpu_context(), vxp_find_peaks(cpu_context(), &images, &options, &lists[0]));
    ASSERT_OK(test_context(), vxp_find_peaks(test_context(), &images, &options, &lists[1]));
    result all = read_result(cpu_context(), lists[0]);
    expect_reference("the structs", &all, &images, &options);
    const vxp_records structs =
        vxp_records_of(all.peaks, vxp_peak_schema(), VXP_LAYOUT_AOS, all.count);
    for (cases run = random_cases(60); next_case(&run);) {
        const vxp_peaks *peaks = lists[draw_between(&run.random, 0, 1)];
        const int64_t first = draw_between(&run.random, 0, all.count - 1);
        const int64_t count = draw_between(&run.random, 1, all.count - first);
        const int64_t at = draw_between(&run.random, 0, 300);
        vxp_records records = draw_records(&run.random, vxp_peak_schema(), at + count + 2);
        char *before = download_records(&records);
        if (EXPECT_OK(test_context(),
                      vxp_peaks_export(test_context(), peaks, first, count, &records, at)))
            expect_copied(&structs, first, count, &records, at, before);
        try_column(&run.random, peaks, all.peaks, first, count);
        free(before);
        vxp_records_release(&records);
    }
    release_result(&all);
    vxp_peaks_destroy(lists[0]);
    vxp_peaks_destroy(lists[1]);
    free(images.data);
}

static void peaks_go_to_any_layout(void)
{
    try_exports(VXP_REFINE_NONE);
}

static void refined_peaks_go_to_any_layout(void)
{
    try_exports(VXP_REFINE_PARABOLA);
}

/* More peaks than an export takes at a time. The parabola through 1, 4, 3 tops a quarter on. */
static void a_long_list_keeps_its_positions(void)
{
    vxp_context *context = test_context();
    const int64_t first = 5;
    const int64_t count = 270000;
    const vxp_array line = new_array(VXP_U8, 1, (const int64_t[]){3 * (first + count)});
    for (int64_t i = 0; i < line.shape[0]; i++)
        set_element(&line, i, (const uint8_t[]){1, 4, 3}[i % 3]);
    vxp_find_options options = VXP_FIND_OPTIONS_INIT;
    options.refine = VXP_REFINE_PARABOLA;
    options.order = VXP_ORDER_INDEX;
    vxp_peaks *peaks = NULL;
    const vxp_array column = new_array(VXP_F64, 2, (const int64_t[]){count, 1});
    ASSERT_OK(context, vxp_find_peaks(context, &line, &options, &peaks));
    ASSERT_OK(context,
              vxp_peaks_export_column(context, peaks, first, VXP_COLUMN_POSITION, &column));
    int64_t wrong = 0;
    for (int64_t i = 0; i < count; i++)
        wrong += ((const double *)column.data)[i] != (double)(3 * (first + i)) + 1.25;
    ck_assert_int_eq(wrong, 0);
    vxp_peaks_destroy(peaks);
    free(column.data);
    free(line.data);
}

static void bad_arguments_change_nothing(void)
{
    vxp_context *context = test_context();
    const vxp_status refused = VXP_ERROR_ARGUMENT;
    const vxp_array image = vxp_array_2d((const uint8_t[]){5, 0, 0, 0, 0, 4}, VXP_U8, 2, 3);
    vxp_peaks *peaks = NULL;
    ASSERT_OK(context, vxp_find_peaks(context, &image, NULL, &peaks));
    static const vxp_schema other = VXP_SCHEMA(vxp_peak, {"item", VXP_I64, 0, 8});
    int64_t room[2 * sizeof(vxp_peak) / sizeof(int64_t)] = {0};
    const vxp_array narrow = vxp_array_2d(room, VXP_I64, 2, 1);
    const vxp_array flat = vxp_array_1d(room, VXP_I64, 2);
    const vxp_records two = vxp_records_of(room, vxp_peak_schema(), VXP_LAYOUT_AOS, 2);
    const vxp_records partial = vxp_records_of(room, &other, VXP_LAYOUT_AOS, 2);
    EXPECT_ERROR(context, vxp_peaks_export_column(context, peaks, 0, VXP_COLUMN_VOXEL, &narrow),
                 refused, "(2,1)|(2,2)");
    EXPECT_ERROR(context, vxp_peaks_export_column(context, peaks, 0, VXP_COLUMN_VALUE, &flat),
                 refused, "float64");
    EXPECT_ERROR(context, vxp_peaks_export_column(context, peaks, 1, VXP_COLUMN_INDEX, &flat),
                 refused, "list of 2");
    EXPECT_ERROR(context, vxp_peaks_export_column(context, peaks, 0, (vxp_column)5, &flat), refused,
                 "vxp_column");
    EXPECT_ERROR(context, vxp_peaks_export(context, peaks, 0, 2, &two, 1), refused,
                 "destination of 2");
    EXPECT_ERROR(context, vxp_peaks_export(context, peaks, 0, 2, &partial, 0), refused,
                 "every member");
    for (int i = 0; i < COUNT_OF(room); i++)
        ck_assert_int_eq(room[i], 0);
    vxp_peaks_destroy(peaks);
}

static void a_new_list_has_empty_columns_of_any_width(void)
{
    vxp_peaks *peaks = NULL;
    ASSERT_OK(test_context(), vxp_peaks_create(test_context(), &peaks));
    for (int axes = 1; axes <= 3; axes++) {
        const vxp_array none = vxp_array_2d(NULL, VXP_I64, 0, axes);
        ASSERT_OK(test_context(),
                  vxp_peaks_export_column(test_context(), peaks, 0, VXP_COLUMN_VOXEL, &none));
    }
    vxp_peaks_destroy(peaks);
}

static void columns_have_names(void)
{
    static const int16_t image[3][4] = {{0, 0, 0, 0}, {1, 7, 5, 0}, {0, 0, 0, 6}};
    vxp_context *context = test_context();
    const vxp_array input = vxp_array_2d(image, VXP_I16, 3, 4);
    vxp_find_options options = VXP_FIND_OPTIONS_INIT;
    options.refine = VXP_REFINE_PARABOLA;
    vxp_peaks *peaks = NULL;
    ASSERT_OK(context, vxp_peaks_create(context, &peaks));
    ck_assert_int_eq(vxp_peaks_columns(peaks), 0);
    ASSERT_OK(context, vxp_find_peaks_into(context, &input, &options, peaks));
    static const char *const names[] = {"y", "x", "value"};
    static const double expected[][2] = {{1, 2}, {1.25, 3}, {7, 6}};
    ck_assert_int_eq(vxp_peaks_columns(peaks), COUNT_OF(names));
    double room[2] = {0};
    const vxp_array both = vxp_array_1d(room, VXP_F64, 2);
    for (int i = 0; i < COUNT_OF(names); i++) {
        ck_assert_str_eq(vxp_peaks_column_name(peaks, i), names[i]);
        ck_assert_int_eq(vxp_peaks_column_type(peaks, i), VXP_F64);
        ASSERT_OK(context, vxp_peaks_export_named(context, peaks, 0, names[i], &both));
        ck_assert_mem_eq(room, expected[i], sizeof room);
    }
    ck_assert(vxp_peaks_column_name(peaks, 3) == NULL && vxp_peaks_column_type(peaks, -1) == 0);
    const vxp_array narrow = vxp_array_1d(room, VXP_F32, 2);
    EXPECT_ERROR(context, vxp_peaks_export_named(context, peaks, 0, "z", &both), VXP_ERROR_ARGUMENT,
                 "no column \"z\"");
    EXPECT_ERROR(context, vxp_peaks_export_named(context, peaks, 0, "x", &narrow),
                 VXP_ERROR_ARGUMENT, "float64");
    EXPECT_ERROR(context, vxp_peaks_export_named(context, peaks, 1, "x", &both), VXP_ERROR_ARGUMENT,
                 "list of 2");
    vxp_peaks_destroy(peaks);
}

const test export_suite[] = {
    TEST(peaks_go_to_any_layout, ON_BACKENDS),
    TEST(refined_peaks_go_to_any_layout, ON_BACKENDS),
    TEST(a_long_list_keeps_its_positions, ON_BACKENDS),
    TEST(columns_have_names, ON_BACKENDS),
    TEST(bad_arguments_change_nothing, ON_BACKENDS),
    TEST(a_new_list_has_empty_columns_of_any_width, ON_PORTABLE),
    END_OF_SUITE,
};
