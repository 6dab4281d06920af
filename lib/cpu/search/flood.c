/* Flooding the plateaus of a search, which shared/flood.h explains. The list stays in index order,
 * which spares the last sort half of its work: each chunk closes up its peaks that are alone, and
 * then takes in the peaks of the plateaus that fall among them. */
#include "shared/flood.h"

#include <stdatomic.h>

#include "cpu/engine.h"
#include "cpu/list/span.h"
#include "cpu/list/touching.h"
#include "os/cancel.h"
#include "shared/always_inline.h"

#define CHUNK 1024 /* peaks that a thread takes at a time */
#define BATCH 64   /* plateaus that it gathers before it claims room for them */

typedef struct chunk {
    int64_t first_index; /* from here to the next chunk's, peaks fall to this one */
    int64_t alone;       /* how many of its peaks are; later, how many in the chunks before it */
} chunk;

typedef struct flood_job {
    vxp_touching touching;
    vxp_span peaks;
    chunk *chunks; /* and one more */
    int64_t chunk_count;
    vxp_plateau *plateaus;
    int64_t room;
    _Atomic int64_t plateau_count;
    _Atomic bool gave_up;
} flood_job;

static void add_plateaus(flood_job *job, const vxp_plateau *batch, int64_t count)
{
    const int64_t end = atomic_fetch_add(&job->plateau_count, count) + count;
    if (end > job->room)
        job->gave_up = true;
    else
        memcpy(job->plateaus + end - count, batch, (size_t)count * sizeof *batch);
}

ALWAYS_INLINE void flood_sized(flood_job *job, const vxp_touching own, int size,
                               const uint16_t *tied, int64_t count)
{
    uint32_t members[VXP_MOST_FLOODED];
    vxp_plateau batch[BATCH];
    int64_t held = 0;
    for (int64_t i = 0; i < count && !job->gave_up; i++) {
        const vxp_flood_result result =
            vxp_flood(&own, size, vxp_site_of(&own.volume, own.peaks.indices[tied[i]]),
                      own.peaks.values[tied[i]], members, VXP_MOST_FLOODED, &batch[held]);
        if (result == VXP_FLOOD_GAVE_UP)
            job->gave_up = true;
        held += result == VXP_FLOOD_PLATEAU;
        if (held == BATCH || i + 1 == count) {
            add_plateaus(job, batch, held);
            held = 0;
        }
    }
}

static void flood_tied(flood_job *job, const vxp_touching *own, const uint16_t *tied, int64_t count)
{
    const int size = own->volume.keys.size;
    if (size == 1)
        flood_sized(job, *own, 1, tied, count);
    else if (size == 2)
        flood_sized(job, *own, 2, tied, count);
    else if (size == 4)
        flood_sized(job, *own, 4, tied, count);
    else
        flood_sized(job, *own, 8, tied, count);
}

static void flood_chunk(flood_job *job, int64_t number)
{
    const vxp_span peaks = vxp_span_from(job->peaks, number * CHUNK);
    const int64_t count = vxp_min(CHUNK, job->touching.peaks.count - number * CHUNK);
    vxp_touching own = job->touching;
    own.peaks = (vxp_list_view){peaks.indices, peaks.values, count};
    uint8_t equals[CHUNK];
    vxp_cpu_count_earlier_equals(&own, equals);
    uint16_t tied[CHUNK];
    int64_t tied_count = 0;
    for (int64_t at = 0; at < count; at++) {
        tied[tied_count] = (uint16_t)at;
        tied_count += equals[at] != 0;
    }
    flood_tied(job, &own, tied, tied_count);
    job->chunks[number] = (chunk){number > 0 ? peaks.indices[0] : 0, count - tied_count};
    for (int64_t at = 0, kept = 0; tied_count > 0 && at < count; at++) {
        peaks.indices[kept] = peaks.indices[at];
        peaks.values[kept] = peaks.values[at];
        kept += equals[at] == 0;
    }
}

static void fill_chunk(const flood_job *job, int64_t number, vxp_list_view merged, vxp_span all)
{
    const chunk *own = &job->chunks[number];
    const vxp_span alone = vxp_span_from(job->peaks, number * CHUNK);
    const int64_t count = own[1].alone - own->alone;
    const int64_t end = vxp_count_below(merged.indices, merged.count, own[1].first_index);
    int64_t next = vxp_count_below(merged.indices, end, own->first_index);
    const vxp_span to = vxp_span_from(all, own->alone);
    int64_t at = 0;
    while (next < end) {
        const bool is_alone = at < count && alone.indices[at] < merged.indices[next];
        /* NOLINTBEGIN(clang-analyzer-core.NullDereference): a list with room has memory */
        to.indices[at + next] = *(is_alone ? &alone.indices[at] : &merged.indices[next]);
        to.values[at + next] = *(is_alone ? &alone.values[at] : &merged.values[next]);
        /* NOLINTEND(clang-analyzer-core.NullDereference) */
        at += is_alone;
        next += !is_alone;
    }
    vxp_span_copy(vxp_span_from(alone, at), count - at, vxp_span_from(to, at + next));
}

