/* The loops over the rules of the minimum distance: shared/rounds.h and shared/cutoffs.h. */
#include "cpu/engine.h"
#include "os/float_mode.h"
#include "shared/cutoffs.h"
#include "shared/rounds.h"

#define CHUNK 1024 /* things that a thread takes at a time */

#define CACHED_WORDS INT64_C(65536) /* of the cover */
#define MOST_PARTS 16               /* for a thread, since each looks through all peaks */

/* Returns the sum of a stage's terms, from `first` up to `end`. */
typedef int64_t chunk_work(const void *job, int64_t first, int64_t end);

static vxp_status run_chunks(vxp_engine *engine, chunk_work *work, const void *job, int64_t count,
                             int64_t *sum)
{
    const int threads = vxp_threads_for(engine, vxp_min(count, INT32_MAX) * VXP_LOOK_BYTES);
    (void)threads; /* without OpenMP */
    int64_t total = 0;
#pragma omp parallel for num_threads(threads) schedule(dynamic) reduction(+ : total)
    for (int64_t first = 0; first < count; first += CHUNK) {
        if (vxp_is_cancelled(engine))
            continue;
        const vxp_float_mode callers = vxp_float_mode_enter();
        total += work(job, first, vxp_min(first + CHUNK, count));
        vxp_float_mode_leave(&callers);
    }
    if (sum != NULL)
        *sum = total;
    return vxp_check_cancel(engine);
}

/* Each works on a copy of its job, so that the compiler knows that no store changes it. */
static int64_t run_round_stage(const void *job, int64_t first, int64_t end)
{
    const vxp_rounds own = *(const vxp_rounds *)job;
    int64_t sum = 0;
    for (int64_t at = first; at < end; at++)
        sum += vxp_run_round_stage(&own, own.stage, at);
    return sum;
}

static int64_t run_cutoff_stage(const void *job, int64_t first, int64_t end)
{
    const vxp_cutoffs own = *(const vxp_cutoffs *)job;
    int64_t sum = 0;
    for (int64_t at = first; at < end; at++)
        sum += vxp_run_cutoff_stage(&own, at);
    return sum;
}

/* Each thread stamps whole words of its own, since atomic operations would take most of the time.
 * Peaks come in no order of place, so it takes a part at a time that stays in its cache. */
static vxp_status stamp(vxp_engine *engine, const vxp_cutoffs *job)
{
    const int64_t words = vxp_divide_up(job->volume.items * vxp_voxel_count(job->volume.shape), 64);
    const int threads =
        vxp_threads_for(engine, words * (int64_t)sizeof(uint64_t) + job->count * VXP_LOOK_BYTES);
    const int parts =
        threads * (int)vxp_min(vxp_divide_up(words, CACHED_WORDS * threads), MOST_PARTS);
#pragma omp parallel for num_threads(threads) schedule(dynamic)
    for (int part = 0; part < parts; part++) {
        const vxp_cutoffs own = *job;
        const vxp_index_range range = {words * part / parts * 64,
                                       words * (part + 1) / parts * 64 - 1};
        for (int64_t peak = 0; peak < own.count; peak++) {
            if (peak % CHUNK == 0 && vxp_is_cancelled(engine))
                break;
            vxp_stamp(&own, peak, range, (vxp_turns){0, 1});
        }
    }
    return vxp_check_cancel(engine);
}

vxp_status vxp_cpu_keep_apart(vxp_engine *engine, const vxp_rounds *job, int64_t *sum)
{
    return run_chunks(engine, run_round_stage, job, job->count, sum);
}

vxp_status vxp_cpu_lower_cutoffs(vxp_engine *engine, const vxp_cutoffs *job, int64_t *sum)
{
    return job->stage == VXP_CUTOFFS_STAMP
               ? stamp(engine, job)
               : run_chunks(engine, run_cutoff_stage, job, job->count, sum);
}
