/* Tiles, textures, samples and patches. The Python tests compare their values with SciPy's. */
#include <math.h>
#include <stdlib.h>

#include "model/element.h"
#include "model/search_case.h"

#define OUTSIDE 9

static int64_t folded(vxp_edge edge, int64_t at, int64_t length)
{
    while (at < 0 || at >= length) {
        if (edge == VXP_EDGE_CONSTANT)
            return -1;
        if (edge == VXP_EDGE_CLAMP)
            return at < 0 ? 0 : length - 1;
        at = at < 0 ? -1 - at : 2 * length - 1 - at;
    }
    return at;
}

static uint64_t element_at(const vxp_array *source, vxp_edge edge, vxp_int3 at)
{
    const vxp_int3 shape = last_sides(source, source->axes);
    const vxp_int3 voxel = {folded(edge, at.z, shape.z), folded(edge, at.y, shape.y),
                            folded(edge, at.x, shape.x)};
    if (voxel.z < 0 || voxel.y < 0 || voxel.x < 0)
        return element_of_value(source->type, OUTSIDE);
    return get_element(source, index_at(shape, voxel));
}

/* Any bits, so floats have subnormals and NaNs with payloads. */
static vxp_array draw_source(generator *random, vxp_type type, int axes)
{
    int64_t shape[3];
    draw_shape(random, draw_between(random, 1, 1500), axes, shape);
    describe_case("%s ", vxp_type_name(type));
    describe_numbers(shape, axes);
    const vxp_array source = new_array(type, axes, shape);
    for (int64_t i = 0; i < element_count(&source); i++)
        set_element(&source, i, draw_bits(random));
    return source;
}

static void random_tiles(void)
{
    for (cases run = random_cases(200); next_case(&run);) {
        generator *random = &run.random;
        const int axes = (int)draw_between(random, 1, 3);
        const vxp_array source = draw_source(random, draw_type(random), axes);
        const vxp_edge edge = (vxp_edge)draw_between(random, 0, VXP_EDGE_MIRROR);
        int64_t sides[3];
        int64_t corner[3] = {0};
        for (int axis = 0; axis < axes; axis++) {
            sides[axis] = draw_between(random, 1, 12);
            corner[3 - axes + axis] = draw_between(random, -9, source.shape[axis] + 1);
        }
        const vxp_int3 origin = {corner[0], corner[1], corner[2]};
        const vxp_array tile = new_array(source.type, axes, sides);
        placement from = place("source", &source, draw_layout(random, &source, AS_INPUT));
        placement to = place("tile", &tile, draw_layout(random, &tile, AS_OUTPUT));
        for (int64_t i = 0; i < element_count(&tile); i++) {
            const vxp_int3 at = voxel_at(last_sides(&tile, axes), i);
            set_element(&tile, i,
                        element_at(&source, edge,
                                   vxp_int3_of(origin.z + at.z, origin.y + at.y, origin.x + at.x)));
        }
        if (EXPECT_OK(test_context(), vxp_array_copy_tile(test_context(), &from.view, edge, OUTSIDE,
                                                          origin, &to.view)))
            expect_contents("tile", &to, &tile);
        release_placement(&from);
        release_placement(&to);
        free(source.data);
        free(tile.data);
    }
}

typedef struct job {
    vxp_edge edge;
    vxp_interpolation interpolation;
    vxp_array source, positions, output;
} job;

