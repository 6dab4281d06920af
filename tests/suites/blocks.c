/* The public steps of a search in blocks, against the search of the whole array. */
#include <string.h>

#include "model/element.h"
#include "model/further_options.h"
#include "model/pieces.h"
#include "model/search_case.h"

/* To that order, or from it. */
static uint64_t little_endian(uint64_t word)
{
    return __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? word : __builtin_bswap64(word);
}

static void expect_selected(const vxp_array *input, const vxp_find_options *options,
                            const vxp_bytes *candidates)
{
    vxp_context *context = test_context();
    const vxp_array whole = vxp_array_nd(NULL, input->type, input->axes, input->shape);
    vxp_peaks *peaks = NULL;
    if (EXPECT_OK(context, vxp_blocks_select(context, &whole, options, candidates, &peaks)))
        expect_as_at_once("in chunks", context, peaks, input, options);
}

static void try_chunkings(int64_t count, recipe wanted)
{
    for (cases run = random_cases(count); next_case(&run);) {
        search_case drawn;
        draw_search_case(&run.random, &wanted, &drawn);
        vxp_bytes first =
            collect_in_chunks(&run.random, &drawn.placed_input.view, &drawn.placed_options);
        vxp_bytes second = collect_in_chunks(&run.random, &drawn.input, &drawn.options);
        if (first.size != second.size || memcmp(first.data, second.data, first.size) != 0)
            report_failure("two chunkings give different bytes");
        expect_selected(&drawn.input, &drawn.options, &first);
        vxp_bytes_release(&first);
        vxp_bytes_release(&second);
        release_search_case(&drawn);
    }
}

static void any_chunking_gives_the_whole_result(void)
{
    try_chunkings(300, (recipe){.least_voxels = 1, .most_voxels = 8000, .intricate = true});
}

static void maps_and_labels_cross_chunks(void)
{
    try_chunkings(200, (recipe){.least_voxels = 1, .most_voxels = 4000, .with_maps = true});
}

static void prominence_takes_any_chunking(void)
{
    try_chunkings(40, (recipe){.least_voxels = 1,
                               .most_voxels = 2000,
                               .intricate = true,
                               .with_maps = true,
                               .adjust = draw_prominence});
}

static void ask_for_a_filter(generator *random, vxp_find_options *options)
{
    static const double sigmas[] = {0, 0.1, 0.4, 0.7, 1, 1.5};
    options->filter = (vxp_filter)draw_between(random, VXP_FILTER_GAUSSIAN, VXP_FILTER_LOG);
    options->spacing = vxp_double3_all(1);
    options->sigma.z = DRAW_FROM(random, sigmas);
    options->sigma.y = DRAW_FROM(random, sigmas);
    options->sigma.x = DRAW_FROM(random, sigmas);
    options->threshold = VXP_UNSET;
    options->radius.z = draw_between(random, 0, 1);
    options->radius.y = draw_between(random, 0, 1);
    options->radius.x = draw_between(random, 0, 1);
}

static void filters_and_their_holes_cross_chunks(void)
{
    try_chunkings(60, (recipe){.least_voxels = 200,
                               .most_voxels = 20000,
                               .type = VXP_F32,
                               .intricate = true,
                               .adjust = ask_for_a_filter});
}

static void ask_for_centers(generator *random, vxp_find_options *options)
{
    options->ties = draw_merging_ties(random);
    options->top = draw_chance(random, 50) ? draw_between(random, 1, 20) : INT64_MAX;
}

static void plateaus_cross_chunks(void)
{
    try_chunkings(200, (recipe){.least_voxels = 20,
                                .most_voxels = 8000,
                                .intricate = true,
                                .adjust = ask_for_centers});
}

static void ask_for_snr(generator *random, vxp_find_options *options)
{
    options->snr = 1 + draw_fraction(random);
    options->radius = vxp_int3_all(1);
}

/* Only past a million voxels is the sample less than all of them. */
static void the_sample_is_that_of_the_whole(void)
{
    try_chunkings(1, (recipe){.least_voxels = 2200000,
                              .most_voxels = 3000000,
                              .intricate = true,
                              .adjust = ask_for_snr});
}

