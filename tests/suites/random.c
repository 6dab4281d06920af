/* Random searches against the reference. Small arrays are quick and all edge; large ones span
 * several tiles and threads, and reach the methods that kernels keep for long lists. */
#include <math.h>

#include "model/trial.h"

static void small_lists(void)
{
    try_random_cases(2000, (recipe){.least_voxels = 1, .most_voxels = 3000});
}

static void medium_lists(void)
{
    try_random_cases(400, (recipe){.least_voxels = 3000, .most_voxels = 100000});
}

static void large_lists(void)
{
    try_random_cases(60, (recipe){.least_voxels = 100000, .most_voxels = 2000000});
}

static void options_in_combination(void)
{
    try_random_cases(1500, (recipe){.least_voxels = 20, .most_voxels = 5000, .intricate = true});
}

static void admit_every_voxel(vxp_find_options *options)
{
    options->threshold = options->minima ? INFINITY : -INFINITY;
    options->relative = options->snr = VXP_UNSET;
}

static void ask_for_top_of_many(generator *random, vxp_find_options *options)
{
    admit_every_voxel(options);
    options->radius = vxp_int3_of(0, 0, draw_between(random, 0, 1));
    options->min_distance = 0;
    options->top = (int64_t)pow(6000, draw_fraction(random));
}

/* A long list is thinned out before it is sorted. */
static void top_of_long_lists(void)
{
    try_random_cases(40, (recipe){.least_voxels = 25000,
                                  .most_voxels = 150000,
                                  .intricate = true,
                                  .adjust = ask_for_top_of_many});
}

static void ask_for_top_alone(generator *random, vxp_find_options *options)
{
    options->threshold = options->relative = options->snr = VXP_UNSET;
    options->footprint = NULL;
    options->border = vxp_int3_all(0);
    options->min_distance = 0;
    options->ties = options->ties != VXP_TIES_CENTER ? options->ties : VXP_TIES_LAST;
    options->radius = draw_int3(random, vxp_int3_all(0), vxp_int3_all(2));
    options->top = (int64_t)pow(200, draw_fraction(random));
}

/* With no other step, a GPU lists only the peaks that a sample shows to have a chance. */
static void top_alone(void)
{
    try_random_cases(40, (recipe){.least_voxels = 50000,
                                  .most_voxels = 1000000,
                                  .intricate = true,
                                  .adjust = ask_for_top_alone});
    try_random_cases(20, (recipe){.axes = 4,
                                  .shape = {7, 5, 96, 100},
                                  .batch = true,
                                  .intricate = true,
                                  .adjust = ask_for_top_alone});
}

/* A GPU sorts up to 1,024 items each by itself. */
static void top_of_many_items(void)
{
    for (int64_t items = 1023; items <= 1025; items++)
        try_random_cases(6, (recipe){.axes = 3,
                                     .shape = {items, 9, 12},
                                     .batch = true,
                                     .intricate = true,
                                     .adjust = ask_for_top_alone});
}

static void ask_for_tiny_cells(generator *random, vxp_find_options *options)
{
    admit_every_voxel(options);
    options->footprint = NULL;
    options->min_distance = 0;
    options->radius = draw_int3(random, vxp_int3_all(0), vxp_int3_all(1));
    int64_t *const axes[] = {&options->radius.z, &options->radius.y, &options->radius.x};
    *DRAW_FROM(random, axes) = draw_between(random, 3, 5);
}

/* A GPU has no room for the summaries of so many at once. */
static void tiny_cells(void)
{
    try_random_cases(12, (recipe){.least_voxels = 2000000,
                                  .most_voxels = 4000000,
                                  .intricate = true,
                                  .adjust = ask_for_tiny_cells});
}

static void ask_for_bands(generator *random, vxp_find_options *options)
{
    admit_every_voxel(options);
    const bool in_plane = draw_between(random, 0, 2) > 0;
    options->radius = in_plane ? draw_int3(random, vxp_int3_of(0, 2, 2), vxp_int3_of(0, 9, 9))
                               : draw_int3(random, vxp_int3_all(1), vxp_int3_all(4));
    if (in_plane && draw_between(random, 0, 3) == 0)
        options->radius = draw_int3(random, vxp_int3_of(0, 8, 8), vxp_int3_of(0, 15, 15));
    options->ties = draw_between(random, 0, 3) == 0 ? VXP_TIES_NONE : VXP_TIES_LAST;
}

/* They are for middling windows, on rows that are not short. The last shape is cut along x too. */
static void bands(void)
{
    static const int64_t shapes[][3] = {{1, 33, 64}, {9, 31, 67}, {2, 130, 261}, {1, 150, 2600}};
    for (int i = 0; i < COUNT_OF(shapes); i++)
        try_random_cases(i + 1 < COUNT_OF(shapes) ? 60 : 12,
                         (recipe){.axes = 3,
                                  .shape = {shapes[i][0], shapes[i][1], shapes[i][2]},
                                  .adjust = ask_for_bands});
}

static void ask_for_snr(generator *random, vxp_find_options *options)
{
    options->snr = (double)draw_between(random, 2, 6);
    options->radius = vxp_int3_all(1);
}

/* Past 2^20 voxels that the mask admits, `snr` takes a sample. */
static void snr_of_large_arrays(void)
{
    recipe large = {
        .least_voxels = 1100000, .most_voxels = 2600000, .intricate = true, .adjust = ask_for_snr};
    try_random_cases(2, large);
    large.masked = true;
    try_random_cases(3, large);
}

static void maps_and_labels(void)
{
    try_random_cases(500, (recipe){.least_voxels = 1, .most_voxels = 3000, .with_maps = true});
    try_random_cases(20, (recipe){.least_voxels = 3000, .most_voxels = 40000, .with_maps = true});
}

static void small_dense(void)
{
    try_random_cases(500, (recipe){.least_voxels = 1, .most_voxels = 3000, .dense = true});
}

static void medium_dense(void)
{
    try_random_cases(100, (recipe){.least_voxels = 3000, .most_voxels = 100000, .dense = true});
}

static void large_dense(void)
{
    try_random_cases(15, (recipe){.least_voxels = 100000, .most_voxels = 2000000, .dense = true});
}

const test random_suite[] = {
    TEST(small_lists, ON_ALL),
    TEST(medium_lists, ON_ALL),
    TEST(large_lists, ON_ALL),
    TEST(options_in_combination, ON_ALL),
    TEST(top_of_long_lists, ON_ALL),
    TEST(snr_of_large_arrays, ON_BACKENDS),
    TEST(top_alone, ON_CUDA),
    TEST(top_of_many_items, ON_CUDA),
    TEST(tiny_cells, ON_CUDA),
    TEST(bands, ON_ALL),
    TEST(small_dense, ON_ALL),
    TEST(medium_dense, ON_ALL),
    TEST(large_dense, ON_ALL),
    TEST(maps_and_labels, ON_ALL),
    END_OF_SUITE,
};
