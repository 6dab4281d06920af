/* What a search through a reader reads within a memory limit, and what it says cannot fit. */
#include <stdlib.h>
#include <string.h>

#include "model/element.h"
#include "model/streamed.h"

/* How many times over the search reads the input, in blocks within the limit. */
static double times_read(source from, int64_t limit, const vxp_find_options *options)
{
    EXPECT_OK(test_context(), read_from(&from, limit, options));
    ck_assert_int_le(from.largest_read * (int64_t)vxp_type_size(from.voxels.type), limit / 4);
    return (double)from.voxels_read / (double)element_count(&from.voxels);
}

static int read_all_planes(void *user, const int64_t *origin, const vxp_array *block)
{
    source *from = user;
    return block->shape[0] == from->voxels.shape[0] ? reader_of(from).read(from, origin, block) : 1;
}

static void blocks_keep_to_a_grain(void)
{
    source from = noise_source(VXP_U16, 40, 120, 32);
    vxp_find_options options = top_ten();
    options.ties = VXP_TIES_LAST; /* whose halo leaves room for the grain on a GPU too */
    vxp_reader reader = reader_of(&from);
    reader.read = read_all_planes;
    ck_assert_int_eq(search_streamed(512 * KIB, &from.voxels, &options, &reader), VXP_ERROR_READ);
    reader.grain[0] = 40;
    from.reads = 0;
    EXPECT_OK(test_context(), search_streamed(512 * KIB, &from.voxels, &options, &reader));
    ck_assert_int_gt(from.reads, 1);
    free(from.voxels.data);
}

static const int64_t chunk[] = {8, 16, 12};

static int read_whole_chunks(void *user, const int64_t *origin, const vxp_array *block)
{
    source *from = user;
    for (int axis = 0; axis < 3; axis++) {
        const int64_t end = origin[axis] + block->shape[axis];
        if (origin[axis] % chunk[axis] != 0 ||
            (end % chunk[axis] != 0 && end != from->voxels.shape[axis]))
            return 1;
    }
    return reader_of(from).read(from, origin, block);
}

static void expect_passes_over_chunks(source from, int64_t limit, const vxp_find_options *options,
                                      int64_t passes)
{
    vxp_reader reader = reader_of(&from);
    reader.read = read_whole_chunks;
    memcpy(reader.grain, chunk, sizeof chunk);
    EXPECT_OK(test_context(), search_streamed(limit, &from.voxels, options, &reader));
    ck_assert_int_gt(from.reads, passes);
    ck_assert_int_eq(from.voxels_read, passes * element_count(&from.voxels));
}

/* The limits cut all three axes, then z and y, and then only z. */
static void each_chunk_is_read_once_a_pass(void)
{
    const source from = noise_source(VXP_U16, 41, 70, 150);
    for (int64_t limit = 400 * KIB; limit < 4 * MIB; limit *= 3) {
        vxp_find_options options = top_ten();
        options.threshold = 900;
        expect_passes_over_chunks(from, limit, &options, 1);
        options.relative = 0.95;
        expect_passes_over_chunks(from, limit, &options, 2);
        options.filter = VXP_FILTER_GAUSSIAN;
        options.sigma = vxp_double3_all(0.5);
        options.threshold = 0;
        options.relative = 0.8;
        expect_passes_over_chunks(from, 2 * limit, &options, 2);
    }
    free(from.voxels.data);
}

static void the_input_is_read_as_seldom_as_can_be(void)
{
    const source from = noise_source(VXP_U16, 200, 24, 32);
    vxp_find_options options = top_ten();
    ck_assert(times_read(from, 256 * KIB, &options) == 1);
    options.relative = 0.5;
    ck_assert(times_read(from, 256 * KIB, &options) == 2);
    ck_assert(times_read(from, 16 * MIB, &options) == 1);
    options.relative = VXP_UNSET;
    options.threshold = 0;
    options.filter = VXP_FILTER_GAUSSIAN;
    options.sigma = vxp_double3_all(0.5);
    ck_assert(times_read(from, 768 * KIB, &options) == 1);
    free(from.voxels.data);
}

/* A flat start is the weakest so far, and has peaks only once a weaker voxel turns up. */
static void a_weaker_value_that_comes_late_is_allowed_for(void)
{
    const source from = noise_source(VXP_U16, 1, 1, 5000);
    for (int64_t i = 0; i < 5000; i++)
        set_element(&from.voxels, i, i < 4999 ? 7 : 6);
    vxp_find_options options = top_ten();
    options.ties = VXP_TIES_ALL;
    ck_assert(times_read(from, 8 * KIB, &options) > 1);
    free(from.voxels.data);
}

