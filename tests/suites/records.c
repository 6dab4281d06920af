/* Layouts, cursors, and peak lists as records and columns. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "model/element.h"
#include "model/patterns.h"
#include "model/search_case.h"
#include "model/spot.h"

static const vxp_schema spot_schema = SPOT_SCHEMA;

/* Where the manual says that a field lies. */
static int64_t field_offset(const vxp_records *records, int64_t i, const vxp_field *field)
{
    const int64_t size = records->schema->size;
    if (records->layout == VXP_LAYOUT_AOS)
        return i * size + field->offset;
    if (records->layout == VXP_LAYOUT_SOA)
        return (records->count + 127) / 128 * 128 * field->offset + i * field->size;
    return i / 128 * 128 * size + 128 * (int64_t)field->offset + i % 128 * field->size;
}

static vxp_array bytes_of(const vxp_records *records)
{
    vxp_array bytes =
        vxp_array_1d(records->data, VXP_U8,
                     vxp_layout_size(records->layout, records->schema->size, records->count));
    bytes.memory = records->memory;
    return bytes;
}

/* A copy of their bytes, for free(). */
static char *download(const vxp_records *records)
{
    const vxp_array bytes = bytes_of(records);
    const vxp_array copy = new_array(VXP_U8, 1, bytes.shape);
    ASSERT_OK(test_context(), vxp_array_copy(test_context(), &bytes, &copy));
    return copy.data;
}

static vxp_records draw_records(generator *random, const vxp_schema *schema, int64_t count)
{
    const vxp_layout kind = (vxp_layout)draw_between(random, 0, VXP_LAYOUT_GROUPS);
    const vxp_memory memory = (vxp_memory)smaller(draw_between(random, 0, 4), memory_kinds() - 1);
    describe_case("; %" PRId64 " records in layout %d and memory %d", count, kind, memory);
    vxp_records records;
    ASSERT_OK(test_context(),
              vxp_records_allocate(test_context(), schema, kind, count, memory, &records));
    const vxp_array bytes = bytes_of(&records);
    const vxp_array junk = new_noise(draw_bits(random), VXP_U8, vxp_int3_of(1, 1, bytes.shape[0]));
    const vxp_array flat = vxp_array_1d(junk.data, VXP_U8, bytes.shape[0]);
    ASSERT_OK(test_context(), vxp_array_copy(test_context(), &flat, &bytes));
    free(junk.data);
    return records;
}

static vxp_schema draw_schema(generator *random)
{
    vxp_schema schema = {0};
    const int64_t count = draw_between(random, 1, draw_chance(random, 80) ? 5 : VXP_MAX_FIELDS);
    int64_t widest = 1;
    for (int i = 0; i < count; i++) {
        const vxp_type type = draw_type(random);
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

/* `to` held `before`, and should now have `count` records of `from` from number `at` on. */
static void expect_copied(const vxp_records *from, int64_t first, int64_t count,
                          const vxp_records *to, int64_t at, char *before)
{
    char *now = download(to);
    const int64_t size = to->schema->size;
    /* The padding of structs that were written may be anything. */
    if (to->layout == VXP_LAYOUT_AOS)
        memcpy(before + at * size, now + at * size, (size_t)(count * size));
    for (int f = 0; f < VXP_MAX_FIELDS && to->schema->fields[f].name != NULL; f++) {
        const vxp_field *field = &to->schema->fields[f];
        for (int64_t i = 0; i < count; i++)
            memcpy(before + field_offset(to, at + i, field),
                   (const char *)from->data + field_offset(from, first + i, field),
                   (size_t)field->size);
    }
    if (memcmp(before, now, (size_t)bytes_of(to).shape[0]) != 0)
        report_failure("the destination is wrong");
    free(now);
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
        vxp_records_of(download(&source), schema, source.layout, source.count);
    char *before = download(destination);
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

static void peaks_export_to_any_layout(void)
{
    const vxp_array images = new_noise(1, VXP_F32, vxp_int3_of(3, 50, 61));
    vxp_find_options options = VXP_FIND_OPTIONS_INIT;
    options.batch = 1;
    vxp_peaks *lists[2];
    ASSERT_OK(cpu_context(), vxp_find_peaks(cpu_context(), &images, &options, &lists[0]));
    ASSERT_OK(test_context(), vxp_find_peaks(test_context(), &images, &options, &lists[1]));
    result all = read_result(cpu_context(), lists[0]);
    const vxp_records structs =
        vxp_records_of(all.peaks, vxp_peak_schema(), VXP_LAYOUT_AOS, all.count);
    for (cases run = random_cases(100); next_case(&run);) {
        const vxp_peaks *peaks = DRAW_FROM(&run.random, lists);
        const int64_t first = draw_between(&run.random, 0, all.count - 1);
        const int64_t count = draw_between(&run.random, 1, all.count - first);
        const int64_t at = draw_between(&run.random, 0, 300);
        vxp_records records = draw_records(&run.random, vxp_peak_schema(), at + count + 2);
        char *before = download(&records);
        if (EXPECT_OK(test_context(),
                      vxp_peaks_export(test_context(), peaks, first, count, &records, at)))
            expect_copied(&structs, first, count, &records, at, before);
        try_column(&run.random, peaks, all.peaks, first, count);
        free(before);
        vxp_records_release(&records);
    }
    int64_t room[2] = {0};
    const vxp_array narrow = vxp_array_2d(room, VXP_I64, 2, 1);
    const vxp_array flat = vxp_array_1d(room, VXP_I64, 2);
    vxp_context *context = test_context();
    EXPECT_ERROR(context, vxp_peaks_export_column(context, lists[1], 0, VXP_COLUMN_VOXEL, &narrow),
                 VXP_ERROR_ARGUMENT, "(2,1)|(2,2)");
    EXPECT_ERROR(context, vxp_peaks_export_column(context, lists[1], 0, VXP_COLUMN_VALUE, &flat),
                 VXP_ERROR_ARGUMENT, "float64");
    EXPECT_ERROR(context,
                 vxp_peaks_export_column(context, lists[1], all.count - 1, VXP_COLUMN_INDEX, &flat),
                 VXP_ERROR_ARGUMENT, "not within");
    ck_assert(room[0] == 0 && room[1] == 0);
    release_result(&all);
    vxp_peaks_destroy(lists[0]);
    vxp_peaks_destroy(lists[1]);
    free(images.data);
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
    ck_assert(spots[0].x == 1 && spots[1].x == 2 && spots[2].x == 3);

    expect_bad_schema((vxp_schema)VXP_SCHEMA(spot, VXP_FIELD(spot, label, VXP_F32)), "label|bytes");
    expect_bad_schema((vxp_schema)VXP_SCHEMA(spot, VXP_FIELD(spot, label, VXP_U8)), "every member");
    expect_bad_schema((vxp_schema)VXP_SCHEMA(spot, VXP_FIELD(spot, x, VXP_F64)), "\"x\"|in order");
}

const test records_suite[] = {
    TEST(random_copies, ON_BACKENDS),
    TEST(large_copies_go_round_the_layouts, ON_BACKENDS),
    TEST(cursors_cross_groups, ON_PORTABLE),
    TEST(a_field_can_be_searched, ON_BACKENDS),
    TEST(peaks_export_to_any_layout, ON_BACKENDS),
    TEST(bad_arguments_change_nothing, ON_BACKENDS),
    END_OF_SUITE,
};
