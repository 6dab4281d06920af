/* Layouts and cursors. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "model/collection.h"
#include "model/element.h"
#include "model/search_case.h"
#include "model/spot.h"

static const vxp_schema spot_schema = SPOT_SCHEMA;

static vxp_schema draw_schema(generator *random)
{
    vxp_schema schema = {0};
    const int64_t count = draw_between(random, 1, draw_chance(random, 80) ? 5 : VXP_MAX_FIELDS);
    const size_t most = (size_t)8 >> draw_between(random, 0, 5) % 4;
    int64_t widest = 1;
    for (int i = 0; i < count; i++) {
        vxp_type type = draw_type(random);
        while (vxp_type_size(type) > most)
            type = draw_type(random);
        const int32_t size = (int32_t)vxp_type_size(type);
        const int32_t offset = (int32_t)vxp_round_up(schema.size, size);
        schema.fields[i] = (vxp_field){"field", type, offset, size};
        schema.size = offset + size;
        widest = larger(widest, size);
        describe_case("%d ", size);
    }
    schema.size = vxp_round_up(schema.size, widest);
    return schema;
}

static void try_copy(generator *random, const vxp_schema *schema, int64_t count)
{
    const int64_t first = draw_between(random, 0, 300);
    const int64_t at = draw_between(random, 0, 300);
    describe_case("; %" PRId64 " from %" PRId64 " to %" PRId64, count, first, at);
    const bool within = draw_chance(random, 15);
    const int64_t spare = within ? 300 : 3 * draw_between(random, 0, 1);
    vxp_records source = draw_records(random, schema, first + count + spare);
    vxp_records other = draw_records(random, schema, at + count + spare);
    const vxp_records *destination = within ? &source : &other;
    const vxp_records original =
        vxp_records_of(download_records(&source), schema, source.layout, source.count);
    char *before = download_records(destination);
    if (EXPECT_OK(test_context(),
                  vxp_records_copy(test_context(), &source, first, count, destination, at)))
        expect_copied(&original, first, count, destination, at, before);
    free(before);
    free(original.data);
    vxp_records_release(&source);
    vxp_records_release(&other);
}

static void random_copies(void)
{
    for (cases run = random_cases(400); next_case(&run);) {
        const vxp_schema schema = draw_schema(&run.random);
        const int64_t most = draw_chance(&run.random, 70) ? 300 : 100000 / schema.size;
        try_copy(&run.random, &schema, draw_between(&run.random, 1, most));
    }
}

static vxp_schema equal_fields(vxp_type type, int count)
{
    const int32_t size = (int32_t)vxp_type_size(type);
    vxp_schema schema = {.size = (int64_t)count * size};
    for (int i = 0; i < count; i++)
        schema.fields[i] = (vxp_field){"field", type, i * size, size};
    describe_case("%d fields of %s", count, vxp_type_name(type));
    return schema;
}

/* Each size and number of fields has its own pattern of shuffles. */
static void copies_of_equal_fields(void)
{
    static const vxp_type types[] = {VXP_U8, VXP_U16, VXP_F32, VXP_F64};
    for (cases run = random_cases(INT64_C(6) * 4 * VXP_MAX_FIELDS); next_case(&run);) {
        const int turn = (int)(run.seed % (UINT64_C(4) * VXP_MAX_FIELDS));
        const vxp_schema schema = equal_fields(types[turn % 4], 1 + turn / 4);
        try_copy(&run.random, &schema, draw_between(&run.random, 256, 400));
    }
}

/* Fields move in wider units, which must not be taken for aligned, or reach past the end. */
static void structs_need_no_room_around_them(void)
{
    vxp_context *context = test_context();
    for (int turn = 0; turn < 4 * VXP_MAX_FIELDS; turn++) {
        begin_case();
        const int64_t count = 2 * VXP_GROUP + turn % 2;
        const vxp_schema schema = equal_fields(turn % 4 < 2 ? VXP_U8 : VXP_U16, 1 + turn / 4);
        const int64_t size = count * schema.size, skew = schema.fields[0].size;
        uint8_t *values = allocate_at_edge((size_t)size);
        for (int64_t i = 0; i < size; i++)
            values[i] = (uint8_t)(i % 251);
        uint8_t *room = allocate(skew + size, 1);
        const vxp_records from = vxp_records_of(values, &schema, VXP_LAYOUT_AOS, count);
        const vxp_records back = vxp_records_of(room + skew, &schema, VXP_LAYOUT_AOS, count);
        vxp_records columns;
        ASSERT_OK(context, vxp_records_allocate(context, &schema, VXP_LAYOUT_SOA, count,
                                                VXP_MEMORY_HOST, &columns));
        for (int i = 0; i < 2; i++) {
            ASSERT_OK(context,
                      vxp_records_copy(context, i == 0 ? &from : &back, 0, count, &columns, 0));
            ASSERT_OK(context, vxp_records_copy(context, &columns, 0, count, &back, 0));
            ck_assert_mem_eq(back.data, from.data, (size_t)size);
        }
        vxp_records_release(&columns);
        free(room);
    }
}

