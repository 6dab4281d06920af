#include "model/reference.h"

#include <math.h>
#include <stdlib.h>

#include "harness/harness.h"
#include "model/element.h"

/* One item. For minima its values are negated, so that higher is always stronger. */
typedef struct image {
    const vxp_find_options *options;
    vxp_int3 shape;
    int64_t count;
    int sense; /* 1, or -1 for minima */
    exact *values;
    bool *present;
} image;

typedef struct candidate {
    exact value;
    int64_t index;
} candidate;

static void load_item(image *item, const vxp_array *input, int64_t number)
{
    const vxp_array *mask = item->options->mask;
    const int64_t first = number * item->count;
    const int64_t mask_first = mask != NULL && mask->axes == input->axes ? first : 0;
    for (int64_t i = 0; i < item->count; i++) {
        item->values[i] = item->sense * get_value(input, first + i);
        item->present[i] =
            !isnan(item->values[i]) && (mask == NULL || get_element(mask, mask_first + i) != 0);
    }
}

static exact threshold_of(const image *item)
{
    if (item->options->threshold != VXP_UNSET)
        return item->sense * (exact)item->options->threshold;
    exact lowest = NAN;
    for (int64_t i = 0; i < item->count; i++)
        if (item->present[i] && !(item->values[i] >= lowest))
            lowest = item->values[i];
    return lowest;
}

static bool beats(const image *item, int64_t rival, int64_t index)
{
    if (rival == index || !item->present[rival])
        return false;
    if (item->values[rival] != item->values[index])
        return item->values[rival] > item->values[index];
    return item->options->ties == VXP_TIES_NONE ||
           (item->options->ties == VXP_TIES_LAST && rival > index);
}

/* Looks at the part of the window that is within `reach` on every axis. */
static bool is_beaten_within(const image *item, int64_t index, int64_t reach)
{
    const vxp_int3 shape = item->shape;
    const vxp_int3 at = voxel_at(shape, index);
    const int64_t rz = smaller(item->options->radius.z, reach);
    const int64_t ry = smaller(item->options->radius.y, reach);
    const int64_t rx = smaller(item->options->radius.x, reach);
    for (int64_t z = smaller(at.z + rz, shape.z - 1); z >= larger(at.z - rz, 0); z--)
        for (int64_t y = smaller(at.y + ry, shape.y - 1); y >= larger(at.y - ry, 0); y--)
            for (int64_t x = smaller(at.x + rx, shape.x - 1); x >= larger(at.x - rx, 0); x--)
                if (beats(item, index_at(shape, vxp_int3_of(z, y, x)), index))
                    return true;
    return false;
}

/* The last look, at the whole window, decides. The nearer ones before it only save time. */
static bool is_beaten(const image *item, int64_t index)
{
    const vxp_int3 radius = item->options->radius;
    const int64_t widest = smaller(larger(radius.z, larger(radius.y, radius.x)), item->count);
    for (int64_t reach = 1; reach < widest; reach *= 3)
        if (is_beaten_within(item, index, reach))
            return true;
    return is_beaten_within(item, index, item->count);
}

/* Fills `found` in index order, and returns how many there are. */
static int64_t find_candidates(const image *item, exact threshold, candidate *found)
{
    bool *passes = allocate(item->count, sizeof *passes);
#pragma omp parallel for schedule(dynamic, 4096) if (item->count > 50000)
    for (int64_t i = 0; i < item->count; i++)
        passes[i] = item->present[i] && item->values[i] > threshold && !is_beaten(item, i);
    int64_t count = 0;
    for (int64_t i = 0; i < item->count; i++)
        if (passes[i])
            found[count++] = (candidate){item->values[i], i};
    free(passes);
    return count;
}

static int strongest_first(const void *first, const void *second)
{
    const candidate *a = first;
    const candidate *b = second;
    if (a->value != b->value)
        return a->value > b->value ? -1 : 1;
    return a->index < b->index ? -1 : 1;
}

static vxp_peak peak_of(const image *item, int64_t number, const candidate *found)
{
    const vxp_int3 at = voxel_at(item->shape, found->index);
    return (vxp_peak){.item = number,
                      .index = found->index,
                      .voxel = at,
                      .position = {(double)at.z, (double)at.y, (double)at.x},
                      .value = (double)(item->sense * found->value)};
}

static void search_item(const image *item, int64_t number, result *all)
{
    const exact threshold = threshold_of(item);
    all->thresholds[number] = (double)(item->sense * threshold);
    candidate *found = allocate(item->count, sizeof *found);
    const int64_t count = find_candidates(item, threshold, found);
    if (item->options->order == VXP_ORDER_VALUE)
        qsort(found, (size_t)count, sizeof *found, strongest_first);
    for (int64_t i = 0; i < count; i++)
        all->peaks[all->count++] = peak_of(item, number, &found[i]);
    free(found);
}

result reference_find(const vxp_array *input, const vxp_find_options *options)
{
    image item = {.options = options, .sense = options->minima ? -1 : 1};
    item.shape = last_sides(input, input->axes - (options->batch != 0));
    item.count = item.shape.z * item.shape.y * item.shape.x;
    item.values = allocate(item.count, sizeof *item.values);
    item.present = allocate(item.count, sizeof *item.present);

    result all = {.items = options->batch ? input->shape[0] : 1};
    all.peaks = allocate(element_count(input), sizeof *all.peaks);
    all.thresholds = allocate(all.items, sizeof *all.thresholds);
    for (int64_t number = 0; number < all.items; number++) {
        load_item(&item, input, number);
        search_item(&item, number, &all);
    }
    free(item.values);
    free(item.present);
    return all;
}

vxp_array reference_dense(const vxp_array *input, const result *found)
{
    const vxp_array dense = new_array(input->type, input->axes, input->shape);
    for (int64_t i = 0; i < found->count; i++)
        set_element(&dense, found->peaks[i].index, get_element(input, found->peaks[i].index));
    return dense;
}
