/* Random searches against the reference. Small arrays are quick and all edge; large ones span
 * several tiles and threads, and reach the methods that kernels keep for long lists. */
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
    TEST(small_dense, ON_ALL),
    TEST(medium_dense, ON_ALL),
    TEST(large_dense, ON_ALL),
    END_OF_SUITE,
};