/* Gives `sorted` the plateaus' peaks in index order. */
static vxp_status sort_plateaus(vxp_engine *engine, const flood_job *job, vxp_list *scratch,
                                vxp_list *sorted)
{
    const int64_t count = job->plateau_count;
    scratch->count = sorted->count = 0;
    if (count == 0)
        return VXP_OK;
    VXP_TRY(vxp_list_reserve(engine, scratch, count));
    VXP_TRY(vxp_list_reserve(engine, sorted, count));
    const vxp_span peaks = vxp_span_of(scratch);
#pragma omp parallel for num_threads(vxp_cpu_threads_for_peaks(engine, count))
    for (int64_t at = 0; at < count; at++) {
        /* NOLINTBEGIN(clang-analyzer-core.NullDereference): a list with room has memory */
        peaks.indices[at] = job->plateaus[at].index;
        peaks.values[at] = job->plateaus[at].value;
        /* NOLINTEND(clang-analyzer-core.NullDereference) */
    }
    scratch->count = sorted->count = count;
    scratch->in_index_order = false;
    return vxp_cpu_sort(engine, &(vxp_ordering){.order = VXP_ORDER_INDEX}, scratch, sorted);
}

static vxp_status rebuild_list(vxp_engine *engine, const flood_job *job, vxp_list *spare,
                               vxp_list *list)
{
    int64_t alone = 0;
    job->chunks[job->chunk_count] = (chunk){INT64_MAX, 0};
    for (int64_t number = 0; number <= job->chunk_count; number++) {
        const int64_t own = job->chunks[number].alone;
        job->chunks[number].alone = alone;
        alone += own;
    }
    if (alone == list->count)
        return VXP_OK;
    vxp_list *merged = &vxp_cpu_engine_of(engine)->lists[VXP_CPU_LIST_PEAKS];
    VXP_TRY(sort_plateaus(engine, job, spare, merged));
    spare->count = 0;
    VXP_TRY(vxp_list_reserve(engine, spare, alone + merged->count));
    spare->count = alone + merged->count;
    spare->in_index_order = true;
    const int64_t chunks = spare->count > 0 ? job->chunk_count : 0;
#pragma omp parallel for num_threads(vxp_cpu_threads_for_peaks(engine, list->count))
    for (int64_t number = 0; number < chunks; number++)
        fill_chunk(job, number, vxp_list_view_of(merged), vxp_span_of(spare));
    vxp_swap_lists(list, spare);
    return VXP_OK;
}

vxp_status vxp_cpu_flood(vxp_engine *engine, const vxp_search *search, vxp_list *list)
{
    vxp_flooding *flooding = search->flooding;
    const vxp_int3 radius = search->radius;
    flooding->is_done = list->count == 0;
    if (list->count == 0 || !list->in_index_order || vxp_reaches_past_touching(radius))
        return VXP_OK;
    flood_job job = {.touching = {search->volume, radius, vxp_list_view_of(list)},
                     .peaks = vxp_span_of(list),
                     .chunk_count = vxp_divide_up(list->count, CHUNK),
                     .room = vxp_flood_room(list->count)};
    void *chunks = NULL;
    VXP_TRY(vxp_cpu_reserve(engine, VXP_CPU_SCRATCH_CELLS, job.chunk_count + 1, sizeof(chunk),
                            &chunks));
    VXP_TRY(vxp_buffer_reserve(engine, flooding->plateaus, job.room, sizeof(vxp_plateau)));
    job.chunks = chunks;
    job.plateaus = flooding->plateaus->data;
#pragma omp parallel for num_threads(vxp_threads_for(engine, list->count *VXP_LOOK_BYTES))         \
    schedule(dynamic)
    for (int64_t number = 0; number < job.chunk_count; number++)
        if (!job.gave_up && !vxp_is_cancelled(engine))
            flood_chunk(&job, number);
    VXP_TRY(vxp_check_cancel(engine));
    flooding->is_done = !job.gave_up;
    flooding->plateau_count = job.plateau_count;
    return flooding->is_done ? rebuild_list(engine, &job, flooding->spare, list) : VXP_OK;
}
