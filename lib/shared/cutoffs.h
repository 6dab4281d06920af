/* The minimum distance with no window, without listing every voxel.
 *
 * With radius 0 nearly every voxel is a candidate, yet few are kept, and the weak ones have no
 * bearing on the strong. So a sample gives each item a cutoff, one read of the volume lists the
 * voxels that reach it, and those are kept apart. If that leaves fewer than `top`, the balls of the
 * peaks are stamped into the cover, a bit for each voxel, and the cutoff is lowered. The next read
 * lists only what the cover leaves, which is soon very little. The sample bears only on speed.
 *
 * A result says how many voxels passed the threshold and how many each step dropped, so each read
 * also counts. The border is stamped from the start, and what that covers is what it drops. */
#ifndef VXP_SHARED_CUTOFFS_H
#define VXP_SHARED_CUTOFFS_H

#include "shared/atomic.h"
#include "shared/ball.h"
#include "shared/neighbours.h"

/* A place in value order, and so one that can part equal voxels. */
typedef struct vxp_cutoff {
    uint64_t key; /* higher keys reach it */
    int64_t last; /* and this one up to this index, which is -1 if the key is 0 */
} vxp_cutoff;

/* The key that a voxel must beat to reach a cutoff. */
VXP_INLINE uint64_t vxp_key_to_beat(vxp_cutoff cutoff, int64_t index)
{
    return cutoff.key - (index <= cutoff.last);
}

VXP_INLINE vxp_cutoff vxp_out_of_reach(const vxp_volume *volume)
{
    const vxp_cutoff cutoff = {vxp_peak_ceiling(&volume->keys), -1};
    return cutoff;
}

typedef struct vxp_item_cutoffs {
    vxp_cutoff listed, earlier; /* the latest, and the one before it */
    vxp_cutoff counted; /* the threshold, until the item has its `top`; then the last of those */
    bool is_done;       /* it needs no lower cutoff */
} vxp_item_cutoffs;

/* What one read of the volume counts, in all items. */
typedef struct vxp_cutoff_counts {
    int64_t all;
    int64_t uncovered;
} vxp_cutoff_counts;

/* A cutoff is the voxel of this rank in its item's sample. */
#define VXP_CUTOFF_RANK 8

/* Each stage runs for all of what it names, and has ended before the next begins. */
typedef enum vxp_cutoff_stage {
    VXP_CUTOFFS_CLEAR,  /* words of the cover */
    VXP_CUTOFFS_BORDER, /* rows */
    VXP_CUTOFFS_SAMPLE, /* groups */
    VXP_CUTOFFS_CHOOSE, /* items, with the sample in `peaks` */
    VXP_CUTOFFS_CLOSE,  /* items, with the kept in `peaks`; adds up those that are not done */
    VXP_CUTOFFS_WIDTHS, /* rows of a quarter of the ball */
    VXP_CUTOFFS_STAMP   /* the kept in `peaks` */
} vxp_cutoff_stage;

/* Pointers are to the back end's memory. */
typedef struct vxp_cutoffs {
    vxp_cutoff_stage stage;
    int64_t count; /* of what it names */
    vxp_volume volume;
    vxp_distance distance;
    vxp_int3 border; /* in the volume's axes */
    vxp_item_cutoffs *items;
    uint64_t *cover; /* by index, with a word to spare; or NULL while it is empty */
    bool lists_only; /* the counts of a read may be anything, so it can skip what is covered */
    int64_t *widths; /* how far the ball reaches along x in each of those rows, or -1 */
    /* An item's sample has a voxel from each `stride` indices. Only the best of each group is
     * listed, with its key for a value, which leaves less to sort. */
    int64_t stride, groups, group_size;
    int64_t *sample_indices;
    uint64_t *sample_keys;
    vxp_list_view peaks; /* in value order */
} vxp_cutoffs;

/* The bits of 64 voxels, from this one on. */
VXP_INLINE uint64_t vxp_covered(const vxp_cutoffs *job, int64_t index)
{
    if (job->cover == NULL)
        return 0;
    const uint64_t *word = job->cover + (uint64_t)index / 64;
    const uint64_t shift = (uint64_t)index % 64;
    return word[0] >> shift | word[1] << 1 << (63 - shift);
}

