/* The steps that go through a list peak by peak. Their rules are in shared/. */
#include "cpu/engine.h"
#include "cpu/float_mode.h"

#define PICK_CHUNK 1024 /* choices that a thread picks from between claims on the list */

/* A look at a voxel is likely to miss the cache, and so costs as much as reading this many bytes.
 */
#define LOOK_BYTES 256

static int threads_for_looks(const vxp_engine *engine, int64_t count)
{
    return vxp_cpu_threads_for(engine, vxp_min(count, INT32_MAX) * LOOK_BYTES);
}

static void pick_chunk(const vxp_picking *job, int64_t first, int64_t end, vxp_list *list)
{
    int64_t indices[PICK_CHUNK];
    uint64_t values[PICK_CHUNK];
    size_t count = 0;
    for (int64_t choice = first; choice < end; choice++)
        count += vxp_pick(job, choice, (vxp_turns){0, 1}, &indices[count], &values[count]);
    if (count == 0)
        return;
    const int64_t place = __atomic_fetch_add(&list->count, (int64_t)count, __ATOMIC_RELAXED);
    memcpy((int64_t *)list->indices.data + place, indices, count * sizeof *indices);
    memcpy((uint64_t *)list->values.data + place, values, count * sizeof *values);
}

vxp_status vxp_cpu_pick(vxp_engine *engine, const vxp_picking *job, vxp_list *list)
{
    const int64_t choices = vxp_pick_choices(job);
    const int threads =
        threads_for_looks(engine, vxp_min(choices, INT32_MAX) * (1 + job->window.offset_count / 8));
    const int64_t chunk = vxp_min(PICK_CHUNK, vxp_divide_up(choices, (int64_t)threads * 8));
    list->count = 0;
    list->in_index_order = false;
#pragma omp parallel for num_threads(threads) schedule(dynamic)
    for (int64_t first = 0; first < choices; first += chunk)
        if (!vxp_cpu_is_cancelled(engine))
            pick_chunk(job, first, vxp_min(first + chunk, choices), list);
    return vxp_cpu_check_cancel(engine);
}

static uint64_t ranked_key(const uint64_t *keys, int64_t count, int key_bits, int64_t rank)
{
    uint64_t key = 0;
    for (int bit = key_bits - 1; bit >= 0; bit--) {
        const uint64_t tried = key | UINT64_C(1) << bit;
        int64_t reaching = 0;
        for (int64_t i = 0; i < count; i++)
            reaching += keys[i] >= tried;
        key = reaching >= rank ? tried : key;
    }
    return key;
}

vxp_status vxp_cpu_cutoffs(vxp_engine *engine, const vxp_thinning *job, uint64_t *buckets,
                           uint64_t *cutoffs)
{
    const int64_t item_buckets = INT64_C(1) << job->bucket_bits;
    memset(buckets, 0, (size_t)(job->volume.items * item_buckets) * sizeof *buckets);
#pragma omp parallel num_threads(threads_for_looks(engine, job->peaks.count / 8))
    {
        /* A key lost in a race only lowers a cutoff, which keeps more peaks and changes nothing. */
#pragma omp for
        for (int64_t peak = 0; peak < job->peaks.count; peak++) {
            uint64_t *bucket = &buckets[vxp_bucket_of(job, job->peaks.indices[peak])];
            const uint64_t key = vxp_key(&job->volume.keys, job->peaks.values[peak]);
            if (key > __atomic_load_n(bucket, __ATOMIC_RELAXED))
                __atomic_store_n(bucket, key, __ATOMIC_RELAXED);
        }
#pragma omp for
        for (int64_t item = 0; item < job->volume.items; item++)
            cutoffs[item] = ranked_key(buckets + item * item_buckets, item_buckets,
                                       8 * job->volume.keys.size, job->top);
    }
    return VXP_OK;
}

vxp_status vxp_cpu_count_equals(vxp_engine *engine, const vxp_touching *job, uint8_t *counts)
{
#pragma omp parallel for num_threads(threads_for_looks(engine, job->peaks.count))
    for (int64_t peak = 0; peak < job->peaks.count; peak++)
        counts[peak] = vxp_count_equals(job, peak);
    return VXP_OK;
}

vxp_status vxp_cpu_refine(vxp_engine *engine, const vxp_refining *job, vxp_double3 *positions)
{
#pragma omp parallel num_threads(threads_for_looks(engine, job->peaks.count))
    {
        const vxp_float_mode callers = vxp_float_mode_enter();
#pragma omp for
        for (int64_t peak = 0; peak < job->peaks.count; peak++)
            positions[peak] = vxp_position_of(job, peak);
        vxp_float_mode_leave(&callers);
    }
    return VXP_OK;
}
