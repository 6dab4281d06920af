/* No step looks past its item, and lists come item by item. So a batch can be cut into groups of
 * items, each an ordinary search, whose lists are put end to end.
 *
 * With a filter that pays twice. No response of the whole batch is stored. And if the items are
 * small, each thread takes groups of its own, whose voxels and response stay in its cache from the
 * filter to the last column. */
#include "groups.h"

#include <stdlib.h>

#include "blocks/in_place.h"
#include "os/cancel.h"
#include "os/float_mode.h"
#include "os/threads.h"
#include "runtime/helpers.h"
#include "runtime/view.h"
#include "search/blobs/join.h"
#include "table/peaks.h"

/* In a group for one thread. Fewer would fit a nearer cache, but each search has a fixed cost. */
#define CACHED_VOXELS (INT64_C(1) << 19)
#define GROUPS_PER_THREAD 4

typedef struct grouping {
    int64_t items, count; /* in each group but the last; of the groups */
    int helpers;          /* threads with groups of their own; 0 if all share each */
} grouping;

static grouping groups_of(const vxp_request *request, int64_t voxels, int helpers)
{
    const int64_t items = vxp_max(voxels / vxp_voxel_count(request->shape), 1);
    return (grouping){items, vxp_divide_up(request->items, items), helpers};
}

static grouping choose_groups(const vxp_context *context, const vxp_request *request, int threads)
{
    /* Half is left for what a wide filter, blanks and the later steps take. */
    const int64_t ample = vxp_response_budget(context, request) / 2 / (int64_t)sizeof(float);
    const grouping own = groups_of(request, vxp_min(CACHED_VOXELS, ample / threads), threads);
    const bool suits_threads = own.count >= GROUPS_PER_THREAD * (int64_t)threads &&
                               vxp_voxel_count(request->shape) <= ample / threads;
    return suits_threads ? own : groups_of(request, ample, 0);
}

/* Labels are numbered across the batch, and hidden blobs are not joined. */
bool vxp_gains_by_groups(const vxp_context *context, const vxp_request *request)
{
    if (request->options.filter == VXP_FILTER_NONE || request->options.labels != NULL ||
        vxp_keeps_hidden_blobs(request) || vxp_view_count(&request->input) == 0)
        return false;
    const int threads = vxp_most_threads(context->cpu->engine, INT64_MAX);
    return choose_groups(context, request, threads).count > 1;
}

typedef struct grouped_search {
    vxp_context *context;
    const vxp_request *request;
    vxp_group_search *search;
    grouping groups;
    vxp_peaks *lists; /* for each group */
} grouped_search;

static vxp_status search_group(const grouped_search *all, vxp_context *context, int64_t number)
{
    vxp_request own = *all->request;
    vxp_region region = own.arrays.region;
    region.first[0] = number * all->groups.items;
    region.end[0] = vxp_min(region.first[0] + all->groups.items, own.items);
    own.arrays = vxp_crop_arrays(&own.arrays, &region);
    own.items = own.input.shape[0] = own.arrays.region.end[0] = region.end[0] - region.first[0];
    own.arrays.region.first[0] = 0;
    own.input.data = own.arrays.of[VXP_INPUT_IMAGE].data;
    vxp_peaks_clear(&all->lists[number]);
    return all->search(context, &own, &all->lists[number]);
}

static vxp_status search_in_turn(const grouped_search *all)
{
    for (int64_t number = 0; number < all->groups.count; number++)
        VXP_TRY(search_group(all, all->context, number));
    return VXP_OK;
}

/* Of several failures, that of the first group counts, so the message does not depend on threads.
 */
static vxp_status search_with_helpers(const grouped_search *all)
{
    vxp_context *context = all->context;
    VXP_TRY(vxp_open_helpers(context, all->groups.helpers));
    int64_t failed = INT64_MAX;
    vxp_status status = VXP_OK;
#pragma omp parallel num_threads(all->groups.helpers)
    {
        vxp_context *helper = vxp_helper_of(context, vxp_thread_number());
        const vxp_float_mode callers = vxp_float_mode_enter();
#pragma omp for schedule(dynamic)
        for (int64_t number = 0; number < all->groups.count; number++) {
            if (number > __atomic_load_n(&failed, __ATOMIC_RELAXED) ||
                vxp_is_cancelled(context->cpu->engine))
                continue;
            const vxp_status own = search_group(all, helper, number);
            if (own == VXP_OK)
                continue;
#pragma omp critical(vxp_group_failed)
            if (number < failed) {
                __atomic_store_n(&failed, number, __ATOMIC_RELAXED);
                status = own;
                context->error = helper->error;
            }
        }
        vxp_float_mode_leave(&callers);
    }
    VXP_TRY(vxp_check_cancel(context->cpu->engine));
    return status;
}

