/* From a tile's points to its statistics, by the methods that shared/noise_tile.h describes.
 *
 * On a GPU all lanes of a warp call these functions together, and all get the result. Each lane
 * keeps to every 32nd entry of an array, so only the slopes need the lanes to wait for each other.
 */
#ifndef VXP_SHARED_TILE_SUMMARY_H
#define VXP_SHARED_TILE_SUMMARY_H

#include "shared/noise_tile.h"

#ifdef __CUDA_ARCH__
#define VXP_FOR_POINTS(i, count, clauses)                                                          \
    for (int i = (int)(threadIdx.x % 32); i < (count); i += 32)
#else
#if defined _OPENMP && !defined __CUDACC__
#define VXP_SIMD(text) _Pragma(#text)
#else
#define VXP_SIMD(text)
#endif
/* NOLINTBEGIN(bugprone-macro-parentheses): `i` is declared here */
#define VXP_FOR_POINTS(i, count, clauses)                                                          \
    VXP_SIMD(omp simd clauses) for (int i = 0; i < (count); i++)
/* NOLINTEND(bugprone-macro-parentheses) */
#endif

VXP_INLINE int32_t vxp_sum_of_lanes(int32_t value)
{
#ifdef __CUDA_ARCH__
    for (int distance = 1; distance < 32; distance *= 2)
        value += __shfl_xor_sync(0xffffffff, value, distance);
#endif
    return value;
}

VXP_INLINE int32_t vxp_highest_of_lanes(int32_t value)
{
#ifdef __CUDA_ARCH__
    for (int distance = 1; distance < 32; distance *= 2)
        value = max(value, __shfl_xor_sync(0xffffffff, value, distance));
#endif
    return value;
}

/* An integer that keeps a number's order, and back. NaN comes last. */
VXP_INLINE int32_t vxp_ordered_bits(float value)
{
    const int32_t bits = (int32_t)vxp_float_to_bits(value);
    const int32_t magnitude = bits & INT32_MAX;
    return magnitude > 0x7f800000 ? INT32_MAX : bits < 0 ? -magnitude : magnitude;
}

VXP_INLINE float vxp_ordered_value(int32_t key)
{
    return vxp_float_from_bits(key < 0 ? (uint32_t)-key | 0x80000000 : (uint32_t)key);
}

VXP_INLINE int32_t vxp_count_under(const int32_t *keys, int count, int32_t limit)
{
    int32_t under = 0;
#ifdef VECTOR_BYTES
    /* A median waits for each count, and gcc ends the loop of a pragma by adding lane to lane. */
    typedef int32_t vector __attribute__((vector_size(VECTOR_BYTES)));
    const int lanes = VECTOR_BYTES / sizeof *keys;
    vector sums = {0};
    int i = 0;
    for (vector some; i + lanes <= count; i += lanes) {
        memcpy(&some, keys + i, sizeof some);
        sums -= some < limit;
    }
    for (int lane = 0; lane < lanes; lane++)
        under += sums[lane];
    for (; i < count; i++)
        under += keys[i] < limit;
#else
    VXP_FOR_POINTS(i, count, reduction(+ : under))
    under += keys[i] < limit;
#endif
    return vxp_sum_of_lanes(under);
}

/* The key that `rank` others are under, if it is `least` or more, in bits `high` to `low`. */
VXP_INLINE int32_t vxp_select_key(const int32_t *keys, int count, int32_t rank, int32_t least,
                                  int high, int low)
{
    int64_t found = least;
    for (int bit = high; bit >= low; bit--)
        if (vxp_count_under(keys, count, (int32_t)(found + (INT64_C(1) << bit))) <= rank)
            found += INT64_C(1) << bit;
    return (int32_t)found;
}

/* Of the terms that are not NaN. */
typedef struct vxp_term_range {
    int32_t count;
    float magnitude; /* the largest */
} vxp_term_range;

VXP_INLINE vxp_term_range vxp_range_of(const float *terms, int count)
{
    int32_t present = 0;
    int32_t largest = 0;
    VXP_FOR_POINTS(i, count, reduction(+ : present) reduction(max : largest))
    {
        const int32_t bits = (int32_t)(vxp_float_to_bits(terms[i]) & INT32_MAX);
        const int32_t size = bits > 0x7f800000 ? 0 : bits;
        present += bits <= 0x7f800000;
        largest = size > largest ? size : largest;
    }
    const vxp_term_range range = {vxp_sum_of_lanes(present),
                                  vxp_ordered_value(vxp_highest_of_lanes(largest))};
    return range;
}

/* The mean of the terms that are not NaN, or the root of their mean square; 0 if there is none. */
VXP_INLINE float vxp_mean_of(const float *terms, int count, vxp_term_range range, bool squared)
{
    if (range.magnitude == 0)
        return 0;
    const float unit = 0x1p22F; /* so that VXP_TILE_POINTS of them fit the sum */
    int32_t sum = 0;
    VXP_FOR_POINTS(i, count, reduction(+ : sum))
    {
        const float share = terms[i] / range.magnitude;
        const float term = (squared ? share * share : share) * unit;
        sum += (int32_t)(term == term ? term : 0);
    }
    const float mean = (float)vxp_sum_of_lanes(sum) / ((float)range.count * unit);
    return range.magnitude * (squared ? sqrtf(mean) : mean);
}