/* The indices from `first` to `last`, both included. */
typedef struct vxp_index_range {
    int64_t first, last;
} vxp_index_range;

/* `is_shared` says that other threads may be writing to the same words. */
VXP_INLINE void vxp_cover_range(const vxp_cutoffs *job, vxp_index_range range, bool is_shared)
{
    uint64_t *word = job->cover + (uint64_t)range.first / 64;
    uint64_t *const last = job->cover + (uint64_t)range.last / 64;
    uint64_t bits = UINT64_MAX << (uint64_t)range.first % 64;
    const uint64_t last_bits = UINT64_MAX >> (63 - (uint64_t)range.last % 64);
    /* A CPU could not foretell whether a ball's row takes one word or two. */
    if (!is_shared && last - word < 2) {
        const uint64_t if_two = (uint64_t)(word - last);
        *word |= bits & (last_bits | if_two);
        *last |= last_bits & if_two;
        return;
    }
    for (; word <= last; word++) {
        bits &= word < last ? UINT64_MAX : last_bits;
        if (is_shared)
            vxp_atomic_or(word, bits);
        else
            *word |= bits;
        bits = UINT64_MAX;
    }
}

VXP_INLINE void vxp_cover_border(const vxp_cutoffs *job, int64_t line)
{
    const vxp_int3 shape = job->volume.shape, border = job->border;
    const int64_t z = line / shape.y % shape.z, y = line % shape.y;
    const bool is_inner =
        vxp_min(z, shape.z - 1 - z) >= border.z && vxp_min(y, shape.y - 1 - y) >= border.y;
    const int64_t width = is_inner ? vxp_min(border.x, shape.x) : shape.x;
    const vxp_index_range left = {line * shape.x, line * shape.x + width - 1};
    const vxp_index_range right = {(line + 1) * shape.x - width, (line + 1) * shape.x - 1};
    if (width > 0)
        vxp_cover_range(job, left, true);
    if (width > 0 && width < shape.x)
        vxp_cover_range(job, right, true);
}

/* Groups take the strides in turn, so that each spans the item. */
VXP_INLINE void vxp_sample_group(const vxp_cutoffs *job, int64_t number)
{
    const vxp_volume *volume = &job->volume;
    const int64_t item = number / job->groups;
    const int64_t start = item * vxp_voxel_count(volume->shape);
    int64_t best = start + number % job->groups;
    uint64_t best_key = 0;
    for (int64_t i = 0; i < job->group_size && !job->items[item].is_done; i++) {
        const int64_t first = (i * job->groups + number % job->groups) * job->stride;
        /* Scattered, since even steps could miss a pattern that repeats. */
        const uint64_t product = (uint64_t)(start + first) * UINT64_C(0x9e3779b97f4a7c15);
        const uint64_t scatter = (product ^ product >> 32) * UINT64_C(0xbf58476d1ce4e5b9) >> 32;
        const int64_t at =
            first + (int64_t)(scatter * (uint64_t)vxp_min(job->stride, UINT32_MAX) >> 32);
        const uint64_t key =
            vxp_voxel_key(volume, volume->keys.size, item, vxp_voxel_of(volume->shape, at));
        const bool is_best = key > best_key && (vxp_covered(job, start + at) & 1) == 0;
        best = is_best ? start + at : best;
        best_key = is_best ? key : best_key;
    }
    job->sample_indices[number] = best;
    job->sample_keys[number] = best_key;
}

VXP_INLINE void vxp_choose_cutoff(const vxp_cutoffs *job, int64_t item)
{
    vxp_item_cutoffs *own = &job->items[item];
    const int64_t place = item * job->groups + VXP_CUTOFF_RANK - 1;
    if (own->is_done)
        return;
    own->earlier = own->listed;
    own->listed = own->counted;
    own->is_done = job->groups < VXP_CUTOFF_RANK || job->peaks.values[place] <= own->counted.key;
    if (own->is_done)
        return;
    own->listed.key = job->peaks.values[place];
    own->listed.last = job->peaks.indices[place];
}