/* Only groups that need positions have them. */
static const vxp_peaks *with_most_columns(const grouped_search *all)
{
    const vxp_peaks *most = all->lists;
    for (const vxp_peaks *list = most; list < all->lists + all->groups.count; list++)
        most = list->table.column_count > most->table.column_count ? list : most;
    return most;
}

static vxp_status start_list(const grouped_search *all, vxp_peaks *peaks)
{
    vxp_engine *cpu = all->context->cpu->engine;
    const vxp_peaks *model = with_most_columns(all);
    peaks->outcome = model->outcome;
    peaks->outcome.items = all->request->items;
    memset(peaks->outcome.dropped, 0, sizeof peaks->outcome.dropped);
    peaks->outcome.thresholds =
        vxp_allocate_zeroed(cpu->error, all->request->items, sizeof(vxp_threshold));
    if (peaks->outcome.thresholds == NULL)
        return VXP_ERROR_MEMORY;
    for (int column = 0; column < model->table.column_count; column++)
        VXP_TRY(vxp_table_add(cpu, &peaks->table, model->table.kinds[column]));
    for (int map = 0; map < VXP_MOST_MAPS; map++)
        vxp_peaks_keep_kind(peaks, map, &model->map_columns[map]);
    int64_t count = 0;
    for (int64_t number = 0; number < all->groups.count; number++)
        count += all->lists[number].table.list.count;
    return vxp_table_reserve(cpu, &peaks->table, count);
}

static void append_group(const grouped_search *all, int64_t number, vxp_peaks *peaks)
{
    const vxp_int3 shape = all->request->shape;
    const int64_t first_item = number * all->groups.items, first = peaks->table.list.count;
    vxp_peaks *own = &all->lists[number];
    vxp_table_extend(shape, &own->table, &peaks->table);
    vxp_table_release(&own->table);
    int64_t *indices = peaks->table.list.indices.data;
    for (int64_t at = first, end = peaks->table.list.count; at < end; at++)
        indices[at] += first_item * vxp_voxel_count(shape);
    memcpy(peaks->outcome.thresholds + first_item, own->outcome.thresholds,
           (size_t)own->outcome.items * sizeof(vxp_threshold));
    for (int step = 0; step < VXP_STEP_COUNT; step++)
        peaks->outcome.dropped[step] += own->outcome.dropped[step];
}

/* A helper has only its share of the memory limit, which large plateaus can outgrow. */
static vxp_status search_groups(const grouped_search *all)
{
    if (all->groups.helpers > 0) {
        const vxp_status status = search_with_helpers(all);
        if (status != VXP_ERROR_MEMORY)
            return status;
        vxp_context_trim(all->context);
    }
    return search_in_turn(all);
}

static vxp_status search_and_join(const grouped_search *all, vxp_peaks *peaks)
{
    VXP_TRY(search_groups(all));
    vxp_peaks_clear(peaks);
    VXP_TRY(start_list(all, peaks));
    for (int64_t number = 0; number < all->groups.count; number++)
        append_group(all, number, peaks);
    return VXP_OK;
}

vxp_status vxp_find_in_groups(vxp_context *context, const vxp_request *request,
                              vxp_group_search *search, vxp_peaks *peaks)
{
    const int threads = vxp_threads_for(context->cpu->engine, INT64_MAX);
    grouped_search all = {context, request, search, choose_groups(context, request, threads), NULL};
    all.lists = vxp_allocate_zeroed(&context->error, all.groups.count, sizeof *all.lists);
    if (all.lists == NULL)
        return VXP_ERROR_MEMORY;
    const vxp_status status = search_and_join(&all, peaks);
    for (int64_t number = 0; number < all.groups.count; number++) {
        vxp_peaks_clear(&all.lists[number]);
        vxp_table_release(&all.lists[number].table);
    }
    free(all.lists);
    return status;
}
