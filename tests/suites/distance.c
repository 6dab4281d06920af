/* min_distance, against the plain greedy rule. With a radius of 0 every voxel above 0 is a
 * candidate, so a case sets how crowded they are, on which the library's method depends. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "harness/harness.h"
#include "model/element.h"
#include "model/result.h"
#include "model/steps/steps.h"
#include "model/streamed.h"
#include "model/trial.h"

typedef struct scene {
    vxp_int3 shape;
    int64_t items;
    vxp_array packed; /* a batch of uint16_t */
    vxp_find_options options;
} scene;

static int64_t item_voxels(const scene *of)
{
    return of->shape.z * of->shape.y * of->shape.x;
}

static scene new_scene(int64_t items, vxp_int3 shape)
{
    scene made = {shape, items,
                  new_array(VXP_U16, 4, (const int64_t[]){items, shape.z, shape.y, shape.x}),
                  VXP_FIND_OPTIONS_INIT};
    made.options.batch = 1;
    made.options.radius = vxp_int3_all(0);
    made.options.threshold = 0;
    return made;
}

static bool is_near(const vxp_find_options *options, vxp_int3 a, vxp_int3 b)
{
    const double lengths[] = {(double)llabs(a.z - b.z) * options->spacing.z,
                              (double)llabs(a.y - b.y) * options->spacing.y,
                              (double)llabs(a.x - b.x) * options->spacing.x};
    const double limit = options->min_distance * (1 - 0x1p-40);
    if (lengths[0] >= limit || lengths[1] >= limit || lengths[2] >= limit)
        return false;
    const double longest = fmax(lengths[0], fmax(lengths[1], lengths[2]));
    double sum = 0;
    for (int axis = 0; axis < 3 && longest > 0; axis++)
        sum += pow(lengths[axis] / longest, options->norm);
    return longest * pow(sum, 1 / options->norm) < limit;
}

static result search(const scene *of)
{
    const vxp_find_options *options = &of->options;
    describe_case("%" PRId64 " items of (%" PRId64 ",%" PRId64 ",%" PRId64
                  "), spacing (%.17g,%.17g,%.17g), min_distance %.17g, norm %g, top %" PRId64,
                  of->items, of->shape.z, of->shape.y, of->shape.x, options->spacing.z,
                  options->spacing.y, options->spacing.x, options->min_distance, options->norm,
                  options->top);
    return search_for_result(test_context(), &of->packed, options);
}

/* The search without a distance or a top, which other suites vouch for. */
static result candidates_of(const scene *of)
{
    scene plain = *of;
    plain.options.min_distance = 0;
    plain.options.top = INT64_MAX;
    return search(&plain);
}

/* Thins the list out, and returns how many peaks were too near. */
static int64_t keep_greedily(const vxp_find_options *options, result *list)
{
    int64_t kept = 0;
    int64_t item_start = 0;
    int64_t dropped = 0;
    for (int64_t i = 0; i < list->count; i++) {
        const vxp_peak peak = list->peaks[i];
        if (peak.item != list->peaks[item_start].item)
            item_start = kept;
        if (kept - item_start == options->top)
            continue;
        bool near = false;
        for (int64_t k = item_start; k < kept && !near; k++)
            near = is_near(options, peak.voxel, list->peaks[k].voxel);
        if (near)
            dropped++;
        else
            list->peaks[kept++] = peak;
    }
    list->count = kept;
    return dropped;
}

static void expect_greedy(const scene *of)
{
    result found = search(of);
    const int64_t dropped = found.dropped[VXP_STEP_DISTANCE];
    result expected = candidates_of(of);
    const int64_t too_near = keep_greedily(&of->options, &expected);
    if (expect_same_result("kept apart", &found, &expected) && dropped != too_near)
        report_failure("%" PRId64 " were too near, not %" PRId64, too_near, dropped);
    release_result(&found);
    release_result(&expected);
}

/* A number from 1 to `most`, each order of magnitude being as likely. */
static int64_t draw_size(generator *random, int64_t most)
{
    return llround(pow((double)most, draw_fraction(random)));
}

