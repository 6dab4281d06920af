/* The lie of the ground at one voxel, from its 26 neighbours, as a byte. basins.h builds on it.
 *
 * Here a neighbour is higher if its key is, or if the keys are equal and its index is higher. A
 * set of neighbours is a word with a bit for each voxel of the 3 x 3 x 3 cube, in C order. The
 * higher neighbours form groups that touch within the cube. A voxel with no group is a summit, one
 * with several is a saddle, and one with no lower neighbour is a pit. */
#ifndef VXP_SHARED_SLOPE_H
#define VXP_SHARED_SLOPE_H

#include "shared/always_inline.h"
#include "shared/list.h"

#define VXP_CUBE_CENTRE 13

/* A slope's low five bits name the steepest way up, by its place in the cube. The high three count
 * the voxel's passes: one for each group of a saddle but the steepest one's, or one for a pit. */
#define VXP_SLOPE_PASS_SHIFT 5
#define VXP_SLOPE_ABSENT VXP_CUBE_CENTRE
#define VXP_SLOPE_SUMMIT 0xff

typedef struct vxp_cube {
    uint32_t present; /* the centre among them */
    uint32_t higher;
    uint32_t steepest; /* one of the higher ones, if there is any */
} vxp_cube;

VXP_ALWAYS_INLINE uint32_t vxp_first_in_set(uint32_t set)
{
    return set & (0 - set);
}

/* Adds the members of `within` that touch `group`. */
VXP_ALWAYS_INLINE uint32_t vxp_grow_group(uint32_t group, uint32_t within)
{
    const uint32_t first_x = 0x1249249, first_y = 0x1c0e07;
    group |= (group & ~(first_x << 2)) << 1 | (group & ~first_x) >> 1;
    group |= (group & ~(first_y << 6)) << 3 | (group & ~first_y) >> 3;
    return (group | group << 9 | group >> 9) & within;
}

/* `set` without the group of one of its members. */
VXP_ALWAYS_INLINE uint32_t vxp_without_group(uint32_t set, uint32_t member)
{
    for (uint32_t before = 0; member != before && member != set;) {
        before = member;
        member = vxp_grow_group(member, set);
    }
    return set & ~member;
}

/* The place of a set's one member. It is a float's exponent, which vectors can find too. */
VXP_ALWAYS_INLINE uint32_t vxp_place_in_cube(uint32_t member)
{
    const float power = (float)(int32_t)member;
    uint32_t bits = 0;
    memcpy(&bits, &power, sizeof bits);
    return (bits >> 23) - 127;
}

/* For a voxel whose higher neighbours form `others` groups beside that of the steepest. */
VXP_ALWAYS_INLINE uint32_t vxp_slope_with(vxp_cube cube, uint32_t others)
{
    const uint32_t centre = 1U << VXP_CUBE_CENTRE;
    const uint32_t passes = others != 0 ? others : cube.higher == (cube.present & ~centre);
    const uint32_t slope = vxp_place_in_cube(cube.steepest) | passes << VXP_SLOPE_PASS_SHIFT;
    const uint32_t if_present = cube.higher == 0 ? VXP_SLOPE_SUMMIT : slope;
    return (cube.present & centre) == 0 ? VXP_SLOPE_ABSENT : if_present;
}

VXP_ALWAYS_INLINE uint8_t vxp_slope_of(vxp_cube cube)
{
    uint32_t others = 0;
    for (uint32_t rest = vxp_without_group(cube.higher, cube.steepest); rest != 0; others++)
        rest = vxp_without_group(rest, vxp_first_in_set(rest));
    return (uint8_t)vxp_slope_with(cube, others);
}

/* These come in two word sizes, as keys do.
 *
 * vxp_cube: `rows` are the cube's nine, and it starts at `x` in each. Absent voxels have key 0. On
 * flat ground the way up is the first that there is, which keeps a climb within a row.
 *
 * vxp_read_square: reads the 3 x 3 keys round a voxel, whose z may lie outside the volume, and
 * returns those that are present. `size` is keys.size, given apart to be a constant. */
