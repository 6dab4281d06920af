/* Comparing a candidate with the voxels that touch it, by a face, an edge or a corner. */
#ifndef VXP_SHARED_TOUCHING_H
#define VXP_SHARED_TOUCHING_H

#include "shared/list.h"

#define VXP_TOUCHING 27     /* with the voxel itself */
#define VXP_TOUCHING_ROWS 9 /* with its own */

typedef struct vxp_touching {
    vxp_volume volume;
    vxp_int3 extends; /* 1 on the axes along which voxels touch, and 0 on the others */
    vxp_list_view peaks;
} vxp_touching;

/* Of the present voxels that touch. */
typedef struct vxp_comparison {
    uint32_t equal;  /* a bit for each, in C order */
    uint32_t higher; /* not 0 if any is */
} vxp_comparison;

VXP_INLINE vxp_int3 vxp_touching_voxel(vxp_int3 centre, int number)
{
    return vxp_int3_of(centre.z + number / 9 - 1, centre.y + number / 3 % 3 - 1,
                       centre.x + number % 3 - 1);
}

/* Of bits that are not all 0. */
VXP_INLINE uint32_t vxp_lowest_bit(uint32_t bits)
{
#ifdef __CUDA_ARCH__
    return (uint32_t)__ffs((int)bits) - 1;
#else
    return (uint32_t)__builtin_ctz(bits);
#endif
}

/* The bits that every element equal to this one shares with it: all, but for the sign of a zero. */
VXP_INLINE uint64_t vxp_telling_bits(const vxp_key_rule *keys, uint64_t value)
{
    const uint64_t magnitude = vxp_sign_bit(keys->size) - 1;
    return keys->infinity != 0 && (value & magnitude) == 0 ? magnitude : UINT64_MAX;
}

#ifndef __CUDACC__
/* For integers on the host: each row's three voxels are the first of a vector. A lane gathers the
 * bits of as many rows as it has room for. */
#define VXP_TOUCHING_VECTOR 16 /* bytes, which every processor has */
#define VXP_DEFINE_COMPARE_ROWS(name, lane)                                                        \
    ALWAYS_INLINE vxp_comparison name(const vxp_volume *volume, vxp_site site, const int64_t *zs,  \
                                      const int64_t *ys, uint64_t value)                           \
    {                                                                                              \
        typedef lane vector __attribute__((vector_size(VXP_TOUCHING_VECTOR)));                     \
        const int at_once = 8 * sizeof(lane) / 3;                                                  \
        const lane flip = (lane)volume->keys.flip;                                                 \
        vector equal[VXP_TOUCHING_ROWS] = {{0}};                                                   \
        vector higher = {0};                                                                       \
        _Pragma("GCC unroll 9") for (int row = 0; row < VXP_TOUCHING_ROWS; row++)                  \
        {                                                                                          \
            const char *first = vxp_row(&volume->voxels, site.item, zs[row / 3], ys[row % 3]);     \
            vector bits;                                                                           \
            memcpy(&bits, first + (site.voxel.x - 1) * (int64_t)sizeof(lane), sizeof bits);        \
            equal[row / at_once] |= (vector)(bits == (lane)value) & (vector){1, 2, 4}              \
                                                                        << 3 * (row % at_once);    \
            higher |= (vector)((bits ^ flip) > (lane)(value ^ flip));                              \
        }                                                                                          \
        vxp_comparison found = {0, (uint32_t)(higher[0] | higher[1] | higher[2])};                 \
        _Pragma("GCC unroll 9") for (int row = 0; row < VXP_TOUCHING_ROWS; row += at_once)         \
        {                                                                                          \
            const vector own = equal[row / at_once];                                               \
            found.equal |= (uint32_t)(own[0] | own[1] | own[2]) << 3 * row;                        \
        }                                                                                          \
        return found;                                                                              \
    }
VXP_DEFINE_COMPARE_ROWS(vxp_compare_rows8, uint8_t)
VXP_DEFINE_COMPARE_ROWS(vxp_compare_rows16, uint16_t)
#endif

/* A voxel that is not there is read at the centre's coordinate instead. So no load waits for a
 * branch, and their misses in the cache overlap. `size` is keys.size, given apart to be a constant.
 */
VXP_ALWAYS_INLINE vxp_comparison vxp_compare_touching(const vxp_volume *volume, int size,
                                                      vxp_int3 extends, vxp_site site,
                                                      uint64_t value)
{
    const vxp_box near = vxp_window(site.voxel, extends, volume->shape);
    const int64_t zs[] = {near.first.z, site.voxel.z, near.last.z};
    const int64_t ys[] = {near.first.y, site.voxel.y, near.last.y};
    const int64_t xs[] = {near.first.x, site.voxel.x, near.last.x};
    const uint64_t telling = vxp_telling_bits(&volume->keys, value);
    const uint64_t key = vxp_sized_key(&volume->keys, size, value);
    uint32_t present = ~(UINT32_C(1) << VXP_TOUCHING / 2);
    /* In octal, a digit is a row and three are a plane. */
    present &= (zs[0] < zs[1] ? ~0U : 0777777000U) & (zs[2] > zs[1] ? ~0U : 0000777777U);
    present &= (ys[0] < ys[1] ? ~0U : 0770770770U) & (ys[2] > ys[1] ? ~0U : 0077077077U);
    present &= (xs[0] < xs[1] ? ~0U : 0666666666U) & (xs[2] > xs[1] ? ~0U : 0333333333U);
    vxp_comparison found = {0, 0};
#ifndef __CUDACC__
    if (size <= 2 && volume->keys.infinity == 0 && !volume->keys.weakest_pass &&
        volume->mask.data == NULL && xs[0] < xs[1] &&
        xs[0] + VXP_TOUCHING_VECTOR / size <= volume->shape.x) {
        found = size == 1 ? vxp_compare_rows8(volume, site, zs, ys, value)
                          : vxp_compare_rows16(volume, site, zs, ys, value);
        found.equal &= present;
        return found;
    }
#endif
    UNROLLED(27)
    for (int i = 0; i < VXP_TOUCHING; i++) {
        const vxp_int3 at = {zs[i / 9], ys[i / 3 % 3], xs[i % 3]};
        const uint64_t bits = vxp_voxel_bits(volume, size, site.item, at);
        found.equal |= (uint32_t)(((bits ^ value) & telling) == 0) << i;
        found.higher |= (uint32_t)(vxp_sized_key(&volume->keys, size, bits) > key) << i;
    }
    for (int i = 0; volume->mask.data != NULL && i < VXP_TOUCHING; i++)
        if (((found.equal | found.higher) & present) >> i & 1 &&
            vxp_is_masked_out(volume, site.item, vxp_touching_voxel(site.voxel, i)))
            present ^= UINT32_C(1) << i;
    found.equal &= present;
    found.higher &= present;
    return found;
}

VXP_ALWAYS_INLINE uint8_t vxp_count_equals(const vxp_touching *job, int size, vxp_site site,
                                           uint64_t value)
{
    uint8_t count = 0;
    for (uint32_t equal = vxp_compare_touching(&job->volume, size, job->extends, site, value).equal;
         equal != 0; equal &= equal - 1)
        count++;
    return count;
}

#endif