/* About so many voxels, shared out at random among the axes. */
static vxp_int3 draw_sides(generator *random, int64_t voxels)
{
    static const double shares[] = {0, 0.2, 1, 1, 1};
    double weights[3];
    for (int axis = 0; axis < 3; axis++)
        weights[axis] = DRAW_FROM(random, shares);
    weights[draw_between(random, 0, 2)] = 1;
    const double unit = pow((double)voxels, 1 / (weights[0] + weights[1] + weights[2]));
    return vxp_int3_of(llround(pow(unit, weights[0])), llround(pow(unit, weights[1])),
                       llround(pow(unit, weights[2])));
}

/* Few levels make ties, and one makes a plateau. */
static void scatter(generator *random, const scene *over, int64_t count)
{
    static const int64_t levels[] = {1, 3, UINT16_MAX, UINT16_MAX};
    const int64_t highest = DRAW_FROM(random, levels);
    const int64_t voxels = over->items * item_voxels(over);
    uint16_t *values = over->packed.data;
    for (int64_t i = 0; i < smaller(count, voxels); i++) {
        const int64_t index = count >= voxels ? i : draw_between(random, 0, voxels - 1);
        values[index] = (uint16_t)draw_between(random, 1, highest);
    }
}

static double draw_spacing(generator *random)
{
    static const double spacings[] = {1, 1, 1, 1, 0.1, 0.35, 2, 3, 40, 1e-3};
    return DRAW_FROM(random, spacings);
}

/* Half of the distances are those between two voxels, give or take a rounding. */
static void draw_metric(generator *random, scene *of, int64_t longest)
{
    static const double norms[] = {1, 2, 2, 2, INFINITY, 1.5, 3, 50};
    vxp_find_options *options = &of->options;
    options->norm = DRAW_FROM(random, norms);
    options->spacing.z = draw_spacing(random);
    options->spacing.y = draw_spacing(random);
    options->spacing.x = draw_spacing(random);
    const double x = (double)draw_size(random, longest) * options->spacing.x;
    const double y = (double)draw_between(random, 0, 4) * options->spacing.y;
    options->min_distance =
        isinf(options->norm)
            ? fmax(x, y)
            : pow(pow(x, options->norm) + pow(y, options->norm), 1 / options->norm);
    if (draw_chance(random, 50))
        options->min_distance *= 0.5 + draw_fraction(random);
}

static void make_extreme(generator *random, vxp_find_options *options)
{
    static const double scales[] = {1, 1, 1e-300, 1e300};
    static const double distances[] = {1e-300, 1e300, INFINITY};
    static const double norms[] = {1 + 0x1p-50, 1000, 1e300};
    const double scale = DRAW_FROM(random, scales);
    double *lengths[] = {&options->spacing.z, &options->spacing.y, &options->spacing.x,
                         &options->min_distance};
    for (int i = 0; i < COUNT_OF(lengths); i++)
        *lengths[i] *= draw_chance(random, 80) ? scale : DRAW_FROM(random, scales);
    if (draw_chance(random, 20))
        options->min_distance = DRAW_FROM(random, distances);
    if (draw_chance(random, 50))
        options->norm = DRAW_FROM(random, norms);
}

static void try_scenes(int64_t count, int64_t most_voxels, int64_t most_candidates)
{
    for (cases run = random_cases(count); next_case(&run);) {
        generator *random = &run.random;
        const int64_t items = draw_chance(random, 60) ? 1 : draw_size(random, 100);
        const int64_t voxels = draw_between(random, 1, most_voxels / items);
        scene drawn = new_scene(items, draw_sides(random, voxels));
        scatter(random, &drawn, most_candidates / draw_size(random, 100));
        draw_metric(random, &drawn, 150);
        if (draw_chance(random, 25))
            make_extreme(random, &drawn.options);
        if (draw_chance(random, 25))
            drawn.options.top = draw_size(random, 100);
        expect_greedy(&drawn);
        free(drawn.packed.data);
    }
}

static void crowded(void)
{
    try_scenes(400, 2000, 4000);
}

static void scattered(void)
{
    try_scenes(150, 400000, 3000);
}

/* Long enough for threads to share a cover, by planes and by rows. */
static void crowded_and_long(void)
{
    for (cases run = random_cases(4); next_case(&run);) {
        const bool flat = draw_chance(&run.random, 50);
        scene drawn = new_scene(1, flat ? vxp_int3_of(1, 300, 290) : vxp_int3_of(40, 30, 70));
        scatter(&run.random, &drawn, 60000);
        drawn.options.min_distance = flat ? 9 : 6;
        expect_greedy(&drawn);
        free(drawn.packed.data);
    }
}

