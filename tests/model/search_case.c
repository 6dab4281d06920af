#include "model/search_case.h"

#include <math.h>
#include <stdlib.h>

#include "model/element.h"
#include "model/further_options.h"
#include "model/patterns.h"
#include "model/reference.h"
#include "model/response.h"

vxp_type draw_type(generator *random)
{
    static const vxp_type commonest[] = {VXP_U8, VXP_U16, VXP_F32};
    return draw_chance(random, 30) ? DRAW_FROM(random, commonest)
                                   : (vxp_type)draw_between(random, VXP_U8, VXP_F64);
}

static int64_t draw_side(generator *random, int64_t most)
{
    static const int64_t tiles[] = {4, 16, 32, 64, 128};
    static const int64_t beside[] = {-1, 0, 0, 1};
    const int64_t kind = draw_between(random, 0, 19);
    const int64_t tile = DRAW_FROM(random, tiles);
    if (kind < 3)
        return kind == 0 ? 1 : draw_between(random, 1, smaller(most, 7));
    if (kind < 8 || tile > most)
        return draw_between(random, 1, most);
    const int64_t multiple = tile * draw_between(random, 1, most / tile);
    return multiple + DRAW_FROM(random, beside);
}

void draw_shape(generator *random, int64_t voxels, int axes, int64_t *shape)
{
    /* One axis takes what the others leave: mostly the first, and sometimes a very long row. */
    const int filler = draw_chance(random, 70) ? 0 : (int)draw_between(random, 0, axes - 1);
    const double even = pow((double)voxels, 1.0 / axes);
    for (int axis = axes - 1; axis >= 0; axis--) {
        if (axis == filler)
            continue;
        const double most = even * (axis == axes - 1 ? 5 : 1.3);
        shape[axis] = draw_side(random, smaller((int64_t)most, voxels));
        voxels = larger(voxels / shape[axis], 1);
    }
    shape[filler] = voxels > 64 && draw_chance(random, 40) ? voxels / 16 * 16 : voxels;
}

static vxp_array draw_blank_input(generator *random, const recipe *wanted, bool batch)
{
    static const int item_axes[] = {1, 2, 2, 3, 3, 3, 3};
    const vxp_type type = wanted->type != 0 ? wanted->type : draw_type(random);
    if (wanted->axes != 0)
        return new_array(type, wanted->axes, wanted->shape);
    /* Evenly over the orders of magnitude. */
    const double range = (double)wanted->most_voxels / (double)wanted->least_voxels;
    const double voxels = (double)wanted->least_voxels * pow(range, draw_fraction(random));
    const int axes = DRAW_FROM(random, item_axes);
    int64_t shape[4] = {1};
    if (batch)
        shape[0] = draw_between(random, 1, draw_chance(random, 80) ? 5 : 70);
    draw_shape(random, larger((int64_t)voxels / shape[0], 1), axes, shape + batch);
    if (voxels < 100 && draw_chance(random, 5))
        shape[draw_between(random, 0, axes + batch - 1)] = 0;
    return new_array(type, axes + batch, shape);
}

static int64_t draw_reach(generator *random)
{
    static const int64_t common[] = {0, 1, 1, 1, 2, 2, 3, 4, 5, 8};
    static const int64_t vast[] = {64, 200, 5000, INT32_MAX, INT64_C(1) << 32, INT64_MAX};
    const int64_t kind = draw_between(random, 0, 19);
    if (kind == 0)
        return DRAW_FROM(random, vast);
    return kind < 6 ? draw_between(random, 3, 40) : DRAW_FROM(random, common);
}

static vxp_int3 draw_radius(generator *random)
{
    vxp_int3 radius = vxp_int3_all(draw_reach(random));
    if (draw_chance(random, 40))
        radius.z = draw_reach(random);
    if (draw_chance(random, 25))
        radius.y = draw_reach(random);
    return radius;
}

/* The strongest of some voxels: the more there are, the fewer voxels pass it. */
static double draw_voxel_value(generator *random, const vxp_array *input, int polarity)
{
    const int64_t count = element_count(input);
    const int64_t samples = smaller(INT64_C(1) << draw_between(random, 0, 13), count / 4 + 1);
    exact best = -INFINITY;
    for (int64_t i = 0; i < samples && count > 0; i++)
        best = fmaxl(best, polarity * get_value(input, draw_between(random, 0, count - 1)));
    return (double)(polarity * best);
}

static double draw_threshold(generator *random, const vxp_array *input, bool minima)
{
    const int polarity = minima ? -1 : 1;
    const vxp_type type = input->type;
    const double weakest =
        (double)element_value(type, element_of_rank(type, minima ? highest_rank(type) : 0));
    const double value = draw_voxel_value(random, input, polarity);
    const double rare[] = {polarity * (double)INFINITY,
                           weakest,
                           weakest - polarity * 0.5,
                           0.0,
                           -0.0,
                           0x1p63,
                           0x1p64,
                           -0x1p63,
                           1e300,
                           -1e300,
                           0x1p-1074,
                           -0x1p-1074};
    const double near[] = {value, value, nextafter(value, -INFINITY), nextafter(value, INFINITY),
                           value - polarity * 0.5};
    const int64_t kind = draw_between(random, 0, 9);
    if (kind < 4)
        return kind < 2 ? VXP_UNSET : -polarity * (double)INFINITY;
    return kind == 4 ? DRAW_FROM(random, rare) : DRAW_FROM(random, near);
}

