/* Runs of equal candidates along x, and the joining of those that touch.
 *
 * A run counts its *contacts*: the pairs of one of its voxels and an equal voxel outside it that
 * touch. Joining two runs takes the contacts between them off both. So a group of runs that has
 * none left is a whole plateau, and that is known without another look at the voxels. Any that are
 * left lead to an equal voxel that is no candidate or, in blocks, to one that has not come yet.
 *
 * All runs are joined at once (union_find.h), and the root of a group is its first run. */
#ifndef VXP_SHARED_RUNS_H
#define VXP_SHARED_RUNS_H

#include "shared/list.h"
#include "shared/union_find.h"

#define VXP_MOST_RUNS INT32_MAX /* and candidates among which runs are looked for */

/* By rising index. */
typedef struct vxp_runs {
    int64_t *indices; /* of the first voxel */
    uint64_t *values;
    int32_t *lengths;
    int32_t *contacts;
    int32_t *parents; /* each run starts as its own */
    int64_t count;
} vxp_runs;

/* The pairs of a voxel from `first` up to `end` and one of a run that are at most `reach` apart,
 * which is 0 or 1. */
VXP_INLINE int64_t vxp_pairs_with_run(const vxp_runs *runs, int64_t run, int64_t first, int64_t end,
                                      int64_t reach)
{
    const int64_t start = runs->indices[run];
    const int64_t stop = start + runs->lengths[run];
    int64_t pairs = 0;
    for (int64_t step = -reach; step <= reach; step++)
        pairs += vxp_max(vxp_min(end + step, stop) - vxp_max(first + step, start), 0);
    return pairs;
}

/* The rows that touch a run and come before it, its own last. */
#define VXP_EARLIER_ROWS 5

/* Where the search of each of those rows has got to. A thread that joins runs in rising order
 * keeps them, and so goes through the list once. Zeroed, they know nothing. */
typedef struct vxp_row_cursors {
    int64_t at[VXP_EARLIER_ROWS];
} vxp_row_cursors;

/* The first run that ends after the index `first`; `run` does. */
VXP_INLINE int64_t vxp_seek_run(const vxp_runs *runs, int64_t run, int64_t first, int64_t cursor)
{
    if (cursor == 0)
        cursor = vxp_max(vxp_count_below(runs->indices, run, first) - 1, 0);
    while (runs->indices[cursor] + runs->lengths[cursor] <= first)
        cursor++;
    return cursor;
}

/* Joins a run to the equal ones before it that it touches, moving along the axes of `extends`. */
VXP_INLINE void vxp_join_run(const vxp_volume *volume, vxp_int3 extends, const vxp_runs *runs,
                             int64_t run, vxp_row_cursors *cursors)
{
    const int64_t index = runs->indices[run];
    const int64_t length = runs->lengths[run];
    const uint64_t key = vxp_key(&volume->keys, runs->values[run]);
    const vxp_int3 at = vxp_site_of(volume, index).voxel;
    const vxp_box own = {at, {at.z, at.y, at.x + length - 1}};
    const vxp_box near = vxp_box_grow(own, extends, volume->shape);
    int64_t used = 0;
    for (int row = 0; row < VXP_EARLIER_ROWS; row++) {
        const vxp_int3 step = {row / 3 - 1, row % 3 - 1, 0};
        if (at.z + step.z < near.first.z || at.y + step.y < near.first.y ||
            at.y + step.y > near.last.y)
            continue;
        const int64_t beside = index + vxp_index_of(volume->shape, step);
        cursors->at[row] = vxp_seek_run(runs, run, beside + near.first.x - at.x, cursors->at[row]);
        for (int64_t other = cursors->at[row];
             other < run && runs->indices[other] <= beside + near.last.x - at.x; other++) {
            if (vxp_key(&volume->keys, runs->values[other]) != key)
                continue;
            const int64_t pairs =
                vxp_pairs_with_run(runs, other, beside, beside + length, extends.x);
            used += pairs;
            (void)vxp_atomic_add32(&runs->contacts[other], (int32_t)-pairs);
            vxp_unite(runs->parents, (int32_t)run, (int32_t)other);
        }
    }
    if (used != 0)
        (void)vxp_atomic_add32(&runs->contacts[run], (int32_t)-used);
}

#endif