/* Long lists, of which `top` leaves most of each item unread. */
static void top_of_long_items(void)
{
    for (cases run = random_cases(20); next_case(&run);) {
        generator *random = &run.random;
        const int64_t items = draw_size(random, 60);
        scene drawn = new_scene(items, draw_sides(random, 200000 / items));
        scatter(random, &drawn, draw_between(random, 50000, 250000));
        draw_metric(random, &drawn, 30);
        drawn.options.top = draw_size(random, 20);
        expect_greedy(&drawn);
        free(drawn.packed.data);
    }
}

/* On a ramp each candidate waits for the one before, which no number of rounds would settle. Noise
 * on it makes chains of every length. */
static void long_chains(void)
{
    for (cases run = random_cases(12); next_case(&run);) {
        generator *random = &run.random;
        const int64_t items = draw_size(random, 3);
        scene drawn = new_scene(items, draw_sides(random, 12000 / items));
        const int64_t noise = draw_size(random, 3000) - 1;
        for (int64_t i = 0; i < items * item_voxels(&drawn); i++)
            ((uint16_t *)drawn.packed.data)[i] = (uint16_t)(1 + i + draw_between(random, 0, noise));
        drawn.options.min_distance = (double)draw_between(random, 3, 12);
        if (draw_chance(random, 40))
            drawn.options.top = draw_size(random, 1000);
        expect_greedy(&drawn);
        free(drawn.packed.data);
    }
}

static void ask_for_no_window(generator *random, vxp_find_options *options)
{
    if (draw_chance(random, 60))
        options->threshold = options->relative = options->snr = VXP_UNSET;
    options->radius = vxp_int3_all(0);
    options->footprint = NULL;
    options->refine = VXP_REFINE_NONE;
    options->prominence = VXP_UNSET;
    options->min_distance = (double)draw_between(random, 2, 12);
    options->top = draw_chance(random, 30) ? INT64_MAX : draw_size(random, 300);
}

/* Only the voxels that reach a cutoff are listed, yet every count must be that of them all. */
static void cutoffs_of_any_input(void)
{
    try_random_cases(120, (recipe){.least_voxels = 300,
                                   .most_voxels = 40000,
                                   .intricate = true,
                                   .adjust = ask_for_no_window});
    try_random_cases(6, (recipe){.least_voxels = 100000,
                                 .most_voxels = 400000,
                                 .intricate = true,
                                 .adjust = ask_for_no_window});
}

/* The limit holds the voxels, but a ninth of them as candidates. */
static void cutoffs_through_a_reader(void)
{
    source from = noise_source(VXP_U16, 40, 64, 64);
    vxp_find_options options = VXP_FIND_OPTIONS_INIT;
    options.radius = vxp_int3_all(0);
    options.border = vxp_int3_all(1);
    options.refine = VXP_REFINE_PARABOLA;
    for (options.batch = 0; options.batch <= 1; options.batch++) {
        options.threshold = VXP_UNSET;
        options.min_distance = 6;
        options.top = 20;
        EXPECT_OK(test_context(), read_from(&from, 4 * MIB, &options));
        EXPECT_OK(test_context(), read_in_parallel(&from, 4 * MIB, &options));
        /* Reads are now shortened to what the limit has room for. */
        options.top = INT64_MAX;
        options.min_distance = 4;
        EXPECT_OK(test_context(), read_from(&from, 4 * MIB, &options));
        /* With less room, cutoffs give up, and tiles take over. */
        options.threshold = 990;
        for (int64_t limit = MIB; limit < 4 * MIB; limit += MIB / 4)
            EXPECT_OK(test_context(), read_from(&from, limit, &options));
    }
    free(from.voxels.data);
}

static bool is_stronger(const scene *of, int64_t a, int64_t b)
{
    const uint16_t *values = of->packed.data;
    return values[a] > values[b] || (values[a] == values[b] && a < b);
}

