#include "cpu/search/flood.h"

#include <stdatomic.h>

#include "cpu/engine.h"
#include "cpu/list/span.h"
#include "shared/always_inline.h"
#include "shared/flood.h"

#define CHUNK 4096 /* peaks that are alone, among which it puts those of plateaus at a time */

static vxp_buffer *found_plateaus(const vxp_cpu_flood *flood)
{
    return &vxp_cpu_engine_of(flood->engine)->scratch[VXP_CPU_SCRATCH_CELLS];
}

static void store_plateaus(vxp_cpu_flood *flood, const vxp_plateau *batch, int64_t count)
{
    vxp_buffer *found = found_plateaus(flood);
    (void)pthread_mutex_lock(&flood->lock);
    const int64_t first = flood->plateau_count;
    const bool is_wanted = !flood->gave_up && first + count <= vxp_flood_room(flood->peaks);
    if (is_wanted && !vxp_buffer_holds(flood->engine, found, first + count, sizeof *batch))
        flood->status =
            vxp_buffer_extend(flood->engine, found, first, 2 * first + count, sizeof *batch);
    if (is_wanted && flood->status == VXP_OK) {
        /* NOLINTNEXTLINE(clang-analyzer-core.NonNullParamChecker): the buffer has room */
        memcpy((vxp_plateau *)found->data + first, batch, (size_t)count * sizeof *batch);
        flood->plateau_count += count;
    } else {
        flood->gave_up = true;
    }
    (void)pthread_mutex_unlock(&flood->lock);
}

/* The job is a copy, so that the compiler knows that no store changes it. */
ALWAYS_INLINE void flood_sized(vxp_cpu_flood *flood, const vxp_touching job, int size,
                               const vxp_site *peaks, int count)
{
    uint32_t members[VXP_MOST_FLOODED];
    vxp_plateau batch[VXP_FLOOD_BATCH];
    int64_t held = 0;
    for (int i = 0; i < count && !flood->gave_up; i++) {
        const uint64_t value = vxp_voxel_bits(&job.volume, size, peaks[i].item, peaks[i].voxel);
        const vxp_flood_result result =
            vxp_flood(&job, size, peaks[i], value, members, VXP_MOST_FLOODED, &batch[held]);
        if (result == VXP_FLOOD_GAVE_UP)
            flood->gave_up = true;
        held += result == VXP_FLOOD_PLATEAU;
    }
    if (held > 0)
        store_plateaus(flood, batch, held);
}

void vxp_cpu_flood_from(vxp_cpu_flood *flood, const vxp_site *peaks, int count)
{
    if (count == 0)
        return;
    const vxp_touching job = {.volume = flood->search->volume, .extends = flood->search->radius};
    const int size = job.volume.keys.size;
    flood->peaks += count;
    if (size == 1)
        flood_sized(flood, job, 1, peaks, count);
    else if (size == 2)
        flood_sized(flood, job, 2, peaks, count);
    else if (size == 4)
        flood_sized(flood, job, 4, peaks, count);
    else
        flood_sized(flood, job, 8, peaks, count);
}

bool vxp_cpu_is_tied(const vxp_search *search, vxp_site peak)
{
    const vxp_volume *volume = &search->volume;
    const uint64_t value = vxp_voxel_bits(volume, volume->keys.size, peak.item, peak.voxel);
    return vxp_compare_touching(volume, volume->keys.size, search->radius, peak, value).equal != 0;
}

/* Gives the search its plateaus in the index order of their peaks, and `peaks` those peaks. Their
 * positions are then written through the result from front to back. */
