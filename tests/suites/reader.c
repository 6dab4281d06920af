/* The search through a reader, on any thread: it gives the whole result, or ends when told to. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "model/element.h"
#include "model/further_options.h"
#include "model/streamed.h"
#include "model/trial.h"

/* Searches within about the lowest limit that will do, and returns whether that took blocks. */
static bool try_tight_limit(generator *random, const recipe *wanted, const search_case *drawn)
{
    const bool reads_voxels = draw_chance(random, 75);
    const bool reads_mask = draw_chance(random, 50) && !wanted->with_maps;
    const bool reads_maps = draw_chance(random, 75);
    const int64_t coarsest = draw_chance(random, 40) ? 0 : draw_chance(random, 70) ? 5 : 30;
    int64_t grain[4];
    for (int axis = 0; axis < 4; axis++)
        grain[axis] = draw_between(random, -1, coarsest);
    for (int64_t limit = draw_between(random, 100, 1000);; limit *= 2) {
        source from = {.voxels = drawn->input, .mask = reads_mask ? drawn->mask : (vxp_array){0}};
        from.maps = reads_maps ? &drawn->maps.packed : NULL;
        vxp_reader reader = reader_of(&from);
        reader.read = reads_voxels ? reader.read : NULL;
        reader.parallel = draw_chance(random, 50);
        memcpy(reader.grain, grain, sizeof grain);
        const vxp_status status =
            search_streamed(limit, &drawn->placed_input.view, &drawn->placed_options, &reader);
        if (status == VXP_ERROR_MEMORY && limit < KIB * MIB)
            continue;
        EXPECT_OK(test_context(), status);
        if (from.went_back || from.fraction != 1)
            report_failure("progress does not rise to 1");
        return from.reads > 1;
    }
}

static void try_tight_limits(int64_t count, recipe wanted)
{
    int64_t tried = 0;
    int64_t in_blocks = 0;
    for (cases run = random_cases(count); next_case(&run); tried++) {
        search_case drawn;
        draw_search_case(&run.random, &wanted, &drawn);
        in_blocks += try_tight_limit(&run.random, &wanted, &drawn);
        release_search_case(&drawn);
    }
    if (tried >= count)
        ck_assert_int_gt(in_blocks, tried / 10);
}

static void any_limit_gives_the_whole_result(void)
{
    try_tight_limits(150, (recipe){.least_voxels = 1, .most_voxels = 20000, .intricate = true});
}

static void prominence_reads_whole_items(void)
{
    recipe wanted = {.axes = 3,
                     .shape = {9, 13, 21},
                     .batch = true,
                     .intricate = true,
                     .with_maps = true,
                     .adjust = draw_prominence};
    try_tight_limits(30, wanted);
    wanted.axes = 4;
    wanted.shape[3] = 3;
    try_tight_limits(15, wanted);
}

static void ask_for_little_memory(generator *random, vxp_find_options *options)
{
    options->radius.z = draw_between(random, 0, 2);
    options->radius.y = draw_between(random, 0, 2);
    options->radius.x = draw_between(random, 0, 2);
    options->snr = VXP_UNSET;
    options->min_distance = 0;
    options->top = draw_between(random, 1, 30);
    if (draw_chance(random, 30))
        options->ties = draw_merging_ties(random);
    if (draw_chance(random, 50))
        options->threshold = options->relative = VXP_UNSET;
}

/* A short list leaves the limit to the blocks, which then cut planes and rows too. */
static void small_blocks_give_the_whole_result(void)
{
    try_tight_limits(50, (recipe){.least_voxels = 500,
                                  .most_voxels = 20000,
                                  .intricate = true,
                                  .adjust = ask_for_little_memory});
}

static void maps_are_read_in_blocks(void)
{
    recipe wanted = {.least_voxels = 1, .most_voxels = 8000, .with_maps = true};
    try_tight_limits(100, wanted);
    wanted.intricate = true;
    wanted.adjust = ask_for_little_memory;
    try_tight_limits(60, wanted);
}

static void needs_threads(void)
{
    ASSERT_OK(test_context(), vxp_context_set_threads(test_context(), 3));
    if (strncmp(vxp_context_describe(test_context()), "1 ", 2) == 0)
        skip_test("built without OpenMP");
}