static const uint8_t row[] = {1, 9, 1, 2, 7, 7, 0, 4};
static const int64_t halo[] = {1};

static vxp_status collect_row(const vxp_find_options *options, const vxp_bytes *statistics,
                              int64_t first, int64_t count, vxp_bytes *bytes)
{
    const vxp_array whole = vxp_array_1d(row, VXP_U8, COUNT_OF(row));
    const vxp_block block = cut_block(&whole, NULL, &first, &count, halo);
    return vxp_blocks_collect(test_context(), &whole, options, statistics, &block, bytes);
}

static vxp_status select_row(const vxp_find_options *options, const vxp_bytes *parts, int count)
{
    const vxp_array whole = vxp_array_1d(NULL, VXP_U8, COUNT_OF(row));
    vxp_bytes merged = {0};
    vxp_peaks *peaks = NULL;
    vxp_status status = vxp_blocks_merge(test_context(), &whole, options, parts, count, &merged);
    if (status == VXP_OK)
        status = vxp_blocks_select(test_context(), &whole, options, &merged, &peaks);
    ck_assert_int_eq(vxp_peaks_count(peaks), status == VXP_OK ? 2 : 0);
    vxp_peaks_destroy(peaks);
    vxp_bytes_release(&merged);
    return status;
}

static vxp_find_options above_five(void)
{
    vxp_find_options options = VXP_FIND_OPTIONS_INIT;
    options.threshold = 5;
    options.ties = VXP_TIES_LAST;
    return options;
}

/* In words: the header, which ends with a count for each vxp_step, and what an item has. */
enum {
    HEADER = 9 + 8,
    ITEM = 3,
    ENTRIES = HEADER + ITEM
};

static void bytes_are_little_endian_words(void)
{
    const vxp_find_options options = above_five();
    vxp_bytes bytes = {0};
    ASSERT_OK(test_context(), collect_row(&options, NULL, 0, 8, &bytes));
    static const uint8_t entries[4][8] = {{1}, {9}, {5}, {7}};
    ck_assert_uint_eq(bytes.size, 8 * (ENTRIES + 4 + 1));
    ck_assert_mem_eq(bytes.data, "voxpeak\0\3\0\0\0\0\0\0\0", 16);
    ck_assert_mem_eq((char *)bytes.data + 8 * (HEADER + 2), "\0\0\0\0\0\0\x14\x40", 8);
    ck_assert_mem_eq((char *)bytes.data + 8 * ENTRIES, entries, sizeof entries);
    vxp_bytes_release(&bytes);
}

static void damaged_bytes_are_refused(void)
{
    vxp_context *context = test_context();
    vxp_find_options options = above_five();
    vxp_bytes bytes = {0};
    ASSERT_OK(context, collect_row(&options, NULL, 0, 8, &bytes));
    uint8_t *data = bytes.data;
    for (size_t bit = 0; bit < 8 * bytes.size; bit++) {
        data[bit / 8] ^= 1 << bit % 8;
        EXPECT_ERROR(context, select_row(&options, &bytes, 1), VXP_ERROR_ARGUMENT,
                     bit / 64 == 1 ? "version" : "cut short");
        data[bit / 8] ^= 1 << bit % 8;
    }
    for (size_t size = 0; size < bytes.size; size++)
        EXPECT_ERROR(context, select_row(&options, &(vxp_bytes){data, size}, 1), VXP_ERROR_ARGUMENT,
                     "cut short");
    EXPECT_OK(context, select_row(&options, &bytes, 1));
    options.radius.x = 2;
    EXPECT_ERROR(context, select_row(&options, &bytes, 1), VXP_ERROR_ARGUMENT, "other options");
    vxp_bytes_release(&bytes);
}

static vxp_status collect_volume(const vxp_find_options *options, vxp_bytes *bytes)
{
    const vxp_array whole = vxp_array_3d(row, VXP_U8, 2, 2, 2);
    const int64_t zeros[3] = {0};
    const vxp_block block = cut_block(&whole, NULL, zeros, whole.shape, zeros);
    return vxp_blocks_collect(test_context(), &whole, options, NULL, &block, bytes);
}

