/* It holds the responses of all scales at once. Each scale's candidates are those of a search with
 * that sigma alone, which the other tests check. All that follows is by brute force. */
#include "model/reference_blobs.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "model/maps.h"
#include "model/response.h"
#include "model/steps/steps.h"

typedef struct scale {
    vxp_find_options options;
    response searched;
    result alone;
} scale;

typedef struct stack {
    const vxp_find_options *options;
    image item; /* with no values; `first` says which item it is */
    scale scales[VXP_MAX_SCALES];
    int count, axes;
    vxp_double3 least; /* in voxels */
    double most, step;
} stack;

typedef struct blob {
    bool is_there;
    double strength, sigma, snr;
    vxp_peak peak;
} blob;

static vxp_double3 sigma_at(const stack *all, int number)
{
    const bool is_last = number > 0 && number == all->count - 1;
    const double factor = is_last ? all->most / all->least.x : (float)exp(all->step * number);
    return vxp_double3_of(all->least.z * factor, all->least.y * factor,
                          is_last ? all->most : all->least.x * factor);
}

static void open_stack(const vxp_array *input, const vxp_find_options *options, stack *all)
{
    image *item = &all->item;
    *item = (image){.options = options, .input = input, .polarity = options->minima ? -1 : 1};
    item->axes = input->axes - (options->batch != 0);
    item->shape = last_sides(input, item->axes);
    item->count = item->shape.z * item->shape.y * item->shape.x;
    measure_window(item);
    all->options = options;
    all->least = vxp_double3_of(item->axes > 2 ? options->sigma.z / options->spacing.z : 0,
                                item->axes > 1 ? options->sigma.y / options->spacing.y : 0,
                                options->sigma.x / options->spacing.x);
    all->most = options->max_sigma / options->spacing.x;
    all->axes = (int)larger((all->least.z > 0 && item->shape.z > 1) +
                                (all->least.y > 0 && item->shape.y > 1) + (item->shape.x > 1),
                            1);
    const double octaves = log2(all->most / all->least.x);
    all->count = 1 + (int)ceil(octaves * (double)options->scales_per_octave - 1e-6);
    all->step = all->count > 1 ? octaves * log(2) / (all->count - 1) : 0;
    for (int number = 0; number < all->count; number++) {
        const vxp_find_options defaults = VXP_FIND_OPTIONS_INIT;
        vxp_find_options *own = &all->scales[number].options;
        *own = *options;
        own->sigma = sigma_at(all, number);
        own->spacing = defaults.spacing;
        own->max_sigma = own->relative = VXP_UNSET;
        own->scales_per_octave = defaults.scales_per_octave;
        own->overlap = defaults.overlap;
        own->border = defaults.border;
        own->labels = NULL;
        own->min_distance = 0;
        own->top = own->top_per_label = INT64_MAX;
        all->scales[number].searched = new_response(input, own);
    }
}

/* NaN where the voxel is absent. */
static double strength_at(const stack *all, int number, int64_t index)
{
    const vxp_array *mask = all->options->mask;
    index += all->item.first;
    if (mask != NULL && get_element(mask, broadcast_index(mask, all->item.input, index)) == 0)
        return NAN;
    return (double)all->item.polarity *
           ((const float *)all->scales[number].searched.voxels.data)[index];
}

/* The threshold that `threshold` and `relative` come to, for the item. */
static double joint_threshold(const stack *all)
{
    const vxp_find_options *options = all->options;
    const int polarity = all->item.polarity;
    if (options->relative == VXP_UNSET)
        return options->threshold == VXP_UNSET && options->snr == VXP_UNSET &&
                       options->threshold_map == NULL
                   ? 0
                   : options->threshold;
    double low = NAN, high = NAN;
    for (int number = 0; number < all->count; number++)
        for (int64_t index = 0; index < all->item.count; index++) {
            low = fmin(low, strength_at(all, number, index));
            high = fmax(high, strength_at(all, number, index));
        }
    const double share = low + options->relative * (high - low);
    if (isnan(share) || options->threshold == VXP_UNSET)
        return polarity * share;
    return polarity * fmax(share, polarity * options->threshold);
}

static bool stands(const stack *all, int number, const vxp_peak *peak)
{
    const double own = strength_at(all, number, peak->index);
    for (tour on = start_tour(all->item.shape, peak->voxel, all->item.reach); tour_on(&on);)
        if ((on.index == peak->index || in_window(&all->item, peak->voxel, on.at)) &&
            ((number > 0 && strength_at(all, number - 1, on.index) > own) ||
             (number + 1 < all->count && strength_at(all, number + 1, on.index) >= own)))
            return false;
    return true;
}

/* The square of the parabola's move along an axis, in units of the first sigma. */
static double off_centre(const stack *all, int number, int64_t index, int64_t side, int64_t stride,
                         double sigma)
{
    const int64_t at = index / stride % side;
    if (sigma == 0 || at == 0 || at == side - 1)
        return 0;
    const double a = strength_at(all, number, index - stride);
    const double c = strength_at(all, number, index + stride);
    const double curvature = a - 2 * strength_at(all, number, index) + c;
    return curvature < 0 ? pow(fmin(fabs(0.5 * (a - c) / curvature), 0.5) / sigma, 2) : 0;
}

