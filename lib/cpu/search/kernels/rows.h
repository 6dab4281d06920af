/* Reading an item's rows as vectors of keys, and never from outside the item. */
#ifndef VXP_CPU_SEARCH_KERNELS_ROWS_H
#define VXP_CPU_SEARCH_KERNELS_ROWS_H

#include "cpu/simd/vector.h"
#include "shared/search.h"

typedef struct reader {
    vec flip, infinity;
    bool is_float, weakest_pass;
    vxp_rows voxels, mask; /* starting at the item */
    int64_t length;        /* of a row */
    int64_t open_rows; /* that many of a plane have a vector of its other voxels right after them */
} reader;

typedef struct row {
    const lane *voxels;
    const char *mask; /* or NULL */
    bool is_open;
} row;

ALWAYS_INLINE reader reader_of(const vxp_volume *volume, int64_t item)
{
    const vxp_key_rule *rule = &volume->keys;
    const bool is_float = rule->infinity != 0;
    reader in = {vec_all((lane)(is_float ? (lane)rule->flip : lane_of_key(rule->flip))),
                 vec_all((lane)rule->infinity),
                 is_float,
                 rule->weakest_pass,
                 volume->voxels,
                 volume->mask,
                 volume->shape.x,
                 0};
    in.voxels.data = vxp_row(&volume->voxels, item, 0, 0);
    if (in.mask.data != NULL)
        in.mask.data = vxp_row(&volume->mask, item, 0, 0);
    if (in.voxels.y_stride == in.length * KEY_SIZE &&
        (in.mask.data == NULL || in.mask.y_stride == in.length))
        in.open_rows = volume->shape.y - (in.length >= LANES ? 1 : vxp_divide_up(LANES, in.length));
    return in;
}

ALWAYS_INLINE row row_at(const reader *in, int64_t z, int64_t y)
{
    return (row){(const lane *)vxp_row(&in->voxels, 0, z, y),
                 in->mask.data != NULL ? vxp_row(&in->mask, 0, z, y) : NULL, y < in->open_rows};
}

ALWAYS_INLINE row row_below(const reader *in, row top, int64_t down)
{
    return (row){(const lane *)((const char *)top.voxels + down * in->voxels.y_stride),
                 top.mask != NULL ? top.mask + down * in->mask.y_stride : NULL, false};
}

/* vxp_key(), for a vector. */
ALWAYS_INLINE vec keys_of(const reader *in, vec bits)
{
    const vec flipped = bits ^ in->flip;
    if (KEY_BITS > 8 && in->is_float) {
        const vec magnitude = bits & HIGHEST;
        const vec keys = vec_with_sign(magnitude, flipped);
        return vec_select(vec_greater(magnitude, in->infinity), vec_all(ABSENT), keys);
    }
    return in->weakest_pass ? vec_min(flipped, vec_all(ABSENT + 1)) + 1 : flipped;
}

/* The keys of a row's last voxels, from `x` on, and which lanes are masked out or past its end. */
ALWAYS_INLINE vec last_keys(const reader *in, row from, int64_t x, test *missing)
{
    const int64_t count = in->length - x;
    if (from.is_open) {
        *missing = lanes_from(count);
        if (from.mask != NULL)
            *missing = test_either(*missing, test_zeros(from.mask + x));
        return keys_of(in, vec_load(from.voxels + x));
    }
    const vec ones = vec_all(-1);
    const vec present =
        vec_load_first(from.mask != NULL ? from.mask + x : (const char *)&ones, count);
    *missing = test_zeros((const char *)&present);
    return keys_of(in, vec_load_first(from.voxels + x, count * KEY_SIZE));
}

/* The keys of LANES voxels that all lie in the row. */
ALWAYS_INLINE vec inner_keys(const reader *in, row from, int64_t x)
{
    const vec keys = keys_of(in, vec_load(from.voxels + x));
    return from.mask == NULL ? keys : vec_select(test_zeros(from.mask + x), vec_all(ABSENT), keys);
}

/* Runs a loop over a row, in a copy of its own for plain floats and for plain integers, where the
 * compiler can drop the branches of inner_keys(). */
/* NOLINTBEGIN(bugprone-branch-clone) */
#define WITH_PLAIN_ROW(in, from, assignment)                                                       \
    do {                                                                                           \
        if ((from).mask == NULL && KEY_BITS > 8 && (in)->is_float)                                 \
            (assignment);                                                                          \
        else if ((from).mask == NULL && !(in)->weakest_pass)                                       \
            (assignment);                                                                          \
        else                                                                                       \
            (assignment);                                                                          \
    } while (0)
/* NOLINTEND(bugprone-branch-clone) */

/* The keys from `x` on, which lies in the row. Lanes past its end are absent. */
ALWAYS_INLINE vec row_keys(const reader *in, row from, int64_t x)
{
    if (__builtin_expect(x + LANES <= in->length, 1))
        return inner_keys(in, from, x);
    test missing;
    const vec keys = last_keys(in, from, x, &missing);
    return vec_select(missing, vec_all(ABSENT), keys);
}

#endif
