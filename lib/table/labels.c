#include "table/labels.h"

#include <stdlib.h>

#include "runtime/context.h"

#define FIRST_ROOM 256

int vxp_compare_labels(const void *first, const void *second)
{
    const vxp_label *a = first, *b = second;
    if (a->item != b->item)
        return a->item < b->item ? -1 : 1;
    return (a->key > b->key) - (a->key < b->key);
}

void vxp_sort_labels(vxp_label_set *set)
{
    if (set->count == 0)
        return;
    qsort(set->each, (size_t)set->count, sizeof *set->each, vxp_compare_labels);
    int64_t last = 0;
    for (int64_t at = 1; at < set->count; at++)
        if (vxp_compare_labels(&set->each[last], &set->each[at]) != 0)
            set->each[++last] = set->each[at];
    set->count = last + 1;
}

/* Half of the room is left free, so that sorting is rare. */
static vxp_status make_room(vxp_error *error, vxp_label_set *set)
{
    vxp_sort_labels(set);
    const int64_t most = set->most > 0 ? set->most : INT64_MAX;
    if (set->count >= most / 2)
        return VXP_FAIL(error, VXP_ERROR_MEMORY,
                        "the memory limit holds %lld labels, and there are more: raise it",
                        (long long)most / 2);
    const int64_t room = vxp_min(vxp_max(2 * set->count, FIRST_ROOM), most);
    if (room <= set->room)
        return VXP_OK;
    vxp_label *grown = vxp_allocate_zeroed(error, room, sizeof *grown);
    if (grown == NULL)
        return VXP_ERROR_MEMORY;
    if (set->count > 0)
        memcpy(grown, set->each, (size_t)set->count * sizeof *grown);
    free(set->each);
    set->each = grown;
    set->room = room;
    return VXP_OK;
}

vxp_status vxp_add_label(vxp_error *error, vxp_label_set *set, vxp_label label)
{
    if (set->count == set->room)
        VXP_TRY(make_room(error, set));
    set->each[set->count++] = label;
    return VXP_OK;
}

int64_t vxp_find_label(const vxp_label_set *set, vxp_label label)
{
    const vxp_label *found = set->count == 0 ? NULL
                                             : bsearch(&label, set->each, (size_t)set->count,
                                                       sizeof label, vxp_compare_labels);
    return found != NULL ? found - set->each : -1;
}
