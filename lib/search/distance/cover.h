/* For crowded candidates: a bit for each voxel of an item, set once a kept peak's ball covers it.
 */
#ifndef VXP_SEARCH_DISTANCE_COVER_H
#define VXP_SEARCH_DISTANCE_COVER_H

#include "runtime/context.h"
#include "search/distance/ball.h"

#define VXP_STRIP_WIDTH 64

/* A box of bits, cut along x into strips a word wide. In a strip the words run along y and then z,
 * so that a plane of a ball takes a few cache lines, and not one for each row. */
typedef struct vxp_bitmap {
    vxp_int3 shape;
    uint64_t *words;
} vxp_bitmap;

typedef struct vxp_cover {
    vxp_bitmap covered;
    vxp_bitmap stamp; /* the ball, drawn once */
    int threads;
} vxp_cover;

/* Whether a cover is the better way to test so many candidates, spread over `items`. If so, its
 * time and memory are within a constant of their number. */
bool vxp_cover_suits(vxp_int3 shape, const vxp_ball *ball, int64_t candidates, int64_t items);

/* Takes its memory from the CPU's worker. It must be cleared before each item. */
vxp_status vxp_cover_make(vxp_worker *cpu, vxp_int3 shape, const vxp_ball *ball, int64_t candidates,
                          vxp_cover *cover);

void vxp_cover_clear(const vxp_cover *cover);

/* These take a list's indices, and that of the item's first voxel. */
void vxp_cover_add(const vxp_cover *cover, const int64_t *peaks, int64_t count, int64_t item_start);
/* Writes a bit for each candidate, set if it is not covered. */
void vxp_cover_look_up(const vxp_cover *cover, const int64_t *candidates, int64_t count,
                       int64_t item_start, uint64_t *open);

#endif
