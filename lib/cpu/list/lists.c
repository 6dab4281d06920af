/* The steps that go through a list peak by peak. Their rules are in shared/. */
#include "cpu/bulk.h"
#include "cpu/list/runs.h"
#include "os/float_mode.h"

#define LONGEST_CHUNK 1024             /* peaks or choices that a thread takes at a time */
#define CHUNK_LOOKS (INT64_C(1) << 20) /* few enough for a cancelled call to end soon */
#define SAMPLES_AHEAD 16
#define LABELS_AT_ONCE 64

static int threads_for_looks(const vxp_engine *engine, int64_t count)
{
    return vxp_threads_for(engine, vxp_min(count, INT32_MAX) * VXP_LOOK_BYTES);
}

typedef struct sharing {
    int threads;
    int64_t chunk;
} sharing;

/* For `count` peaks, each with a window of this many voxels. Some of those share a look. */
static sharing share_out(const vxp_engine *engine, int64_t count, int64_t window)
{
    const int64_t looks = vxp_min(1 + window / 8, CHUNK_LOOKS);
    const int threads = threads_for_looks(engine, vxp_min(count, INT32_MAX) * looks);
    const int64_t longest = vxp_min(LONGEST_CHUNK, CHUNK_LOOKS / looks);
    return (sharing){threads, vxp_min(longest, vxp_divide_up(count, (int64_t)threads * 8))};
}

typedef struct picked {
    int64_t indices[LONGEST_CHUNK];
    uint64_t values[LONGEST_CHUNK];
    size_t count;
} picked;

/* vxp_pick_sample() for every step-th voxel of a run, with no division along a row. */
static void sample_run(const vxp_volume *volume, int64_t item, int64_t step, int64_t index,
                       int64_t stop, picked *found)
{
    const int size = volume->keys.size;
    const int64_t voxels = vxp_voxel_count(volume->shape);
    while (index < stop) {
        vxp_int3 at = vxp_voxel_of(volume->shape, index);
        const char *row = vxp_row(&volume->voxels, item, at.z, at.y);
        for (; at.x < volume->shape.x && index < stop; at.x += step, index += step) {
            if (vxp_is_masked_out(volume, item, at))
                continue;
            vxp_prefetch_bytes(row, (at.x + SAMPLES_AHEAD * step) * size, 1);
            const uint64_t bits = vxp_load_bits(row + at.x * size, size);
            found->indices[found->count] = item * voxels + index;
            found->values[found->count] = bits;
            found->count += vxp_is_finite(&volume->keys, bits);
        }
    }
}

static void pick_samples(const vxp_picking *job, int64_t first, int64_t end, picked *found)
{
    const vxp_sample_choices *sample = &job->sample;
    const int64_t runs = job->length / sample->per_run;
    for (int64_t number = first / sample->per_run; number * sample->per_run < end; number++) {
        const int64_t item = number / runs, run = number % runs;
        const int64_t step = (int64_t)job->per_item[item];
        const int64_t skipped = vxp_first_multiple(sample, run, step);
        const int64_t multiples = vxp_divide_up(vxp_max(sample->run_length - skipped, 0), step);
        const int64_t from = vxp_max(first - number * sample->per_run, 0);
        const int64_t to = vxp_min(end - number * sample->per_run, multiples);
        const int64_t start = run * sample->run_length + skipped;
        if (from < to)
            sample_run(&job->volume, item, step, start + from * step, start + to * step, found);
    }
}

/* vxp_pick() for labels. Most of a row is as the row above, or as the voxel to its left, and
 * memcmp() tells that of many voxels at once. */
static void pick_labels(const vxp_volume *labels, int64_t index, int64_t end, picked *found)
{
    const size_t size = (size_t)labels->keys.size;
    while (index < end) {
        vxp_site site = vxp_site_of(labels, index);
        const int64_t start = index - site.voxel.x;
        const int64_t stop = vxp_min(labels->shape.x, end - start);
        const char *row = vxp_row(&labels->voxels, site.item, site.voxel.z, site.voxel.y);
        while (site.voxel.x < stop) {
            const int64_t count = vxp_min(stop - site.voxel.x, LABELS_AT_ONCE);
            const char *at = row + (size_t)site.voxel.x * size;
            const size_t bytes = (size_t)count * size;
            if ((site.voxel.x > 0 && memcmp(at, at - size, bytes) == 0) ||
                (site.voxel.y > 0 && memcmp(at, at - labels->voxels.y_stride, bytes) == 0)) {
                site.voxel.x += count;
                continue;
            }
            for (int64_t i = 0; i < count; i++, site.voxel.x++, at += size) {
                if (i > 0 && vxp_load_bits(at, (int)size) == vxp_load_bits(at - size, (int)size))
                    continue;
                found->indices[found->count] = start + site.voxel.x;
                found->count += vxp_starts_label(labels, site, &found->values[found->count]);
            }
        }
        index = start + stop;
    }
}

static void pick_standing(const vxp_picking *job, const vxp_footprint_runs *footprint,
                          int64_t first, int64_t end, picked *found)
{
    for (int64_t peak = first; peak < end; peak++) {
        const int64_t index = job->peaks.indices[peak];
        found->indices[found->count] = index;
        found->values[found->count] = job->peaks.values[peak];
        found->count += vxp_place_of(job->certain.indices, job->certain.count, index) >= 0 ||
                        vxp_cpu_stands_among_runs(job, footprint, peak);
    }
}

