/* The best k of heat maps, against the reference's list of each map's peaks. */
#include <math.h>
#include <stdlib.h>

#include "model/element.h"
#include "model/patterns.h"
#include "model/reference.h"
#include "model/search_case.h"
#include "suites/producer.h"

typedef struct places {
    vxp_array values, positions;
} places;

static places new_places(const vxp_array *maps, const vxp_top_options *options)
{
    const int leading = maps->axes - (int)(options->axes + options->across);
    int64_t shape[VXP_MAX_AXES];
    for (int axis = 0; axis < leading; axis++)
        shape[axis] = maps->shape[axis];
    shape[leading] = options->k;
    shape[leading + 1] = options->axes + options->across;
    return (places){new_array(maps->type, leading + 1, shape),
                    new_array(VXP_F32, leading + 2, shape)};
}

static void free_places(places both)
{
    free(both.values.data);
    free(both.positions.data);
}

static int64_t product(const int64_t *sides, int64_t count)
{
    int64_t all = 1;
    for (int64_t axis = 0; axis < count; axis++)
        all *= sides[axis];
    return all;
}

/* The reference rounds a centroid in its own way, so that one comes from the library's search. */
static result peaks_of_each_map(const vxp_array *maps, const vxp_top_options *options)
{
    const int axes = (int)options->axes;
    int64_t shape[4] = {product(maps->shape, maps->axes - axes)};
    for (int axis = 0; axis < axes; axis++)
        shape[1 + axis] = maps->shape[maps->axes - axes + axis];
    const vxp_array batch = vxp_array_nd(maps->data, maps->type, 1 + axes, shape);
    vxp_find_options search = VXP_FIND_OPTIONS_INIT;
    search.batch = 1;
    search.ties = VXP_TIES_LAST;
    search.radius = options->radius;
    search.refine = options->refine;
    search.top = options->k;
    search.threshold = options->threshold != VXP_UNSET
                           ? options->threshold
                           : (double)element_value(maps->type, element_of_rank(maps->type, 0));
    return options->refine == VXP_REFINE_CENTROID
               ? search_for_result(cpu_context(), &batch, &search)
               : reference_find(&batch, &search);
}

typedef struct entry {
    int64_t item, index; /* the latter in the whole array */
    exact value;
    const vxp_peak *peak;
} entry;

static int compare_entries(const void *first, const void *second)
{
    const entry *a = first, *b = second;
    if (a->item != b->item)
        return a->item < b->item ? -1 : 1;
    if (a->value != b->value)
        return a->value > b->value ? -1 : 1;
    return a->index < b->index ? -1 : 1;
}

static void write_position(const vxp_peak *peak, const int64_t *sides_across,
                           const vxp_top_options *options, float *position)
{
    const double in_map[] = {peak->position.z, peak->position.y, peak->position.x};
    int64_t map = peak->item;
    for (int64_t axis = options->across - 1; axis >= 0; map /= sides_across[axis--])
        position[axis] = (float)(map % sides_across[axis]);
    for (int64_t axis = 0; axis < options->axes; axis++)
        position[options->across + axis] = (float)in_map[3 - options->axes + axis];
}

static places reference_places(const vxp_array *maps, const vxp_top_options *options)
{
    const places expected = new_places(maps, options);
    float *positions = expected.positions.data;
    for (int64_t i = 0; i < element_count(&expected.values); i++)
        set_element(&expected.values, i, element_of_rank(maps->type, 0));
    for (int64_t i = 0; i < element_count(&expected.positions); i++)
        positions[i] = -1;

    const int64_t *map_sides = maps->shape + maps->axes - options->axes;
    const int64_t *sides_across = map_sides - options->across;
    result found = peaks_of_each_map(maps, options);
    entry *entries = allocate(found.count, sizeof *entries);
    for (int64_t i = 0; i < found.count; i++) {
        const vxp_peak *peak = &found.peaks[i];
        const int64_t index = peak->item * product(map_sides, options->axes) + peak->index;
        entries[i] = (entry){peak->item / product(sides_across, options->across), index,
                             get_value(maps, index), peak};
    }
    qsort(entries, (size_t)found.count, sizeof *entries, compare_entries);
    for (int64_t i = 0, place = 0; i < found.count; i++, place++) {
        place = i > 0 && entries[i].item == entries[i - 1].item ? place : 0;
        if (place >= options->k)
            continue;
        const int64_t at = entries[i].item * options->k + place;
        set_element(&expected.values, at, get_element(maps, entries[i].index));
        write_position(entries[i].peak, sides_across, options,
                       positions + at * (options->across + options->axes));
    }
    free(entries);
    release_result(&found);
    return expected;
}

