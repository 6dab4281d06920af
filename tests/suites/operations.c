/* Whole-array operations, against arithmetic in long double. */
#include <fenv.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "harness/float_mode.h"
#include "model/reference_operation.h"
#include "model/search_case.h"

static vxp_status make_call(vxp_context *context, const call *job, const vxp_array *a,
                            const vxp_array *b, const vxp_array *to)
{
    static vxp_status (*const unary[])(vxp_context *, const vxp_array *, const vxp_array *) = {
        vxp_array_copy, vxp_array_convert, vxp_array_abs};
    static vxp_status (*const binary[])(vxp_context *, const vxp_array *, const vxp_array *,
                                        const vxp_array *) = {vxp_array_add, vxp_array_subtract,
                                                              vxp_array_multiply, vxp_array_minimum,
                                                              vxp_array_maximum};
    if (job->what == FILL)
        return vxp_array_fill(context, job->value, to);
    if (job->what == IOTA)
        return vxp_array_iota(context, job->start, job->step, to);
    if (job->what == SCALE)
        return vxp_array_scale(context, a, job->first, job->second, to);
    if (job->what == CLAMP)
        return vxp_array_clamp(context, a, job->first, job->second, to);
    return job->what < SCALE ? unary[job->what - COPY](context, a, to)
                             : binary[job->what - ADD](context, a, b, to);
}

/* Any bits, halves near the ends of each integer range, or a special value. */
static uint64_t draw_element(generator *random, vxp_type type)
{
    static const exact bases[] = {0,      0x1p7,  0x1p8,  0x1p11, 0x1p15, 0x1p16,
                                  0x1p24, 0x1p31, 0x1p32, 0x1p63, 0x1p64};
    static const exact specials[] = {0, 0x1p-149, 0x1p-127, 0x1p-25, 0x3p-25, 65520, INFINITY, NAN};
    if (draw_chance(random, 40))
        return draw_bits(random);
    exact value = DRAW_FROM(random, bases);
    value += (exact)draw_between(random, -6, 6) / 2;
    if (draw_chance(random, 25))
        value = DRAW_FROM(random, specials);
    return element_of_value(type, draw_chance(random, 50) ? -value : value);
}

static call draw_call(generator *random)
{
    static const float numbers[] = {-INFINITY, -2.5F, -0.0F, 0, 0x1p-140F, 0.1F, 3, INFINITY};
    call job = {
        .what = (operation)draw_between(random, FILL, MAXIMUM), .to = VXP_F32, .from = VXP_F32};
    job.what = draw_chance(random, 40) ? (operation)draw_between(random, COPY, CONVERT) : job.what;
    if (job.what == CONVERT && draw_chance(random, 50))
        job.from = draw_type(random);
    else if (job.what <= CONVERT)
        job.to = draw_type(random);
    job.from = job.what < CONVERT ? job.to : job.from;
    job.start = (int64_t)draw_element(random, VXP_I64);
    job.step = (int64_t)draw_element(random, VXP_I64);
    const int64_t low = draw_between(random, 0, COUNT_OF(numbers) - 1);
    job.first = is_float_type(job.to) ? numbers[low] : (float)draw_between(random, 0, 127);
    job.value = job.first;
    job.second = numbers[draw_between(random, low, COUNT_OF(numbers) - 1)];
    describe_case("operation %d from %s to %s with %g and %g", job.what, vxp_type_name(job.from),
                  vxp_type_name(job.to), job.first, job.second);
    return job;
}

static void try_call(generator *random, int64_t most_elements)
{
    const call job = draw_call(random);
    const int axes = (int)draw_between(random, 1, 4);
    int64_t shape[4];
    draw_shape(random, draw_between(random, 1, most_elements), axes, shape);
    describe_numbers(shape, axes);
    const bool plain = draw_chance(random, 30);
    const vxp_memory home = on_cuda() ? VXP_MEMORY_DEVICE : VXP_MEMORY_HOST;
    vxp_array packed[3];
    placement placed[3];
    for (int i = 0; i < 3; i++) {
        packed[i] = new_array(i < 2 ? job.from : job.to, axes, shape);
        for (int64_t index = 0; index < element_count(&packed[i]); index++)
            set_element(&packed[i], index, draw_element(random, packed[i].type));
        placed[i] = place(i < 2 ? "input" : "destination", &packed[i],
                          plain ? packed_layout(&packed[i], home)
                                : draw_layout(random, &packed[i], i == 1 ? AS_INPUT : AS_OUTPUT));
    }
    for (int64_t index = 0; index < element_count(&packed[2]); index++)
        set_element(&packed[2], index, expected_element(&job, packed, index));

    const bool in_place = job.to == job.from && draw_chance(random, 25);
    placement *to = &placed[in_place ? 0 : 2];
    const bool odd = draw_chance(random, 30);
    describe_case("%s%s", in_place ? "; in place" : "", odd ? "; in an odd mode" : "");
    set_odd_float_mode(odd);
    const vxp_status status =
        make_call(test_context(), &job, &placed[0].view, &placed[1].view, &to->view);
    const int rounding = fegetround();
    set_odd_float_mode(false);
    ck_assert_int_eq(rounding, odd ? FE_UPWARD : FE_TONEAREST);
    if (EXPECT_OK(test_context(), status))
        expect_contents("destination", to, &packed[2]);
    for (int i = 0; i < 3; i++) {
        expect_unchanged("an array", &placed[i]);
        release_placement(&placed[i]);
        free(packed[i].data);
    }
}

