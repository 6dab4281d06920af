#include <stdlib.h>

#include "model/steps/steps.h"

static vxp_int3 least_of(vxp_int3 a, vxp_int3 b)
{
    return vxp_int3_of(smaller(a.z, b.z), smaller(a.y, b.y), smaller(a.x, b.x));
}

void measure_window(image *item)
{
    const vxp_array *footprint = item->options->footprint;
    vxp_int3 radius = item->options->radius;
    item->extends =
        vxp_int3_of(item->axes >= 3 && radius.z > 0, item->axes >= 2 && radius.y > 0, radius.x > 0);
    if (footprint != NULL) {
        const vxp_int3 sides = last_sides(footprint, item->axes);
        radius = vxp_int3_of(sides.z / 2, sides.y / 2, sides.x / 2);
        item->extends = vxp_int3_all(0);
        for (tour on = start_tour(sides, radius, radius); tour_on(&on);) {
            const bool member = get_element(footprint, on.index) != 0;
            item->extends.z |= member && on.at.z != radius.z;
            item->extends.y |= member && on.at.y != radius.y;
            item->extends.x |= member && on.at.x != radius.x;
        }
    }
    item->reach = least_of(
        vxp_int3_of(item->extends.z ? radius.z : 0, item->extends.y ? radius.y : 0, radius.x),
        item->shape);
}

bool in_window(const image *item, vxp_int3 centre, vxp_int3 other)
{
    const vxp_array *footprint = item->options->footprint;
    if (footprint == NULL)
        return true;
    const vxp_int3 sides = last_sides(footprint, item->axes);
    const vxp_int3 at = {sides.z / 2 + other.z - centre.z, sides.y / 2 + other.y - centre.y,
                         sides.x / 2 + other.x - centre.x};
    return get_element(footprint, index_at(sides, at)) != 0;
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
    const vxp_int3 at = voxel_at(item->shape, index);
    for (tour on = start_tour(item->shape, at, least_of(item->reach, vxp_int3_all(reach)));
         tour_on(&on);)
        if (beats(item, on.index, index) && in_window(item, at, on.at))
            return true;
    return false;
}

/* The last look, at the whole window, decides. The nearer ones before it only save time. */
static bool is_beaten(const image *item, int64_t index)
{
    const int64_t widest = larger(item->reach.z, larger(item->reach.y, item->reach.x));
    for (int64_t reach = 1; reach < widest; reach *= 3)
        if (is_beaten_within(item, index, reach))
            return true;
    return is_beaten_within(item, index, widest);
}

static bool passes_at_its_place(const image *item, int64_t index)
{
    return is_above_map(item, index) &&
           (item->snr == NULL || item->snr[index] > item->options->snr);
}

void drop_under_local_thresholds(const image *item, candidates *list)
{
    int64_t kept = 0;
    for (int64_t i = 0; i < list->count; i++)
        if (passes_at_its_place(item, list->each[i].index))
            list->each[kept++] = list->each[i];
    list->count = kept;
}

candidates find_candidates(const image *item, exact threshold)
{
    bool *passes = allocate(item->count, sizeof *passes);
#pragma omp parallel for schedule(dynamic, 4096) if (item->count > 50000)
    for (int64_t i = 0; i < item->count; i++)
        passes[i] = item->present[i] && item->values[i] > threshold && !is_beaten(item, i);
    candidates found = {allocate(item->count, sizeof(candidate)), 0};
    for (int64_t i = 0; i < item->count; i++)
        if (passes[i])
            found.each[found.count++] = (candidate){
                item->values[i], i, {0, 0, 0}, position_at(voxel_at(item->shape, i)), 0};
    free(passes);
    return found;
}