static double window_voxels(vxp_int3 radius, vxp_int3 shape)
{
    return fmin(2 * (double)radius.z + 1, (double)shape.z) *
           fmin(2 * (double)radius.y + 1, (double)shape.y) *
           fmin(2 * (double)radius.x + 1, (double)shape.x);
}

/* Where ties pass, each voxel of a plateau costs the reference a whole window. The peaks of a small
 * window bound how many those are, and the radius shrinks until they can be afforded. */
static void limit_radius(const vxp_array *input, vxp_find_options *options)
{
    const vxp_int3 shape = last_sides(input, input->axes - options->batch);
    vxp_int3 *radius = &options->radius;
    if (options->ties == VXP_TIES_LAST || options->ties == VXP_TIES_NONE ||
        options->footprint != NULL ||
        window_voxels(*radius, shape) * (double)element_count(input) <= REFERENCE_BUDGET)
        return;
    vxp_find_options small = *options;
    small.radius = vxp_int3_of(radius->z > 0, radius->y > 0, radius->x > 0);
    small.ties = VXP_TIES_ALL;
    small.snr = has_local_noise(options) ? -INFINITY : options->snr;
    small.border = vxp_int3_all(INT64_MAX);
    result bound = reference_find(input, &small);
    while (window_voxels(*radius, shape) * (double)bound.found > REFERENCE_BUDGET &&
           larger(radius->z, larger(radius->y, radius->x)) > 1)
        *radius = vxp_int3_of(radius->z - radius->z / 2, radius->y - radius->y / 2,
                              radius->x - radius->x / 2);
    release_result(&bound);
}

/* The options that only a list has, apart from those that shape the input. */
static void draw_list_options(generator *random, const recipe *wanted, search_case *drawn)
{
    vxp_find_options *options = &drawn->options;
    options->ties = (vxp_ties)draw_between(random, VXP_TIES_LAST, VXP_TIES_NONE);
    options->order = (vxp_order)draw_between(random, VXP_ORDER_VALUE, VXP_ORDER_INDEX);
    if (draw_chance(random, 25) || wanted->masked) {
        const int shared = options->batch && draw_chance(random, 50);
        const vxp_type type = draw_chance(random, 80) ? VXP_U8 : VXP_I8;
        drawn->mask = wanted->with_maps ? draw_broadcast(random, type, &drawn->input)
                                        : new_array(type, drawn->input.axes - shared,
                                                    drawn->input.shape + shared);
        draw_mask(random, &drawn->mask);
        drawn->placed_mask =
            place("mask", &drawn->mask, draw_layout(random, &drawn->mask, AS_INPUT));
        options->mask = &drawn->mask;
    }
}

static void describe_options(const vxp_find_options *options)
{
    static const char *const ties[] = {"last", "all", "none", "center", "merge"};
    describe_case("; radius ");
    describe_numbers((const int64_t[]){options->radius.z, options->radius.y, options->radius.x}, 3);
    if (options->threshold != VXP_UNSET)
        describe_case(", threshold %.17g", options->threshold);
    describe_case(", ties %s, by %s%s%s", ties[options->ties],
                  options->order == VXP_ORDER_VALUE ? "value" : "index",
                  options->minima ? ", minima" : "", options->batch ? ", batch" : "");
    describe_further_options(options);
}

void draw_search_case(generator *random, const recipe *wanted, search_case *drawn)
{
    *drawn = (search_case){.options = VXP_FIND_OPTIONS_INIT};
    vxp_find_options *options = &drawn->options;
    vxp_array *input = &drawn->input;
    options->ties = VXP_TIES_LAST; /* the dense search's */
    options->minima = !wanted->dense && draw_chance(random, 30);
    options->batch =
        wanted->batch || (wanted->axes == 0 && !wanted->dense && draw_chance(random, 20));

    *input = draw_blank_input(random, wanted, options->batch);
    describe_case("%s ", vxp_type_name(input->type));
    describe_numbers(input->shape, input->axes);
    draw_voxels(random, input, options->minima);

    const bool further = !wanted->dense && (draw_chance(random, 50) || wanted->intricate);
    if (further)
        draw_filter(random, options);
    if (options->filter != VXP_FILTER_NONE)
        make_filterable(input);
    drawn->placed_input = place("input", input, draw_layout(random, input, AS_INPUT));
    response searched = new_response(input, options);
    options->radius = draw_radius(random);
    options->threshold = draw_threshold(random, &searched.voxels, options->minima);
    if (!wanted->dense)
        draw_list_options(random, wanted, drawn);
    if (further)
        draw_further_options(random, wanted, drawn);
    if (wanted->with_maps)
        draw_maps(random, &searched.voxels, options, &drawn->maps);
    limit_radius(&searched.voxels, options);
    release_response(&searched);
    describe_options(options);

    drawn->placed_options = *options;
    use_maps(&drawn->maps.views, &drawn->placed_options);
    if (options->mask != NULL)
        drawn->placed_options.mask = &drawn->placed_mask.view;
    if (options->footprint != NULL)
        drawn->placed_options.footprint = &drawn->placed_footprint.view;
}

void release_search_case(search_case *drawn)
{
    release_placement(&drawn->placed_input);
    release_placement(&drawn->placed_mask);
    release_maps(&drawn->maps);
    release_placement(&drawn->placed_footprint);
    free(drawn->input.data);
    free(drawn->mask.data);
    free(drawn->footprint.data);
}
