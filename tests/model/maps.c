#include "model/maps.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "model/element.h"
#include "model/patterns.h"
#include "model/search_case.h"

void copy_maps(const vxp_find_options *options, map_set *maps)
{
    *maps = (map_set){0};
    if (options->threshold_map != NULL)
        maps->of[VXP_MAP_THRESHOLD] = *options->threshold_map;
    if (options->labels != NULL)
        maps->of[VXP_MAP_LABELS] = *options->labels;
    for (int i = 0; i < options->sample_count; i++) {
        maps->of[VXP_MAP_SAMPLES + i] = *options->samples[i].array;
        maps->samples[i] =
            (vxp_named_array){options->samples[i].name, &maps->of[VXP_MAP_SAMPLES + i]};
    }
}

void use_maps(const map_set *maps, vxp_find_options *options)
{
    const vxp_array *thresholds = &maps->of[VXP_MAP_THRESHOLD], *labels = &maps->of[VXP_MAP_LABELS];
    options->threshold_map = thresholds->type != 0 ? thresholds : NULL;
    options->labels = labels->type != 0 ? labels : NULL;
    options->samples = options->sample_count > 0 ? maps->samples : NULL;
}

vxp_array draw_broadcast(generator *random, vxp_type type, const vxp_array *input)
{
    const int missing = draw_chance(random, 30) ? (int)draw_between(random, 0, input->axes - 1) : 0;
    int64_t shape[VXP_MAX_AXES];
    for (int axis = missing; axis < input->axes; axis++)
        shape[axis - missing] = draw_chance(random, 20) ? 1 : input->shape[axis];
    const vxp_array made = new_array(type, input->axes - missing, shape);
    describe_case("; %s ", vxp_type_name(type));
    describe_numbers(shape, made.axes);
    return made;
}

int64_t broadcast_index(const vxp_array *array, const vxp_array *input, int64_t index)
{
    int64_t own = 0, step = 1;
    for (int axis = array->axes - 1, given = input->axes - 1; axis >= 0; axis--, given--) {
        own += index % input->shape[given] % array->shape[axis] * step;
        step *= array->shape[axis];
        index /= input->shape[given];
    }
    return own;
}

/* At, or one step beside, the response at the same index or at another. */
static void draw_thresholds(generator *random, const vxp_array *response, const vxp_array *map)
{
    const int64_t count = element_count(response);
    const int64_t stretch = INT64_C(1) << draw_between(random, 0, 10);
    for (int64_t i = 0; count > 0 && i < element_count(map); i++) {
        const exact value = get_value(response, (i - i % stretch) % count);
        const uint64_t rank = rank_of_value(map->type, isnan(value) ? 0 : value);
        const int64_t step = draw_between(random, -(rank > 0), rank < highest_rank(map->type));
        set_element(map, i,
                    is_float_type(map->type) && draw_chance(random, 2)
                        ? nan_element(map->type, (uint64_t)i)
                        : element_of_rank(map->type, rank + (uint64_t)step));
    }
}

/* In boxes of any size, with few or many values from anywhere in the type's range. */
static void draw_labels(generator *random, const vxp_array *labels)
{
    const vxp_int3 shape = last_sides(labels, (int)smaller(labels->axes, 3));
    const int64_t side = INT64_C(1) << draw_between(random, 0, 7);
    const uint64_t values = UINT64_C(2) << draw_between(random, 0, 9);
    const uint64_t seed = (uint64_t)draw_between(random, 0, INT32_MAX);
    for (int64_t i = 0; i < element_count(labels); i++) {
        const vxp_int3 at = voxel_at(shape, i);
        const int64_t box =
            index_at(shape, vxp_int3_of(at.z / 2, at.y / side, (at.x + at.y) / side));
        const uint64_t number = scramble(seed + (uint64_t)box) % values;
        set_element(labels, i, number % 4 == 0 ? 0 : scramble(seed ^ number));
    }
}