static void snr_takes_a_pass_of_its_own(void)
{
    source from = noise_source(VXP_U64, 50, 250, 256);
    vxp_find_options options = top_ten();
    options.snr = 1;
    EXPECT_ERROR(test_context(), read_from(&from, 16 * MIB, &options), VXP_ERROR_MEMORY,
                 "16 MiB|snr|raise it to 38 MiB");
    ck_assert_int_eq(from.reads, 0);
    ck_assert(times_read(from, 38 * MIB, &options) == 2);
    from.mask = new_array(VXP_U8, 3, from.voxels.shape);
    memset(from.mask.data, 1, 1500000);
    options.mask = &from.mask;
    ck_assert(times_read(from, 64 * MIB, &options) == 2);
    EXPECT_OK(test_context(), read_in_parallel(&from, 64 * MIB, &options));
    free(from.mask.data);
    free(from.voxels.data);
}

static void what_cannot_fit_stops_early(void)
{
    vxp_context *context = test_context();
    source from = noise_source(VXP_U16, 200, 24, 32);
    vxp_find_options options = VXP_FIND_OPTIONS_INIT;
    options.ties = VXP_TIES_LAST;
    options.radius = vxp_int3_all(20);
    EXPECT_ERROR(context, read_from(&from, 64 * KIB, &options), VXP_ERROR_MEMORY,
                 "64 KiB|halo of 20,20,20|raise it to|smaller window");
    ck_assert_int_eq(from.reads, 0);
    options.radius = vxp_int3_all(1);
    EXPECT_ERROR(context, read_from(&from, 64 * KIB, &options), VXP_ERROR_MEMORY,
                 "64 KiB|512 candidates|threshold|top");
    ck_assert_int_lt(from.voxels_read, element_count(&from.voxels) / 4);
    options.top = 400;
    EXPECT_OK(context, read_from(&from, 64 * KIB, &options));
    EXPECT_ERROR(context, vxp_context_set_memory_limit(context, -1), VXP_ERROR_ARGUMENT, "-1");
    ck_assert_int_gt(vxp_context_memory_limit(context), 0);
    free(from.voxels.data);
}

/* The least limit that holds a block would read this many times over. */
static void the_advised_limit_costs_little(void)
{
    source from = noise_source(VXP_U16, 100, 100, 100);
    vxp_find_options options = top_ten();
    options.threshold = 0;
    options.filter = VXP_FILTER_DOG;
    options.sigma = vxp_double3_all(2);
    for (int with_snr = 0; with_snr <= 1; with_snr++) {
        options.snr = with_snr ? 3 : VXP_UNSET;
        EXPECT_ERROR(test_context(), read_from(&from, 64 * KIB, &options), VXP_ERROR_MEMORY,
                     "raise it to ");
        char *unit = NULL;
        const int64_t number =
            strtoll(strstr(vxp_context_error(test_context()), "it to ") + 6, &unit, 10);
        ck_assert(times_read(from, number * (unit[1] == 'M' ? MIB : KIB), &options) < 1.5);
    }
    free(from.voxels.data);
}

/* Four values make plateaus everywhere, and most of them leak. */
static void top_bounds_the_candidates_of_plateaus_too(void)
{
    const source from = noise_source(VXP_U16, 6000, 4, 5);
    uint16_t *voxels = from.voxels.data;
    for (int64_t i = 0; i < element_count(&from.voxels); i++)
        voxels[i] = (uint16_t)(voxels[i] > 985 ? 3 : voxels[i] > 960 ? 2 : voxels[i] > 800);
    vxp_find_options options = top_ten();
    options.ties = VXP_TIES_CENTER;
    options.border.z = 100;
    ck_assert(times_read(from, 256 * KIB, &options) == 1);
    options.top = INT64_MAX;
    source again = from;
    EXPECT_ERROR(test_context(), read_from(&again, 256 * KIB, &options), VXP_ERROR_MEMORY,
                 "candidates");
    free(voxels);
}

const test reader_limits_suite[] = {
    TEST(the_input_is_read_as_seldom_as_can_be, ON_BACKENDS),
    TEST(blocks_keep_to_a_grain, ON_BACKENDS),
    TEST(each_chunk_is_read_once_a_pass, ON_PORTABLE),
    TEST(a_weaker_value_that_comes_late_is_allowed_for, ON_BACKENDS),
    TEST(snr_takes_a_pass_of_its_own, ON_PORTABLE),
    TEST(what_cannot_fit_stops_early, ON_PORTABLE),
    TEST(the_advised_limit_costs_little, ON_PORTABLE),
    TEST(top_bounds_the_candidates_of_plateaus_too, ON_BACKENDS),
    END_OF_SUITE,
};