/* Returns whether the item needs a lower cutoff. */
VXP_INLINE bool vxp_close_cutoffs(const vxp_cutoffs *job, int64_t item)
{
    vxp_item_cutoffs *own = &job->items[item];
    const vxp_list_view kept = vxp_item_view(job->peaks, item, vxp_voxel_count(job->volume.shape));
    if (kept.count == job->distance.top) {
        own->counted.key = vxp_key(&job->volume.keys, kept.values[kept.count - 1]);
        own->counted.last = kept.indices[kept.count - 1];
        own->is_done = true;
    }
    if (own->is_done)
        own->listed = vxp_out_of_reach(&job->volume);
    return !own->is_done;
}

VXP_INLINE void vxp_measure_ball_row(const vxp_cutoffs *job, int64_t line)
{
    const vxp_ball *ball = &job->distance.ball;
    const int64_t z = line / (ball->reach.y + 1), y = line % (ball->reach.y + 1);
    int64_t inside = -1;
    for (int64_t outside = ball->reach.x + 1; outside - inside > 1;) {
        const int64_t middle = inside + (outside - inside) / 2;
        if (vxp_ball_holds(ball, vxp_int3_of(z, y, middle)))
            inside = middle;
        else
            outside = middle;
    }
    job->widths[line] = inside;
}

/* Stamps the part of a new peak's ball that lies in a range. Threads may take turns at the rows of
 * each plane. One that takes them all must have the range's words to itself. */
VXP_INLINE __attribute__((always_inline)) void vxp_stamp(const vxp_cutoffs *job, int64_t peak,
                                                         vxp_index_range range, vxp_turns turns)
{
    const vxp_int3 shape = job->distance.shape, reach = job->distance.ball.reach;
    const int64_t index = job->peaks.indices[peak];
    const int64_t span = vxp_index_of(shape, reach);
    if (index + span < range.first || index - span > range.last)
        return;
    const vxp_item_cutoffs *own = &job->items[vxp_item_of(&job->volume, index)];
    if (own->is_done ||
        vxp_key(&job->volume.keys, job->peaks.values[peak]) > vxp_key_to_beat(own->earlier, index))
        return;
    const vxp_int3 at = vxp_voxel_of(shape, index % vxp_voxel_count(shape));
    const vxp_box box = vxp_window(at, reach, shape);
    for (int64_t z = box.first.z - at.z; z <= box.last.z - at.z; z++) {
        const int64_t centre = index + z * shape.y * shape.x, half = reach.y * shape.x + reach.x;
        if (centre + half < range.first || centre - half > range.last)
            continue;
        const int64_t *widths = job->widths + vxp_abs(z) * (reach.y + 1);
        /* Few planes meet a side or an end of the range. */
        const bool is_clipped = centre - half < range.first || centre + half > range.last ||
                                vxp_min(at.x, shape.x - 1 - at.x) < reach.x;
        for (int64_t y = box.first.y - at.y + turns.first; y <= box.last.y - at.y;
             y += turns.step) {
            const int64_t width = widths[vxp_abs(y)], middle = centre + y * shape.x;
            vxp_index_range part = {middle - width, middle + width};
            if (is_clipped) {
                part.first = vxp_max(vxp_max(part.first, middle - at.x), range.first);
                part.last = vxp_min(vxp_min(part.last, middle + shape.x - 1 - at.x), range.last);
            }
            if (part.first <= part.last)
                vxp_cover_range(job, part, turns.step > 1);
        }
    }
}

/* Returns the term of the stage's sum. Each back end shares out the stamping in its own way. */
VXP_INLINE int64_t vxp_run_cutoff_stage(const vxp_cutoffs *job, int64_t at)
{
    switch (job->stage) {
    case VXP_CUTOFFS_CLEAR:
        job->cover[at] = 0;
        return 0;
    case VXP_CUTOFFS_BORDER:
        vxp_cover_border(job, at);
        return 0;
    case VXP_CUTOFFS_SAMPLE:
        vxp_sample_group(job, at);
        return 0;
    case VXP_CUTOFFS_CHOOSE:
        vxp_choose_cutoff(job, at);
        return 0;
    case VXP_CUTOFFS_CLOSE:
        return vxp_close_cutoffs(job, at);
    default:
        vxp_measure_ball_row(job, at);
        return 0;
    }
}

#endif