/* A call's arrays, with junk round each. */
typedef struct call {
    vxp_top_options options;
    placement maps, values, positions, workspace;
    bool has_workspace;
} call;

/* With a workspace, all lie in the target's own memory, and only the maps have any strides. */
static call place_call(generator *random, const vxp_array *maps, const vxp_top_options *options,
                       bool has_workspace)
{
    const vxp_memory own = on_cuda() ? VXP_MEMORY_DEVICE : VXP_MEMORY_HOST;
    const places blank = new_places(maps, options);
    layout of_maps = packed_layout(maps, own);
    layout of_values = packed_layout(&blank.values, own);
    layout of_positions = packed_layout(&blank.positions, own);
    if (random != NULL && draw_chance(random, 50))
        of_maps = draw_layout(random, maps, AS_INPUT);
    if (has_workspace) {
        of_maps.memory = own;
    } else if (random != NULL) {
        of_values = draw_layout(random, &blank.values, AS_OUTPUT);
        of_positions = draw_layout(random, &blank.positions, AS_OUTPUT);
    }
    call placed = {.options = *options, .has_workspace = has_workspace};
    placed.maps = place("maps", maps, of_maps);
    placed.values = place("values", &blank.values, of_values);
    placed.positions = place("positions", &blank.positions, of_positions);
    int64_t bytes = 0;
    ASSERT_OK(test_context(),
              vxp_top_peaks_workspace(test_context(), &placed.maps.view, options, &bytes));
    const vxp_array junk = new_noise(1, VXP_U8, vxp_int3_of(1, 1, has_workspace ? bytes : 0));
    placed.workspace = place("workspace", &junk, packed_layout(&junk, own));
    free(junk.data);
    free_places(blank);
    return placed;
}

static vxp_status make_call(vxp_context *context, const call *placed)
{
    return vxp_top_peaks(context, &placed->maps.view, &placed->options, &placed->values.view,
                         &placed->positions.view,
                         placed->has_workspace ? &placed->workspace.view : NULL);
}

static void expect_places(call *placed, const vxp_array *maps)
{
    const places expected = reference_places(maps, &placed->options);
    if (expect_contents("values", &placed->values, &expected.values))
        expect_contents("positions", &placed->positions, &expected.positions);
    free_places(expected);
}

static void release_call(call *placed)
{
    release_placement(&placed->maps);
    release_placement(&placed->values);
    release_placement(&placed->positions);
    release_placement(&placed->workspace);
}

/* A call that waits follows one that did not, on the same stream. */
static void wait_for(vxp_context *context, const call *placed)
{
    const vxp_array copy =
        new_array(placed->values.view.type, placed->values.view.axes, placed->values.view.shape);
    ASSERT_OK(context, vxp_array_copy(context, &placed->values.view, &copy));
    free(copy.data);
}

static void try_maps(generator *random, const vxp_array *maps, const vxp_top_options *options)
{
    describe_case(" %s k=%lld axes=%lld across=%lld threshold=%a refine=%d radius=",
                  vxp_type_name(maps->type), (long long)options->k, (long long)options->axes,
                  (long long)options->across, options->threshold, (int)options->refine);
    describe_numbers((const int64_t[]){options->radius.z, options->radius.y, options->radius.x}, 3);
    describe_numbers(maps->shape, maps->axes);
    call placed = place_call(random, maps, options, random == NULL || draw_chance(random, 50));
    if (EXPECT_OK(test_context(), make_call(test_context(), &placed))) {
        wait_for(test_context(), &placed);
        expect_places(&placed, maps);
        expect_unchanged("maps", &placed.maps);
    }
    release_call(&placed);
}

static vxp_top_options draw_options(generator *random, int64_t voxels)
{
    static const int64_t ks[] = {0, 1, 1, 2, 3, 10, 100, 100, 257, 1024, 1025, 2048, 2049};
    static const int64_t radii[] = {0, 1, 1, 1, 1, 2, 2, 3, 4, 5, 9, 40, INT64_MAX};
    const int64_t kinds = voxels < 3000 ? COUNT_OF(radii) : 8; /* the reference is slow */
    vxp_top_options options = VXP_TOP_OPTIONS_INIT;
    options.k = DRAW_FROM(random, ks);
    options.axes = draw_chance(random, 50) ? 2 : draw_between(random, 1, 3);
    options.across = draw_between(random, 0, 2);
    options.radius = vxp_int3_all(radii[draw_between(random, 0, kinds - 1)]);
    if (draw_chance(random, 30))
        options.radius.x = radii[draw_between(random, 0, kinds - 1)];
    if (draw_chance(random, 30))
        options.radius.z = radii[draw_between(random, 0, kinds - 1)];
    options.refine = (vxp_refine)draw_between(
        random, 0, options.radius.x > 0 ? VXP_REFINE_CENTROID : VXP_REFINE_PARABOLA);
    return options;
}