/* The mean rise from a tile's first layer of points to its last, for each voxel. `step` is from one
 * layer to the next in the arrays. Only tiles that a face's mirroring can reach need it. */
VXP_INLINE float vxp_tile_slope(const vxp_tile_axis *axis, int64_t tile, int step, int count,
                                vxp_tile_points *points)
{
    if (axis->points == 1 || (tile >= 2 && tile < axis->tiles - 3))
        return 0;
    const int pairs = count / axis->points;
    VXP_FOR_POINTS(pair, pairs, )
    {
        const int first = pair / step * step * axis->points + pair % step;
        points->terms[pair] =
            points->value[first + (axis->points - 1) * step] - points->value[first];
    }
    return vxp_mean_of(points->terms, pairs, vxp_range_of(points->terms, pairs), false) /
           (float)((axis->points - 1) * axis->stride);
}

VXP_INLINE void vxp_summarise_response(const vxp_tile_survey *job, int count,
                                       vxp_tile_points *points, vxp_noise_tile *tile)
{
    const int32_t middle = tile->points / 2;
    if (job->has_level) {
        VXP_FOR_POINTS(i, count, )
        points->keys[i] = vxp_ordered_bits(points->response[i]);
        tile->level =
            vxp_ordered_value(vxp_select_key(points->keys, count, middle, INT32_MIN, 31, 0));
    }
    const float level = tile->level;
    VXP_FOR_POINTS(i, count, )
    points->keys[i] = (int32_t)(vxp_float_to_bits(points->response[i] - level) & INT32_MAX);
    /* Eight significant bits are far finer than a sample of this size can tell. */
    tile->deviation = vxp_ordered_value(vxp_select_key(points->keys, count, middle, 0, 30, 16));
}

VXP_INLINE void vxp_summarise_input(const vxp_tile_survey *job, int count, vxp_tile_points *points,
                                    vxp_noise_tile *tile)
{
    int32_t least = INT32_MAX;
    VXP_FOR_POINTS(i, count, reduction(min : least))
    {
        const int32_t key = vxp_ordered_bits(points->value[i]);
        points->keys[i] = key;
        least = key < least ? key : least;
    }
    /* Not by negating: CUDA 13.0's ptxas drops a negation that feeds a three-way maximum. */
    const int32_t lowest_key = ~vxp_highest_of_lanes(~least);
    const float lowest = vxp_ordered_value(lowest_key);
    tile->lowest = lowest;
    tile->at_lowest = (uint8_t)(vxp_count_under(points->keys, count, lowest_key + 1) - 1);
    VXP_FOR_POINTS(i, count, )
    points->terms[i] = points->smooth[i] - lowest;
    tile->mean = vxp_mean_of(points->terms, count, vxp_range_of(points->terms, count), false);

    /* The squares of 1, -2 and 1 add up to 6. */
    const int axes = vxp_has_differences(&job->grid.y) + vxp_has_differences(&job->grid.x);
    const vxp_term_range range = vxp_range_of(points->difference, count);
    int32_t zeros = 0;
    VXP_FOR_POINTS(i, count, reduction(+ : zeros))
    zeros += points->difference[i] == 0;
    tile->is_partly_flat = 8 * vxp_sum_of_lanes(zeros) > range.count;
    tile->roughness =
        axes == 0 || 4 * range.count < vxp_min(tile->points, 2 * VXP_ENOUGH_POINTS)
            ? vxp_float_from_bits(VXP_NAN_BITS)
            : vxp_mean_of(points->difference, count, range, true) / (axes == 2 ? 6.0F : 2.4494898F);
}

VXP_INLINE int vxp_point_count(const vxp_tile_grid *grid)
{
    return grid->z.points * grid->y.points * grid->x.points;
}

/* Whether the points that were read with a mask are too few. They are then read again without it,
 * so that even a mask of single voxels has a noise. */
VXP_INLINE bool vxp_lacks_points(const vxp_tile_survey *job, const vxp_tile_points *points)
{
    return vxp_range_of(points->value, vxp_point_count(&job->grid)).count < VXP_ENOUGH_POINTS;
}

VXP_INLINE vxp_noise_tile vxp_summarise_tile(const vxp_tile_survey *job, vxp_int3 place,
                                             bool is_full, vxp_tile_points *points)
{
    const vxp_tile_grid *grid = &job->grid;
    const int count = vxp_point_count(grid);
    const vxp_term_range range = vxp_range_of(points->value, count);
    vxp_noise_tile tile = {0,       0, 0, range.magnitude, 0, 0, {0, 0, 0}, (uint16_t)range.count,
                           is_full, 0, 0};
    if (range.count == 0)
        return tile;
    vxp_summarise_response(job, count, points, &tile);
    vxp_summarise_input(job, count, points, &tile);
    if (!job->has_level) {
        tile.slope[0] =
            vxp_tile_slope(&grid->z, place.z, grid->y.points * grid->x.points, count, points);
        tile.slope[1] = vxp_tile_slope(&grid->y, place.y, grid->x.points, count, points);
        tile.slope[2] = vxp_tile_slope(&grid->x, place.x, 1, count, points);
    }
    return tile;
}

#endif
