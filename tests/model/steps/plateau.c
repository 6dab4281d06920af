#include <stdlib.h>

#include "model/steps/steps.h"

typedef enum standing {
    FAILED,
    PASSED,
    GROUPED
} standing;

typedef struct group {
    int64_t *members;
    int64_t count;
    vxp_int3 sum;
    bool touches_a_failure;
} group;

static void add_member(const image *item, int64_t index, uint8_t *standings, group *whole)
{
    const vxp_int3 at = voxel_at(item->shape, index);
    standings[index] = GROUPED;
    whole->members[whole->count++] = index;
    whole->sum = vxp_int3_of(whole->sum.z + at.z, whole->sum.y + at.y, whole->sum.x + at.x);
}

static void flood(const image *item, uint8_t *standings, group *whole)
{
    for (int64_t next = 0; next < whole->count; next++) {
        const int64_t member = whole->members[next];
        for (tour on = start_tour(item->shape, voxel_at(item->shape, member), item->extends);
             tour_on(&on);) {
            if (!item->present[on.index] || item->values[on.index] != item->values[member])
                continue;
            whole->touches_a_failure |= standings[on.index] == FAILED;
            if (standings[on.index] == PASSED)
                add_member(item, on.index, standings, whole);
        }
    }
}

/* (a - mean)^2 - (b - mean)^2, times the count, which makes it a whole number. */
static exact lead_of(int64_t a, int64_t b, int64_t sum, int64_t count)
{
    return (exact)(a - b) * (exact)(count * (a + b) - 2 * sum);
}

static candidate centre_of(const image *item, const group *whole)
{
    const vxp_int3 sum = whole->sum;
    const int64_t count = whole->count;
    int64_t nearest = whole->members[0];
    for (int64_t i = 1; i < count; i++) {
        const vxp_int3 a = voxel_at(item->shape, whole->members[i]);
        const vxp_int3 b = voxel_at(item->shape, nearest);
        const exact farther = lead_of(a.z, b.z, sum.z, count) + lead_of(a.y, b.y, sum.y, count) +
                              lead_of(a.x, b.x, sum.x, count);
        if (farther < 0 || (farther == 0 && whole->members[i] < nearest))
            nearest = whole->members[i];
    }
    const double n = (double)count;
    const vxp_int3 centre = voxel_at(item->shape, nearest);
    vxp_int3 thick = {0, 0, 0};
    for (int64_t i = 0; i < count; i++) {
        const vxp_int3 at = voxel_at(item->shape, whole->members[i]);
        thick = vxp_int3_of(thick.z || at.z != centre.z, thick.y || at.y != centre.y,
                            thick.x || at.x != centre.x);
    }
    return (candidate){item->values[nearest], nearest, thick,
                       vxp_double3_of((double)sum.z / n, (double)sum.y / n, (double)sum.x / n), 0};
}

void merge_plateaus(const image *item, candidates *list)
{
    uint8_t *standings = allocate(item->count, sizeof *standings);
    int64_t *members = allocate(list->count, sizeof *members);
    for (int64_t i = 0; i < list->count; i++)
        standings[list->each[i].index] = PASSED;
    int64_t kept = 0;
    for (int64_t i = 0; i < list->count; i++) {
        if (standings[list->each[i].index] == GROUPED)
            continue;
        group whole = {.members = members};
        add_member(item, list->each[i].index, standings, &whole);
        flood(item, standings, &whole);
        if (!whole.touches_a_failure)
            list->each[kept++] = centre_of(item, &whole);
    }
    list->count = kept;
    free(members);
    free(standings);
}

static bool has_later_equal(const image *item, const bool *is_peak, int64_t index)
{
    const vxp_int3 at = voxel_at(item->shape, index);
    for (tour on = start_tour(item->shape, at, item->reach); tour_on(&on);)
        if (on.index > index && is_peak[on.index] &&
            item->values[on.index] == item->values[index] && in_window(item, at, on.at))
            return true;
    return false;
}

void drop_equal_rivals(const image *item, candidates *list)
{
    bool *is_peak = allocate(item->count, sizeof *is_peak);
    for (int64_t i = 0; i < list->count; i++)
        is_peak[list->each[i].index] = true;
    int64_t kept = 0;
    for (int64_t i = 0; i < list->count; i++)
        if (!has_later_equal(item, is_peak, list->each[i].index))
            list->each[kept++] = list->each[i];
    list->count = kept;
    free(is_peak);
}