static void pick_chunk(const vxp_picking *job, const vxp_footprint_runs *footprint, int64_t first,
                       int64_t end, vxp_list *list)
{
    picked found; /* no initialiser, since clearing it would outlast a short chunk */
    found.count = 0;
    if (job->rule == VXP_PICK_SAMPLE)
        pick_samples(job, job->sample.first + first, job->sample.first + end, &found);
    else if (job->rule == VXP_PICK_LABELS)
        pick_labels(&job->volume, job->sample.first + first, job->sample.first + end, &found);
    else if (footprint->count > 0)
        pick_standing(job, footprint, first, end, &found);
    else
        for (int64_t choice = first; choice < end; choice++)
            found.count += vxp_pick(job, choice, (vxp_turns){0, 1}, &found.indices[found.count],
                                    &found.values[found.count]);
    if (found.count == 0)
        return;
    const int64_t place = __atomic_fetch_add(&list->count, (int64_t)found.count, __ATOMIC_RELAXED);
    memcpy((int64_t *)list->indices.data + place, found.indices, found.count * sizeof(int64_t));
    memcpy((uint64_t *)list->values.data + place, found.values, found.count * sizeof(uint64_t));
}

vxp_status vxp_cpu_pick(vxp_engine *engine, const vxp_picking *job, vxp_list *list)
{
    vxp_footprint_runs footprint = {0};
    if (job->rule == VXP_PICK_FOOTPRINT)
        VXP_TRY(vxp_cpu_footprint_runs(engine, job, &footprint));
    const int64_t choices = vxp_pick_choices(job);
    const sharing share = share_out(engine, choices, job->window.offset_count);
    list->count = 0;
    list->in_index_order = false;
#pragma omp parallel for num_threads(share.threads) schedule(dynamic)
    for (int64_t first = 0; first < choices; first += share.chunk)
        if (!vxp_is_cancelled(engine))
            pick_chunk(job, &footprint, first, vxp_min(first + share.chunk, choices), list);
    return vxp_check_cancel(engine);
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

/* How many voxels refining a peak reads, unless they are few. */
static int64_t refining_window(const vxp_peak_job *job)
{
    if (job->options.refine != VXP_REFINE_CENTROID)
        return 0;
    if (job->window.offsets != NULL)
        return job->window.offset_count;
    const vxp_int3 shape = job->inputs.response.shape;
    const vxp_int3 middle = {shape.z / 2, shape.y / 2, shape.x / 2};
    return vxp_voxel_count(vxp_box_shape(vxp_window(middle, job->window.box, shape)));
}

/* A flat window has no weight, so its centroid is the peak's own voxel. Vectors tell that far
 * sooner than the sums do, which matters where every voxel of a plateau is a peak. It misses some
 * flat windows, which is safe: the sums give the same. */
static bool has_flat_box(const vxp_kernels *kernels, const vxp_peak_job *job, int64_t peak)
{
    if (job->options.refine != VXP_REFINE_CENTROID || job->window.offsets != NULL || peak == 0 ||
        job->peaks.values[peak] != job->peaks.values[peak - 1])
        return false;
    const vxp_site site = vxp_site_of(&job->inputs.response, job->peaks.indices[peak]);
    const vxp_tile window = {site.item,
                             vxp_window(site.voxel, job->window.box, job->inputs.response.shape)};
    const vxp_key_range keys = kernels->extremes(&job->inputs.response, &window,
                                                 vxp_finite_keys(&job->inputs.response.keys));
    return keys.first == keys.last;
}

/* The rows of a ring would otherwise miss the cache one after another. */
ALWAYS_INLINE void prefetch_ring(const vxp_peak_job *job, int64_t peak)
{
    const vxp_rows *rows = &job->inputs.response.voxels;
    const vxp_ring *ring = &job->noise.rings.inner;
    const vxp_site site = vxp_site_of(&job->inputs.response, job->peaks.indices[peak]);
    const char *own = vxp_row(rows, site.item, site.voxel.z, site.voxel.y);
    for (int i = 0; i <= VXP_INNER_QUARTER; i++)
        for (int quarter = 0; quarter < 4; quarter++) {
            const int64_t y = (quarter & 1 ? -1 : 1) * (int64_t)ring->y[i];
            const int64_t x = (quarter & 2 ? -1 : 1) * (int64_t)ring->x[VXP_INNER_QUARTER - i];
            vxp_prefetch_bytes(own,
                               y * rows->y_stride + (site.voxel.x + x) * (int64_t)sizeof(float), 1);
        }
}

vxp_status vxp_cpu_describe(vxp_engine *engine, vxp_rule rule, const vxp_peak_job *job)
{
    if (rule == VXP_RULE_FIT)
        return vxp_cpu_fit(engine, job);
    const int64_t count = job->peaks.count;
    const bool refines = rule == VXP_RULE_POSITION;
    const bool reads_rings =
        (rule == VXP_RULE_NOISE || rule == VXP_RULE_SNR) && job->noise.rings.margin != 0;
    const sharing share = share_out(engine, count, refines ? refining_window(job) : 0);
    const vxp_kernels *kernels = vxp_cpu_kernels(engine, job->inputs.response.keys.size);
    vxp_peak_job unmoved = *job;
    unmoved.options.refine = VXP_REFINE_NONE;
#pragma omp parallel for num_threads(share.threads) schedule(dynamic)
    for (int64_t first = 0; first < count; first += share.chunk) {
        if (vxp_is_cancelled(engine))
            continue;
        const vxp_float_mode callers = vxp_float_mode_enter();
        for (int64_t peak = first; peak < vxp_min(first + share.chunk, count); peak++) {
            if (reads_rings && peak + 2 < count)
                prefetch_ring(job, peak + 2);
            vxp_apply_rule(rule, refines && has_flat_box(kernels, job, peak) ? &unmoved : job,
                           peak);
        }
        vxp_float_mode_leave(&callers);
    }
    return vxp_check_cancel(engine);
}
