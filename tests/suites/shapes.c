/* Random searches of shapes that chance would not draw: none at all, and more rows, planes or items
 * than the 65,535 blocks that a CUDA grid has along y and z. */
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

/* The CPU cuts such rows into pieces, screens a plane in several batches, and judges a line of
 * cells in several parts. */
static void long_rows(void)
{
    try_random_cases(8, (recipe){.axes = 3, .shape = {5, 12, 2309}});
    try_random_cases(4, (recipe){.axes = 2, .shape = {70, 4099}});
}

const test shapes_suite[] = {
    TEST(empty, ON_ALL),          TEST(many_rows, ON_ALL),
    TEST(a_million_rows, ON_ALL), TEST(a_large_image, ON_CUDA),
    TEST(many_planes, ON_ALL),    TEST(many_items, ON_ALL),
    TEST(long_rows, ON_ALL),      END_OF_SUITE,
};
