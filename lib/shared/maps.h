/* The rules for maps: arrays that come with the input, and are read only at the peaks. */
#ifndef VXP_SHARED_MAPS_H
#define VXP_SHARED_MAPS_H

#include "shared/inputs.h"

/* Aligned elements for a box of the whole. Nothing is squeezed. The strides are in bytes, and 0
 * where the map is broadcast. */
typedef struct vxp_map {
    vxp_rows rows;
    int64_t x_stride;
    vxp_format format;
} vxp_map;

/* The element at an index of the box. */
VXP_INLINE uint64_t vxp_map_bits(const vxp_map *map, const vxp_placement *place, int64_t index)
{
    const vxp_site site = vxp_site_in_box(place, index);
    const vxp_int3 at = site.voxel;
    return vxp_load_bits(vxp_row(&map->rows, site.item, at.z, at.y) + at.x * map->x_stride,
                         map->format.size);
}

/* A number as its nearest double and what is left over, which only a 64-bit integer can have. */
typedef struct vxp_exact {
    double nearest, remainder;
} vxp_exact;

VXP_INLINE vxp_exact vxp_exact_of(vxp_format format, uint64_t bits)
{
    vxp_exact number = {vxp_element_to_double(format, bits), 0};
    if (format.mantissa_bits != 0 || format.size < 8)
        return number;
    /* The difference is small, so it comes right modulo 2^64. */
    const uint64_t whole = number.nearest >= 0x1p64 ? 0
                           : number.nearest < 0     ? (uint64_t)(int64_t)number.nearest
                                                    : (uint64_t)number.nearest;
    number.remainder = (double)(int64_t)(bits - whole);
    return number;
}

/* Whether an element is strictly stronger than a threshold, which it never is beside NaN. Rounding
 * keeps the order of numbers, so the remainders decide only between equal doubles. */
VXP_INLINE bool vxp_passes_threshold(vxp_polarity polarity, uint64_t bits, vxp_exact threshold)
{
    const vxp_exact own = vxp_exact_of(polarity.format, bits);
    const bool is_near = own.nearest == threshold.nearest;
    const double value = is_near ? own.remainder : own.nearest;
    const double limit = is_near ? threshold.remainder : threshold.nearest;
    return polarity.minima ? value < limit : value > limit;
}

/* Whether a voxel has a label, and none of those that touch it from before has the same: to its
 * left, in the row above, or straight behind. That holds for each label's first voxel, and for few
 * others of a compact region. */
VXP_INLINE bool vxp_starts_label(const vxp_volume *labels, vxp_site site, uint64_t *label)
{
    const vxp_int3 before[] = {{0, 0, -1}, {0, -1, 0}, {-1, 0, 0}, {0, -1, -1}, {0, -1, 1}};
    *label = vxp_voxel_bits(labels, labels->keys.size, site.item, site.voxel);
    for (int i = 0; *label != 0 && i < (int)(sizeof before / sizeof *before); i++) {
        uint64_t other = 0;
        if (vxp_read_beside(labels, site, before[i], &other) && other == *label)
            return false;
    }
    return *label != 0;
}

#endif
