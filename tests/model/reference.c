#include "model/reference.h"

#include <math.h>
#include <stdlib.h>

#include "model/maps.h"
#include "model/reference_blobs.h"
#include "model/response.h"
#include "model/steps/steps.h"

static void load_item(image *item, const response *searched, int64_t number)
{
    const vxp_array *input = &searched->voxels;
    const vxp_array *mask = item->options->mask;
    const int64_t first = number * item->count;
    item->input = input;
    item->first = first;
    item->admitted = 0;
    for (int64_t i = 0; i < item->count; i++) {
        const bool admitted =
            mask == NULL || get_element(mask, broadcast_index(mask, input, first + i)) != 0;
        item->values[i] = item->polarity * get_value(input, first + i);
        item->present[i] = admitted && !isnan(item->values[i]) &&
                           !(searched->is_blank != NULL && searched->is_blank[first + i]);
        item->admitted += admitted;
    }
}

static void adopt_if_near(double *own, double reported, double slack)
{
    if (fabs(*own - reported) <= slack)
        *own = reported;
}

/* The suite `noise` checks what tiles add to an item's numbers. It can only raise the threshold,
 * and where the noise varies it is not the one to search with. */
static exact adopt_tiles(const image *item, int64_t number, const result *like, result *all)
{
    const exact own = item->polarity * all->thresholds[number];
    if (!(item->polarity * like->thresholds[number] < own))
        all->thresholds[number] = like->thresholds[number];
    if (item->snr == NULL)
        return item->polarity * all->thresholds[number];
    all->medians[number] = like->medians[number];
    all->noises[number] = like->noises[number];
    all->lowest_noises[number] = like->lowest_noises[number];
    all->highest_noises[number] = like->highest_noises[number];
    return own;
}

/* Reports an item's statistics, and returns the threshold to search with. */
static exact settle_threshold(const image *item, int64_t number, const result *like, result *all)
{
    const level found = level_of(item, number < like->items ? like->noises[number] : NAN);
    all->thresholds[number] = (double)(item->polarity * found.threshold);
    all->medians[number] = item->polarity * found.median;
    all->noises[number] = all->lowest_noises[number] = all->highest_noises[number] = found.noise;
    if (item->snr != NULL)
        return adopt_tiles(item, number, like, all);
    if (number >= like->items || item->options->snr == VXP_UNSET || !isfinite(found.noise))
        return found.threshold;
    adopt_if_near(&all->noises[number], like->noises[number], 1e-12 * found.noise);
    adopt_if_near(&all->thresholds[number], like->thresholds[number], found.slack);
    all->lowest_noises[number] = all->highest_noises[number] = all->noises[number];
    return item->options->noise == VXP_NOISE_AUTO && item->options->snr > 0
               ? adopt_tiles(item, number, like, all)
               : item->polarity * all->thresholds[number];
}

static void add_peak(const image *item, int64_t number, const candidate *found, const result *like,
                     result *all)
{
    vxp_double3 position = refined_position(item, found);
    if (like->peaks != NULL && all->count < like->count &&
        item->options->refine == VXP_REFINE_CENTROID) {
        const vxp_double3 reported = like->peaks[all->count].position;
        adopt_if_near(&position.z, reported.z, 1e-9);
        adopt_if_near(&position.y, reported.y, 1e-9);
        adopt_if_near(&position.x, reported.x, 1e-9);
    }
    if (all->prominences != NULL)
        all->prominences[all->count] = found->prominence;
    all->peaks[all->count++] = (vxp_peak){number, found->index, voxel_at(item->shape, found->index),
                                          position, (double)(item->polarity * found->value)};
}

