/* The minimum distance in parallel, with the result of taking the candidates one by one.
 *
 * A candidate is kept if no stronger one that is kept is near. So it can be decided as soon as the
 * stronger ones near it are, whatever goes on elsewhere. In each round, every open candidate looks
 * at those: one that is kept drops it, one that is still open makes it wait, and with neither it is
 * kept. Where strengths are in no order along the array, a few rounds decide all (Blelloch, Fineman
 * and Shun, 2012). In a round, a mark changes only once, from open, so threads may come in any
 * order, and one that sees a fresh mark is only done sooner.
 *
 * Neighbours are found in a grid of cells, which is built anew for each round. A cell chains its
 * kept peaks, which are few since they lie apart, and its open candidates. Where those are too many
 * to go through, all weaker candidates around wait, near or not. That costs rounds but never the
 * result, and the strongest open candidate waits for nothing. Such crowds are rare, because the
 * rounds take a prefix of each item's list at a time, and its peaks drop most of the next. */
#ifndef VXP_SHARED_ROUNDS_H
#define VXP_SHARED_ROUNDS_H

#include "shared/atomic.h"
#include "shared/ball.h"
#include "shared/list.h"

/* A candidate's mark. */
#define VXP_GREEDY_LATER 0 /* past the prefix */
#define VXP_GREEDY_OPEN 1
#define VXP_GREEDY_KEPT 2
#define VXP_GREEDY_DROPPED 4
#define VXP_GREEDY_PUT_OFF 8 /* open, and sure to stay so until the next round */

#define VXP_MOST_CHAINED 24 /* open candidates in a cell */

/* Candidates are known by their places in the list, so that the lower of two is the stronger. */
typedef struct vxp_round_cell {
    int32_t kept, open; /* the first of each chain, or -1 */
    int32_t strongest;  /* of the open ones */
    int32_t open_count; /* which may stop anywhere past the most that are chained */
} vxp_round_cell;

/* Items lie one after another along z, with a gap that no ball crosses. */
typedef struct vxp_round_grid {
    vxp_int3 shape;     /* in voxels */
    vxp_int3 side_bits; /* a cell's sides are powers of two, and at least the ball's reach */
    vxp_int3 count;     /* of cells */
    int y_bits, x_bits; /* of a voxel's coordinates, packed in a word */
    int64_t size;       /* of `cells`. If that is less than their number, they are hashed. */
    vxp_round_cell *cells;
} vxp_round_grid;

/* Each stage runs for all of what it names, and has ended before the next begins. Some add up a
 * number. */
typedef enum vxp_round_stage {
    VXP_ROUNDS_START,  /* candidates and items */
    VXP_ROUNDS_CLEAR,  /* cells */
    VXP_ROUNDS_LINK,   /* candidates */
    VXP_ROUNDS_SCREEN, /* candidates */
    VXP_ROUNDS_DECIDE, /* candidates; adds up those that stay open */
    VXP_ROUNDS_NUMBER, /* `places`, whose candidates it lists with their places for values */
    VXP_ROUNDS_ACCEPT, /* those values, as far as the host has kept them */
    VXP_ROUNDS_CLOSE,  /* items, with the kept in `places`; adds up those that need more */
    VXP_ROUNDS_TRIM,   /* those places and items; adds up the candidates past the items' ends */
    VXP_ROUNDS_GATHER  /* `places`, whose candidates it lists */
} vxp_round_stage;

/* Pointers are to the back end's memory. */
typedef struct vxp_rounds {
    vxp_round_stage stage;
    int64_t count; /* of what it names */
    vxp_distance distance;
    vxp_list_view peaks; /* the candidates, in value order; fewer than 2^31 */
    int64_t prefix;      /* how many of each item take part so far */
    uint8_t *marks;      /* this and the next two are for each candidate */
    uint64_t *voxels;    /* packed, and in the grid's coordinates */
    int32_t *next;       /* in its chain, or -1 */
    int32_t *ends;       /* for each item, the place after its last peak of `top` */
    vxp_round_grid grid;
    const int32_t *places; /* of the candidates with some mark, rising */
    int64_t place_count;
    int64_t *listed_indices;
    uint64_t *listed_values;
} vxp_rounds;