static void random_small_calls(void)
{
    for (cases run = random_cases(500); next_case(&run);)
        try_call(&run.random, 400);
}

static void random_large_calls(void)
{
    for (cases run = random_cases(70); next_case(&run);)
        try_call(&run.random, 30000);
}

static void every_float16_goes_there_and_back(void)
{
    vxp_context *context = test_context();
    const int64_t count = 65536;
    const vxp_array halves = new_array(VXP_F16, 1, &count);
    const vxp_array floats = new_array(VXP_F32, 1, &count);
    const vxp_array back = new_array(VXP_F16, 1, &count);
    for (int64_t i = 0; i < count; i++)
        set_element(&halves, i, (uint64_t)i);
    ASSERT_OK(context, vxp_array_convert(context, &halves, &floats));
    ASSERT_OK(context, vxp_array_convert(context, &floats, &back));
    int64_t wrong = 0;
    for (int64_t i = 0; i < count; i++) {
        const exact value = get_value(&halves, i);
        wrong += get_element(&floats, i) != nearest_element(VXP_F32, value);
        wrong += get_element(&back, i) != (isnan(value) ? 0x7e00 : (uint64_t)i);
    }
    ck_assert_int_eq(wrong, 0);
    free(halves.data);
    free(floats.data);
    free(back.data);
}

static void shifted_overlap_reads_first(void)
{
    float values[] = {1, 2, 4, 8, 16};
    const vxp_array head = vxp_array_1d(values, VXP_F32, 4);
    const vxp_array tail = vxp_array_1d(values + 1, VXP_F32, 4);
    ASSERT_OK(test_context(), vxp_array_add(test_context(), &head, &tail, &tail));
    ck_assert(values[0] == 1 && values[1] == 3 && values[2] == 6 && values[4] == 24);
}

/* Outputs this large are made in several streams at once. They start and end within a cache line.
 */
static void large_arrays_narrow(void)
{
    vxp_context *context = test_context();
    const vxp_type types[] = {VXP_U8, VXP_U16, VXP_F16};
    const int64_t most = (INT64_C(32) << 20) + 77;
    const vxp_array floats = new_array(VXP_F32, 1, &most);
    const vxp_array room = new_array(VXP_U8, 1, (const int64_t[]){most + 8});
    for (int64_t i = 0; i < most; i++)
        ((float *)floats.data)[i] = (float)(i % 251);
    for (int t = 0; t < 3; t++) {
        const int64_t count = most / (int64_t)vxp_type_size(types[t]);
        const vxp_array from = vxp_array_1d(floats.data, VXP_F32, count);
        const vxp_array to = vxp_array_1d((char *)room.data + 6, types[t], count);
        ASSERT_OK(context, vxp_array_convert(context, &from, &to));
        int64_t wrong = 0;
        for (int64_t i = 0; i < count; i += 7)
            wrong += get_value(&to, i) != i % 251;
        ck_assert_int_eq(wrong, 0);
    }
    free(floats.data);
    free(room.data);
}

static void expect_transposed(vxp_type type, int64_t rows, int64_t columns)
{
    vxp_context *context = test_context();
    begin_case();
    describe_case("%" PRId64 " by %" PRId64 " of %s", rows, columns, vxp_type_name(type));
    const vxp_array turned = new_array(type, 2, (const int64_t[]){columns, rows});
    vxp_array made = vxp_array_2d(NULL, type, rows, columns);
    ASSERT_OK(context, vxp_array_allocate(context, &made, VXP_MEMORY_HOST, &made));
    vxp_array view = vxp_array_2d(turned.data, type, rows, columns);
    view.strides[0] = turned.strides[1];
    view.strides[1] = turned.strides[0];
    const size_t size = vxp_type_size(type);
    generator random = {(uint64_t)rows};
    for (int64_t i = 0; i < rows * columns; i++)
        set_element(&turned, i, draw_bits(&random));
    ASSERT_OK(context, vxp_array_copy(context, &view, &made));
    int64_t wrong = 0;
    for (int64_t i = 0; i < rows * columns; i++)
        wrong += memcmp((char *)made.data + i * size,
                        (char *)turned.data + (i % columns * rows + i / columns) * size, size) != 0;
    ck_assert_int_eq(wrong, 0);
    vxp_array_release(&made);
    free(turned.data);
}