#define VXP_DEFINE_CUBE(bits, word)                                                                \
    VXP_ALWAYS_INLINE vxp_cube vxp_cube##bits(const word *const *rows, int64_t x,                  \
                                              uint32_t present)                                    \
    {                                                                                              \
        const word own = rows[VXP_CUBE_CENTRE / 3][x + 1];                                         \
        word highest = own;                                                                        \
        uint32_t higher = 0, steepest = 0;                                                         \
        UNROLLED(27)                                                                               \
        for (int at = 0; at < 27; at++) {                                                          \
            const word key = rows[at / 3][x + at % 3];                                             \
            higher |= (at > VXP_CUBE_CENTRE ? key >= own : key > own) ? 1U << at : 0;              \
            steepest = key > highest ? 1U << at : steepest;                                        \
            highest = key > highest ? key : highest;                                               \
        }                                                                                          \
        higher &= present;                                                                         \
        const vxp_cube cube = {present, higher,                                                    \
                               steepest != 0 ? steepest : vxp_first_in_set(higher)};               \
        return cube;                                                                               \
    }                                                                                              \
                                                                                                   \
    VXP_ALWAYS_INLINE uint32_t vxp_read_square##bits(const vxp_volume *volume, int size,           \
                                                     vxp_site site, word keys[9])                  \
    {                                                                                              \
        uint32_t present = 0;                                                                      \
        UNROLLED(27)                                                                               \
        for (int at = 0; at < 9; at++) {                                                           \
            const vxp_int3 voxel = {site.voxel.z, site.voxel.y + at / 3 - 1,                       \
                                    site.voxel.x + at % 3 - 1};                                    \
            keys[at] = 0;                                                                          \
            if ((uint64_t)voxel.z >= (uint64_t)volume->shape.z ||                                  \
                (uint64_t)voxel.y >= (uint64_t)volume->shape.y ||                                  \
                (uint64_t)voxel.x >= (uint64_t)volume->shape.x ||                                  \
                vxp_is_masked_out(volume, site.item, voxel))                                       \
                continue;                                                                          \
            keys[at] = vxp_key##bits(&volume->keys, size,                                          \
                                     (word)vxp_voxel_bits(volume, size, site.item, voxel));        \
            present |= volume->keys.infinity == 0 || keys[at] != 0 ? 1U << at : 0;                 \
        }                                                                                          \
        return present;                                                                            \
    }                                                                                              \
                                                                                                   \
    /* The cube of 27 keys in C order. */                                                          \
    VXP_ALWAYS_INLINE vxp_cube vxp_packed_cube##bits(const word *keys, uint32_t present)           \
    {                                                                                              \
        const word *const rows[9] = {keys,      keys + 3,  keys + 6,  keys + 9, keys + 12,         \
                                     keys + 15, keys + 18, keys + 21, keys + 24};                  \
        return vxp_cube##bits(rows, 0, present);                                                   \
    }                                                                                              \
                                                                                                   \
    /* Writes the slopes of `count` voxels along z, from `site` on. Each step reads one square. */ \
    VXP_ALWAYS_INLINE void vxp_column_slopes##bits(const vxp_volume *volume, int size,             \
                                                   vxp_site site, int count, uint8_t *slopes)      \
    {                                                                                              \
        int64_t index =                                                                            \
            site.item * vxp_voxel_count(volume->shape) + vxp_index_of(volume->shape, site.voxel);  \
        word keys[27] = {0};                                                                       \
        uint32_t present = 0;                                                                      \
        site.voxel.z--;                                                                            \
        for (int done = -2; done < count; done++, site.voxel.z++) {                                \
            UNROLLED(27)                                                                           \
            for (int at = 0; at < 18; at++)                                                        \
                keys[at] = keys[at + 9];                                                           \
            present = present >> 9 | vxp_read_square##bits(volume, size, site, keys + 18) << 18;   \
            if (done < 0)                                                                          \
                continue;                                                                          \
            slopes[index] = vxp_slope_of(vxp_packed_cube##bits(keys, present));                    \
            index += volume->shape.y * volume->shape.x;                                            \
        }                                                                                          \
    }
VXP_DEFINE_CUBE(32, uint32_t)
VXP_DEFINE_CUBE(64, uint64_t)
#undef VXP_DEFINE_CUBE

VXP_ALWAYS_INLINE vxp_cube vxp_cube_at(const vxp_volume *volume, int size, vxp_site site)
{
    uint64_t keys[27];
    uint32_t present = 0;
    site.voxel.z--;
    for (int64_t plane = 0; plane < 3; plane++, site.voxel.z++)
        present |= vxp_read_square64(volume, size, site, keys + 9 * plane) << 9 * plane;
    return vxp_packed_cube64(keys, present);
}

#endif