static vxp_status merge_volume(const vxp_find_options *options, const vxp_bytes *bytes)
{
    const vxp_array whole = vxp_array_3d(NULL, VXP_U8, 2, 2, 2);
    vxp_bytes merged = {0};
    const vxp_status status = vxp_blocks_merge(test_context(), &whole, options, bytes, 1, &merged);
    vxp_bytes_release(&merged);
    return status;
}

/* It goes through the struct's bytes, so that a new option cannot be forgotten. A pointer must be
 * listed here, or the test crashes on it. */
static void change_each_option(vxp_find_options options, size_t first, size_t end)
{
    static const size_t pointers[] = {offsetof(vxp_find_options, mask),
                                      offsetof(vxp_find_options, footprint),
                                      offsetof(vxp_find_options, threshold_map)};
    vxp_bytes bytes = {0};
    ASSERT_OK(test_context(), collect_volume(&options, &bytes));
    EXPECT_OK(test_context(), merge_volume(&options, &bytes));
    const vxp_array flags = vxp_array_3d(row, VXP_U8, 1, 1, 1);
    for (size_t at = first; at < end; at += sizeof(uint32_t)) {
        begin_case();
        describe_case("the option at byte %zu", at);
        vxp_find_options changed = options;
        bool is_pointer = false;
        for (int i = 0; i < COUNT_OF(pointers); i++)
            if (at - pointers[i] < sizeof(void *)) {
                memcpy((char *)&changed + pointers[i], &(const void *){&flags}, sizeof(void *));
                is_pointer = true;
            }
        if (!is_pointer)
            *(uint32_t *)((char *)&changed + at) ^= 1;
        EXPECT_ERROR(test_context(), merge_volume(&changed, &bytes), VXP_ERROR_ARGUMENT,
                     "other options");
    }
    vxp_bytes_release(&bytes);
}

static void every_option_changes_the_fingerprint(void)
{
    const size_t fit_first = offsetof(vxp_find_options, width);
    const size_t fit_end = offsetof(vxp_find_options, read_noise) + sizeof(double);
    vxp_find_options options = above_five();
    options.filter = VXP_FILTER_DOG;
    options.sigma = vxp_double3_all(1);
    change_each_option(options, sizeof options.size, fit_first);
    change_each_option(options, fit_end, offsetof(vxp_find_options, labels));
    /* Those between need arrays that fit them, and the suite for maps changes them. */
    change_each_option(options, offsetof(vxp_find_options, sample_count) + sizeof(int64_t),
                       offsetof(vxp_find_options, prominence));
    vxp_find_options prominent = options, scaled = options;
    prominent.prominence = 1;
    change_each_option(prominent, offsetof(vxp_find_options, prominence),
                       offsetof(vxp_find_options, max_sigma));
    scaled.max_sigma = 1; /* so that no scales_per_octave passes the limit */
    change_each_option(scaled, offsetof(vxp_find_options, max_sigma), sizeof options);
    options.refine = VXP_REFINE_GAUSSIAN;
    options.width = vxp_double3_all(1);
    options.gain = 2;
    change_each_option(options, fit_first, fit_end);
}

/* Sets a word of some bytes, and gives them the checksum that the library would. */
static void rewrite(const vxp_bytes *bytes, size_t place, uint64_t value)
{
    uint64_t *words = bytes->data;
    const size_t last = bytes->size / sizeof *words - 1;
    words[place] = little_endian(value);
    uint64_t hash = 0;
    for (size_t at = 0; at < last; at++) {
        hash = (hash ^ little_endian(words[at])) * UINT64_C(0x9e3779b97f4a7c15);
        hash = (hash ^ hash >> 29) * UINT64_C(0xbf58476d1ce4e5b9);
        hash ^= hash >> 32;
    }
    words[last] = little_endian(hash);
}