static void try_random_maps(int64_t count, double least_voxels, double most_voxels)
{
    for (cases run = random_cases(count); next_case(&run);) {
        generator *random = &run.random;
        int64_t voxels =
            (int64_t)(least_voxels * pow(most_voxels / least_voxels, draw_fraction(random)));
        vxp_top_options options = draw_options(random, voxels);
        const int outer = (int)(draw_between(random, 0, 2) + options.across);
        int64_t shape[VXP_MAX_AXES];
        for (int axis = 0; axis < outer; axis++) {
            shape[axis] = draw_between(random, 1, 3);
            voxels = larger(voxels / shape[axis], 1);
        }
        draw_shape(random, voxels, (int)options.axes, shape + outer);
        const int axes = outer + (int)options.axes;
        if (voxels < 100 && draw_chance(random, 10))
            shape[draw_between(random, 0, axes - 1)] = 0;
        const vxp_array maps = new_array(draw_type(random), axes, shape);
        draw_voxels(random, &maps, false);
        if (element_count(&maps) > 0 && draw_chance(random, 40)) {
            const double own =
                (double)get_value(&maps, draw_between(random, 0, element_count(&maps) - 1));
            const double thresholds[] = {isnan(own) ? 0 : own, -INFINITY, INFINITY, 0.5, -0.5};
            options.threshold =
                thresholds[draw_chance(random, 50) ? 0 : draw_between(random, 1, 4)];
        }
        ASSERT_OK(test_context(),
                  vxp_context_set_threads(test_context(), (int)draw_between(random, 1, 4)));
        try_maps(random, &maps, &options);
        free(maps.data);
    }
}

static void small_maps(void)
{
    try_random_maps(on_cuda() ? 1000 : 150, 1, 5000);
}

static void maps_of_many_tiles(void)
{
    try_random_maps(on_cuda() ? 200 : 8, 5000, 200000);
}

/* Every voxel is a peak, and either displaces another or ties with all. */
static void ramps_and_flats_at_the_highest_k(void)
{
    const vxp_type types[] = {VXP_F32, VXP_I64, VXP_U8};
    const int64_t slopes[] = {1, -1, 0};
    for (int i = 0; i < COUNT_OF(types); i++) {
        const vxp_array maps = new_array(types[i], 3, (const int64_t[]){2, 181, 191});
        for (int64_t at = 0; at < element_count(&maps); at++)
            set_element(&maps, at, element_of_value(maps.type, (exact)(255 + slopes[i] * at)));
        vxp_top_options options = VXP_TOP_OPTIONS_INIT;
        options.k = VXP_MAX_TOP_K;
        options.across = 1;
        options.radius = vxp_int3_all(0);
        begin_case();
        try_maps(NULL, &maps, &options);
        free(maps.data);
    }
}

static void classes_share_the_places(void)
{
    const float maps[2][2][4] = {{{1, 5, 0, NAN}, {0, 0, 0, 2}}, {{0, 0, 0, 0}, {5, 0, 7, 7}}};
    const float expected_values[] = {7, 5, 5, 2, -INFINITY};
    const float expected_positions[5][3] = {
        {1, 1, 3}, {0, 0, 1}, {1, 1, 0}, {0, 1, 3}, {-1, -1, -1}};
    float values[5], positions[5][3];
    const vxp_array input = vxp_array_3d(maps, VXP_F32, 2, 2, 4);
    const vxp_array into[] = {vxp_array_1d(values, VXP_F32, 5),
                              vxp_array_2d(positions, VXP_F32, 5, 3)};
    vxp_top_options options = VXP_TOP_OPTIONS_INIT;
    options.k = 5;
    options.across = 1;
    ASSERT_OK(test_context(),
              vxp_top_peaks(test_context(), &input, &options, &into[0], &into[1], NULL));
    ck_assert_mem_eq(values, expected_values, sizeof values);
    ck_assert_mem_eq(positions, expected_positions, sizeof positions);
}

#define EXPECT_REFUSED(change, status, words)                                                      \
    do {                                                                                           \
        call wrong = right;                                                                        \
        wrong.change;                                                                              \
        EXPECT_ERROR(test_context(), make_call(test_context(), &wrong), status, words);            \
    } while (0)

