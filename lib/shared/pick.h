/* Making a list from some of the peaks of another, or from a sample of a volume's voxels. */
#ifndef VXP_SHARED_PICK_H
#define VXP_SHARED_PICK_H

#include "shared/maps.h"
#include "shared/rivals.h"

typedef enum vxp_pick_rule {
    VXP_PICK_FOOTPRINT,  /* peaks that stand in the whole window */
    VXP_PICK_UNRIVALLED, /* peaks with no later equal in their window, in a list in value order */
    VXP_PICK_PASSING,    /* peaks whose entry in `passes` is not 0 */
    VXP_PICK_STRONG,     /* peaks whose key is at least `per_item` */
    VXP_PICK_FIRST,      /* the first `length` of each item, in a list whose items rise */
    VXP_PICK_LABELS,     /* the voxels that start a label, among the indices of `sample` */
    VXP_PICK_SAMPLE      /* the finite present voxels among the choices of `sample` */
} vxp_pick_rule;

/* An item's sample is at the multiples of its step, `per_item`, among its indices in the whole. A
 * box of the whole consists of runs of such indices: its rows, its planes or all of it. Each run
 * has as many choices as it can have multiples, and an item has `length`. */
typedef struct vxp_sample_choices {
    vxp_placement place;
    int64_t run_length, per_run;
    int64_t first, count; /* the choices to pick from */
} vxp_sample_choices;

/* How far into a run its first multiple of `step` is. */
VXP_INLINE int64_t vxp_first_multiple(const vxp_sample_choices *sample, int64_t run, int64_t step)
{
    if (sample->run_length == vxp_voxel_count(sample->place.whole))
        return 0;
    const vxp_int3 start = vxp_site_in_whole(&sample->place, run * sample->run_length).voxel;
    return (step - vxp_index_of(sample->place.whole, start) % step) % step;
}

/* Pointers are to the back end's memory. */
typedef struct vxp_picking {
    vxp_pick_rule rule;
    vxp_volume volume;
    vxp_list_view peaks;
    const uint64_t *per_item;
    int64_t length;
    const uint8_t *passes;
    vxp_sample_choices sample;
    vxp_neighbours window;
    vxp_ties ties;
    vxp_list_view certain; /* peaks known to stand in the window, by rising index */
} vxp_picking;

/* How many things there are to pick from. */
VXP_INLINE int64_t vxp_pick_choices(const vxp_picking *job)
{
    return job->rule == VXP_PICK_SAMPLE || job->rule == VXP_PICK_LABELS ? job->sample.count
                                                                        : job->peaks.count;
}

VXP_INLINE bool vxp_pick_sample(const vxp_picking *job, int64_t choice, int64_t *index,
                                uint64_t *bits)
{
    const vxp_volume *volume = &job->volume;
    const vxp_sample_choices *sample = &job->sample;
    const int64_t item = volume->items > 1 ? choice / job->length : 0;
    const int64_t step = (int64_t)job->per_item[item];
    const int64_t own = choice - item * job->length;
    const int64_t run = own < sample->per_run ? 0 : own / sample->per_run;
    const int64_t multiple = own - run * sample->per_run;
    const int64_t first = vxp_first_multiple(sample, run, step);
    if (first >= sample->run_length || multiple > (sample->run_length - 1 - first) / step)
        return false;
    const int64_t at = run * sample->run_length + first + multiple * step;
    const vxp_site site = {item, vxp_voxel_of(volume->shape, at)};
    *index = item * vxp_voxel_count(volume->shape) + at;
    return vxp_read_beside(volume, site, vxp_int3_all(0), bits) &&
           vxp_is_finite(&volume->keys, *bits);
}

/* Whether a choice is picked; if so, gives its index and value. Threads that take turns at a
 * footprint must all agree. */
VXP_INLINE bool vxp_pick(const vxp_picking *job, int64_t choice, vxp_turns turns, int64_t *index,
                         uint64_t *bits)
{
    if (job->rule == VXP_PICK_SAMPLE)
        return vxp_pick_sample(job, job->sample.first + choice, index, bits);
    const vxp_volume *volume = &job->volume;
    if (job->rule == VXP_PICK_LABELS) {
        *index = job->sample.first + choice;
        return vxp_starts_label(volume, vxp_site_of(volume, *index), bits);
    }
    *index = job->peaks.indices[choice];
    *bits = job->peaks.values[choice];
    const int64_t item = vxp_item_of(volume, *index);
    const uint64_t key = vxp_key(&volume->keys, *bits);
    switch (job->rule) {
    case VXP_PICK_FOOTPRINT:
        return vxp_place_of(job->certain.indices, job->certain.count, *index) >= 0 ||
               vxp_stands_among_offsets(volume, &job->window, job->ties,
                                        vxp_site_of(volume, *index), key, turns);
    case VXP_PICK_UNRIVALLED:
        return !vxp_has_later_rival(volume, &job->window, job->peaks, choice);
    case VXP_PICK_PASSING:
        return job->passes[choice] != 0;
    case VXP_PICK_STRONG:
        return key >= job->per_item[item];
    default:
        return choice < job->length ||
               vxp_item_of(volume, job->peaks.indices[choice - job->length]) != item;
    }
}

/* Finds, without sorting, a key that at least `top` peaks of an item reach and not many more do.
 * Peaks are dealt into buckets that keep their highest key, and the cutoff is the top-th highest of
 * those, with 0 for an empty bucket. */
typedef struct vxp_thinning {
    vxp_volume volume;
    vxp_list_view peaks;
    int64_t top;
    int bucket_bits; /* an item has 2^bucket_bits buckets; at least 2, and at least `top` */
} vxp_thinning;

VXP_INLINE int64_t vxp_bucket_of(const vxp_thinning *job, int64_t index)
{
    const uint64_t scrambled = (uint64_t)index * UINT64_C(0x9e3779b97f4a7c15);
    return (vxp_item_of(&job->volume, index) << job->bucket_bits) +
           (int64_t)(scrambled >> (64 - job->bucket_bits));
}

#endif