static void search_item(image *item, int64_t number, const result *like, result *all)
{
    const vxp_find_options *options = item->options;
    const exact threshold = settle_threshold(item, number, like, all);
    candidates list = find_candidates(item, threshold);
    int64_t passed = list.count;
    if (options->ties == VXP_TIES_CENTER || options->ties == VXP_TIES_MERGE)
        merge_plateaus(item, &list);
    if (options->ties == VXP_TIES_MERGE)
        drop_equal_rivals(item, &list);
    drop_under_local_thresholds(item, &list);
    if (options->ties == VXP_TIES_MERGE || options->threshold_map != NULL || item->snr != NULL)
        passed = list.count;
    const int64_t merged = list.count;
    drop_border(item, &list);
    const int64_t any_label = list.count;
    drop_unlabelled(item, &list);
    const int64_t labelled = list.count;
    drop_by_prominence(item, &list);
    const int64_t inside = list.count;
    const bool by_label = options->top_per_label != INT64_MAX && options->top > 0;
    if (options->order == VXP_ORDER_VALUE || options->min_distance > 0 || by_label ||
        options->top < inside)
        sort_candidates(VXP_ORDER_VALUE, &list);
    const int64_t too_near = keep_apart(item, by_label ? INT64_MAX : options->top, &list);
    const int64_t apart = list.count;
    if (by_label)
        keep_top_per_label(item, &list);
    const int64_t too_many = apart - list.count;
    list.count = smaller(list.count, options->top);
    if (options->order == VXP_ORDER_INDEX)
        sort_candidates(VXP_ORDER_INDEX, &list);

    for (int64_t i = 0; i < list.count; i++)
        add_peak(item, number, &list.each[i], like, all);
    all->found += passed;
    all->dropped[VXP_STEP_PLATEAU] += passed - merged;
    all->dropped[VXP_STEP_BORDER] += merged - any_label;
    all->dropped[VXP_STEP_LABELS] += any_label - labelled;
    all->dropped[VXP_STEP_PROMINENCE] += labelled - inside;
    all->dropped[VXP_STEP_TOP_PER_LABEL] += too_many;
    all->dropped[VXP_STEP_DISTANCE] += too_near;
    all->dropped[VXP_STEP_TOP] += inside - too_near - too_many - list.count;
    free(list.each);
}

/* The order of a sum is the library's to choose. So where the mean deviation, its threshold or a
 * centroid in `like` differs only by rounding, the result has that number. */
static result find_like(const response *searched, const double *snr,
                        const vxp_find_options *options, const result *like)
{
    const vxp_array *input = &searched->voxels;
    image item = {.options = options, .polarity = options->minima ? -1 : 1};
    item.axes = input->axes - (options->batch != 0);
    item.shape = last_sides(input, item.axes);
    item.count = item.shape.z * item.shape.y * item.shape.x;
    item.values = allocate(item.count, sizeof *item.values);
    item.present = allocate(item.count, sizeof *item.present);
    measure_window(&item);

    result all = new_result(options->batch ? input->shape[0] : 1, element_count(input));
    if (options->prominence != VXP_UNSET)
        all.prominences = allocate(element_count(input), sizeof *all.prominences);
    for (int64_t number = 0; number < all.items; number++) {
        load_item(&item, searched, number);
        item.snr = snr != NULL ? snr + number * item.count : NULL;
        all.blanks[number] = searched->blanks != NULL ? searched->blanks[number] : NAN;
        search_item(&item, number, like, &all);
    }
    free(item.values);
    free(item.present);
    return all;
}

result reference_find(const vxp_array *input, const vxp_find_options *options)
{
    return find_like(&(response){.voxels = *input}, NULL, options, &(result){0});
}

bool expect_reference(const char *what, const result *found, const vxp_array *input,
                      const vxp_find_options *options)
{
    if (options->max_sigma != VXP_UNSET)
        return expect_reference_blobs(what, found, input, options);
    response searched = new_response(input, options);
    double *snr = has_local_noise(options) ? new_snr_map(input, options) : NULL;
    result expected = find_like(&searched, snr, options, found);
    const bool same = expect_same_account(what, found, &expected) &&
                      expect_map_columns(what, found, &searched.voxels, options);
    free(snr);
    release_response(&searched);
    release_result(&expected);
    return same;
}

vxp_array reference_dense(const vxp_array *input, const result *found)
{
    const vxp_array dense = new_array(input->type, input->axes, input->shape);
    for (int64_t i = 0; i < found->count; i++)
        set_element(&dense, found->peaks[i].index, get_element(input, found->peaks[i].index));
    return dense;
}