static double log_ratio(const stack *all, int number, int other, int64_t index)
{
    const double own = strength_at(all, number, index);
    return own > 0 ? log(fmax(strength_at(all, other, index) / own, 0x1p-10)) : 0;
}

static double size_of(const stack *all, int number, int64_t index)
{
    if (all->count == 1)
        return all->least.x;
    double at = number, slope = 0;
    if (number == 0 || number == all->count - 1) {
        const int side = number == 0 ? 1 : -1;
        at += 0.5 * side;
        slope = side * log_ratio(all, number, number + side, index) / all->step;
        slope = fmax(-all->axes, fmin(slope, 1.99));
    } else {
        const double a = log_ratio(all, number, number - 1, index);
        const double c = log_ratio(all, number, number + 1, index);
        at += a + c < 0 ? 0.5 * (a - c) / (a + c) : 0;
    }
    const vxp_int3 shape = all->item.shape;
    const double off = off_centre(all, number, index, shape.z, shape.y * shape.x, all->least.z) +
                       off_centre(all, number, index, shape.y, shape.x, all->least.y) +
                       off_centre(all, number, index, shape.x, 1, all->least.x);
    const double seen = exp(2 * all->step * at) * (all->axes + slope) / (2 - slope) *
                        (all->options->filter == VXP_FILTER_DOG ? 1.6 : 1);
    return fmin(all->least.x * sqrt(fmax(seen - off / all->axes, 1)), all->most);
}

/* The share of the ball of radius r that is in the larger one. */
static double lens(int axes, double r, double large, double d)
{
    if (d >= r + large || d <= large - r)
        return d <= large - r;
    if (axes == 1)
        return (r + (large - d)) / (2 * r);
    if (axes == 3)
        return pow(r + large - d, 2) * (d * d + 2 * d * (r + large) - 3 * pow(large - r, 2)) /
               (16 * d * pow(r, 3));
    const double own = acos(fmax(-1, fmin((d * d + r * r - large * large) / (2 * d * r), 1)));
    const double other = acos(fmin((d * d + large * large - r * r) / (2 * d * large), 1));
    return (r * r * own + large * large * other - d * r * sin(own)) / (acos(-1) * r * r);
}

static double apart_along(int64_t voxels, double sigma, const stack *all)
{
    return voxels == 0 ? 0 : (double)voxels * all->least.x / sigma;
}

static bool overlap(const stack *all, const blob *a, const blob *b)
{
    const vxp_int3 from = a->peak.voxel, to = b->peak.voxel;
    const double apart = hypot(hypot(apart_along(from.z - to.z, all->least.z, all),
                                     apart_along(from.y - to.y, all->least.y, all)),
                               (double)(from.x - to.x));
    return lens(all->axes, fmin(a->sigma, b->sigma), fmax(a->sigma, b->sigma),
                apart / sqrt(all->axes)) > all->options->overlap;
}

/* Puts a scale's blobs in the item at their voxels, and returns how many there are. */
static int64_t add_scale(const stack *all, int number, int64_t item, blob *blobs, result *expected)
{
    const result *alone = &all->scales[number].alone;
    int64_t added = 0;
    for (int64_t i = 0; i < alone->count; i++) {
        const vxp_peak *peak = &alone->peaks[i];
        if (peak->item != item || !stands(all, number, peak))
            continue;
        candidates one = {&(candidate){.index = peak->index}, 1};
        drop_border(&all->item, &one);
        const bool is_inside = one.count == 1;
        drop_unlabelled(&all->item, &one);
        expected->found++;
        if (one.count == 0) {
            expected->dropped[is_inside ? VXP_STEP_LABELS : VXP_STEP_BORDER]++;
            continue;
        }
        added++;
        const double strength = all->item.polarity * peak->value;
        const double *snr = all->options->snr != VXP_UNSET ? column_of(alone, "snr")->data : NULL;
        if (!blobs[peak->index].is_there || strength >= blobs[peak->index].strength)
            blobs[peak->index] = (blob){true, strength, size_of(all, number, peak->index),
                                        snr != NULL ? snr[i] : 0, *peak};
    }
    return added;
}

static void drop_overlapping(const stack *all, const blob *blobs, candidates *list)
{
    int64_t kept = 0;
    for (int64_t i = 0; i < list->count; i++) {
        int64_t rival = 0;
        while (rival < kept &&
               !overlap(all, &blobs[list->each[i].index], &blobs[list->each[rival].index]))
            rival++;
        if (rival == kept)
            list->each[kept++] = list->each[i];
    }
    list->count = kept;
}