static job draw_job(generator *random)
{
    static const vxp_type types[] = {VXP_U8,  VXP_I8,  VXP_U16,  VXP_I16, VXP_U32,
                                     VXP_I32, VXP_F16, VXP_BF16, VXP_F32, VXP_F32};
    static const vxp_type position_types[] = {VXP_F64, VXP_F64, VXP_F32, VXP_I64};
    job drawn = {.edge = (vxp_edge)draw_between(random, 0, VXP_EDGE_MIRROR)};
    drawn.interpolation = (vxp_interpolation)draw_between(random, 0, VXP_LINEAR);
    const int axes = (int)draw_between(random, 2, 3);
    drawn.source = draw_source(random, DRAW_FROM(random, types), axes);
    int64_t shape[4] = {draw_between(random, 1, 60), axes};
    drawn.positions = new_array(DRAW_FROM(random, position_types), 2, shape);
    for (int64_t i = 0; i < shape[0] * axes; i++) {
        const double at = (double)(drawn.source.shape[i % axes] + 6) * draw_fraction(random) - 3;
        set_element(&drawn.positions, i,
                    element_of_value(drawn.positions.type,
                                     draw_chance(random, 30) ? floor(2 * at) / 2 : at));
    }
    for (int axis = 1; axis <= axes; axis++)
        shape[axis] = draw_between(random, 1, 5);
    const bool keeps_type = drawn.interpolation == VXP_NEAREST && draw_chance(random, 60);
    drawn.output = new_array(keeps_type ? drawn.source.type : VXP_F32,
                             draw_chance(random, 50) ? 1 : 1 + axes, shape);
    return drawn;
}

static vxp_status read_array(vxp_context *context, const job *what, const vxp_array *source,
                             const vxp_array *positions, const vxp_array *output)
{
    return (output->axes == 1 ? vxp_array_sample : vxp_array_extract)(
        context, source, what->edge, OUTSIDE, positions, what->interpolation, output);
}

static void textures_and_arrays_give_the_cpus_bits(void)
{
    vxp_context *context = test_context();
    for (cases run = random_cases(200); next_case(&run);) {
        generator *random = &run.random;
        const job what = draw_job(random);
        const vxp_array *output = &what.output;
        placement placed[4];
        placed[0] = place("source", &what.source, draw_layout(random, &what.source, AS_OUTPUT));
        placed[1] =
            place("positions", &what.positions, draw_layout(random, &what.positions, AS_INPUT));
        for (int i = 2; i < 4; i++)
            placed[i] = place("output", output, draw_layout(random, output, AS_OUTPUT));
        ASSERT_OK(cpu_context(),
                  read_array(cpu_context(), &what, &what.source, &what.positions, output));

        vxp_texture *texture = NULL;
        ASSERT_OK(context,
                  vxp_texture_create(context, &placed[0].view, what.edge, OUTSIDE, &texture));
        ASSERT_OK(context,
                  read_array(context, &what, &placed[0].view, &placed[1].view, &placed[2].view));
        expect_contents("from the array", &placed[2], output);
        /* A texture is a snapshot, and works in any context. */
        ASSERT_OK(context, vxp_array_fill(context, 0, &placed[0].view));
        vxp_context *reader = draw_chance(random, 50) ? context : cpu_context();
        ASSERT_OK(reader,
                  (output->axes == 1 ? vxp_texture_sample : vxp_texture_extract)(
                      reader, texture, &placed[1].view, what.interpolation, &placed[3].view));
        expect_contents("from the texture", &placed[3], output);
        vxp_texture_destroy(texture);
        for (int i = 0; i < COUNT_OF(placed); i++)
            release_placement(&placed[i]);
        free(what.source.data);
        free(what.positions.data);
        free(what.output.data);
    }
}

static void worked_example(void)
{
    const vxp_array line = vxp_array_1d((const float[]){2, 4, NAN, 0.1F, 0.1F}, VXP_F32, 5);
    const vxp_array positions =
        vxp_array_2d((const double[]){0.25, 1, -0.5, 3.3, 0.5}, VXP_F64, 5, 1);
    float found[5] = {0};
    const vxp_array values = vxp_array_1d(found, VXP_F32, 5);
    vxp_context *context = test_context();
    ASSERT_OK(context, vxp_array_sample(context, &line, VXP_EDGE_CONSTANT, 10, &positions,
                                        VXP_LINEAR, &values));
    ck_assert(found[0] == 2.5F && found[1] == 4 && found[2] == 6 && found[3] == 0.1F);
    ASSERT_OK(context, vxp_array_sample(context, &line, VXP_EDGE_CONSTANT, 10, &positions,
                                        VXP_NEAREST, &values));
    ck_assert(found[0] == 2 && found[2] == 2 && found[4] == 4);
}

