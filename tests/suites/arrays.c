/* Views, allocation and copies. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "model/element.h"
#include "model/patterns.h"
#include "model/search_case.h"

static void types_have_sizes_and_names(void)
{
    static const char *const names[] = {NULL,       "uint8",   "int8",    "uint16", "int16",
                                        "uint32",   "int32",   "uint64",  "int64",  "float16",
                                        "bfloat16", "float32", "float64", NULL};
    static const size_t sizes[] = {0, 1, 1, 2, 2, 4, 4, 8, 8, 2, 2, 4, 8, 0};
    for (int type = 0; type < COUNT_OF(names); type++) {
        ck_assert_pstr_eq(vxp_type_name((vxp_type)type), names[type]);
        ck_assert_uint_eq(vxp_type_size((vxp_type)type), sizes[type]);
    }
}

static void expect_packed_2x3x5(const vxp_array *array, vxp_memory memory)
{
    ck_assert(array->type == VXP_F32 && array->axes == 3 && array->memory == memory);
    ck_assert(array->shape[0] == 2 && array->shape[1] == 3 && array->shape[2] == 5);
    ck_assert(array->strides[0] == 60 && array->strides[1] == 20 && array->strides[2] == 4);
}

static void allocates_and_releases(void)
{
    vxp_context *context = test_context();
    for (int memory = 0; memory < memory_kinds(); memory++) {
        vxp_array array = vxp_array_3d(NULL, VXP_F32, 2, 3, 5);
        expect_packed_2x3x5(&array, VXP_MEMORY_HOST);
        array.strides[1] = -400;
        ASSERT_OK(context, vxp_array_allocate(context, &array, (vxp_memory)memory, &array));
        expect_packed_2x3x5(&array, (vxp_memory)memory);
        ck_assert(array.data != NULL && array.owner != NULL);
        vxp_array_release(&array);
        ck_assert(array.data == NULL && array.owner == NULL && array.axes == 0);
        vxp_array_release(&array);
    }
}

static void release_leaves_callers_memory(void)
{
    float own[] = {7};
    vxp_array view = vxp_array_1d(own, VXP_F32, 1);
    vxp_array_release(&view);
    vxp_array_release(NULL);
    ck_assert(view.data == NULL && own[0] == 7);
}

static void outlives_its_context(void)
{
    const vxp_array written = vxp_array_1d((const int32_t[]){4, -5, 6}, VXP_I32, 3);
    for (int memory = 0; memory < memory_kinds(); memory++) {
        vxp_context *maker = NULL;
        vxp_array kept;
        ASSERT_OK(NULL, vxp_context_create("cpu", &maker));
        ASSERT_OK(maker, vxp_array_allocate(maker, &written, (vxp_memory)memory, &kept));
        ASSERT_OK(maker, vxp_array_copy(maker, &written, &kept));
        vxp_context_destroy(maker);
        int32_t values[3] = {0};
        const vxp_array read = vxp_array_1d(values, VXP_I32, 3);
        ASSERT_OK(test_context(), vxp_array_copy(test_context(), &kept, &read));
        ck_assert_mem_eq(values, written.data, sizeof values);
        vxp_array_release(&kept);
    }
}

static vxp_array draw_array(generator *random, int64_t most_elements)
{
    const int axes = (int)draw_between(random, 1, draw_chance(random, 80) ? 3 : VXP_MAX_AXES);
    int64_t shape[VXP_MAX_AXES];
    draw_shape(random, draw_between(random, 1, most_elements), axes, shape);
    const vxp_array array = new_array(draw_type(random), axes, shape);
    for (int64_t i = element_count(&array) - 1; i >= 0; i--)
        set_element(&array, i, draw_bits(random));
    describe_case("%s ", vxp_type_name(array.type));
    describe_numbers(shape, axes);
    return array;
}

static void try_copies(int64_t count, int64_t most_elements)
{
    for (cases run = random_cases(count); next_case(&run);) {
        generator *random = &run.random;
        vxp_context *context = draw_chance(random, 70) ? test_context() : cpu_context();
        const vxp_array packed = draw_array(random, most_elements);
        const vxp_array blank = new_array(packed.type, packed.axes, packed.shape);
        placement source = place("source", &packed, draw_layout(random, &packed, AS_INPUT));
        placement copy = place("destination", &blank, draw_layout(random, &blank, AS_OUTPUT));
        if (EXPECT_OK(context, vxp_array_copy(context, &source.view, &copy.view)))
            expect_contents("destination", &copy, &packed);
        expect_unchanged("source", &source);
        release_placement(&source);
        release_placement(&copy);
        free(packed.data);
        free(blank.data);
    }
}

static void copies_between_any_layouts(void)
{
    try_copies(600, 2000);
}

static void copies_large_arrays(void)
{
    try_copies(20, 500000);
}

/* Two layouts of one array in one block, both from its start, so that they nearly always overlap.
 */