/* Marks the weaker voxels near a peak, in a scene of one item whose spacings are 1 or more. */
static void mark_beaten(const scene *of, const vxp_peak *peak, bool *beaten)
{
    const vxp_int3 reach = vxp_int3_all((int64_t)of->options.min_distance);
    for (tour on = start_tour(of->shape, peak->voxel, reach); tour_on(&on);)
        if (((const uint16_t *)of->packed.data)[on.index] > 0 && !beaten[on.index])
            beaten[on.index] =
                is_stronger(of, peak->index, on.index) && is_near(&of->options, peak->voxel, on.at);
}

/* Only the greedy result has both properties, and they can be checked on lists of any length. */
static void expect_apart_and_complete(const scene *of)
{
    result found = search(of);
    bool *settled = allocate(item_voxels(of), sizeof *settled);
    for (int64_t i = 0; i < found.count; i++)
        mark_beaten(of, &found.peaks[i], settled);
    int64_t crowding = 0;
    for (int64_t i = 0; i < found.count; i++) {
        crowding += settled[found.peaks[i].index];
        settled[found.peaks[i].index] = true;
    }
    int64_t lost = 0;
    for (int64_t index = 0; index < item_voxels(of); index++)
        lost += ((const uint16_t *)of->packed.data)[index] > 0 && !settled[index];
    if (crowding != 0 || lost != 0)
        report_failure("%" PRId64 " kept near a stronger peak, and %" PRId64 " dropped near none",
                       crowding, lost);
    free(settled);
    release_result(&found);
}

static void long_lists_are_apart_and_complete(void)
{
    for (cases run = random_cases(12); next_case(&run);) {
        generator *random = &run.random;
        const bool sparse = draw_chance(random, 40);
        scene drawn = new_scene(1, draw_sides(random, sparse ? 8000000 : 300000));
        scatter(random, &drawn, sparse ? 5000 : draw_between(random, 50000, 400000));
        drawn.options.spacing.z = 1 + draw_fraction(random);
        drawn.options.min_distance = (double)draw_between(random, 2, 8);
        drawn.options.norm = (double)draw_between(random, 1, 3);
        expect_apart_and_complete(&drawn);
        free(drawn.packed.data);
    }
}

/* So many threads take rounds on the CPU too, and then leave it these chains. */
static void chains_on_many_threads(void)
{
    scene ramp = new_scene(1, vxp_int3_of(1, 2, 30000));
    for (int64_t i = 0; i < item_voxels(&ramp); i++)
        ((uint16_t *)ramp.packed.data)[i] = (uint16_t)(1 + i / 3);
    ramp.options.min_distance = 2.5;
    ASSERT_OK(test_context(), vxp_context_set_threads(test_context(), 16));
    expect_apart_and_complete(&ramp);
    free(ramp.packed.data);
}

/* Two candidates, 0.3 and 0.4 apart on two axes, which no double is. */
static void exactly_apart_is_kept(void)
{
    static const struct {
        double norm, apart;
    } norms[] = {{1, 0.7}, {2, 0.5}, {1000, 0.4}, {INFINITY, 0.4}};
    scene pair = new_scene(1, vxp_int3_of(1, 4, 5));
    uint16_t *values = pair.packed.data;
    values[0] = values[item_voxels(&pair) - 1] = 1;
    pair.options.spacing = vxp_double3_of(1, 0.1, 0.1);
    for (int i = 0; i < COUNT_OF(norms); i++)
        for (int bit = 39; bit <= 41; bit += 2) {
            begin_case();
            pair.options.norm = norms[i].norm;
            pair.options.min_distance = norms[i].apart * (1 + ldexp(1, -bit));
            result found = search(&pair);
            ck_assert_int_eq(found.count, bit < 40 ? 1 : 2);
            release_result(&found);
        }
    free(values);
}

const test distance_suite[] = {
    TEST(exactly_apart_is_kept, ON_ALL),
    TEST(crowded, ON_ALL),
    TEST(scattered, ON_ALL),
    TEST(crowded_and_long, ON_ALL),
    TEST(top_of_long_items, ON_ALL),
    TEST(long_chains, ON_ALL),
    TEST(chains_on_many_threads, ON_PORTABLE),
    TEST(cutoffs_of_any_input, ON_ALL),
    TEST(cutoffs_through_a_reader, ON_ALL),
    TEST(long_lists_are_apart_and_complete, ON_ALL),
    END_OF_SUITE,
};
