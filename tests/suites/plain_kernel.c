/* The tuned kernels against the plain one, on volumes too large for the brute-force reference. */
#include "harness/harness.h"

#ifdef HAVE_CUDA

#include <math.h>
#include <stdlib.h>

#include "../../examples/plain_max3.h"
#include "model/element.h"
#include "model/patterns.h"
#include "model/placement.h"

/* Both kernels write to device memory, and the plain one's result comes back to `dense`. */
static void compare_kernels(const vxp_array *input, const vxp_texture *texture, vxp_int3 radius,
                            double threshold, placement *output, const vxp_array *dense)
{
    vxp_context *context = test_context();
    describe_case("; radius ");
    describe_numbers((const int64_t[]){radius.z, radius.y, radius.x}, 3);
    ck_assert_pstr_eq(plain_local_max3(texture, radius, threshold, output->view.data), NULL);
    ASSERT_OK(context, vxp_array_copy(context, &output->view, dense));
    ASSERT_OK(context, vxp_array_fill(context, 1, &output->view));
    if (EXPECT_OK(context, vxp_local_max3(context, input, radius, threshold, &output->view)))
        expect_contents("output", output, dense);
}

static void try_volume(generator *random, const vxp_array *volume)
{
    static const vxp_int3 radii[] = {{1, 1, 1}, {2, 2, 2}, {3, 3, 3}, {1, 4, 4}, {5, 5, 5}};
    vxp_context *context = test_context();
    const vxp_array dense = new_array(volume->type, 3, volume->shape);
    placement input = place("input", volume, packed_layout(volume, VXP_MEMORY_DEVICE));
    placement output = place("output", &dense, packed_layout(&dense, VXP_MEMORY_DEVICE));
    vxp_texture *texture = NULL;
    ASSERT_OK(context, vxp_texture_create(context, &input.view, VXP_EDGE_CLAMP, 0, &texture));
    for (int i = 0; i < COUNT_OF(radii); i++) {
        const double some = (double)get_value(volume, draw_between(random, 0, 999));
        compare_kernels(&input.view, texture, radii[i],
                        i % 2 == 0 || isnan(some) ? -INFINITY : some, &output, &dense);
    }
    vxp_texture_destroy(texture);
    release_placement(&input);
    release_placement(&output);
    free(dense.data);
}

static void tuned_kernels_agree(void)
{
    static const vxp_type types[] = {VXP_U8, VXP_U16, VXP_F32};
    int number = 0;
    for (cases run = random_cases(6); next_case(&run); number++) {
        const vxp_type type = types[number % COUNT_OF(types)];
        vxp_int3 shape = {draw_between(&run.random, 60, 100), 0, 0};
        shape.y = draw_between(&run.random, 200, 300);
        shape.x = draw_between(&run.random, 250, 520);
        const vxp_array volume = new_noise(draw_bits(&run.random), type, shape);
        describe_case("%s ", vxp_type_name(type));
        describe_numbers(volume.shape, 3);
        if (number >= COUNT_OF(types))
            draw_voxels(&run.random, &volume, false);
        try_volume(&run.random, &volume);
        free(volume.data);
    }
}

const test plain_kernel_suite[] = {TEST(tuned_kernels_agree, ON_CUDA), END_OF_SUITE};

#else

static void all(void)
{
    skip_test("built without CUDA");
}

const test plain_kernel_suite[] = {TEST(all, ON_CUDA), END_OF_SUITE};
const test device_headers_suite[] = {TEST(all, ON_CUDA), END_OF_SUITE};
const test device_tiles_suite[] = {TEST(all, ON_CUDA), END_OF_SUITE};

#endif