/* Sides go round those of vectors and of blocks. The last has rows that pass the caches. */
static void transposed_copies(void)
{
    static const vxp_type types[] = {VXP_U8, VXP_U16, VXP_U32, VXP_U64};
    static const int64_t sides[] = {2, 3, 7, 15, 16, 17, 33, 64, 131, 300};
    for (int type = 0; type < COUNT_OF(types); type++)
        for (int i = 0; i < COUNT_OF(sides) * COUNT_OF(sides); i++)
            expect_transposed(types[type], sides[i / COUNT_OF(sides)], sides[i % COUNT_OF(sides)]);
    expect_transposed(VXP_U64, 2101, 2008);
}

/* Large enough for threads, and for stores that pass the caches. */
static void large_arrays_go_there_and_back(void)
{
    vxp_context *context = test_context();
    const int64_t shape[] = {2901, 3003};
    const vxp_array counted = new_array(VXP_U16, 2, shape);
    const vxp_array floats = new_array(VXP_F32, 2, shape);
    const vxp_array turned = new_array(VXP_F32, 2, (const int64_t[]){shape[1], shape[0]});
    vxp_array transposed = floats;
    transposed.data = turned.data;
    transposed.strides[0] = turned.strides[1];
    transposed.strides[1] = turned.strides[0];
    ASSERT_OK(context, vxp_array_iota(context, 5, 3, &counted));
    ASSERT_OK(context, vxp_array_convert(context, &counted, &floats));
    ASSERT_OK(context, vxp_array_copy(context, &floats, &transposed));
    ASSERT_OK(context, vxp_array_scale(context, &transposed, 2, 1, &floats));
    /* It starts and ends within a cache line. */
    const int64_t count = shape[0] * shape[1];
    const vxp_array inner = vxp_array_1d((float *)turned.data + 3, VXP_F32, count - 8);
    const vxp_array whole = vxp_array_1d(turned.data, VXP_F32, count);
    ASSERT_OK(context, vxp_array_fill(context, -1, &whole));
    ASSERT_OK(context, vxp_array_iota(context, 3, 1, &inner));
    int64_t wrong = 0;
    for (int64_t i = 0; i < count; i++) {
        wrong += ((const float *)floats.data)[i] != (float)(2 * ((5 + 3 * i) % 65536) + 1);
        wrong += ((const float *)turned.data)[i] != (i < 3 || i >= count - 5 ? -1 : (float)i);
    }
    ck_assert_int_eq(wrong, 0);
    free(counted.data);
    free(floats.data);
    free(turned.data);
}

static void bad_arguments_change_nothing(void)
{
    vxp_context *context = test_context();
    float data[4] = {7, 7, 7, 7};
    const vxp_array floats = vxp_array_1d(data, VXP_F32, 4);
    const vxp_array fewer = vxp_array_1d(data, VXP_F32, 3);
    const vxp_array bytes = vxp_array_1d(data, VXP_U8, 4);
    const vxp_status refused = VXP_ERROR_ARGUMENT;
    const double misfits[] = {-1, 256, 0.5, NAN};
    for (int i = 0; i < COUNT_OF(misfits); i++)
        EXPECT_ERROR(context, vxp_array_fill(context, misfits[i], &bytes), refused, "value|uint8");
    EXPECT_ERROR(context, vxp_array_iota(context, 0, 1, NULL), refused, "destination is NULL");
    EXPECT_ERROR(context, vxp_array_convert(context, &bytes, &bytes), refused, "one|float32");
    EXPECT_ERROR(context, vxp_array_abs(context, &bytes, &floats), refused, "both|float32");
    EXPECT_ERROR(context, vxp_array_add(context, &floats, &fewer, &floats), refused, "(3)|(4)");
    EXPECT_ERROR(context, vxp_array_add(context, &floats, NULL, &floats), refused, "b is NULL");
    EXPECT_ERROR(context, vxp_array_scale(context, &floats, 1, NAN, &floats), refused, "offset");
    EXPECT_ERROR(context, vxp_array_clamp(context, &floats, 2, 1, &floats), refused, "low");
    EXPECT_ERROR(context, vxp_array_clamp(context, &floats, NAN, 1, &floats), refused, "low");
    ck_assert(data[0] == 7 && data[1] == 7 && data[2] == 7 && data[3] == 7);
}

const test operations_suite[] = {
    TEST(random_small_calls, ON_ALL),
    TEST(random_large_calls, ON_ALL),
    TEST(every_float16_goes_there_and_back, ON_ALL),
    TEST(shifted_overlap_reads_first, ON_BACKENDS),
    TEST(transposed_copies, ON_ALL),
    TEST(large_arrays_go_there_and_back, ON_ALL),
    TEST(large_arrays_narrow, ON_ALL),
    TEST(bad_arguments_change_nothing, ON_BACKENDS),
    END_OF_SUITE,
};