static void bad_arguments_are_refused(void)
{
    const vxp_array maps = new_noise(1, VXP_F32, vxp_int3_of(2, 100, 100));
    const vxp_top_options defaults = VXP_TOP_OPTIONS_INIT;
    call right = place_call(NULL, &maps, &defaults, true);
    const vxp_status refused = VXP_ERROR_ARGUMENT;
    EXPECT_REFUSED(options.k = -1, refused, "k is -1");
    EXPECT_REFUSED(options.k = VXP_MAX_TOP_K + 1, VXP_ERROR_LIMIT, "k is 16385|16384");
    EXPECT_REFUSED(options.k = 2, refused, "values has shape (2,1)|(2,2)");
    EXPECT_REFUSED(options.axes = 0, refused, "axes is 0");
    EXPECT_REFUSED(options.axes = 4, refused, "axes is 4");
    EXPECT_REFUSED(options.across = -1, refused, "across is -1");
    EXPECT_REFUSED(options.across = 2, refused, "axes is 2|across is 2|only 3");
    EXPECT_REFUSED(options.across = INT64_MAX, refused, "across|only 3");
    EXPECT_REFUSED(options.radius.y = -1, refused, "radius is -1");
    EXPECT_REFUSED(options.threshold = NAN, refused, "threshold is NaN");
    EXPECT_REFUSED(options.refine = VXP_REFINE_GAUSSIAN, refused, "gaussian");
    EXPECT_REFUSED(options.size = 8, refused, "VXP_TOP_OPTIONS_INIT");
    EXPECT_REFUSED(maps.view.shape[2] = VXP_MAX_TOP_SIDE + 1, VXP_ERROR_LIMIT, "side|float32");
    EXPECT_REFUSED(maps.view = vxp_array_2d(maps.data, VXP_U8, 1 << 16, (1 << 15) + 1),
                   VXP_ERROR_LIMIT, "voxels|2147483648");
    EXPECT_REFUSED(values.view.type = VXP_I32, refused, "values has type int32|float32");
    EXPECT_REFUSED(positions.view.axes = 2, refused, "positions has shape (2,1)|(2,1,2)");
    EXPECT_REFUSED(values.view.data = right.maps.view.data, refused, "values overlaps maps");
    if (on_cuda()) {
        float on_host[2];
        EXPECT_REFUSED(values.view = vxp_array_2d(on_host, VXP_F32, 2, 1), refused, "values|GPU");
        EXPECT_REFUSED(workspace.view.shape[2]--, refused, "workspace has|needs");
        EXPECT_REFUSED(workspace.view.type = VXP_I8, refused, "workspace|uint8");
        EXPECT_REFUSED(workspace.view.data = right.maps.view.data, refused, "overlaps maps");
    }
    expect_unchanged("values", &right.values);
    expect_unchanged("positions", &right.positions);
    release_call(&right);
    free(maps.data);
}

/* Capture fails if the call allocates or waits. The graph outlives the context, and its other
 * calls. */
static void a_graph_replays_the_call(void)
{
#ifdef HAVE_CUDA
    const vxp_array early = new_noise(1, VXP_F32, vxp_int3_of(3, 150, 150));
    const vxp_array late = new_noise(2, VXP_F32, vxp_int3_of(3, 150, 150));
    vxp_top_options options = VXP_TOP_OPTIONS_INIT;
    options.k = 20;
    call placed = place_call(NULL, &early, &options, true);
    options.k = 3000;
    call other = place_call(NULL, &early, &options, false);
    vxp_context *context = NULL;
    void *stream = NULL, *graph = NULL;
    ck_assert_int_eq(vxp_context_create("auto", &context), VXP_OK);
    ck_assert_pstr_eq(create_stream(&stream), NULL);
    ASSERT_OK(context, vxp_context_set_stream(context, 0, stream));
    ck_assert_pstr_eq(begin_capture(stream), NULL);
    EXPECT_OK(context, make_call(context, &placed));
    ck_assert_pstr_eq(end_capture(stream, &graph), NULL);
    expect_unchanged("values", &placed.values);

    EXPECT_OK(context, make_call(context, &other));
    vxp_context_destroy(context);
    ASSERT_OK(test_context(), vxp_array_copy(test_context(), &late, &placed.maps.view));
    ck_assert_pstr_eq(replay_and_destroy(graph, stream), NULL);
    expect_places(&placed, &late);
    ck_assert_pstr_eq(destroy_stream(stream), NULL);
    release_call(&placed);
    release_call(&other);
    free(early.data);
    free(late.data);
#else
    skip_test("built without CUDA");
#endif
}

const test top_suite[] = {
    TEST(classes_share_the_places, ON_BACKENDS),
    TEST(bad_arguments_are_refused, ON_BACKENDS),
    TEST(small_maps, ON_ALL),
    TEST(maps_of_many_tiles, ON_ALL),
    TEST(ramps_and_flats_at_the_highest_k, ON_BACKENDS),
    TEST(a_graph_replays_the_call, ON_CUDA),
    END_OF_SUITE,
};
