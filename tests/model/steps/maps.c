#include "model/maps.h"

#include <stdlib.h>

#include "model/steps/steps.h"

static exact map_at(const image *item, const vxp_array *map, int64_t index)
{
    return get_value(map, broadcast_index(map, item->input, item->first + index));
}

bool is_above_map(const image *item, int64_t index)
{
    const vxp_array *map = item->options->threshold_map;
    return map == NULL || item->values[index] > item->polarity * map_at(item, map, index);
}

void drop_unlabelled(const image *item, candidates *list)
{
    const vxp_array *labels = item->options->labels;
    int64_t kept = 0;
    for (int64_t i = 0; i < list->count; i++)
        if (labels == NULL || map_at(item, labels, list->each[i].index) != 0)
            list->each[kept++] = list->each[i];
    list->count = kept;
}

void keep_top_per_label(const image *item, candidates *list)
{
    exact *labels = allocate(list->count, sizeof *labels);
    int64_t kept = 0;
    for (int64_t i = 0; i < list->count; i++) {
        labels[kept] = map_at(item, item->options->labels, list->each[i].index);
        int64_t before = 0;
        for (int64_t other = 0; other < kept; other++)
            before += labels[other] == labels[kept];
        if (before < item->options->top_per_label)
            list->each[kept++] = list->each[i];
    }
    list->count = kept;
    free(labels);
}
