/* Callers built with older and newer headers than the library, for each struct that can grow. */
#include "runtime/sized_struct.h"

#include <string.h>

#include "harness/harness.h"

/* Two peaks, of 9 and 5. */
static const float row[] = {0, 9, 0, 5, 0};

static vxp_status expect_only_the_strongest(vxp_status status, vxp_peaks *peaks)
{
    if (status == VXP_OK && vxp_peaks_count(peaks) != 1)
        report_failure("there are %lld peaks, not 1", (long long)vxp_peaks_count(peaks));
    vxp_peaks_destroy(peaks);
    return status;
}

static vxp_status search_with(const void *options)
{
    const vxp_array input = vxp_array_1d(row, VXP_F32, COUNT_OF(row));
    vxp_peaks *peaks = NULL;
    const vxp_status status = vxp_find_peaks(test_context(), &input, options, &peaks);
    return expect_only_the_strongest(status, peaks);
}

static vxp_status filter_with(const void *options)
{
    float smooth[COUNT_OF(row)] = {0};
    const vxp_array input = vxp_array_1d(row, VXP_F32, COUNT_OF(row));
    const vxp_array output = vxp_array_1d(smooth, VXP_F32, COUNT_OF(row));
    const vxp_status status = vxp_apply_filter(test_context(), &input, options, &output);
    if (status == VXP_OK && !(smooth[0] > 0 && smooth[1] < row[1]))
        report_failure("the row is not smoothed");
    return status;
}

static vxp_status top_with(const void *options)
{
    float value = 0, position = 0;
    const vxp_array input = vxp_array_1d(row, VXP_F32, COUNT_OF(row));
    const vxp_array values = vxp_array_1d(&value, VXP_F32, 1);
    const vxp_array positions = vxp_array_2d(&position, VXP_F32, 1, 1);
    return vxp_top_peaks(test_context(), &input, options, &values, &positions, NULL);
}

static int read_one_peak(void *user, const int64_t *origin, const vxp_array *block)
{
    (void)user;
    for (int64_t i = 0; i < block->shape[0]; i++)
        ((float *)block->data)[i] = origin[0] + i == 1 ? 9 : 0;
    return 0;
}

static vxp_status stream_with(const void *reader)
{
    const vxp_array whole = vxp_array_1d(NULL, VXP_F32, COUNT_OF(row));
    vxp_peaks *peaks = NULL;
    const vxp_status status = vxp_find_peaks_streamed(test_context(), &whole, NULL, reader, &peaks);
    return expect_only_the_strongest(status, peaks);
}

typedef struct subject {
    const char *initializer;
    const void *filled; /* with settings that `call` checks the effect of */
    size_t size;
    size_t first_size; /* the end of its last field in its first release */
    size_t fields_end; /* the end of its last field now */
    vxp_status (*call)(const void *);
} subject;

#define END_OF(type, member) (offsetof(type, member) + sizeof(((type *)0)->member))

static void for_each_struct(void (*attempt)(const subject *))
{
    vxp_find_options search = VXP_FIND_OPTIONS_INIT;
    search.top = 1;
    vxp_filter_options filter = VXP_FILTER_OPTIONS_INIT;
    filter.filter = VXP_FILTER_GAUSSIAN;
    filter.sigma = vxp_double3_all(1);
    vxp_reader reader = VXP_READER_INIT;
    reader.read = read_one_peak;
    vxp_top_options top = VXP_TOP_OPTIONS_INIT;
    top.axes = 1;
    const subject subjects[] = {
        {"VXP_TOP_OPTIONS_INIT", &top, sizeof top, END_OF(vxp_top_options, threshold_remainder),
         END_OF(vxp_top_options, threshold_remainder), top_with},
        {"VXP_FIND_OPTIONS_INIT", &search, sizeof search, END_OF(vxp_find_options, order),
         END_OF(vxp_find_options, overlap), search_with},
        {"VXP_FILTER_OPTIONS_INIT", &filter, sizeof filter, END_OF(vxp_filter_options, spacing),
         END_OF(vxp_filter_options, spacing), filter_with},
        {"VXP_READER_INIT", &reader, sizeof reader, END_OF(vxp_reader, parallel),
         END_OF(vxp_reader, read_map), stream_with}};
    for (int i = 0; i < COUNT_OF(subjects); i++) {
        begin_case();
        describe_case("%s", subjects[i].initializer);
        attempt(&subjects[i]);
    }
}

/* The struct as a header that gave it `size` bytes has it, with zeros in any further fields. */
static char *with_size(const subject *of, size_t size)
{
    char *start = allocate_at_edge(size);
    memcpy(start, of->filled, size < of->size ? size : of->size);
    *(uint64_t *)start = size;
    return start;
}

static void try_first_size(const subject *of)
{
    EXPECT_OK(test_context(), of->call(with_size(of, of->first_size)));
    EXPECT_ERROR(test_context(), of->call(with_size(of, of->first_size - 8)), VXP_ERROR_ARGUMENT,
                 of->initializer);
}

static void the_first_release_is_the_shortest_taken(void)
{
    for_each_struct(try_first_size);
}

/* The library's reader, as a later release with one more field would call it. */
static void try_shorter(const subject *of)
{
    const vxp_sized_struct kind = {"options", of->initializer, of->first_size};
    const size_t later_size = of->size + 8;
    char *later = with_size(of, later_size);
    memset(later + 8, 'd', later_size - 8);
    vxp_error error;
    ck_assert_int_eq(vxp_read_sized_struct(&error, &kind, with_size(of, of->size), later), VXP_OK);
    ck_assert_uint_eq(*(uint64_t *)later, later_size);
    ck_assert(memcmp(later + 8, (const char *)of->filled + 8, of->size - 8) == 0);
    ck_assert(memcmp(later + of->size, "dddddddd", 8) == 0);
}

static void a_shorter_struct_gets_defaults_for_the_rest(void)
{
    for_each_struct(try_shorter);
}

static void try_longer(const subject *of)
{
    char *longer = with_size(of, of->size + 8);
    EXPECT_ERROR(test_context(), of->call(longer), VXP_ERROR_ARGUMENT, "newer");
    *(uint64_t *)longer = UINT64_MAX;
    EXPECT_ERROR(test_context(), of->call(longer), VXP_ERROR_ARGUMENT, of->initializer);
}

static void a_longer_struct_is_refused(void)
{
    for_each_struct(try_longer);
}

/* A later field could take the place of such padding, which an older caller leaves unset. */
static void try_padding(const subject *of)
{
    ck_assert_uint_eq(of->fields_end, of->size);
}

static void no_struct_ends_in_padding(void)
{
    for_each_struct(try_padding);
}

const test sized_structs_suite[] = {
    TEST(the_first_release_is_the_shortest_taken, ON_PORTABLE),
    TEST(a_shorter_struct_gets_defaults_for_the_rest, ON_PORTABLE),
    TEST(a_longer_struct_is_refused, ON_PORTABLE),
    TEST(no_struct_ends_in_padding, ON_PORTABLE),
    END_OF_SUITE,
};
