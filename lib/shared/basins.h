/* Prominence from basins.
 *
 * Let water stand above the whole image, and fall. Each summit comes up as an island, and islands
 * meet at saddles. When two meet, the lower one's top has found higher ground, and its prominence
 * is its height above the water. Done so, that needs all voxels sorted. These stages give the same
 * result from one pass over the voxels, and each works on all its elements at once.
 *
 * 1. Each voxel gets its slope (slope.h), which says which way is up. A basin is the voxels whose
 *    climb ends at one top.
 * 2. Islands can meet only at a saddle: at any other voxel, the higher neighbours touch each other,
 *    and were one island before it came up. So only saddles need to climb, once from each group of
 *    higher neighbours. That gives a graph of basins and of the passes between them, which is a few
 *    hundred times smaller than a smooth image. Pits climb too, and tell each basin its lowest key.
 * 3. The graph shrinks in rounds. No way out of a basin is above its highest pass. So if that pass
 *    leads to a higher top, the basin's prominence is settled, and it joins the other basin. A
 * round settles about half of them. On ground where it does not, such as a ripple that fades, the
 * host takes the remaining passes one by one, highest first.
 *
 * A climb up a long ramp, or across flat ground, would take as long as that is wide. So one voxel
 * in each stretch of indices is a waypoint, where climbs end. It is the top of a basin of its own,
 * with a pass at its own height to the basin above.
 *
 * Threads number the basins in any order, and may choose between equal passes. Neither can change
 * the height at which a peak first meets higher ground. */
#ifndef VXP_SHARED_BASINS_H
#define VXP_SHARED_BASINS_H

#include "shared/atomic.h"
#include "shared/slope.h"
#include "shared/union_find.h"

#define VXP_STRETCH_BITS 9
#define VXP_STRETCH (1 << VXP_STRETCH_BITS)
#define VXP_PASS_GROUP 16 /* passes that one thread keeps, with those still of use in front */
#define VXP_NO_BASIN (-1)

typedef enum vxp_basin_stage {
    VXP_BASINS_SLOPES, /* for each voxel, by a kernel of the back end's own */
    VXP_BASINS_COUNT,  /* for each stretch, as is the next */
    VXP_BASINS_LIST,
    VXP_BASINS_CLIMB,  /* for each pass */
    VXP_BASINS_CLAIM,  /* for each peak */
    VXP_BASINS_RENAME, /* this and the next two are a round, for each group of passes */
    VXP_BASINS_HIGHEST,
    VXP_BASINS_JOIN,
    VXP_BASINS_LOWEST, /* for each basin */
    VXP_BASINS_TEST,   /* for each peak, as is the next */
    VXP_BASINS_WRITE
} vxp_basin_stage;

typedef struct vxp_stretch {
    int64_t first_pass;
    int32_t first_basin, summits; /* the waypoint's basin is first, and the summits' follow */
} vxp_stretch;

typedef struct vxp_basin {
    uint64_t key;  /* of its top */
    int64_t peak;  /* the highest index among the peaks that climb to its top on the level, or -1 */
    uint64_t pass; /* the key of its highest pass, which is final once it has joined another */
    uint64_t lowest; /* of the keys in it, and at the end in those that have joined it */
} vxp_basin;

/* Until it has climbed, `key` is its voxel's index, and `from` counts the voxel's groups. */
typedef struct vxp_basin_pass {
    uint64_t key;
    int32_t from, to;
} vxp_basin_pass;

typedef struct vxp_basin_counts {
    int64_t basins, passes;
    int64_t round; /* the last that found a pass between two basins */
} vxp_basin_counts;

/* Pointers are to the back end's memory. */
typedef struct vxp_basins {
    vxp_basin_stage stage;
    int64_t count; /* of what the stage works on */
    vxp_volume volume;
    vxp_polarity polarity;
    uint8_t *slopes;
    vxp_stretch *stretches;
    vxp_basin_counts *counts;
    vxp_basin *basins;
    int32_t *parents; /* for each basin, one that it has joined, or itself */
    uint16_t *tops;   /* and where its top is in its stretch */
    vxp_basin_pass *passes;
    int64_t pass_count, round;
    vxp_list_view peaks;
    double least; /* prominence */
    void *column; /* for each peak, a uint8_t that says if it has that much, or the double */
} vxp_basins;

VXP_INLINE int64_t vxp_voxels_in(const vxp_volume *volume)
{
    return volume->items * vxp_voxel_count(volume->shape);
}

