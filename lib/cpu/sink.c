#include "cpu/sink.h"

#include <stdatomic.h>

#include "cpu/engine.h"
#include "cpu/span.h"
#include "cpu/tiles.h"

#define RUN_LENGTH_BITS 16 /* a run's value is its position, then its length in this many bits */

vxp_outlet vxp_outlet_of(vxp_engine *engine, const vxp_volume *volume, void *dense, vxp_list *pool)
{
    vxp_list *lists = vxp_cpu_engine_of(engine)->lists;
    return (vxp_outlet){.engine = engine,
                        .dense = dense,
                        .size = volume->keys.size,
                        .slack = vxp_volume_bytes(volume) / 8 / VXP_PEAK_BYTES,
                        .peaks = {.list = pool},
                        .runs = {.list = &lists[VXP_CPU_LIST_RUNS]},
                        .lock = PTHREAD_RWLOCK_INITIALIZER};
}

/* Other threads may have filled any part of the list, so all of it is kept. */
static vxp_status grow(const vxp_outlet *outlet, vxp_list *list, int64_t needed)
{
    list->count = vxp_list_capacity(list);
    if (needed <= list->count)
        return VXP_OK;
    const int64_t more = vxp_min(needed, vxp_max(outlet->slack, needed / 4));
    return vxp_list_reserve(outlet->engine, list, needed + more);
}

/* Returns the position that the entries got. */
static int64_t append(vxp_outlet *outlet, vxp_pool *pool, vxp_span entries, int64_t count)
{
    vxp_list *list = pool->list;
    const int64_t position = atomic_fetch_add(&pool->count, count);
    (void)pthread_rwlock_rdlock(&outlet->lock);
    if (position + count > vxp_list_capacity(list)) {
        (void)pthread_rwlock_unlock(&outlet->lock);
        (void)pthread_rwlock_wrlock(&outlet->lock);
        if (outlet->status == VXP_OK)
            outlet->status = grow(outlet, list, position + count);
    }
    if (outlet->status == VXP_OK)
        vxp_span_copy(entries, count, vxp_span_from(vxp_span_of(list), position));
    (void)pthread_rwlock_unlock(&outlet->lock);
    return position;
}

static void flush_to_list(vxp_sink *sink)
{
    vxp_outlet *outlet = sink->outlet;
    const vxp_span entries = {sink->indices, sink->values};
    const int64_t position = append(outlet, &outlet->peaks, entries, sink->count);
    uint16_t *starts = sink->run_starts;
    const int64_t runs = sink->run_count - (starts[sink->run_count - 1] == sink->count);
    starts[runs] = (uint16_t)sink->count;
    /* The peaks are gone, so their columns can hold the runs: no run starts before its number. */
    for (int64_t run = 0; run < runs; run++) {
        sink->indices[run] = sink->indices[starts[run]];
        sink->values[run] = (uint64_t)(position + starts[run]) << RUN_LENGTH_BITS |
                            (uint64_t)(starts[run + 1] - starts[run]);
    }
    (void)append(outlet, &outlet->runs, entries, runs);
}

static void empty(vxp_sink *sink)
{
    sink->count = 0;
    sink->run_starts[0] = 0;
    sink->run_count = 1;
}

void vxp_sink_open(vxp_sink *sink, vxp_outlet *outlet)
{
    sink->outlet = outlet;
    sink->covered = 0;
    empty(sink);
}

void vxp_sink_flush(vxp_sink *sink)
{
    char *dense = sink->outlet->dense;
    const int size = sink->outlet->size;
    if (dense != NULL)
        for (int64_t i = 0; i < sink->count; i++)
            vxp_store_bits(dense + sink->indices[i] * size, size, sink->values[i]);
    else if (sink->count != 0)
        flush_to_list(sink);
    empty(sink);
}

/* Copies the runs to the end of `list`. Their indices have served, and become their positions. */
static void copy_runs(const vxp_outlet *outlet, vxp_list *runs, vxp_list *list)
{
    int64_t *targets = runs->indices.data;
    const uint64_t *sources = runs->values.data;
    for (int64_t run = 0; run < runs->count; run++) {
        targets[run] = list->count;
        list->count += (int64_t)(sources[run] & vxp_low_bits(RUN_LENGTH_BITS));
    }
    const vxp_span from = vxp_span_of(outlet->peaks.list);
    const vxp_span to = vxp_span_of(list);
#pragma omp parallel for num_threads(vxp_cpu_threads_for_peaks(outlet->engine, outlet->peaks.count))
    for (int64_t run = 0; run < runs->count; run++)
        vxp_span_copy(vxp_span_from(from, (int64_t)(sources[run] >> RUN_LENGTH_BITS)),
                      (int64_t)(sources[run] & vxp_low_bits(RUN_LENGTH_BITS)),
                      vxp_span_from(to, targets[run]));
}

vxp_status vxp_outlet_gather(vxp_outlet *outlet, bool covered, vxp_list *list)
{
    vxp_engine *engine = outlet->engine;
    VXP_TRY(outlet->status);
    if (outlet->peaks.count == 0)
        return VXP_OK;
    vxp_list *runs = outlet->runs.list;
    vxp_list *sorted = &vxp_cpu_engine_of(engine)->lists[VXP_CPU_LIST_SORTED_RUNS];
    sorted->count = 0;
    VXP_TRY(vxp_list_reserve(engine, sorted, outlet->runs.count));
    runs->count = sorted->count = outlet->runs.count;
    VXP_TRY(vxp_cpu_sort(engine, &(vxp_ordering){.order = VXP_ORDER_INDEX}, runs, sorted));
    VXP_TRY(vxp_list_reserve(engine, list, list->count + outlet->peaks.count));
    list->in_index_order = covered && list->count == 0;
    copy_runs(outlet, sorted, list);
    return VXP_OK;
}