static void textures_name_their_limits(void)
{
    vxp_context *context = test_context();
    vxp_texture *texture = NULL;
    const vxp_array wide = vxp_array_2d((const double[]){1}, VXP_F64, 1, 1);
    EXPECT_ERROR(context, vxp_texture_create(context, &wide, VXP_EDGE_CLAMP, 0, &texture),
                 VXP_ERROR_LIMIT, "float64|32 bits");
    for (int axes = 2; axes <= 3 && on_cuda(); axes++) {
        vxp_array lengthy = vxp_array_nd(wide.data, VXP_U8, axes, (const int64_t[]){1 << 20, 1, 1});
        lengthy.strides[0] = 0;
        EXPECT_ERROR(context, vxp_texture_create(context, &lengthy, VXP_EDGE_CLAMP, 0, &texture),
                     VXP_ERROR_LIMIT, "1048576|at most");
    }
    ck_assert_ptr_null(texture);
}

static void bad_arguments_change_nothing(void)
{
    vxp_context *context = test_context();
    const vxp_array image = vxp_array_2d((const uint8_t[]){1, 2, 3, 4}, VXP_U8, 2, 2);
    const vxp_array empty = vxp_array_2d(NULL, VXP_U8, 0, 2);
    const vxp_array good = vxp_array_2d((const double[]){0, 0, 1, 1}, VXP_F64, 2, 2);
    const vxp_array nan = vxp_array_2d((const double[]){0, 0, 1, NAN}, VXP_F64, 2, 2);
    const vxp_array far = vxp_array_2d((const float[]){-INFINITY, 0, 1, 1}, VXP_F32, 2, 2);
    const vxp_array narrow = vxp_array_2d(good.data, VXP_F64, 2, 1);
    float room[2] = {7, 7};
    const vxp_array values = vxp_array_1d(room, VXP_F32, 2);
    const vxp_array fewer = vxp_array_1d(room, VXP_F32, 1);
    const vxp_array bytes = vxp_array_1d(room, VXP_U8, 2);
    const struct {
        const vxp_array *source, *positions, *values;
        double outside;
        const char *words;
    } calls[] = {{&image, &nan, &values, 0, "position 1|NaN|axis 1"},
                 {&image, &far, &values, 0, "position 0|infinite"},
                 {&image, &narrow, &values, 0, "positions|(n,2)"},
                 {&image, &good, &fewer, 0, "2 positions|room for 1"},
                 {&image, &good, &bytes, 0, "values|float32"},
                 {&image, &good, &values, -1, "outside|uint8"},
                 {&empty, &good, &values, 0, "source is empty"}};
    for (int i = 0; i < COUNT_OF(calls); i++)
        EXPECT_ERROR(context,
                     vxp_array_sample(context, calls[i].source, VXP_EDGE_CONSTANT, calls[i].outside,
                                      calls[i].positions, VXP_LINEAR, calls[i].values),
                     VXP_ERROR_ARGUMENT, calls[i].words);
    EXPECT_ERROR(context,
                 vxp_array_copy_tile(context, &image, VXP_EDGE_CLAMP, 0, vxp_int3_all(0), &bytes),
                 VXP_ERROR_ARGUMENT, "tile|axes");
    EXPECT_ERROR(context, vxp_texture_sample(context, NULL, &good, VXP_LINEAR, &values),
                 VXP_ERROR_ARGUMENT, "texture is NULL");
    ck_assert(room[0] == 7 && room[1] == 7);
}

const test sampling_suite[] = {
    TEST(random_tiles, ON_BACKENDS),
    TEST(textures_and_arrays_give_the_cpus_bits, ON_BACKENDS),
    TEST(worked_example, ON_BACKENDS),
    TEST(textures_name_their_limits, ON_BACKENDS),
    TEST(bad_arguments_change_nothing, ON_BACKENDS),
    END_OF_SUITE,
};