VXP_INLINE int64_t vxp_item_at(const vxp_rounds *job, int64_t place)
{
    const vxp_distance *distance = &job->distance;
    return distance->items > 1 ? job->peaks.indices[place] / vxp_voxel_count(distance->shape) : 0;
}

VXP_INLINE vxp_int3 vxp_voxel_at(const vxp_rounds *job, int64_t place)
{
    const uint64_t packed = job->voxels[place];
    const uint64_t row = packed >> job->grid.x_bits;
    const uint64_t plane = row >> job->grid.y_bits;
    return vxp_int3_of((int64_t)plane, (int64_t)(row - (plane << job->grid.y_bits)),
                       (int64_t)(packed - (row << job->grid.x_bits)));
}

VXP_INLINE vxp_int3 vxp_round_cell_of(const vxp_round_grid *grid, vxp_int3 voxel)
{
    return vxp_int3_of(voxel.z >> grid->side_bits.z, voxel.y >> grid->side_bits.y,
                       voxel.x >> grid->side_bits.x);
}

/* Cells that share an entry only add candidates that prove not to be near. */
VXP_INLINE vxp_round_cell *vxp_round_entry(const vxp_round_grid *grid, vxp_int3 cell)
{
    const uint64_t golden = UINT64_C(0x9e3779b97f4a7c15);
    const uint64_t number = (uint64_t)vxp_index_of(grid->count, cell);
    if (grid->size == vxp_voxel_count(grid->count))
        return &grid->cells[number];
    const uint64_t hash = (number * golden ^ number * golden >> 32) * golden;
    return &grid->cells[(hash >> 32) * (uint64_t)grid->size >> 32];
}

/* The cells that a voxel's ball meets: at most three on each axis. */
VXP_INLINE vxp_box vxp_cells_met(const vxp_rounds *job, vxp_int3 voxel)
{
    const vxp_box near = vxp_window(voxel, job->distance.ball.reach, job->grid.shape);
    const vxp_box cells = {vxp_round_cell_of(&job->grid, near.first),
                           vxp_round_cell_of(&job->grid, near.last)};
    return cells;
}

/* Only a later stage may follow the chain. */
VXP_INLINE void vxp_chain(const vxp_rounds *job, int32_t *first, int64_t place)
{
    int32_t next = VXP_LOAD(int32_t, first);
    for (int32_t found; (found = vxp_compare_and_swap32(first, next, (int32_t)place)) != next;)
        next = found;
    job->next[place] = next;
}

VXP_INLINE vxp_round_cell *vxp_own_entry(const vxp_rounds *job, vxp_int3 voxel)
{
    return vxp_round_entry(&job->grid, vxp_round_cell_of(&job->grid, voxel));
}

/* Gives a candidate its voxel, if it is in the prefix of an item that has room. */
VXP_INLINE bool vxp_admit(const vxp_rounds *job, int64_t place)
{
    const vxp_int3 shape = job->distance.shape;
    const int64_t item = vxp_item_at(job, place);
    const int64_t start = item * vxp_voxel_count(shape);
    if (place >= job->ends[item] ||
        (place >= job->prefix && job->peaks.indices[place - job->prefix] >= start))
        return false;
    const vxp_int3 at = vxp_voxel_of(shape, job->peaks.indices[place] - start);
    const uint64_t z = (uint64_t)(item * (shape.z + job->distance.ball.reach.z) + at.z);
    job->voxels[place] =
        (z << job->grid.y_bits | (uint64_t)at.y) << job->grid.x_bits | (uint64_t)at.x;
    return true;
}

VXP_INLINE bool vxp_is_near_kept(const vxp_rounds *job, vxp_int3 voxel)
{
    const vxp_box cells = vxp_cells_met(job, voxel);
    for (vxp_int3 at = cells.first; at.z <= cells.last.z; at = vxp_next_in_box(cells, at))
        for (int32_t kept = vxp_round_entry(&job->grid, at)->kept; kept >= 0;
             kept = job->next[kept])
            if (vxp_is_too_near(&job->distance.ball, voxel, vxp_voxel_at(job, kept)))
                return true;
    return false;
}