/* Large enough for threads, and for stores that pass the caches. */
static void large_copies_go_round_the_layouts(void)
{
    vxp_context *context = test_context();
    const int64_t count = 1500000;
    const vxp_memory memory = (vxp_memory)(memory_kinds() - 1);
    spot *spots = allocate(count, sizeof *spots);
    for (int64_t i = 0; i < count; i++)
        spots[i] = (spot){(uint8_t)i, (float)i, (double)-i, {(int16_t)(i % 999), 7}};
    const vxp_records host = vxp_records_of(spots, &spot_schema, VXP_LAYOUT_AOS, count);
    vxp_records stops[3];
    for (int i = 0; i < 3; i++) {
        ASSERT_OK(context, vxp_records_allocate(context, &spot_schema, (vxp_layout)((i + 1) % 3),
                                                count + 9, memory, &stops[i]));
        ASSERT_OK(context, vxp_records_copy(context, i == 0 ? &host : &stops[i - 1], 3 * i, count,
                                            &stops[i], 3 * i + 3));
    }
    memset(spots, 0, (size_t)count * sizeof *spots);
    ASSERT_OK(context, vxp_records_copy(context, &stops[2], 9, count, &host, 0));
    int64_t wrong = 0;
    for (int64_t i = 0; i < count; i++)
        wrong += spots[i].label != (uint8_t)i || spots[i].weight != (float)i ||
                 spots[i].x != (double)-i || spots[i].pair[0] != i % 999 || spots[i].pair[1] != 7;
    ck_assert_int_eq(wrong, 0);
    for (int i = 0; i < 3; i++)
        vxp_records_release(&stops[i]);
    free(spots);
}

/* The same, with any schema and ends that are not whole cache lines. */
static void large_random_copies(void)
{
    for (cases run = random_cases(2); next_case(&run);) {
        const vxp_schema schema = draw_schema(&run.random);
        try_copy(&run.random, &schema, (INT64_C(33) << 20) / schema.size);
    }
}

static void cursors_cross_groups(void)
{
    for (int kind = 0; kind <= VXP_LAYOUT_GROUPS; kind++) {
        char *data = allocate(384, sizeof(spot));
        const vxp_records records = vxp_records_of(data, &spot_schema, (vxp_layout)kind, 300);
        const vxp_cursor begin = vxp_records_begin(&records);
        vxp_cursor cursor = vxp_cursor_add(begin, 300);
        for (int64_t i = 299; i >= 0; i--) {
            cursor = vxp_cursor_previous(cursor);
            ck_assert_int_eq(vxp_cursor_distance(cursor, begin), -i);
            ck_assert_int_eq((char *)&VXP_AT(cursor, 0, spot, pair[1]) - data,
                             field_offset(&records, i, &spot_schema.fields[4]));
            ck_assert_ptr_eq(&VXP_AT(vxp_cursor_next(cursor), -1 - i, spot, x),
                             &VXP_AT(begin, 0, spot, x));
        }
        free(data);
    }
    ck_assert_int_eq(vxp_layout_size(VXP_LAYOUT_AOS, 24, 129), 24 * 129);
    ck_assert_int_eq(vxp_layout_size(VXP_LAYOUT_GROUPS, 24, 129), 24 * 256);
    ck_assert_int_eq(vxp_layout_size(VXP_LAYOUT_SOA, 1, INT64_MAX), -1);
    ck_assert_int_eq(vxp_layout_size(VXP_LAYOUT_AOS, 2, INT64_MAX), -1);
}

static void a_field_can_be_searched(void)
{
    vxp_context *context = test_context();
    spot spots[200] = {[5].weight = 2, [150].weight = 3};
    const vxp_records host = vxp_records_of(spots, &spot_schema, VXP_LAYOUT_AOS, 200);
    for (int kind = 0; kind <= VXP_LAYOUT_SOA; kind++) {
        vxp_records records;
        vxp_array weights;
        vxp_peaks *peaks = NULL;
        vxp_peak found[2];
        ASSERT_OK(context, vxp_records_allocate(context, &spot_schema, (vxp_layout)kind, 200,
                                                (vxp_memory)(memory_kinds() - 1), &records));
        ASSERT_OK(context, vxp_records_copy(context, &host, 0, 200, &records, 0));
        ASSERT_OK(context, vxp_records_field(context, &records, "weight", &weights));
        ASSERT_OK(context, vxp_find_peaks(context, &weights, NULL, &peaks));
        ASSERT_OK(context, vxp_peaks_read(context, peaks, 0, 2, found));
        ck_assert(vxp_peaks_count(peaks) == 2 && found[0].index == 150 && found[1].index == 5);
        vxp_peaks_destroy(peaks);
        vxp_records_release(&records);
    }
}