/* Scattered, so that no straight climb misses them all. It may lie past the last voxel. */
VXP_INLINE int64_t vxp_waypoint(int64_t stretch)
{
    uint32_t hash = (uint32_t)stretch * 0x9e3779b1U;
    hash = (hash ^ hash >> 15) * 0x85ebca6bU;
    return stretch * VXP_STRETCH + (hash >> (32 - VXP_STRETCH_BITS));
}

VXP_INLINE bool vxp_has_way_up(const vxp_basins *job, int64_t index)
{
    return index < vxp_voxels_in(&job->volume) && job->slopes[index] != VXP_SLOPE_ABSENT &&
           job->slopes[index] != VXP_SLOPE_SUMMIT;
}

VXP_INLINE uint64_t vxp_key_at_index(const vxp_volume *volume, int64_t index)
{
    const vxp_site site = vxp_site_of(volume, index);
    return vxp_voxel_key(volume, volume->keys.size, site.item, site.voxel);
}

/* The first summit, saddle or pit from `index` on, or else `end`. */
VXP_INLINE int64_t vxp_next_landmark(const uint8_t *slopes, int64_t index, int64_t end)
{
    while (index < end) {
        uint64_t eight = UINT64_MAX;
        if (index % 8 == 0 && end - index >= 8)
            memcpy(&eight, __builtin_assume_aligned(slopes + index, 8), sizeof eight);
        if ((eight & UINT64_C(0xe0e0e0e0e0e0e0e0)) == 0)
            index += 8;
        else if (slopes[index] >> VXP_SLOPE_PASS_SHIFT == 0)
            index++;
        else
            break;
    }
    return index;
}

VXP_INLINE int64_t vxp_stretch_end(const vxp_basins *job, int64_t stretch)
{
    return vxp_min((stretch + 1) * VXP_STRETCH, vxp_voxels_in(&job->volume));
}

VXP_INLINE void vxp_count_stretch(const vxp_basins *job, int64_t stretch)
{
    const int64_t end = vxp_stretch_end(job, stretch);
    int32_t summits = 0, passes = vxp_has_way_up(job, vxp_waypoint(stretch));
    for (int64_t index = stretch * VXP_STRETCH;
         (index = vxp_next_landmark(job->slopes, index, end)) < end; index++) {
        const bool is_summit = job->slopes[index] == VXP_SLOPE_SUMMIT;
        summits += is_summit;
        passes += is_summit ? 0 : job->slopes[index] >> VXP_SLOPE_PASS_SHIFT;
    }
    vxp_stretch *own = &job->stretches[stretch];
    own->first_pass = vxp_atomic_add64(&job->counts->passes, passes);
    own->first_basin = (int32_t)vxp_atomic_add64(&job->counts->basins, 1 + summits);
    own->summits = summits;
}

VXP_INLINE void vxp_open_basin(const vxp_basins *job, int32_t basin, int64_t top, uint64_t key)
{
    const vxp_basin opened = {key, -1, 0, key};
    job->basins[basin] = opened;
    job->parents[basin] = basin;
    job->tops[basin] = (uint16_t)(top % VXP_STRETCH);
}

/* A waypoint with no way up leaves a basin that nothing refers to. */
VXP_INLINE void vxp_list_stretch(const vxp_basins *job, int64_t stretch)
{
    const int64_t end = vxp_stretch_end(job, stretch), waypoint = vxp_waypoint(stretch);
    const bool is_used = vxp_has_way_up(job, waypoint);
    int32_t basin = job->stretches[stretch].first_basin;
    int64_t pass = job->stretches[stretch].first_pass;
    vxp_open_basin(job, basin, waypoint, is_used ? vxp_key_at_index(&job->volume, waypoint) : 0);
    if (is_used) {
        const vxp_basin_pass up = {(uint64_t)waypoint, 0, 0};
        job->passes[pass++] = up;
    }
    for (int64_t index = stretch * VXP_STRETCH;
         (index = vxp_next_landmark(job->slopes, index, end)) < end; index++) {
        const uint8_t slope = job->slopes[index];
        if (slope == VXP_SLOPE_SUMMIT) {
            vxp_open_basin(job, ++basin, index, vxp_key_at_index(&job->volume, index));
            continue;
        }
        for (int32_t group = 1; group <= slope >> VXP_SLOPE_PASS_SHIFT; group++) {
            const vxp_basin_pass across = {(uint64_t)index, group, 0};
            job->passes[pass++] = across;
        }
    }
}

