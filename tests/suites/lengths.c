/* Lists of chosen lengths, beside the powers of two at which buffers grow and sorts change. */
#include <inttypes.h>
#include <stdlib.h>

#include "model/element.h"
#include "model/trial.h"

/* Raises exactly `count` voxels with even coordinates above a blank background. */
static void plant_peaks(generator *random, const vxp_array *input, vxp_int3 sites, int64_t count)
{
    const vxp_type type = input->type;
    const uint64_t lowest = rank_of_value(type, 1);
    const uint64_t spread = draw_chance(random, 40) ? 2 : highest_rank(type) - lowest;
    const vxp_int3 shape = last_sides(input, 3);
    for (int64_t left = sites.z * sites.y * sites.x; count > 0; left--) {
        if (draw_between(random, 1, left) > count)
            continue;
        const vxp_int3 site = voxel_at(sites, left - 1);
        const int64_t index = index_at(shape, vxp_int3_of(2 * site.z, 2 * site.y, 2 * site.x));
        set_element(input, index, element_of_rank(type, lowest + draw_up_to(random, spread)));
        count--;
    }
}

static void try_length(generator *random, int64_t count)
{
    const int64_t planes = draw_between(random, 1, 3);
    const int64_t width = draw_between(random, 30, 200);
    const vxp_int3 sites = vxp_int3_of(planes, count / planes / width + 2, width);
    const int64_t shape[] = {2 * sites.z - 1, 2 * sites.y, 2 * sites.x};
    const vxp_array input = new_array(draw_type(random), 3, shape);
    plant_peaks(random, &input, sites, count);

    vxp_find_options options = VXP_FIND_OPTIONS_INIT;
    options.order = draw_chance(random, 65) ? VXP_ORDER_VALUE : VXP_ORDER_INDEX;
    describe_case("%" PRId64 " peaks, order %d, in %s ", count, options.order,
                  vxp_type_name(input.type));
    describe_numbers(shape, 3);
    /* A new context has no room left from a longer list. */
    if (draw_chance(random, 50))
        vxp_context_trim(test_context());
    try_search(test_context(), &input, VXP_MEMORY_HOST, &options);
    free(input.data);
}

static void try_lengths(int64_t count, int least_power, int most_power)
{
    for (cases run = random_cases(count); next_case(&run);) {
        const int64_t power = INT64_C(1) << draw_between(&run.random, least_power, most_power);
        try_length(&run.random, power + draw_between(&run.random, -1, 1));
    }
}

static void up_to_8k(void)
{
    try_lengths(100, 0, 13);
}

static void near_16k_and_32k(void)
{
    try_lengths(20, 14, 15);
}

static void near_64k(void)
{
    try_lengths(10, 16, 16);
}

const test lengths_suite[] = {
    TEST(up_to_8k, ON_ALL),
    TEST(near_16k_and_32k, ON_ALL),
    TEST(near_64k, ON_ALL),
    END_OF_SUITE,
};