static void impossible_contents_are_refused(void)
{
    static const struct {
        size_t place;
        uint64_t value;
        const char *words;
    } faults[] = {{3, 4, "contradict"},
                  {4, 9, "contradict"},
                  {5, 0, "each voxel"},
                  {9, UINT64_MAX, "contradict"},
                  {7, UINT64_C(1) << 61, "contradict"},
                  {8, 1, "contradict"},
                  {6, 3, "contradict"},
                  {6, UINT64_C(1) << 60 | 2, "contradict"},
                  {HEADER, 256, "item 0"},
                  {ENTRIES, UINT64_MAX, "cannot be right"},
                  {ENTRIES + 1, 256, "cannot be right"},
                  {ENTRIES + 2, 1, "twice"},
                  {ENTRIES + 2, 8, "cannot be right"}};
    const vxp_find_options options = above_five();
    for (int i = 0; i < COUNT_OF(faults); i++) {
        vxp_bytes bytes = {0};
        ASSERT_OK(test_context(), collect_row(&options, NULL, 0, 8, &bytes));
        rewrite(&bytes, faults[i].place, faults[i].value);
        EXPECT_ERROR(test_context(), select_row(&options, &bytes, 1), VXP_ERROR_ARGUMENT,
                     faults[i].words);
        vxp_bytes_release(&bytes);
    }
}

/* The plateau's peak follows the other, with its position and then what kind of member it is. */
static void impossible_members_are_refused(void)
{
    static const uint64_t too_long = 1 | 5 << 11;
    static const uint64_t faults[] = {7, 1, too_long, 3, 1 | 1 << 11 | UINT64_C(27) << 34};
    vxp_find_options options = above_five();
    options.ties = VXP_TIES_MERGE;
    for (int i = 0; i < COUNT_OF(faults); i++) {
        vxp_bytes bytes = {0};
        ASSERT_OK(test_context(), collect_row(&options, NULL, 0, 8, &bytes));
        ck_assert_uint_eq(bytes.size, 8 * (ENTRIES + 2 + 6 + 1));
        rewrite(&bytes, ENTRIES + 2 + 5, faults[i]);
        EXPECT_ERROR(test_context(), select_row(&options, &bytes, 1), VXP_ERROR_ARGUMENT,
                     "cannot be right");
        vxp_bytes_release(&bytes);
    }
}

static void missing_and_repeated_blocks_are_refused(void)
{
    vxp_context *context = test_context();
    const vxp_find_options options = above_five();
    vxp_bytes parts[3] = {0};
    for (int part = 0; part < COUNT_OF(parts); part++)
        ASSERT_OK(context, collect_row(&options, NULL, part == 0 ? 0 : 4, 4, &parts[part]));
    EXPECT_OK(context, select_row(&options, parts, 2));
    EXPECT_ERROR(context, select_row(&options, parts, 1), VXP_ERROR_ARGUMENT, "each voxel");
    EXPECT_ERROR(context, select_row(&options, parts, 3), VXP_ERROR_ARGUMENT, "overlap");
    EXPECT_ERROR(context, select_row(&options, parts + 1, 2), VXP_ERROR_ARGUMENT, "there twice");
    for (int part = 0; part < COUNT_OF(parts); part++)
        vxp_bytes_release(&parts[part]);
}

