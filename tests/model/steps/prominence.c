/* A flood by levels. The water falls from one value to the next, and where two islands meet, the
 * lower of their tops has found higher ground. */
#include <stdlib.h>

#include "model/steps/steps.h"

typedef struct spot {
    exact value;
    int64_t index;
} spot;

typedef struct flood {
    const image *item;
    candidates *list;
    int64_t *places;  /* of each voxel in the list, or -1 */
    int64_t *islands; /* for each voxel, a higher one of its island; itself at the top; or -1 */
} flood;

static int highest_first(const void *first, const void *second)
{
    const exact a = ((const spot *)first)->value, b = ((const spot *)second)->value;
    return (a < b) - (a > b);
}

static int64_t top_of(const flood *all, int64_t voxel)
{
    for (; all->islands[voxel] != voxel; voxel = all->islands[voxel])
        all->islands[voxel] = all->islands[all->islands[voxel]];
    return voxel;
}

/* Among equal voxels only peaks count, and of those the later. */
static bool is_higher(const flood *all, int64_t a, int64_t b)
{
    if (all->item->values[a] != all->item->values[b])
        return all->item->values[a] > all->item->values[b];
    return all->places[a] >= 0 && (all->places[b] < 0 || a > b);
}

static void descend(const flood *all, int64_t top, exact water)
{
    const exact value = all->item->values[top];
    if (all->places[top] >= 0)
        all->list->each[all->places[top]].prominence = value == water ? 0
                                                       : is_float_type(all->item->input->type)
                                                           ? (double)value - (double)water
                                                           : (double)(value - water);
}

static void come_up(const flood *all, spot voxel)
{
    const vxp_int3 shape = all->item->shape;
    all->islands[voxel.index] = voxel.index;
    for (tour near = start_tour(shape, voxel_at(shape, voxel.index), vxp_int3_all(1));
         tour_on(&near);) {
        if (all->islands[near.index] < 0)
            continue;
        const int64_t own = top_of(all, voxel.index), other = top_of(all, near.index);
        const int64_t higher = is_higher(all, own, other) ? own : other;
        all->islands[own] = all->islands[other] = higher;
        descend(all, own, voxel.value);
        descend(all, other, voxel.value);
    }
}

void drop_by_prominence(const image *item, candidates *list)
{
    if (item->options->prominence == VXP_UNSET)
        return;
    const flood all = {item, list, allocate(item->count, sizeof(int64_t)),
                       allocate(item->count, sizeof(int64_t))};
    spot *present = allocate(item->count, sizeof *present);
    int64_t count = 0;
    for (int64_t i = 0; i < item->count; i++) {
        all.places[i] = all.islands[i] = -1;
        if (item->present[i])
            present[count++] = (spot){item->values[i], i};
    }
    for (int64_t i = 0; i < list->count; i++)
        all.places[list->each[i].index] = i;
    qsort(present, (size_t)count, sizeof *present, highest_first);
    for (int64_t i = 0; i < count; i++)
        come_up(&all, present[i]);
    int64_t kept = 0;
    for (int64_t i = 0; i < list->count; i++)
        if (list->each[i].prominence >= item->options->prominence)
            list->each[kept++] = list->each[i];
    list->count = kept;
    free(present);
    free(all.places);
    free(all.islands);
}