/* Drops a candidate that is near a peak of an earlier round, or else enters it as open. Such a peak
 * is the stronger of the two, since it would have waited otherwise. */
VXP_INLINE void vxp_screen(const vxp_rounds *job, int64_t place)
{
    const uint8_t mark = job->marks[place];
    if (mark == VXP_GREEDY_LATER ? !vxp_admit(job, place)
                                 : (mark & (VXP_GREEDY_KEPT | VXP_GREEDY_DROPPED)) != 0)
        return;
    const vxp_int3 voxel = vxp_voxel_at(job, place);
    const bool is_dropped = vxp_is_near_kept(job, voxel);
    job->marks[place] = is_dropped ? VXP_GREEDY_DROPPED : VXP_GREEDY_OPEN;
    if (is_dropped)
        return;
    vxp_round_cell *cell = vxp_own_entry(job, voxel);
    vxp_atomic_lower32(&cell->strongest, (int32_t)place);
    if (VXP_LOAD(int32_t, &cell->open_count) <= VXP_MOST_CHAINED &&
        vxp_atomic_add32(&cell->open_count, 1) < VXP_MOST_CHAINED)
        vxp_chain(job, &cell->open, place);
}

/* What an open candidate waits for. */
typedef struct vxp_wait {
    int32_t neighbours[VXP_MOST_CHAINED]; /* stronger, near, and open when they were last seen */
    int count;
    bool is_put_off; /* there are others, which this round will not decide */
    uint8_t mark;    /* the candidate's own */
} vxp_wait;

/* Returns whether a stronger neighbour is still open, and otherwise draws the conclusion. */
VXP_INLINE bool vxp_is_pending(const vxp_rounds *job, int32_t neighbour, vxp_wait *wait)
{
    const uint8_t mark = VXP_LOAD(uint8_t, &job->marks[neighbour]);
    wait->is_put_off |= mark == VXP_GREEDY_PUT_OFF;
    if (mark == VXP_GREEDY_KEPT)
        wait->mark = VXP_GREEDY_DROPPED;
    return mark == VXP_GREEDY_OPEN;
}

VXP_INLINE void vxp_settle(const vxp_rounds *job, int64_t place, vxp_wait *wait)
{
    if (wait->mark == VXP_GREEDY_OPEN && wait->count == 0)
        wait->mark = wait->is_put_off ? VXP_GREEDY_PUT_OFF : VXP_GREEDY_KEPT;
    if (wait->mark != VXP_GREEDY_OPEN)
        VXP_STORE(uint8_t, &job->marks[place], wait->mark);
}

/* One loop goes through cells and chains alike, so that the threads of a warp stay together. */
VXP_INLINE void vxp_decide(const vxp_rounds *job, int64_t place, vxp_wait *wait)
{
    wait->count = 0;
    wait->is_put_off = false;
    wait->mark = VXP_LOAD(uint8_t, &job->marks[place]);
    if (wait->mark != VXP_GREEDY_OPEN)
        return;
    const vxp_int3 voxel = vxp_voxel_at(job, place);
    const vxp_box cells = vxp_cells_met(job, voxel);
    vxp_int3 at = cells.first;
    for (int32_t other = -1;
         wait->mark == VXP_GREEDY_OPEN && (other >= 0 || at.z <= cells.last.z);) {
        if (other < 0) {
            const vxp_round_cell cell = *vxp_round_entry(&job->grid, at);
            const bool is_crowded = cell.open_count > VXP_MOST_CHAINED;
            wait->is_put_off |= cell.strongest < place && is_crowded;
            other = cell.strongest < place && !is_crowded ? cell.open : -1;
            at = vxp_next_in_box(cells, at);
        }
        if (other < 0)
            continue;
        const int32_t next = job->next[other];
        const vxp_int3 near = vxp_voxel_at(job, other);
        if (other < place && vxp_is_too_near(&job->distance.ball, voxel, near) &&
            vxp_is_pending(job, other, wait)) {
            if (wait->count < VXP_MOST_CHAINED)
                wait->neighbours[wait->count++] = other;
            else
                wait->is_put_off = true;
        }
        other = next;
    }
    vxp_settle(job, place, wait);
}