static void wrong_blocks_and_rounds_are_refused(void)
{
    vxp_context *context = test_context();
    const vxp_array whole = vxp_array_1d(row, VXP_U8, COUNT_OF(row));
    vxp_find_options options = above_five();
    vxp_block block = cut_block(&whole, NULL, (int64_t[]){2}, (int64_t[]){3}, halo);
    vxp_bytes bytes = {0};
    EXPECT_ERROR(context, vxp_blocks_measure(context, &whole, &options, NULL, &block, &bytes),
                 VXP_ERROR_ARGUMENT, "no rounds");
    options.radius.x = 2;
    EXPECT_ERROR(context, collect_row(&options, NULL, 2, 3, &bytes), VXP_ERROR_ARGUMENT, "halo");
    EXPECT_ERROR(context, collect_row(&options, NULL, 6, 3, &bytes), VXP_ERROR_ARGUMENT,
                 "the core|the whole has 8");
    options.mask = &whole;
    EXPECT_ERROR(context, collect_row(&options, NULL, 0, 8, &bytes), VXP_ERROR_ARGUMENT, "mask");
    EXPECT_ERROR(context, collect_row(NULL, NULL, 0, 8, &bytes), VXP_ERROR_ARGUMENT, "statistics");
    vxp_bytes partial = {0};
    ASSERT_OK(context, vxp_blocks_measure(context, &whole, NULL, NULL, &block, &partial));
    EXPECT_ERROR(context, collect_row(NULL, &partial, 0, 8, &bytes), VXP_ERROR_ARGUMENT,
                 "each voxel");
    block.reserved[2] = 1;
    EXPECT_ERROR(context, vxp_blocks_measure(context, &whole, NULL, NULL, &block, &bytes),
                 VXP_ERROR_ARGUMENT, "reserved");
    block.reserved[2] = 0;
    block.voxels.type = VXP_I8;
    EXPECT_ERROR(context, vxp_blocks_measure(context, &whole, NULL, NULL, &block, &bytes),
                 VXP_ERROR_ARGUMENT, "int8|uint8");
    EXPECT_ERROR(NULL, vxp_blocks_measure(NULL, &whole, NULL, NULL, &block, &bytes),
                 VXP_ERROR_ARGUMENT, "context");
    ck_assert_ptr_null(bytes.data);
    vxp_bytes_release(&partial);
}

static void the_plan_gives_halo_and_rounds(void)
{
    vxp_context *context = test_context();
    vxp_array whole = vxp_array_3d(NULL, VXP_U16, 5, 100, 100);
    vxp_find_options options = above_five();
    options.batch = 1;
    options.radius = vxp_int3_of(9, 0, 3);
    options.filter = VXP_FILTER_GAUSSIAN;
    options.sigma = vxp_double3_all(2);
    vxp_block_plan plan;
    ASSERT_OK(context, vxp_blocks_plan(context, &whole, &options, &plan));
    ck_assert(plan.halo[0] == 0 && plan.halo[1] == 8 && plan.halo[2] == 11 && plan.rounds == 0);
    whole.type = VXP_F32;
    options.snr = 3;
    options.mask = &whole;
    ASSERT_OK(context, vxp_blocks_plan(context, &whole, &options, &plan));
    /* The filter's 16, a tile and a half, and a voxel for the differences. */
    ck_assert(plan.halo[1] == 16 + 36 + 1 && plan.rounds == 2);
    options.blank = VXP_BLANK_NONE;
    ASSERT_OK(context, vxp_blocks_plan(context, &whole, &options, &plan));
    ck_assert(plan.rounds == 1);
    options.noise = VXP_NOISE_GLOBAL;
    ASSERT_OK(context, vxp_blocks_plan(context, &whole, &options, &plan));
    ck_assert(plan.halo[1] == 16 && plan.halo[2] == 19 && plan.rounds == 2);
    options.ties = VXP_TIES_MERGE;
    ASSERT_OK(context, vxp_blocks_plan(context, &whole, &options, &plan));
    ck_assert(plan.halo[1] == 16 && plan.halo[2] == 20);
}

const test blocks_suite[] = {
    TEST(any_chunking_gives_the_whole_result, ON_ALL),
    TEST(filters_and_their_holes_cross_chunks, ON_ALL),
    TEST(prominence_takes_any_chunking, ON_BACKENDS),
    TEST(maps_and_labels_cross_chunks, ON_BACKENDS),
    TEST(plateaus_cross_chunks, ON_BACKENDS),
    TEST(the_sample_is_that_of_the_whole, ON_BACKENDS),
    TEST(bytes_are_little_endian_words, ON_BACKENDS),
    TEST(damaged_bytes_are_refused, ON_PORTABLE),
    TEST(every_option_changes_the_fingerprint, ON_PORTABLE),
    TEST(impossible_contents_are_refused, ON_PORTABLE),
    TEST(impossible_members_are_refused, ON_PORTABLE),
    TEST(missing_and_repeated_blocks_are_refused, ON_PORTABLE),
    TEST(wrong_blocks_and_rounds_are_refused, ON_PORTABLE),
    TEST(the_plan_gives_halo_and_rounds, ON_PORTABLE),
    END_OF_SUITE,
};
