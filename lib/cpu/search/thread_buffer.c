#include "cpu/search/thread_buffer.h"

#include <stdatomic.h>

#include "cpu/engine.h"
#include "cpu/list/span.h"
#include "cpu/search/tiles.h"

#define RUN_LENGTH_BITS 16 /* a run's value is its position, then its length in this many bits */

void vxp_search_output_open(vxp_search_output *output, vxp_engine *engine, const vxp_volume *volume,
                            void *dense, vxp_list *pool)
{
    vxp_list *lists = vxp_cpu_engine_of(engine)->lists;
    *output = (vxp_search_output){.engine = engine,
                                  .dense = dense,
                                  .size = volume->keys.size,
                                  .slack = vxp_volume_bytes(volume) / 8 / VXP_PEAK_BYTES,
                                  .most = INT64_MAX,
                                  .peaks = {.list = pool},
                                  .runs = {.list = &lists[VXP_CPU_LIST_RUNS]}};
    /* With the static initializer, mingw-w64 refuses all but one of the threads that come first. */
    if (pthread_rwlock_init(&output->lock, NULL) != 0)
        output->status = VXP_FAIL(engine->error, VXP_ERROR_MEMORY, "out of host memory for a lock");
}

void vxp_search_output_close(vxp_search_output *output)
{
    (void)pthread_rwlock_destroy(&output->lock);
}

/* Other threads may have filled any part of the list, so all of it is kept. */
static vxp_status grow(const vxp_search_output *output, vxp_list *list, int64_t needed)
{
    list->count = vxp_list_capacity(list);
    if (needed <= list->count)
        return VXP_OK;
    const int64_t more = vxp_min(needed, vxp_max(output->slack, needed / 4));
    return vxp_list_reserve(output->engine, list, vxp_min(needed + more, output->most));
}

/* Returns the position that the entries got. */
static int64_t append(vxp_search_output *output, vxp_pool *pool, vxp_span entries, int64_t count)
{
    vxp_list *list = pool->list;
    const int64_t position = atomic_fetch_add(&pool->count, count);
    if (vxp_has_too_many(output))
        return position;
    (void)pthread_rwlock_rdlock(&output->lock);
    if (position + count > vxp_list_capacity(list)) {
        (void)pthread_rwlock_unlock(&output->lock);
        (void)pthread_rwlock_wrlock(&output->lock);
        if (output->status == VXP_OK)
            output->status = grow(output, list, position + count);
    }
    if (output->status == VXP_OK)
        vxp_span_copy(entries, count, vxp_span_from(vxp_span_of(list), position));
    (void)pthread_rwlock_unlock(&output->lock);
    return position;
}

static void flush_to_list(vxp_thread_buffer *buffer)
{
    vxp_search_output *output = buffer->output;
    const vxp_span entries = {buffer->indices, buffer->values};
    const int64_t position = append(output, &output->peaks, entries, buffer->count);
    uint16_t *starts = buffer->run_starts;
    const int64_t runs = buffer->run_count - (starts[buffer->run_count - 1] == buffer->count);
    starts[runs] = (uint16_t)buffer->count;
    /* The peaks are gone, so their columns can hold the runs: no run starts before its number. */
    for (int64_t run = 0; run < runs; run++) {
        buffer->indices[run] = buffer->indices[starts[run]];
        buffer->values[run] = (uint64_t)(position + starts[run]) << RUN_LENGTH_BITS |
                              (uint64_t)(starts[run + 1] - starts[run]);
    }
    (void)append(output, &output->runs, entries, runs);
}

void vxp_thread_buffer_flood(vxp_thread_buffer *buffer)
{
    vxp_cpu_flood_from(buffer->output->flood, buffer->tied, buffer->tied_count);
    buffer->tied_count = 0;
}

static void empty(vxp_thread_buffer *buffer)
{
    buffer->count = 0;
    buffer->run_starts[0] = 0;
    buffer->run_count = 1;
}

void vxp_thread_buffer_open(vxp_thread_buffer *buffer, vxp_search_output *output)
{
    buffer->output = output;
    buffer->covered = 0;
    buffer->tied_count = 0;
    empty(buffer);
}

void vxp_thread_buffer_flush(vxp_thread_buffer *buffer)
{
    char *dense = buffer->output->dense;
    const int size = buffer->output->size;
    vxp_cpu_flood *flood = buffer->output->flood;
    if (flood != NULL) {
        flood->peaks += buffer->count;
        vxp_thread_buffer_flood(buffer);
        if (flood->gave_up)
            buffer->count = 0;
    }
    if (dense != NULL)
        for (int64_t i = 0; i < buffer->count; i++)
            vxp_store_bits(dense + buffer->indices[i] * size, size, buffer->values[i]);
    else if (buffer->count != 0)
        flush_to_list(buffer);
    empty(buffer);
}

/* Copies the runs to the end of `list`. Their indices have served, and become their positions. */
static void copy_runs(const vxp_search_output *output, vxp_list *runs, vxp_list *list)
{
    int64_t *targets = runs->indices.data;
    const uint64_t *sources = runs->values.data;
    for (int64_t run = 0; run < runs->count; run++) {
        targets[run] = list->count;
        list->count += (int64_t)(sources[run] & vxp_low_bits(RUN_LENGTH_BITS));
    }
    const vxp_span from = vxp_span_of(output->peaks.list);
    const vxp_span to = vxp_span_of(list);
#pragma omp parallel for num_threads(vxp_cpu_threads_for_peaks(output->engine, output->peaks.count))
    for (int64_t run = 0; run < runs->count; run++)
        vxp_span_copy(vxp_span_from(from, (int64_t)(sources[run] >> RUN_LENGTH_BITS)),
                      (int64_t)(sources[run] & vxp_low_bits(RUN_LENGTH_BITS)),
                      vxp_span_from(to, targets[run]));
}

vxp_status vxp_search_output_gather(vxp_search_output *output, bool covered, vxp_list *list)
{
    vxp_engine *engine = output->engine;
    VXP_TRY(output->status);
    if (output->peaks.count == 0)
        return VXP_OK;
    vxp_list *runs = output->runs.list;
    vxp_list *sorted = &vxp_cpu_engine_of(engine)->lists[VXP_CPU_LIST_SORTED_RUNS];
    sorted->count = 0;
    VXP_TRY(vxp_list_reserve(engine, sorted, output->runs.count));
    runs->count = sorted->count = output->runs.count;
    VXP_TRY(vxp_cpu_sort(engine, &(vxp_ordering){.order = VXP_ORDER_INDEX}, runs, sorted));
    VXP_TRY(vxp_list_reserve(engine, list, list->count + output->peaks.count));
    list->in_index_order = covered && list->count == 0;
    copy_runs(output, sorted, list);
    return VXP_OK;
}