/* Looks at one of the neighbours again, which another thread may have decided since. */
VXP_INLINE void vxp_look_again(const vxp_rounds *job, int64_t place, int look, vxp_wait *wait)
{
    int32_t *neighbour = &wait->neighbours[look % wait->count];
    if (!vxp_is_pending(job, *neighbour, wait))
        *neighbour = wait->neighbours[--wait->count];
    vxp_settle(job, place, wait);
}

VXP_INLINE bool vxp_stays_open(const vxp_wait *wait)
{
    return wait->mark == VXP_GREEDY_OPEN || wait->mark == VXP_GREEDY_PUT_OFF;
}

/* Where an item's candidates start. */
VXP_INLINE int64_t vxp_item_start(const vxp_rounds *job, int64_t item)
{
    return vxp_count_below(job->peaks.indices, job->peaks.count,
                           item * vxp_voxel_count(job->distance.shape));
}

/* Ends an item that has its `top`. Returns whether it needs a longer prefix instead. */
VXP_INLINE bool vxp_close_item(const vxp_rounds *job, int64_t item)
{
    const int64_t start = vxp_item_start(job, item), end = vxp_item_start(job, item + 1);
    int64_t first = 0;
    for (int64_t past = job->place_count; first < past;) {
        const int64_t middle = first + (past - first) / 2;
        if (job->places[middle] < start)
            first = middle + 1;
        else
            past = middle;
    }
    const int64_t top = job->distance.top;
    if (top > job->place_count - first || job->places[first + top - 1] >= end)
        return end - start > job->prefix;
    job->ends[item] = job->places[first + top - 1] + 1;
    return false;
}

VXP_INLINE int64_t vxp_trim(const vxp_rounds *job, int64_t at)
{
    if (at < job->place_count && job->places[at] >= job->ends[vxp_item_at(job, job->places[at])])
        job->marks[job->places[at]] = VXP_GREEDY_DROPPED;
    return at < job->distance.items ? vxp_max(vxp_item_start(job, at + 1) - job->ends[at], 0) : 0;
}

/* Returns the term of the stage's sum. `stage` is the job's, given apart to be a constant. */
VXP_ALWAYS_INLINE int64_t vxp_run_round_stage(const vxp_rounds *job, vxp_round_stage stage,
                                              int64_t at)
{
    const vxp_round_cell empty = {-1, -1, INT32_MAX, 0};
    switch (stage) {
    case VXP_ROUNDS_START:
        if (at < job->peaks.count)
            job->marks[at] = VXP_GREEDY_LATER;
        if (at < job->distance.items)
            job->ends[at] = INT32_MAX;
        return 0;
    case VXP_ROUNDS_CLEAR:
        job->grid.cells[at] = empty;
        return 0;
    case VXP_ROUNDS_LINK:
        if (job->marks[at] == VXP_GREEDY_KEPT)
            vxp_chain(job, &vxp_own_entry(job, vxp_voxel_at(job, at))->kept, at);
        return 0;
    case VXP_ROUNDS_SCREEN:
        vxp_screen(job, at);
        return 0;
    case VXP_ROUNDS_DECIDE: {
        vxp_wait wait;
        vxp_decide(job, at, &wait);
        return vxp_stays_open(&wait);
    }
    case VXP_ROUNDS_ACCEPT:
        job->marks[job->listed_values[at]] = VXP_GREEDY_KEPT;
        return 0;
    case VXP_ROUNDS_CLOSE:
        return vxp_close_item(job, at);
    case VXP_ROUNDS_TRIM:
        return vxp_trim(job, at);
    default:
        job->listed_indices[at] = job->peaks.indices[job->places[at]];
        job->listed_values[at] = stage == VXP_ROUNDS_NUMBER ? (uint64_t)job->places[at]
                                                            : job->peaks.values[job->places[at]];
        return 0;
    }
}

#endif
