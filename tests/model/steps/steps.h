/* The steps of the reference search, each on one item. */
#ifndef TESTS_STEPS_H
#define TESTS_STEPS_H

#include "harness/harness.h"
#include "model/element.h"

/* For minima the values are negated, so that higher is always stronger. */
typedef struct image {
    const vxp_find_options *options;
    const vxp_array *input;
    int64_t first; /* the item's first index in that */
    int axes;
    vxp_int3 shape;
    int64_t count;
    vxp_int3 reach;   /* of the radius or the footprint, as far as it matters */
    vxp_int3 extends; /* 1 on each axis along which the window does */
    int polarity;     /* 1, or -1 for minima */
    exact *values;
    bool *present;
    const double *snr; /* of each voxel where the noise varies, and otherwise NULL */
    int64_t admitted;  /* by the mask */
} image;

typedef struct candidate {
    exact value;
    int64_t index;
    vxp_int3 thick; /* 1 on the axes on which the voxels of its plateau differ */
    vxp_double3 position;
    double prominence;
} candidate;

typedef struct candidates {
    candidate *each;
    int64_t count;
} candidates;

/* The voxels within `reach` of `centre`: for (tour t = start_tour(...); tour_on(&t);) */
typedef struct tour {
    vxp_int3 shape, first, last;
    vxp_int3 at; /* this and `index` are where it has got to */
    int64_t index;
} tour;

static inline tour start_tour(vxp_int3 shape, vxp_int3 centre, vxp_int3 reach)
{
    const vxp_int3 first = {larger(centre.z - reach.z, 0), larger(centre.y - reach.y, 0),
                            larger(centre.x - reach.x, 0)};
    const vxp_int3 last = {smaller(centre.z + reach.z, shape.z - 1),
                           smaller(centre.y + reach.y, shape.y - 1),
                           smaller(centre.x + reach.x, shape.x - 1)};
    return (tour){shape, first, last, {first.z, first.y, first.x - 1}, 0};
}

static inline bool tour_on(tour *on)
{
    if (++on->at.x > on->last.x)
        on->at = (vxp_int3){on->at.z, on->at.y + 1, on->first.x};
    if (on->at.y > on->last.y)
        on->at = (vxp_int3){on->at.z + 1, on->first.y, on->first.x};
    on->index = index_at(on->shape, on->at);
    return on->at.z <= on->last.z;
}

static inline vxp_double3 position_at(vxp_int3 voxel)
{
    return vxp_double3_of((double)voxel.z, (double)voxel.y, (double)voxel.x);
}

typedef struct level {
    exact threshold;
    double median, noise;
    double slack; /* how far the order of a sum may move the threshold */
} level;

level level_of(const image *item, double reported_noise);

/* Sets `reach` and `extends`. */
void measure_window(image *item);

/* Whether `other`, which is within reach of `centre`, is in its window if it is present. */
bool in_window(const image *item, vxp_int3 centre, vxp_int3 other);

/* The voxels that pass, by rising index. The entries are for free(). */
candidates find_candidates(const image *item, exact threshold);

void drop_under_local_thresholds(const image *item, candidates *list);
void merge_plateaus(const image *item, candidates *list);
bool is_above_map(const image *item, int64_t index);
void drop_unlabelled(const image *item, candidates *list);
void keep_top_per_label(const image *item, candidates *list); /* of one that is strongest first */
void drop_equal_rivals(const image *item, candidates *list);
void drop_border(const image *item, candidates *list);
void drop_by_prominence(const image *item, candidates *list);

void sort_candidates(vxp_order order, const candidates *list);

/* Takes a list that is strongest first, and applies both `min_distance` and `top`. Returns how many
 * peaks were too near. */
int64_t keep_apart(const image *item, int64_t top, candidates *list);

vxp_double3 refined_position(const image *item, const candidate *peak);

#endif