/* The index of the neighbour at a place in the cube. */
VXP_INLINE int64_t vxp_step_to(vxp_int3 shape, int64_t index, uint32_t place)
{
    const int32_t z = (int32_t)(place / 9), y = (int32_t)(place / 3 % 3), x = (int32_t)(place % 3);
    return index + vxp_index_of(shape, vxp_int3_of(z - 1, y - 1, x - 1));
}

VXP_INLINE int64_t vxp_step_up(const vxp_basins *job, int64_t index)
{
    return vxp_step_to(job->volume.shape, index, job->slopes[index] % (1U << VXP_SLOPE_PASS_SHIFT));
}

/* The basin of a voxel that is present. */
VXP_INLINE int32_t vxp_climb(const vxp_basins *job, int64_t index)
{
    for (; job->slopes[index] != VXP_SLOPE_SUMMIT; index = vxp_step_up(job, index))
        if (index == vxp_waypoint(index >> VXP_STRETCH_BITS))
            return job->stretches[index >> VXP_STRETCH_BITS].first_basin;
    const vxp_stretch stretch = job->stretches[index >> VXP_STRETCH_BITS];
    int32_t basin = stretch.first_basin + 1;
    for (int32_t count = stretch.summits; count > 1; count -= count / 2)
        basin += job->tops[basin + count / 2] <= index % VXP_STRETCH ? count / 2 : 0;
    return basin;
}

/* Group 0 is that of the steepest way up. A pit with only that one gets a pass that leads nowhere.
 * `size` is volume.keys.size, given apart to be a constant. */
VXP_ALWAYS_INLINE void vxp_climb_from_pass(const vxp_basins *job, int size, vxp_basin_pass *pass)
{
    const int64_t index = (int64_t)pass->key;
    const int32_t group = pass->from;
    const vxp_site site = vxp_site_of(&job->volume, index);
    int64_t beyond = vxp_step_up(job, index);
    if (group > 0) {
        const vxp_cube cube = vxp_cube_at(&job->volume, size, site);
        uint32_t rest = vxp_without_group(cube.higher, cube.steepest);
        for (int32_t skipped = 1; skipped < group; skipped++)
            rest = vxp_without_group(rest, vxp_first_in_set(rest));
        beyond = rest == 0 ? index
                           : vxp_step_to(job->volume.shape, index,
                                         vxp_place_in_cube(vxp_first_in_set(rest)));
    }
    pass->key = vxp_voxel_key(&job->volume, size, site.item, site.voxel);
    pass->from = vxp_climb(job, index);
    pass->to = beyond == index ? pass->from : vxp_climb(job, beyond);
    vxp_atomic_lower(&job->basins[pass->from].lowest, pass->key);
}

/* Of equal tops, that of the peak with the higher index counts as higher. */
VXP_INLINE void vxp_claim_top(const vxp_basins *job, int64_t peak)
{
    vxp_basin *basin = &job->basins[vxp_climb(job, job->peaks.indices[peak])];
    if (basin->key == vxp_key(&job->volume.keys, job->peaks.values[peak]))
        vxp_atomic_raise_signed(&basin->peak, job->peaks.indices[peak]);
}

VXP_INLINE bool vxp_is_lower_basin(const vxp_basin *basins, int32_t a, int32_t b)
{
    if (basins[a].key != basins[b].key)
        return basins[a].key < basins[b].key;
    return basins[a].peak != basins[b].peak ? basins[a].peak < basins[b].peak : a < b;
}

/* Makes a pass go from the lower to the higher of the basins that its own have joined. Returns
 * whether those are two. */
VXP_INLINE bool vxp_rename_pass(const vxp_basin *basins, int32_t *parents, vxp_basin_pass *pass)
{
    const int32_t a = vxp_find_root(parents, pass->from);
    const int32_t b = vxp_find_root(parents, pass->to);
    if (a == b)
        return false;
    const bool is_rising = vxp_is_lower_basin(basins, a, b);
    pass->from = is_rising ? a : b;
    pass->to = is_rising ? b : a;
    return true;
}

/* Where a group's passes end, or those still of use in it. */
VXP_INLINE bool vxp_is_in_group(const vxp_basins *job, int64_t group, int64_t pass)
{
    return pass < vxp_min((group + 1) * VXP_PASS_GROUP, job->pass_count) &&
           job->passes[pass].from != VXP_NO_BASIN;
}