static vxp_status sort_plateaus(const vxp_cpu_flood *flood, vxp_list *peaks)
{
    vxp_engine *engine = flood->engine;
    vxp_flooding *flooding = flood->search->flooding;
    vxp_list *unsorted = flooding->spare;
    const int64_t count = flood->plateau_count;
    unsorted->count = peaks->count = 0;
    VXP_TRY(vxp_list_reserve(engine, unsorted, count));
    VXP_TRY(vxp_list_reserve(engine, peaks, count));
    VXP_TRY(vxp_buffer_reserve(engine, flooding->plateaus, count, sizeof(vxp_plateau)));
    const vxp_plateau *found = found_plateaus(flood)->data;
    const vxp_span numbered = vxp_span_of(unsorted);
    /* NOLINTBEGIN(clang-analyzer-core.NullDereference): a list with room has memory */
#pragma omp parallel for num_threads(vxp_cpu_threads_for_peaks(engine, count))
    for (int64_t at = 0; at < count; at++) {
        numbered.indices[at] = found[at].index;
        numbered.values[at] = (uint64_t)at;
    }
    unsorted->count = peaks->count = count;
    unsorted->in_index_order = false;
    VXP_TRY(vxp_cpu_sort(engine, &(vxp_ordering){.order = VXP_ORDER_INDEX}, unsorted, peaks));
    vxp_plateau *sorted = flooding->plateaus->data;
    uint64_t *values = peaks->values.data;
#pragma omp parallel for num_threads(vxp_cpu_threads_for_peaks(engine, count))
    for (int64_t at = 0; at < count; at++) {
        sorted[at] = found[values[at]];
        values[at] = sorted[at].value;
    }
    /* NOLINTEND(clang-analyzer-core.NullDereference) */
    return VXP_OK;
}

/* Writes the peaks that are alone from `at` on, and those of `merged` that fall among them. */
static void join_chunk(vxp_span alone, int64_t count, int64_t at, vxp_span merged,
                       int64_t merged_count, vxp_span all)
{
    const int64_t end = vxp_min(at + CHUNK, count);
    const int64_t merged_end =
        end < count ? vxp_count_below(merged.indices, merged_count, alone.indices[end])
                    : merged_count;
    int64_t next = at > 0 ? vxp_count_below(merged.indices, merged_end, alone.indices[at]) : 0;
    while (at < end && next < merged_end) {
        const bool is_alone = alone.indices[at] < merged.indices[next];
        const uint64_t values[] = {merged.values[next], alone.values[at]};
        /* NOLINTBEGIN(clang-analyzer-core.NullDereference): a list with room has memory */
        all.indices[at + next] = vxp_min(alone.indices[at], merged.indices[next]);
        all.values[at + next] = values[is_alone];
        /* NOLINTEND(clang-analyzer-core.NullDereference) */
        at += is_alone;
        next += !is_alone;
    }
    if (at < end)
        vxp_span_copy(vxp_span_from(alone, at), end - at, vxp_span_from(all, at + next));
    else
        vxp_span_copy(vxp_span_from(merged, next), merged_end - next,
                      vxp_span_from(all, at + next));
}

/* The list stays in index order, which spares the last sort half of its work. */
vxp_status vxp_cpu_finish_flood(vxp_cpu_flood *flood, vxp_list *list)
{
    vxp_engine *engine = flood->engine;
    vxp_flooding *flooding = flood->search->flooding;
    flooding->is_done = !flood->gave_up;
    flooding->plateau_count = flood->plateau_count;
    if (flood->gave_up || flood->plateau_count == 0)
        return flood->status;
    vxp_list *merged = &vxp_cpu_engine_of(engine)->lists[VXP_CPU_LIST_PEAKS];
    VXP_TRY(sort_plateaus(flood, merged));
    vxp_list *all = flooding->spare;
    all->count = 0;
    VXP_TRY(vxp_list_reserve(engine, all, list->count + merged->count));
    all->count = list->count + merged->count;
    all->in_index_order = true;
    const int64_t end = vxp_max(list->count, 1);
#pragma omp parallel for num_threads(vxp_cpu_threads_for_peaks(engine, all->count))
    for (int64_t first = 0; first < end; first += CHUNK)
        join_chunk(vxp_span_of(list), list->count, first, vxp_span_of(merged), merged->count,
                   vxp_span_of(all));
    vxp_swap_lists(list, all);
    return VXP_OK;
}
