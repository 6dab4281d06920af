/* The loops over the rules that merge plateaus, which shared/merging.h explains. */
#include "cpu/engine.h"
#include "os/cancel.h"
#include "os/float_mode.h"
#include "shared/always_inline.h"
#include "shared/merging.h"

#define CHUNK 4096     /* candidates, runs or plateaus that a thread takes at a time */
#define MOST_PARTS 256 /* of a list of marks */

/* The job is a copy, so that the compiler knows that no store changes it. */
ALWAYS_INLINE void merge_each(const vxp_merging job, vxp_merge_stage stage, int64_t first,
                              int64_t end)
{
    vxp_row_cursors cursors = {{0}};
    for (int64_t at = first; at < end; at++)
        vxp_merge_one(&job, stage, at, &cursors);
}

/* Plateaus come in about index order, so those of one value come in the order of the result. */
static void place_each(const vxp_merging job, int64_t first, int64_t end)
{
    int64_t after[UINT8_MAX + 1] = {0};
    for (int64_t at = first; at < end; at++)
        vxp_place_plateau(&job, at, &after[(uint8_t)job.plateaus[at].value]);
}

static void merge_chunk(const vxp_merging *job, int64_t first, int64_t end)
{
    const vxp_merge_stage stage = job->stage;
    const vxp_float_mode callers = vxp_float_mode_enter();
    /* These two go through all the candidates, and do next to nothing for each. */
    if (stage == VXP_MERGE_MARK)
        merge_each(*job, VXP_MERGE_MARK, first, end);
    else if (stage == VXP_MERGE_GATHER)
        merge_each(*job, VXP_MERGE_GATHER, first, end);
    else if (stage == VXP_MERGE_PLACE)
        place_each(*job, first, end);
    else
        merge_each(*job, stage, first, end);
    vxp_float_mode_leave(&callers);
}

vxp_status vxp_cpu_merge(vxp_engine *engine, const vxp_merging *job)
{
    const int64_t count = job->count;
#pragma omp parallel for num_threads(vxp_threads_for(engine, count *VXP_LOOK_BYTES))               \
    schedule(dynamic)
    for (int64_t first = 0; first < count; first += CHUNK)
        if (!vxp_is_cancelled(engine))
            merge_chunk(job, first, vxp_min(first + CHUNK, count));
    return vxp_check_cancel(engine);
}

vxp_status vxp_cpu_list_marked(vxp_engine *engine, const vxp_marked *job, int64_t *count)
{
    const int parts = (int)vxp_min(vxp_threads_for(engine, 16 * job->count), MOST_PARTS);
    const vxp_marked own = *job;
    int64_t starts[MOST_PARTS + 1] = {0};
#pragma omp parallel for num_threads(parts)
    for (int part = 0; part < parts; part++) {
        const int64_t end = own.count * (part + 1) / parts;
        int32_t marked = 0;
#pragma omp simd reduction(+ : marked)
        for (int64_t at = own.count * part / parts; at < end; at++)
            marked += (own.marks[at] & own.bit) != 0;
        starts[part + 1] = marked;
    }
    for (int part = 0; part < parts; part++)
        starts[part + 1] += starts[part];
#pragma omp parallel for num_threads(parts) firstprivate(own)
    for (int part = 0; part < parts; part++) {
        int64_t at = own.count * part / parts;
        for (int64_t place = starts[part]; place < starts[part + 1]; at++) {
            own.places[place] = (int32_t)at;
            place += (own.marks[at] & own.bit) != 0;
        }
    }
    *count = starts[parts];
    return VXP_OK;
}