/* `added` counts the blobs that have lost their voxel to a stronger one too. */
static candidates select_from(const stack *all, const blob *blobs, int64_t added, int64_t *dropped)
{
    const vxp_find_options *options = all->options;
    candidates list = {allocate(all->item.count, sizeof(candidate)), 0};
    for (int64_t index = 0; index < all->item.count && options->top > 0; index++)
        if (blobs[index].is_there)
            list.each[list.count++] = (candidate){.value = blobs[index].strength, .index = index};
    sort_candidates(VXP_ORDER_VALUE, &list);
    drop_overlapping(all, blobs, &list);
    const int64_t distinct = list.count;
    const bool by_label = options->top_per_label != INT64_MAX;
    const int64_t too_near = keep_apart(&all->item, by_label ? INT64_MAX : options->top, &list);
    const int64_t apart = list.count;
    if (by_label)
        keep_top_per_label(&all->item, &list);
    const int64_t too_many = apart - list.count;
    list.count = smaller(list.count, options->top);
    dropped[options->top > 0 ? VXP_STEP_OVERLAP : VXP_STEP_TOP] += added - distinct;
    dropped[VXP_STEP_DISTANCE] += too_near;
    dropped[VXP_STEP_TOP_PER_LABEL] += too_many;
    dropped[VXP_STEP_TOP] += distinct - too_near - too_many - list.count;
    if (options->order == VXP_ORDER_INDEX)
        sort_candidates(VXP_ORDER_INDEX, &list);
    return list;
}

/* Searches each scale with the threshold of an item. With `relative`, each item has its own. */
static void search_scales(stack *all, bool counts_plateaus, result *expected)
{
    const double threshold = joint_threshold(all);
    for (scale *own = all->scales; own < all->scales + all->count; own++) {
        own->options.threshold = isnan(threshold) ? all->options->threshold : threshold;
        own->options.relative = isnan(threshold) ? all->options->relative : VXP_UNSET;
        release_result(&own->alone);
        own->alone = search_for_result(cpu_context(), all->item.input, &own->options);
        const int64_t merged = counts_plateaus ? own->alone.dropped[VXP_STEP_PLATEAU] : 0;
        expected->dropped[VXP_STEP_PLATEAU] += merged;
        expected->found += merged;
    }
}

static void add_item(stack *all, int64_t item, result *expected, blob *listed)
{
    const result *first = &all->scales[0].alone;
    expected->thresholds[item] = first->thresholds[item];
    expected->medians[item] = first->medians[item];
    expected->noises[item] = first->noises[item];
    expected->lowest_noises[item] = first->lowest_noises[item];
    expected->highest_noises[item] = first->highest_noises[item];
    expected->blanks[item] = first->blanks[item];
    blob *blobs = allocate(all->item.count, sizeof *blobs);
    int64_t added = 0;
    for (int number = 0; number < all->count; number++)
        added += add_scale(all, number, item, blobs, expected);
    const candidates list = select_from(all, blobs, added, expected->dropped);
    for (int64_t i = 0; i < list.count; i++) {
        listed[expected->count] = blobs[list.each[i].index];
        expected->peaks[expected->count++] = blobs[list.each[i].index].peak;
    }
    free(list.each);
    free(blobs);
}

static bool expect_columns(const char *what, const stack *all, const result *found,
                           const blob *listed)
{
    const char *const names[] = {"sigma_x", "sigma_y", "sigma_z", "snr"};
    const double least[] = {all->least.x, all->least.y, all->least.z};
    for (int column = 0; column < COUNT_OF(names); column++) {
        if (column < 3 ? column >= all->item.axes : all->options->snr == VXP_UNSET)
            continue;
        const double *numbers = column_of(found, names[column])->data;
        for (int64_t i = 0; i < found->count; i++) {
            const double right =
                column < 3 ? listed[i].sigma * least[column] / least[0] : listed[i].snr;
            if (numbers[i] != right && !(column < 3 && fabs(numbers[i] - right) < 1e-9 * right)) {
                report_failure("%s: %s of blob %lld is %.17g, not %.17g", what, names[column],
                               (long long)i, numbers[i], right);
                return false;
            }
        }
    }
    return true;
}

bool expect_reference_blobs(const char *what, const result *found, const vxp_array *input,
                            const vxp_find_options *options)
{
    stack *all = allocate(1, sizeof *all);
    open_stack(input, options, all);
    result expected = new_result(options->batch ? input->shape[0] : 1, element_count(input));
    blob *listed = allocate(element_count(input), sizeof *listed);
    const bool is_shared = options->relative == VXP_UNSET || expected.items == 1;
    for (int64_t item = 0; item < expected.items; item++) {
        all->item.first = item * all->item.count;
        if (item == 0 || !is_shared)
            search_scales(all, is_shared, &expected);
        add_item(all, item, &expected, listed);
    }
    /* Those searches do not tell in which item they merged. */
    if (!is_shared) {
        expected.dropped[VXP_STEP_PLATEAU] = found->dropped[VXP_STEP_PLATEAU];
        expected.found += found->dropped[VXP_STEP_PLATEAU];
    }
    const bool same = expect_same_account(what, found, &expected) &&
                      expect_columns(what, all, found, listed) &&
                      expect_map_columns(what, found, input, options);
    for (int number = 0; number < all->count; number++) {
        release_response(&all->scales[number].searched);
        release_result(&all->scales[number].alone);
    }
    release_result(&expected);
    free(listed);
    free(all);
    return same;
}
