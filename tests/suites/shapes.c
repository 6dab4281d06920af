/* Random searches of shapes that chance would not draw: none at all, more rows, planes or items
 * than the 65,535 blocks that a CUDA grid has along y and z, and very long windows. */
#include <stdlib.h>

#include "model/element.h"
#include "model/trial.h"

static void empty(void)
{
    try_random_cases(10, (recipe){.axes = 1, .shape = {0}});
    try_random_cases(10, (recipe){.axes = 3, .shape = {4, 0, 5}});
    try_random_cases(10, (recipe){.axes = 2, .shape = {3, 0}, .dense = true});
    try_random_cases(10, (recipe){.axes = 3, .shape = {0, 4, 5}, .batch = true});
    try_random_cases(10, (recipe){.axes = 3, .shape = {4, 0, 5}, .batch = true});
}

static void many_rows(void)
{
    try_random_cases(5, (recipe){.axes = 2, .shape = {66001, 3}});
    try_random_cases(2, (recipe){.axes = 3, .shape = {2, 65537, 2}, .dense = true});
}

/* Enough for more than 65,535 tiles of 16 rows. */
static void a_million_rows(void)
{
    try_random_cases(2, (recipe){.axes = 2, .shape = {1050000, 2}});
}

static void ask_for_small_window(generator *random, vxp_find_options *options)
{
    options->footprint = NULL;
    options->radius = draw_int3(random, vxp_int3_all(1), vxp_int3_all(2));
}

/* It has more tiles than a GPU has room for blocks, so each block takes several. */
static void a_large_image(void)
{
    try_random_cases(
        3, (recipe){
               .axes = 2, .shape = {5003, 517}, .intricate = true, .adjust = ask_for_small_window});
    try_random_cases(3, (recipe){.axes = 2,
                                 .shape = {5003, 516},
                                 .masked = true,
                                 .intricate = true,
                                 .adjust = ask_for_small_window});
}

static void many_planes(void)
{
    try_random_cases(5, (recipe){.axes = 3, .shape = {66001, 2, 3}});
    try_random_cases(2, (recipe){.axes = 3, .shape = {65537, 2, 2}, .dense = true});
}

static void many_items(void)
{
    try_random_cases(4, (recipe){.axes = 2, .shape = {66001, 5}, .batch = true});
    try_random_cases(2, (recipe){.axes = 4, .shape = {65537, 2, 2, 2}, .batch = true});
}

/* The CPU cuts such rows into pieces, screens a plane in several batches, and verifies a line of
 * cells in several parts. */
static void long_rows(void)
{
    try_random_cases(8, (recipe){.axes = 3, .shape = {5, 12, 2309}});
    try_random_cases(4, (recipe){.axes = 2, .shape = {70, 4099}});
}

/* So that all threads have work, the CPU cuts these windows into many cells along their long axis.
 * A higher voxel visits each of them, and then lies just outside. */
static void long_windows_on_many_threads(void)
{
    static const vxp_int3 shapes[] = {{1, 1, 200000}, {1, 2000, 100}, {400, 20, 25}};
    static const vxp_int3 radii[] = {{0, 0, 30000}, {0, 400, 100}, {100, 20, 25}};
    const int64_t steps = 20;
    ASSERT_OK(test_context(), vxp_context_set_threads(test_context(), 16));
    for (int i = 0; i < COUNT_OF(shapes); i++) {
        const vxp_int3 shape = shapes[i];
        const vxp_array input = new_array(VXP_U64, 3, (const int64_t[]){shape.z, shape.y, shape.x});
        const int64_t centre = index_at(shape, vxp_int3_of(shape.z / 2, shape.y / 2, shape.x / 2));
        const int64_t reach[] = {radii[i].x, radii[i].y * shape.x, radii[i].z * shape.y * shape.x};
        vxp_find_options options = VXP_FIND_OPTIONS_INIT;
        options.radius = radii[i];
        options.threshold = 0;
        for (int64_t step = -steps - 1; step <= steps + 1; step++) {
            const int64_t rival = centre + step * reach[i] / steps;
            set_element(&input, centre, 1);
            set_element(&input, rival, 2);
            result found = search_for_result(test_context(), &input, &options);
            if (found.count != 1 + (llabs(step) > steps) || found.peaks[0].index != rival)
                report_failure("shape %d, step %d: %d peaks", i, (int)step, (int)found.count);
            release_result(&found);
            set_element(&input, rival, 0);
        }
        free(input.data);
    }
}

const test shapes_suite[] = {
    TEST(empty, ON_ALL),
    TEST(many_rows, ON_ALL),
    TEST(a_million_rows, ON_ALL),
    TEST(a_large_image, ON_CUDA),
    TEST(many_planes, ON_ALL),
    TEST(many_items, ON_ALL),
    TEST(long_rows, ON_ALL),
    TEST(long_windows_on_many_threads, ON_ALL),
    END_OF_SUITE,
};
