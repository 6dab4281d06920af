/* The tiles of an item's sample that count, and statistics over them.
 *
 * On the host one thread holds them all. On a GPU a block does, of whole warps with at most one
 * tile for each thread. All its threads call these functions together, and all get the result. */
#ifndef VXP_SHARED_TILE_TEAM_H
#define VXP_SHARED_TILE_TEAM_H

#include "shared/noise_tile.h"
#include "shared/quickselect.h"

#ifdef __CUDA_ARCH__
#define VXP_TILES_OF_THREAD 1
#else
#define VXP_TILES_OF_THREAD VXP_SAMPLED_TILES
#endif

typedef struct vxp_tile_team {
    const vxp_noise_tile *tiles[VXP_TILES_OF_THREAD];
    uint64_t keys[VXP_TILES_OF_THREAD]; /* of a number from each, in any order after a selection */
    int own, all;                       /* how many the thread has, and the team */
} vxp_tile_team;

/* NOLINTNEXTLINE(bugprone-macro-parentheses): `at` is declared here */
#define VXP_OWN_TILES(at, team) for (int at = 0; at < VXP_TILES_OF_THREAD && at < (team)->own; at++)

/* The sum of the threads' words, or else the highest. */
VXP_INLINE uint64_t vxp_team_join(bool adds, uint64_t word)
{
#ifdef __CUDA_ARCH__
    __shared__ uint64_t of_warps[32];
    for (int round = 0; round < (blockDim.x > 32 ? 2 : 1); round++) {
        if (round > 0) {
            __syncthreads();
            if (threadIdx.x % 32 == 0)
                of_warps[threadIdx.x / 32] = word;
            __syncthreads();
            word = threadIdx.x % 32 < blockDim.x / 32 ? of_warps[threadIdx.x % 32] : 0;
        }
        for (int distance = 1; distance < 32; distance *= 2) {
            const uint64_t other = __shfl_xor_sync(0xffffffff, word, distance);
            word = adds ? word + other : other > word ? other : word;
        }
    }
#endif
    (void)adds;
    return word;
}

VXP_INLINE int vxp_team_sum(int number)
{
    return (int)vxp_team_join(true, (uint64_t)number);
}

/* A faster vxp_team_sum(), for a count of the thread's tiles: on a GPU that is 0 or 1. */
VXP_INLINE int vxp_team_count(int count)
{
#ifdef __CUDA_ARCH__
    count = __syncthreads_count(count);
#endif
    return count;
}

VXP_INLINE double vxp_team_extreme(const vxp_tile_team *team, bool is_lowest)
{
    const uint64_t flip = is_lowest ? UINT64_MAX : 0;
    uint64_t highest = 0;
    VXP_OWN_TILES (at, team)
        highest = (team->keys[at] ^ flip) > highest ? team->keys[at] ^ flip : highest;
    return vxp_key_number(vxp_team_join(false, highest) ^ flip);
}

/* The number that `rank` others are under. */
VXP_INLINE double vxp_team_select(vxp_tile_team *team, int rank)
{
#ifdef __CUDA_ARCH__
    /* Each bit, from the top, parts the keys that are left. */
    const uint64_t key = team->own > 0 ? team->keys[0] : 0;
    bool is_left = team->own > 0;
    int left = team->all;
    for (int bit = 63; bit >= 0 && left > 1; bit--) {
        const bool is_set = (key >> bit & 1) != 0;
        const int under = __syncthreads_count(is_left && !is_set);
        const bool goes_up = rank >= under;
        is_left = is_left && is_set == goes_up;
        left = goes_up ? left - under : under;
        rank -= goes_up ? under : 0;
    }
    return vxp_key_number(vxp_team_join(false, is_left ? key : 0));
#else
    return vxp_key_number(vxp_quickselect(team->keys, team->own, rank));
#endif
}

VXP_INLINE double vxp_team_median(vxp_tile_team *team)
{
    return vxp_team_select(team, team->all / 2);
}

#endif