static void expect_bad_schema(vxp_schema schema, const char *words)
{
    vxp_records records;
    EXPECT_ERROR(
        test_context(),
        vxp_records_allocate(test_context(), &schema, VXP_LAYOUT_SOA, 1, VXP_MEMORY_HOST, &records),
        VXP_ERROR_ARGUMENT, words);
}

static void bad_arguments_change_nothing(void)
{
    vxp_context *context = test_context();
    const vxp_status refused = VXP_ERROR_ARGUMENT;
    _Alignas(16) spot spots[3] = {{.x = 1}, {.x = 2}, {.x = 3}};
    const vxp_records records = vxp_records_of(spots, &spot_schema, VXP_LAYOUT_AOS, 3);
    const vxp_records peaks = vxp_records_of(spots, vxp_peak_schema(), VXP_LAYOUT_AOS, 1);
    const vxp_records groups = vxp_records_of(spots, &spot_schema, VXP_LAYOUT_GROUPS, 0);
    const vxp_records askew = vxp_records_of(&spots[1], &spot_schema, VXP_LAYOUT_SOA, 1);
    vxp_array array;
    EXPECT_ERROR(context, vxp_records_field(context, &records, "y", &array), refused, "\"y\"");
    EXPECT_ERROR(context, vxp_records_field(context, &groups, "x", &array), refused, "groups");
    EXPECT_ERROR(context, vxp_records_field(context, &askew, "x", &array), refused, "16 bytes");
    EXPECT_ERROR(context, vxp_records_copy(context, &records, 2, 2, &records, 0), refused,
                 "source");
    EXPECT_ERROR(context, vxp_records_copy(context, &records, 0, 2, &records, 2), refused,
                 "destination");
    EXPECT_ERROR(context, vxp_records_copy(context, &records, 0, 1, &peaks, 0), refused, "fields");
    EXPECT_ERROR(context,
                 vxp_records_allocate(context, &spot_schema, VXP_LAYOUT_SOA, INT64_C(1) << 58,
                                      VXP_MEMORY_HOST, &(vxp_records){0}),
                 refused, "the allocation|overflows");
    ck_assert(spots[0].x == 1 && spots[1].x == 2 && spots[2].x == 3);

    expect_bad_schema((vxp_schema)VXP_SCHEMA(spot, VXP_FIELD(spot, label, VXP_F32)), "label|bytes");
    expect_bad_schema((vxp_schema)VXP_SCHEMA(spot, VXP_FIELD(spot, label, VXP_U8)), "every member");
    expect_bad_schema((vxp_schema)VXP_SCHEMA(spot, VXP_FIELD(spot, x, VXP_F64)), "\"x\"|in order");
}

/* As the manual says to. */
static void padding_from_nesting_is_listed_as_a_field(void)
{
    typedef struct nested {
        struct {
            double x;
            uint8_t label;
        } inner;
        uint16_t id;
    } nested;
    const vxp_field x = VXP_FIELD(nested, inner.x, VXP_F64), id = VXP_FIELD(nested, id, VXP_U16),
                    label = VXP_FIELD(nested, inner.label, VXP_U8);
    expect_bad_schema((vxp_schema)VXP_SCHEMA(nested, x, label, id), "\"id\"|padding");
    const vxp_schema padded = VXP_SCHEMA(nested, x, label, {"padding", VXP_U32, 12, 4}, id);
    try_copy(&(generator){1}, &padded, 300);
}

const test records_suite[] = {
    TEST(random_copies, ON_ALL),
    TEST(copies_of_equal_fields, ON_ALL),
    TEST(structs_need_no_room_around_them, ON_ALL),
    TEST(large_copies_go_round_the_layouts, ON_ALL),
    TEST(large_random_copies, ON_AVX2 | ON_AVX512),
    TEST(cursors_cross_groups, ON_PORTABLE),
    TEST(a_field_can_be_searched, ON_BACKENDS),
    TEST(bad_arguments_change_nothing, ON_BACKENDS),
    TEST(padding_from_nesting_is_listed_as_a_field, ON_PORTABLE),
    END_OF_SUITE,
};
