/* Merging plateaus: the rule of each stage, for one candidate, run or plateau.
 *
 * The search lists every voxel that nothing beats, and each then counts the equal voxels that touch
 * it. Most have none, and need no more work. The others form runs along x, which runs.h joins into
 * groups. A group that is a whole plateau adds up its coordinates, a run at a time, and its member
 * nearest to their mean stays as its peak.
 *
 * Within a stage, threads may come in any order: sums are of integers, and the nearest member is
 * the least in an order with no ties. */
#ifndef VXP_SHARED_MERGING_H
#define VXP_SHARED_MERGING_H

#include "shared/plateau.h"
#include "shared/rivals.h"
#include "shared/runs.h"

/* A candidate's mark is its count of equal neighbours, and these. */
#define VXP_MARK_EQUALS 31
#define VXP_MARK_START 32 /* it is the first of a run */
#define VXP_MARK_PEAK 64  /* it stays; for a run, it is the root of a whole plateau */

/* One thread walks along a run, so a run ends at each multiple of this in x. */
#define VXP_LONGEST_RUN 256

/* What vxp_runs and the mark take for each run. */
#define VXP_RUN_BYTES (2 * sizeof(int64_t) + 3 * sizeof(int32_t) + 1)

/* Each stage runs for all of what it names, and has ended before the next begins. */
typedef enum vxp_merge_stage {
    VXP_MERGE_MARK,    /* candidates; then `starts` lists those with VXP_MARK_START */
    VXP_MERGE_MEASURE, /* runs */
    VXP_MERGE_JOIN,    /* runs */
    VXP_MERGE_JUDGE,   /* runs; then `roots` lists those with VXP_MARK_PEAK */
    VXP_MERGE_OPEN,    /* plateaus */
    VXP_MERGE_SUM,     /* runs */
    VXP_MERGE_CENTER,  /* runs */
    VXP_MERGE_KEEP,    /* runs; then `stay` lists the candidates with VXP_MARK_PEAK */
    VXP_MERGE_GATHER,  /* peaks that stay */
    VXP_MERGE_PLACE    /* plateaus, once the peaks are in `order` and have positions */
} vxp_merge_stage;

/* Pointers are to the back end's memory. No stage reads the volume's voxels. */
typedef struct vxp_merging {
    vxp_merge_stage stage;
    int64_t count; /* of what it names */
    vxp_volume volume;
    vxp_int3 extends;
    vxp_list_view peaks; /* the candidates, by rising index; for the last stage, the result */
    uint8_t *marks;      /* for each candidate */
    const int32_t *starts, *roots, *stay;
    vxp_runs runs;
    uint8_t *run_marks;
    vxp_plateau *plateaus;
    int64_t plateau_count;
    int64_t *kept_indices;
    uint64_t *kept_values;
    vxp_order order;
    vxp_int3 item_shape; /* before squeezing */
    vxp_double3 *positions;
    const uint8_t *fixed; /* not 0 for a position that stays as it is; or NULL */
} vxp_merging;

/* A run has one value to the bit, so that -0 and +0 make two. */
VXP_INLINE void vxp_mark_candidate(const vxp_merging *job, int64_t place)
{
    const int64_t *indices = job->peaks.indices;
    if (job->marks[place] == 0) {
        job->marks[place] = VXP_MARK_PEAK;
        return;
    }
    const bool continues = job->extends.x != 0 && place > 0 &&
                           indices[place - 1] == indices[place] - 1 &&
                           job->peaks.values[place - 1] == job->peaks.values[place] &&
                           indices[place] % job->volume.shape.x % VXP_LONGEST_RUN != 0;
    if (!continues)
        job->marks[place] |= VXP_MARK_START;
}

VXP_INLINE void vxp_set_run(const vxp_merging *job, int64_t run, int64_t index, uint64_t value,
                            int32_t length, int32_t contacts)
{
    job->runs.indices[run] = index;
    job->runs.values[run] = value;
    job->runs.lengths[run] = length;
    job->runs.contacts[run] = contacts;
    job->runs.parents[run] = (int32_t)run;
    job->run_marks[run] = VXP_MARK_PEAK;
}

VXP_INLINE void vxp_measure_run(const vxp_merging *job, int64_t run)
{
    const int64_t start = job->starts[run];
    int32_t length = 1;
    int32_t contacts = job->marks[start] & VXP_MARK_EQUALS;
    /* Each further voxel touches the one before, which both of them counted. */
    for (; start + length < job->peaks.count && job->marks[start + length] <= VXP_MARK_EQUALS;
         length++)
        contacts += job->marks[start + length] - 2;
    vxp_set_run(job, run, job->peaks.indices[start], job->peaks.values[start], length, contacts);
}

VXP_INLINE void vxp_judge_run(const vxp_merging *job, int64_t run)
{
    const int32_t root = vxp_point_at_root(job->runs.parents, run);
    if (root != run)
        VXP_STORE(uint8_t, &job->run_marks[run], 0);
    if (job->runs.contacts[run] != 0)
        VXP_STORE(uint8_t, &job->run_marks[root], 0);
}

/* From here on, the parent of a plateau's root is the complement of the plateau's number. */
VXP_INLINE void vxp_open_plateau(const vxp_merging *job, int64_t number)
{
    const vxp_runs *runs = &job->runs;
    const int32_t root = job->roots[number];
    job->plateaus[number] =
        vxp_plateau_of(&job->volume, runs->indices[root], runs->values[root], runs->lengths[root]);
    runs->parents[root] = (int32_t)~number;
}

VXP_INLINE int64_t vxp_root_of(const vxp_merging *job, int64_t run)
{
    return job->runs.parents[run] < 0 ? run : job->runs.parents[run];
}