static void leave_unfiltered(generator *random, vxp_find_options *options)
{
    options->filter = VXP_FILTER_NONE;
    options->sigma = ((vxp_find_options)VXP_FIND_OPTIONS_INIT).sigma;
    options->radius.z = draw_between(random, 0, 1);
    options->radius.y = options->radius.x = 1;
    options->snr = VXP_UNSET;
    if (draw_chance(random, 30))
        options->threshold = options->relative = VXP_UNSET;
}

/* With this limit, one thread would read each in one block. */
static void threads_with_blocks_of_their_own_give_the_whole_result(void)
{
    const recipe wanted = {.least_voxels = 100000,
                           .most_voxels = 200000,
                           .intricate = true,
                           .with_maps = true,
                           .adjust = leave_unfiltered};
    int64_t tried = 0;
    int64_t shared = 0;
    needs_threads();
    for (cases run = random_cases(24); next_case(&run); tried++) {
        search_case drawn;
        draw_search_case(&run.random, &wanted, &drawn);
        source from = {.voxels = drawn.input, .maps = &drawn.maps.packed};
        if (drawn.mask.data != NULL && element_count(&drawn.mask) == element_count(&drawn.input))
            from.mask = drawn.mask;
        vxp_reader reader = reader_of(&from);
        reader.parallel = 1;
        EXPECT_OK(test_context(), search_streamed(KIB * MIB, &drawn.placed_input.view,
                                                  &drawn.placed_options, &reader));
        ck_assert(!from.went_back && from.fraction == 1);
        shared += from.reads > 1;
        release_search_case(&drawn);
    }
    if (tried >= 24)
        ck_assert_int_gt(shared, tried / 4);
}

static void failure_and_cancelling_end_the_search(void)
{
    vxp_context *context = test_context();
    const source fresh = noise_source(VXP_U16, 60, 24, 32);
    vxp_find_options options = top_ten();
    options.relative = 0.5;
    source whole = fresh;
    ASSERT_OK(context, read_from(&whole, 128 * KIB, &options));
    ck_assert_int_gt(whole.reads, 4);
    for (int64_t read = 1; read <= whole.reads; read++) {
        source from = {.voxels = fresh.voxels, .failing_read = read};
        EXPECT_ERROR(context, read_from(&from, 128 * KIB, &options), VXP_ERROR_READ, "voxels|42");
        ck_assert_int_eq(from.reads, read);
    }
    for (int64_t report = 1; report <= whole.reports; report++) {
        source from = {.voxels = fresh.voxels, .last_report = report};
        EXPECT_ERROR(context, read_from(&from, 128 * KIB, &options), VXP_ERROR_CANCELLED,
                     "cancelled");
        ck_assert_int_eq(from.reports, report);
        ck_assert_int_lt(from.reads, report);
    }
    expect_working(context);
    free(fresh.voxels.data);
}

static void any_threads_failure_ends_the_search(void)
{
    vxp_context *context = test_context();
    const source fresh = noise_source(VXP_U64, 64, 64, 64);
    vxp_find_options options = top_ten();
    options.ties = VXP_TIES_LAST; /* whose halo leaves blocks this small */
    needs_threads();
    source from = fresh;
    ASSERT_OK(context, read_in_parallel(&from, 4 * MIB, &options));
    const int64_t reads = from.reads;
    ck_assert_int_gt(reads, 5);
    for (int64_t read = 1; read <= 5; read++) {
        from = (source){.voxels = fresh.voxels, .failing_read = read};
        EXPECT_ERROR(context, read_in_parallel(&from, 4 * MIB, &options), VXP_ERROR_READ,
                     "voxels|42");
    }
    from = (source){.voxels = fresh.voxels, .last_report = 2};
    EXPECT_ERROR(context, read_in_parallel(&from, 4 * MIB, &options), VXP_ERROR_CANCELLED,
                 "cancelled");
    from = fresh;
    options.top = INT64_MAX;
    options.radius = vxp_int3_all(0);
    EXPECT_ERROR(context, read_in_parallel(&from, 4 * MIB, &options), VXP_ERROR_MEMORY,
                 "4 MiB|candidates");
    expect_working(context);
    free(fresh.voxels.data);
}

