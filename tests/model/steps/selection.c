#include <math.h>
#include <stdlib.h>

#include "model/steps/steps.h"

static int by_index(const void *first, const void *second)
{
    return ((const candidate *)first)->index < ((const candidate *)second)->index ? -1 : 1;
}

static int strongest_first(const void *first, const void *second)
{
    const exact a = ((const candidate *)first)->value;
    const exact b = ((const candidate *)second)->value;
    return a == b ? by_index(first, second) : a > b ? -1 : 1;
}

void sort_candidates(vxp_order order, const candidates *list)
{
    qsort(list->each, (size_t)list->count, sizeof *list->each,
          order == VXP_ORDER_VALUE ? strongest_first : by_index);
}

static bool is_in_border(int64_t at, int64_t side, int64_t border)
{
    return side > 1 && (at < border || side - 1 - at < border);
}

void drop_border(const image *item, candidates *list)
{
    const vxp_int3 border = item->options->border;
    int64_t kept = 0;
    for (int64_t i = 0; i < list->count; i++) {
        const vxp_int3 at = voxel_at(item->shape, list->each[i].index);
        if (!is_in_border(at.z, item->shape.z, border.z) &&
            !is_in_border(at.y, item->shape.y, border.y) &&
            !is_in_border(at.x, item->shape.x, border.x))
            list->each[kept++] = list->each[i];
    }
    list->count = kept;
}

static bool is_near(const vxp_find_options *options, vxp_int3 a, vxp_int3 b)
{
    const double z = (double)llabs(a.z - b.z) * options->spacing.z;
    const double y = (double)llabs(a.y - b.y) * options->spacing.y;
    const double x = (double)llabs(a.x - b.x) * options->spacing.x;
    const double p = options->norm;
    const double distance =
        isinf(p) ? fmax(z, fmax(y, x)) : pow(pow(z, p) + pow(y, p) + pow(x, p), 1 / p);
    return distance < options->min_distance * (1 - 0x1p-40);
}

/* No voxel outside this box can be too near. */
static vxp_int3 reach_of_distance(const image *item)
{
    const double distance = item->options->min_distance;
    const vxp_double3 spacing = item->options->spacing;
    return vxp_int3_of((int64_t)fmin(distance / spacing.z, (double)item->shape.z),
                       (int64_t)fmin(distance / spacing.y, (double)item->shape.y),
                       (int64_t)fmin(distance / spacing.x, (double)item->shape.x));
}

int64_t keep_apart(const image *item, int64_t top, candidates *list)
{
    const vxp_int3 reach = reach_of_distance(item);
    bool *waiting = allocate(item->count, sizeof *waiting);
    for (int64_t i = 0; i < list->count; i++)
        waiting[list->each[i].index] = true;
    int64_t kept = 0;
    int64_t taken = 0;
    for (; taken < list->count && kept < top; taken++) {
        const candidate peak = list->each[taken];
        if (!waiting[peak.index])
            continue;
        list->each[kept++] = peak;
        waiting[peak.index] = false;
        const vxp_int3 at = voxel_at(item->shape, peak.index);
        for (tour on = start_tour(item->shape, at, reach); tour_on(&on);)
            if (waiting[on.index] && is_near(item->options, at, on.at))
                waiting[on.index] = false;
    }
    free(waiting);
    list->count = kept;
    return taken - kept;
}