/* Few of the threads that clear a number then need to write it. */
VXP_INLINE void vxp_forget_pass(vxp_basin *basin)
{
    if (VXP_LOAD(uint64_t, &basin->pass) != 0)
        VXP_STORE(uint64_t, &basin->pass, 0);
}

VXP_INLINE void vxp_rename_group(const vxp_basins *job, int64_t group)
{
    int64_t kept = group * VXP_PASS_GROUP, at = kept;
    for (; vxp_is_in_group(job, group, at); at++) {
        vxp_basin_pass pass = job->passes[at];
        if (!vxp_rename_pass(job->basins, job->parents, &pass))
            continue;
        vxp_forget_pass(&job->basins[pass.from]);
        vxp_forget_pass(&job->basins[pass.to]);
        job->passes[kept++] = pass;
    }
    if (kept < at)
        job->passes[kept].from = VXP_NO_BASIN;
    if (kept > group * VXP_PASS_GROUP && VXP_LOAD(int64_t, &job->counts->round) != job->round)
        VXP_STORE(int64_t, &job->counts->round, job->round);
}

VXP_INLINE void vxp_raise_passes(const vxp_basins *job, int64_t group)
{
    for (int64_t at = group * VXP_PASS_GROUP; vxp_is_in_group(job, group, at); at++) {
        const vxp_basin_pass pass = job->passes[at];
        vxp_atomic_raise(&job->basins[pass.from].pass, pass.key);
        vxp_atomic_raise(&job->basins[pass.to].pass, pass.key);
    }
}

VXP_INLINE void vxp_join_group(const vxp_basins *job, int64_t group)
{
    for (int64_t at = group * VXP_PASS_GROUP; vxp_is_in_group(job, group, at); at++) {
        const vxp_basin_pass pass = job->passes[at];
        if (pass.key == job->basins[pass.from].pass)
            VXP_STORE(int32_t, &job->parents[pass.from], pass.to);
    }
}

VXP_INLINE void vxp_pass_on_lowest(const vxp_basins *job, int32_t basin)
{
    const int32_t joined = vxp_find_root(job->parents, basin);
    if (joined != basin)
        vxp_atomic_lower(&job->basins[joined].lowest, job->basins[basin].lowest);
}

/* It is rounded once, so integers are subtracted as they are. Equal infinities are 0 apart. */
VXP_INLINE double vxp_prominence_of(const vxp_basins *job, int64_t peak)
{
    const vxp_key_rule *keys = &job->volume.keys;
    const int32_t number = vxp_climb(job, job->peaks.indices[peak]);
    const vxp_basin basin = job->basins[number];
    const uint64_t low = job->parents[number] == number ? basin.lowest : basin.pass;
    if (basin.peak != job->peaks.indices[peak] || low == basin.key)
        return 0;
    if (keys->infinity == 0)
        return (double)(basin.key - low);
    return vxp_strength(job->polarity, vxp_key_element(keys, basin.key)) -
           vxp_strength(job->polarity, vxp_key_element(keys, low));
}

/* Any stage but the first. `size` is volume.keys.size. */
VXP_ALWAYS_INLINE void vxp_run_basin_stage(const vxp_basins *job, vxp_basin_stage stage, int size,
                                           int64_t at)
{
    switch (stage) {
    case VXP_BASINS_SLOPES:
        break;
    case VXP_BASINS_COUNT:
        vxp_count_stretch(job, at);
        break;
    case VXP_BASINS_LIST:
        vxp_list_stretch(job, at);
        break;
    case VXP_BASINS_CLIMB:
        vxp_climb_from_pass(job, size, &job->passes[at]);
        break;
    case VXP_BASINS_CLAIM:
        vxp_claim_top(job, at);
        break;
    case VXP_BASINS_RENAME:
        vxp_rename_group(job, at);
        break;
    case VXP_BASINS_HIGHEST:
        vxp_raise_passes(job, at);
        break;
    case VXP_BASINS_JOIN:
        vxp_join_group(job, at);
        break;
    case VXP_BASINS_LOWEST:
        vxp_pass_on_lowest(job, (int32_t)at);
        break;
    case VXP_BASINS_TEST:
        ((uint8_t *)job->column)[at] = vxp_prominence_of(job, at) >= job->least;
        break;
    case VXP_BASINS_WRITE:
        ((double *)job->column)[at] = vxp_prominence_of(job, at);
        break;
    }
}

#endif