/* So large that its sampled tiles are a small part, and one filtering of each block will do. The
 * portable filter would take seconds. */
static void threads_share_the_reads_of_a_filtered_image(void)
{
    const int64_t rows = 8192, columns = 1024;
    const source fresh = noise_source(VXP_U16, 1, rows, columns);
    vxp_find_options options = VXP_FIND_OPTIONS_INIT;
    options.filter = VXP_FILTER_DOG;
    options.sigma = vxp_double3_all(0.7);
    options.snr = 3;
    needs_threads();
    for (int is_padded = 0; is_padded < 2; is_padded++) {
        memset(fresh.voxels.data, 0, (size_t)(is_padded * 100 * columns) * sizeof(uint16_t));
        source from = fresh;
        EXPECT_OK(test_context(), read_in_parallel(&from, 24 * MIB, &options));
        ck_assert(!from.went_back && from.fraction == 1);
        ck_assert(is_padded || from.voxels_read < 3 * rows * columns);
    }
    source from = {.voxels = fresh.voxels, .failing_read = 3};
    EXPECT_ERROR(test_context(), read_in_parallel(&from, 24 * MIB, &options), VXP_ERROR_READ,
                 "voxels|42");
    free(fresh.voxels.data);
}

typedef struct watched_source {
    source from; /* first, so that the functions of reader_of() take this too */
    pthread_t caller;
    int64_t reads_elsewhere;
} watched_source;

static int read_watched(void *user, const int64_t *origin, const vxp_array *block)
{
    watched_source *watched = user;
    watched->reads_elsewhere += !pthread_equal(pthread_self(), watched->caller);
    return reader_of(&watched->from).read(user, origin, block);
}

/* The number of peaks; -1 if the search fails, or any block but the first is not read ahead. */
static int64_t count_reading_ahead(vxp_context *context, source from)
{
    watched_source watched = {from, pthread_self(), 0};
    vxp_reader reader = reader_of(&watched.from);
    reader.read = read_watched;
    const vxp_find_options options = top_ten();
    vxp_peaks *peaks = NULL;
    (void)vxp_find_peaks_streamed(context, &from.voxels, &options, &reader, &peaks);
    const bool ahead = watched.from.reads > 2 && watched.reads_elsewhere == watched.from.reads - 1;
    const int64_t count = peaks != NULL && ahead ? vxp_peaks_candidates(peaks) : -1;
    vxp_peaks_destroy(peaks);
    return count;
}

typedef struct repeat {
    source from;
    int64_t count;
} repeat;

static void count_again(void *argument)
{
    const repeat *job = argument;
    ck_assert_int_eq(count_reading_ahead(test_context(), job->from), job->count);
}

static void blocks_are_read_ahead_in_a_forked_child_too(void)
{
    vxp_context *context = test_context();
    const source from = noise_source(VXP_U16, 200, 128, 128);
    ASSERT_OK(context, vxp_context_set_memory_limit(context, 8 * MIB));
    ASSERT_OK(context, vxp_context_set_threads(context, 3));
    char *threads = strdup(vxp_context_describe(context));
    const int64_t count = count_reading_ahead(context, from);
    ck_assert_int_gt(count, 0);
    ck_assert_str_eq(vxp_context_describe(context), threads);
    free(threads);
    ck_assert(child_succeeded(start_child(count_again, &(repeat){from, count})));
    free(from.voxels.data);
}

const test reader_suite[] = {
    TEST(prominence_reads_whole_items, ON_BACKENDS),
    TEST(any_limit_gives_the_whole_result, ON_BACKENDS),
    TEST(small_blocks_give_the_whole_result, ON_BACKENDS),
    TEST(maps_are_read_in_blocks, ON_BACKENDS),
    TEST(threads_with_blocks_of_their_own_give_the_whole_result, ON_PORTABLE),
    TEST(failure_and_cancelling_end_the_search, ON_BACKENDS),
    TEST(any_threads_failure_ends_the_search, ON_PORTABLE),
    TEST(threads_share_the_reads_of_a_filtered_image, ON_AVX2 | ON_NEON),
    TEST(blocks_are_read_ahead_in_a_forked_child_too, ON_PORTABLE),
    END_OF_SUITE,
};
