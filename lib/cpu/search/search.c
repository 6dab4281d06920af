/* The search on the CPU, as a list or as a dense array, and the choice of a method.
 *
 * A peak is a voxel above the threshold that nothing in its window beats. To compare every voxel
 * with its window would cost the window's volume, where the aim is about one read of the memory.
 * Small windows are searched tile by tile (small_windows.c), and large ones through a table of
 * cells (cells.c). Either way, threads take jobs of a few tiles (team.h), and run the kernels for
 * the element's size and the processor's instruction set (kernels.h). */
#include "cpu/engine.h"
#include "cpu/search/flood.h"
#include "cpu/search/team.h"

#define CLEAR_BYTES (INT64_C(1) << 20)

static vxp_team team_of(const vxp_search *search, vxp_search_output *output)
{
    vxp_engine *engine = output->engine;
    return (vxp_team){engine, search, vxp_cpu_kernels(engine, search->volume.keys.size), output,
                      vxp_threads_for(engine, vxp_volume_bytes(&search->volume))};
}

static vxp_status find_peaks(const vxp_team *team)
{
    const vxp_status status =
        vxp_cpu_suits_tiles(team) ? vxp_cpu_search_tiles(team) : vxp_cpu_search_cells(team);
    vxp_search_output_close(team->output);
    return status;
}

static vxp_status list_peaks(vxp_engine *engine, const vxp_search *search, vxp_cpu_flood *flood,
                             vxp_list *pool, vxp_list *list)
{
    vxp_search_output output;
    vxp_search_output_open(&output, engine, &search->volume, NULL, pool);
    output.flood = flood;
    if (search->limit != NULL)
        output.most = search->limit->most - list->count;
    const vxp_team team = team_of(search, &output);
    VXP_TRY(find_peaks(&team));
    if (search->limit != NULL && vxp_has_too_many(&output)) {
        search->limit->is_passed = true;
        return output.status;
    }
    return vxp_search_output_gather(&output, vxp_cpu_suits_tiles(&team), list);
}

/* Where every peak is kept, they are gathered straight into the result. `list` serves as the pool
 * and then for sorting, so that they are never held more than twice. */
static vxp_status deliver(vxp_engine *engine, const vxp_search *search, vxp_list *list)
{
    const vxp_volume *volume = &search->volume;
    vxp_top_hint *top_hint = search->top_hint;
    VXP_TRY(list_peaks(engine, search, NULL, list, top_hint->result));
    list->in_index_order = false;
    list->count = top_hint->result->count;
    top_hint->has_result = true;
    const vxp_ordering ordering = {top_hint->order, volume->keys, volume->items,
                                   vxp_voxel_count(volume->shape)};
    return list->count > 0 ? vxp_cpu_sort_in_place(engine, &ordering, top_hint->result, list)
                           : VXP_OK;
}

vxp_status vxp_cpu_collect(vxp_engine *engine, const vxp_search *search, vxp_list *list)
{
    if (search->flooding == NULL && search->top_hint != NULL && search->top_hint->top == INT64_MAX)
        return deliver(engine, search, list);
    vxp_list *pool = &vxp_cpu_engine_of(engine)->lists[VXP_CPU_LIST_PEAKS];
    if (!vxp_cpu_floods(search))
        return list_peaks(engine, search, NULL, pool, list);
    vxp_cpu_flood flood = {engine, search, .lock = PTHREAD_MUTEX_INITIALIZER};
    const vxp_status status = list_peaks(engine, search, &flood, pool, list);
    (void)pthread_mutex_destroy(&flood.lock);
    return status == VXP_OK ? vxp_cpu_finish_flood(&flood, list) : status;
}

static void clear_bytes(vxp_engine *engine, char *data, int64_t bytes)
{
    const int threads = vxp_threads_for(engine, bytes);
    (void)threads; /* without OpenMP */
#pragma omp parallel for num_threads(threads)
    for (int64_t first = 0; first < bytes; first += CLEAR_BYTES)
        memset(data + first, 0, (size_t)vxp_min(CLEAR_BYTES, bytes - first));
}

vxp_status vxp_cpu_mark(vxp_engine *engine, const vxp_search *search, bool clear, void *dense)
{
    if (clear)
        clear_bytes(engine, dense, vxp_volume_bytes(&search->volume));
    vxp_search_output output;
    vxp_search_output_open(&output, engine, &search->volume, dense, NULL);
    const vxp_team team = team_of(search, &output);
    return find_peaks(&team);
}