void draw_maps(generator *random, const vxp_array *response, vxp_find_options *options,
               drawn_maps *drawn)
{
    static const char names[][2] = {"a", "b", "c", "d", "e", "f", "g", "h",
                                    "i", "j", "k", "l", "m", "n", "o", "p"};
    vxp_array *packed = drawn->packed.of;
    if (draw_chance(random, 50)) {
        packed[VXP_MAP_THRESHOLD] = draw_broadcast(
            random, draw_chance(random, 50) ? response->type : draw_type(random), response);
        draw_thresholds(random, response, &packed[VXP_MAP_THRESHOLD]);
    }
    if (draw_chance(random, 60)) {
        packed[VXP_MAP_LABELS] =
            draw_broadcast(random, (vxp_type)draw_between(random, VXP_U8, VXP_I64), response);
        draw_labels(random, &packed[VXP_MAP_LABELS]);
        if (draw_chance(random, 50))
            options->top_per_label = draw_between(random, 0, 4);
        describe_case(" of labels, top %lld", (long long)options->top_per_label);
    }
    options->sample_count = draw_chance(random, 3) ? VXP_MAX_SAMPLES : draw_between(random, 0, 2);
    for (int i = 0; i < options->sample_count; i++) {
        const int map = VXP_MAP_SAMPLES + i;
        packed[map] = draw_broadcast(random, draw_type(random), response);
        draw_voxels(random, &packed[map], false);
        drawn->packed.samples[i] = (vxp_named_array){names[i], &packed[map]};
        drawn->views.samples[i] = (vxp_named_array){names[i], &drawn->views.of[map]};
    }
    for (int map = 0; map < MOST_MAPS; map++)
        if (packed[map].type != 0) {
            drawn->placed[map] =
                place("map", &packed[map], draw_layout(random, &packed[map], AS_INPUT));
            drawn->views.of[map] = drawn->placed[map].view;
        }
    use_maps(&drawn->packed, options);
}

void release_maps(drawn_maps *drawn)
{
    for (int map = 0; map < MOST_MAPS; map++) {
        release_placement(&drawn->placed[map]);
        free(drawn->packed.of[map].data);
    }
}

static bool expect_column(const char *what, const result *found, const vxp_array *input,
                          vxp_named_array map)
{
    const vxp_array *column = column_of(found, map.name);
    if (column->type != map.array->type)
        return report_failure("%s: column %s has another type than its array", what, map.name);
    for (int64_t i = 0; i < found->count; i++) {
        const int64_t index =
            found->peaks[i].item * (element_count(input) / found->items) + found->peaks[i].index;
        if (get_element(column, i) !=
            get_element(map.array, broadcast_index(map.array, input, index)))
            return report_failure("%s: peak %lld has the wrong %s", what, (long long)i, map.name);
    }
    return true;
}

static int rising(const void *first, const void *second)
{
    const exact a = *(const exact *)first, b = *(const exact *)second;
    return (a > b) - (a < b);
}

/* Compares an item's counts, from `*row` on. `sorted` has room for its voxels. */
static bool has_counts(const result *found, const vxp_array *input, const vxp_array *labels,
                       int64_t item, exact *sorted, int64_t *row)
{
    const int64_t voxels = element_count(input) / found->items;
    const vxp_array *column = column_of(found, "label");
    for (int64_t i = 0; i < voxels; i++)
        sorted[i] = get_value(labels, broadcast_index(labels, input, item * voxels + i));
    qsort(sorted, (size_t)voxels, sizeof *sorted, rising);
    for (int64_t i = 0; i < voxels; i++) {
        if (sorted[i] == 0 || (i > 0 && sorted[i] == sorted[i - 1]))
            continue;
        vxp_label_count expected = {
            item, sorted[i] < 0 ? (uint64_t)(int64_t)sorted[i] : (uint64_t)sorted[i], 0};
        for (int64_t peak = 0; peak < found->count; peak++)
            expected.count +=
                found->peaks[peak].item == item && get_value(column, peak) == sorted[i];
        if (*row == found->labels ||
            memcmp(&found->counts[(*row)++], &expected, sizeof expected) != 0)
            return false;
    }
    return true;
}

bool expect_map_columns(const char *what, const result *found, const vxp_array *input,
                        const vxp_find_options *options)
{
    bool same = true;
    for (int i = 0; i < options->sample_count; i++)
        same &= expect_column(what, found, input, options->samples[i]);
    if (options->labels == NULL)
        return same;
    same &= expect_column(what, found, input, (vxp_named_array){"label", options->labels});
    exact *sorted = allocate(element_count(input), sizeof *sorted);
    int64_t row = 0;
    bool are_right = true;
    for (int64_t item = 0; are_right && item < found->items; item++)
        are_right = has_counts(found, input, options->labels, item, sorted, &row);
    free(sorted);
    if (!are_right || row != found->labels)
        return report_failure("%s: the counts for each label are wrong by row %lld", what,
                              (long long)row);
    return same;
}