static void copies_onto_itself(void)
{
    for (cases run = random_cases(200); next_case(&run);) {
        generator *random = &run.random;
        const vxp_array packed = draw_array(random, draw_chance(random, 5) ? 300000 : 2000);
        layout from = draw_layout(random, &packed, AS_OUTPUT);
        layout to = draw_layout(random, &packed, AS_OUTPUT);
        to.size = from.size = larger(from.size, to.size);
        placement placed = place("source", &packed, from);
        const vxp_array source = placed.view;
        describe_case("; destination at +%" PRId64 ", strides ", to.offset);
        describe_numbers(to.strides, packed.axes);
        placed.where = to;
        placed.view.data = (char *)placed.block.data + to.offset;
        memcpy(placed.view.strides, to.strides, sizeof to.strides);
        if (EXPECT_OK(test_context(), vxp_array_copy(test_context(), &source, &placed.view)))
            expect_contents("destination", &placed, &packed);
        release_placement(&placed);
        free(packed.data);
    }
}

/* The input and the output are the two halves of a volume along an axis of length 2. */
static void try_interleaved(vxp_memory memory, vxp_int3 shape, int axis)
{
    vxp_context *context = test_context();
    const vxp_array both = new_noise(1, VXP_U16, shape);
    begin_case();
    placement placed = place("both", &both, packed_layout(&both, memory));
    vxp_array input = placed.view;
    input.shape[axis] = 1;
    vxp_array output = input;
    output.data = (char *)output.data + output.strides[axis];
    const vxp_status status = vxp_local_max3(context, &input, vxp_int3_all(0), 30000, &output);

    const int64_t step = both.strides[axis] / (int64_t)sizeof(uint16_t);
    uint16_t *values = both.data;
    for (int64_t i = 0; i < element_count(&both); i++)
        if (i / step % 2 == 1)
            values[i] = values[i - step] > 30000 ? values[i - step] : 0;
    if (EXPECT_OK(context, status))
        expect_contents("the volume", &placed, &both);
    release_placement(&placed);
    free(both.data);
}

static void output_may_interleave_with_input(void)
{
    for (int memory = 0; memory < memory_kinds(); memory++) {
        try_interleaved((vxp_memory)memory, vxp_int3_of(2, 9, 33), 0);
        try_interleaved((vxp_memory)memory, vxp_int3_of(9, 2, 33), 1);
        try_interleaved((vxp_memory)memory, vxp_int3_of(9, 33, 2), 2);
    }
}

const test arrays_suite[] = {
    TEST(types_have_sizes_and_names, ON_PORTABLE),
    TEST(allocates_and_releases, ON_BACKENDS),
    TEST(release_leaves_callers_memory, ON_PORTABLE),
    TEST(outlives_its_context, ON_BACKENDS),
    TEST(copies_between_any_layouts, ON_ALL),
    TEST(copies_large_arrays, ON_ALL),
    TEST(copies_onto_itself, ON_BACKENDS),
    TEST(output_may_interleave_with_input, ON_BACKENDS),
    END_OF_SUITE,
};