/* NULL if the run is part of no whole plateau. */
VXP_INLINE vxp_plateau *vxp_plateau_with(const vxp_merging *job, int64_t run)
{
    const int32_t parent = job->runs.parents[vxp_root_of(job, run)];
    return parent < 0 ? &job->plateaus[~parent] : NULL;
}

VXP_INLINE void vxp_sum_run(const vxp_merging *job, int64_t run)
{
    const vxp_runs *runs = &job->runs;
    vxp_plateau *all = vxp_plateau_with(job, run);
    const int64_t root = vxp_root_of(job, run);
    if (all == NULL || root == run)
        return;
    const int64_t length = runs->lengths[run];
    const vxp_plateau own = vxp_plateau_of(&job->volume, runs->indices[run], 0, length);
    const vxp_int3 first = vxp_site_of(&job->volume, runs->indices[root]).voxel;
    (void)vxp_atomic_add64(&all->members, length);
    (void)vxp_atomic_add64(&all->sum.z, own.sum.z);
    (void)vxp_atomic_add64(&all->sum.y, own.sum.y);
    (void)vxp_atomic_add64(&all->sum.x, own.sum.x);
    if (own.sum.z != first.z * length)
        VXP_STORE(bool, &all->is_thick_z, true);
    if (own.sum.y != first.y * length)
        VXP_STORE(bool, &all->is_thick_y, true);
    if (own.sum.x != first.x || own.is_thick_x)
        VXP_STORE(bool, &all->is_thick_x, true);
}

VXP_INLINE void vxp_center_run(const vxp_merging *job, int64_t run)
{
    vxp_plateau *all = vxp_plateau_with(job, run);
    if (all == NULL)
        return;
    const int64_t length = job->runs.lengths[run];
    int64_t index = job->runs.indices[run];
    int64_t best = VXP_LOAD(int64_t, &all->index);
    if (index == best && length == 1)
        return;
    vxp_int3 at = vxp_site_of(&job->volume, index).voxel;
    if (length > 1) {
        const int64_t mean = (2 * all->sum.x + all->members - 1) / (2 * all->members);
        const int64_t step = vxp_min(vxp_max(mean - at.x, 0), length - 1);
        at.x += step;
        index += step;
    }
    while (vxp_is_nearer(all, at, vxp_site_of(&job->volume, best).voxel)) {
        const int64_t found = vxp_compare_and_swap64(&all->index, best, index);
        best = found == best ? index : found;
    }
}

/* How far along a run the peak of its plateau lies, or -1 if it has none there. */
VXP_INLINE int64_t vxp_peak_in_run(const vxp_merging *job, int64_t run)
{
    const vxp_plateau *all = vxp_plateau_with(job, run);
    const int64_t step = all != NULL ? all->index - job->runs.indices[run] : -1;
    return step >= 0 && step < job->runs.lengths[run] ? step : -1;
}

VXP_INLINE void vxp_keep_peak(const vxp_merging *job, int64_t run)
{
    const int64_t step = vxp_peak_in_run(job, run);
    if (step >= 0)
        job->marks[job->starts[run] + step] = VXP_MARK_PEAK;
}

/* `after` is a place in the result, and is left behind the peak's. Where plateaus come in the
 * result's order, the next is then found in a few steps. */
VXP_INLINE void vxp_place_plateau(const vxp_merging *job, int64_t number, int64_t *after)
{
    const vxp_plateau *own = &job->plateaus[number];
    const vxp_list_view peaks = job->peaks;
    const vxp_rank rank = vxp_rank_of(&job->volume, job->order, own->index, own->value);
    const bool follows = *after > 0 && peaks.indices[*after - 1] < own->index &&
                         (job->order == VXP_ORDER_INDEX || peaks.values[*after - 1] == own->value);
    const int64_t place = vxp_seek_rank(&job->volume, peaks, &rank, follows ? *after : 0,
                                        follows ? 1 : peaks.count + 1);
    if (place == peaks.count || peaks.indices[place] != own->index)
        return;
    *after = place + 1;
    if (job->fixed == NULL || job->fixed[place] == 0)
        job->positions[place] = vxp_plateau_position(own, job->item_shape, job->positions[place]);
}

/* `stage` is the job's, given apart so that it can be a constant. */
VXP_ALWAYS_INLINE void vxp_merge_one(const vxp_merging *job, vxp_merge_stage stage, int64_t at,
                                     vxp_row_cursors *cursors)
{
    switch (stage) {
    case VXP_MERGE_MARK:
        vxp_mark_candidate(job, at);
        break;
    case VXP_MERGE_MEASURE:
        vxp_measure_run(job, at);
        break;
    case VXP_MERGE_JOIN:
        vxp_join_run(&job->volume, job->extends, &job->runs, at, cursors);
        break;
    case VXP_MERGE_JUDGE:
        vxp_judge_run(job, at);
        break;
    case VXP_MERGE_OPEN:
        vxp_open_plateau(job, at);
        break;
    case VXP_MERGE_SUM:
        vxp_sum_run(job, at);
        break;
    case VXP_MERGE_CENTER:
        vxp_center_run(job, at);
        break;
    case VXP_MERGE_KEEP:
        vxp_keep_peak(job, at);
        break;
    case VXP_MERGE_GATHER:
        job->kept_indices[at] = job->peaks.indices[job->stay[at]];
        job->kept_values[at] = job->peaks.values[job->stay[at]];
        break;
    default: {
        int64_t after = 0;
        vxp_place_plateau(job, at, &after);
    }
    }
}

/* Lists the places of the marks that have a bit, in rising order. */
typedef struct vxp_marked {
    const uint8_t *marks;
    int64_t count;
    uint8_t bit;
    int32_t *places; /* room for all */
} vxp_marked;

#endif
