/* From the points of a tile (shared/noise_tile.h) to its statistics.
 *
 * A lane of shared/lanes.h walks down one column of the points, and keeps that
 * column's sums in registers. Neighbouring lanes read neighbouring voxels, and at the usual stride
 * each row's sums along x serve two points. A tile's columns are then joined from left to right.
 * Both back ends keep this order, and so get the same bits.
 *
 * The lanes also leave each point's value and response in tables. The slopes come from the first.
 * A median of the second is found bit by bit, by counting the keys under a trial value, which each
 * back end does in its own way. */
#ifndef VXP_SHARED_TILE_SUMMARY_H
#define VXP_SHARED_TILE_SUMMARY_H

#include "shared/convert_lanes.h"
#include "shared/lanes.h"
#include "shared/noise_tile.h"

/* NaN if the voxel is blank. */
VXP_LANES_INLINE float vxp_tile_input(vxp_type type, uint64_t bits, bool is_blank, float scale)
{
    return is_blank ? NAN : vxp_element_to_float(type, bits) * scale;
}

/* sum + factor × term, where that product is exact and so may be fused or not. */
VXP_LANES_INLINE vxp_lanes vxp_add_multiple(vxp_lanes sum, float factor, vxp_lanes term)
{
#if defined(VECTOR_BYTES) && VECTOR_BYTES == 16
    return sum + factor * term;
#else
    return vxp_fma(vxp_all_lanes(factor), term, sum);
#endif
}

/* Three voxels in a line: their second difference, their sum by its weights' squares, and the
 * middle one less the first. */
typedef struct vxp_line_sums {
    vxp_lanes difference, smooth, rise;
} vxp_line_sums;

/* An axis that is too short for a difference gives its one voxel three times. */
VXP_LANES_INLINE vxp_line_sums vxp_sum_line(bool is_long, vxp_lanes before, vxp_lanes middle,
                                            vxp_lanes after)
{
    const vxp_lanes ends = before + after;
    const vxp_line_sums sums = {is_long ? vxp_add_multiple(ends, -2, middle) : middle,
                                vxp_add_multiple(ends, 4, middle), middle - before};
    return sums;
}

/* What a column keeps beside its squares. The counts are small, so floats hold them exactly. */
enum {
    VXP_COLUMN_POINTS,
    VXP_COLUMN_POSITIVES, /* among their responses */
    VXP_COLUMN_HIGHEST,   /* or 0 */
    VXP_COLUMN_LOWEST,
    VXP_COLUMN_AT_LOWEST,
    VXP_COLUMN_DIFFERENCES,
    VXP_COLUMN_ZEROS, /* among the differences */
    VXP_COLUMN_SMOOTH,
    VXP_COLUMN_LEAST_RISE,
    VXP_COLUMN_ISOLATED,
    VXP_COLUMN_FIELDS
};

/* Room for the sum over VXP_TILE_ROWS points. */
#define VXP_SMOOTH_SCALE 0x1p-4F

/* The square of a float may be too large or too small for another. */
#ifdef VECTOR_BYTES
typedef double vxp_double_lanes __attribute__((vector_size(2 * VECTOR_BYTES)));
#define VXP_TO_DOUBLES(lanes) VXP_CONVERT_LANES(lanes, vxp_double_lanes)
#else
typedef double vxp_double_lanes;
#define VXP_TO_DOUBLES(lanes) ((double)(lanes))
#endif

typedef struct vxp_column_sums {
    vxp_double_lanes squares; /* of the differences */
    vxp_lanes of[VXP_COLUMN_FIELDS];
} vxp_column_sums;

VXP_LANES_INLINE void vxp_start_column(vxp_column_sums *sums)
{
    sums->squares = VXP_TO_DOUBLES(vxp_all_lanes(0));
    VXP_UNROLLED
    for (int field = 0; field < VXP_COLUMN_FIELDS; field++)
        sums->of[field] = vxp_all_lanes(
            field == VXP_COLUMN_LOWEST || field == VXP_COLUMN_LEAST_RISE ? INFINITY : 0);
}

/* Infinities are absent too. */
VXP_LANES_INLINE vxp_flags vxp_are_finite(vxp_lanes lanes)
{
    return lanes * 0 == 0;
}

/* A voxel is isolated if its two neighbours along x equal each other but not it, which makes the
 * second difference -2 times the rise. The rows beside it must be straight, and have the same sum,
 * or else the tip of a disc would count. */
VXP_LANES_INLINE void vxp_add_rise(bool has_rows, const vxp_line_sums rows[3], vxp_lanes *of)
{
    const vxp_lanes zero = vxp_all_lanes(0);
    const vxp_lanes rise = rows[1].rise;
    const vxp_lanes size = vxp_choose(rise == 0, vxp_all_lanes(INFINITY), vxp_magnitude(rise));
    of[VXP_COLUMN_LEAST_RISE] = vxp_at_most(size, of[VXP_COLUMN_LEAST_RISE]);
    const vxp_lanes beside = has_rows ? vxp_magnitude(rows[0].difference) +
                                            vxp_magnitude(rows[2].difference) +
                                            vxp_magnitude(rows[0].smooth - rows[2].smooth)
                                      : zero;
    const vxp_lanes misfit = vxp_magnitude(vxp_add_multiple(rows[1].difference, 2, rise)) + beside;
    of[VXP_COLUMN_ISOLATED] += vxp_choose((misfit == 0) & (rise != 0), vxp_all_lanes(1), zero);
}

/* Adds a point, whose three rows have these sums along x. Its value and response become NaN if it
 * is absent. Without `has_holes` all voxels must be finite. */
VXP_LANES_INLINE void vxp_add_point(bool has_holes, bool has_rows, const vxp_line_sums rows[3],
                                    vxp_lanes *value, vxp_lanes *response, vxp_column_sums *sums)
{
    const vxp_lanes zero = vxp_all_lanes(0);
    const vxp_lanes one = vxp_all_lanes(1);
    vxp_lanes *of = sums->of;
    const vxp_flags is_present = has_holes ? vxp_are_finite(*value) : zero == 0;
    const vxp_lanes own = *value = vxp_choose(is_present, *value, vxp_all_lanes(NAN));
    *response = vxp_choose(is_present, *response, own);
    of[VXP_COLUMN_POINTS] += vxp_choose(is_present, one, zero);
    of[VXP_COLUMN_POSITIVES] += vxp_choose(*response > 0, one, zero);
    of[VXP_COLUMN_HIGHEST] = vxp_at_least(own, of[VXP_COLUMN_HIGHEST]);
    of[VXP_COLUMN_AT_LOWEST] =
        vxp_choose(own < of[VXP_COLUMN_LOWEST], zero, of[VXP_COLUMN_AT_LOWEST]) +
        vxp_choose(own <= of[VXP_COLUMN_LOWEST], one, zero);
    of[VXP_COLUMN_LOWEST] = vxp_at_most(own, of[VXP_COLUMN_LOWEST]);

    const vxp_lanes difference =
        vxp_sum_line(has_rows, rows[0].difference, rows[1].difference, rows[2].difference)
            .difference;
    const vxp_lanes smooth =
        vxp_sum_line(has_rows, rows[0].smooth, rows[1].smooth, rows[2].smooth).smooth;
    const vxp_flags is_whole = has_holes ? vxp_are_finite(difference) : zero == 0;
    const vxp_double_lanes term = VXP_TO_DOUBLES(vxp_choose(is_whole, difference, zero));
    sums->squares += term * term;
    of[VXP_COLUMN_DIFFERENCES] += vxp_choose(is_whole, one, zero);
    of[VXP_COLUMN_ZEROS] += vxp_choose(difference == 0, one, zero);
    of[VXP_COLUMN_SMOOTH] += vxp_choose(is_whole, smooth * VXP_SMOOTH_SCALE, zero);
    vxp_add_rise(has_rows, rows, of);
}

/* The sums of some columns. Each field has a row of `width` floats. */
typedef struct vxp_columns {
    double *squares;
    float *fields;
    int width;
} vxp_columns;

VXP_LANES_INLINE float vxp_column_field(vxp_columns columns, int field, int column)
{
    return columns.fields[field * columns.width + column];
}

/* The sum of a count over the tile that starts at a column. */
VXP_LANES_INLINE int vxp_count_of_tile(const vxp_tile_grid *grid, vxp_columns columns, int field,
                                       int first)
{
    float count = 0;
    for (int column = first; column < first + grid->x.points; column++)
        count += vxp_column_field(columns, field, column);
    return (int)count;
}

/* With neither a filter nor a level, tiles only tell whether counts are few. Their level, deviation
 * and slopes are then 0. */
VXP_LANES_INLINE bool vxp_needs_response(const vxp_tile_survey *job)
{
    return job->has_level || job->response.data != NULL;
}

/* Whether a tile's level is its median. A DoG or LoG removes a glow within the plane, but turns one
 * that changes with depth into a sheet, which puts most of a tile's points on one side of 0. */
VXP_LANES_INLINE bool vxp_takes_median(const vxp_tile_survey *job, int points, int positives)
{
    const bool is_sheet = 4 * positives > 3 * points || 4 * positives < points;
    return points > 0 && (job->has_level || (job->grid.z.length > 1 && is_sheet));
}

/* A sheet below 0 may be gone a plane further on, and so does not lower the level. */
VXP_LANES_INLINE float vxp_level_of_median(const vxp_tile_survey *job, float median)
{
    return job->has_level || median > 0 ? median : 0;
}

/* A column is an outlier if its squares are so many times those of most others. Only columns with
 * enough differences can tell, so a tile that has any such has at most 24 columns. */
#define VXP_OUTLIER_SQUARES 8
#define VXP_ENOUGH_DIFFERENCES 6

VXP_LANES_INLINE bool vxp_column_can_tell(vxp_columns columns, int column)
{
    return vxp_column_field(columns, VXP_COLUMN_DIFFERENCES, column) >= VXP_ENOUGH_DIFFERENCES;
}

/* A hot pixel or a cosmic ray would pass for the noise of its whole tile, and hide the spots around
 * it. It makes outliers of up to three columns in a row. A longer run is the edge of something
 * bright, whose noise is real. Returns a bit for each column from `first` on that is hot. */
VXP_LANES_INLINE uint32_t vxp_hot_columns(vxp_columns columns, int first, int end)
{
    double least = INFINITY;
    for (int column = first; column < end; column++)
        if (vxp_column_can_tell(columns, column) && columns.squares[column] < least)
            least = columns.squares[column];
    uint32_t outliers = 0;
    for (int column = first; column < end; column++) {
        const double limit = columns.squares[column] / VXP_OUTLIER_SQUARES;
        if (limit <= least || !vxp_column_can_tell(columns, column))
            continue;
        int majority = 0;
        for (int other = first; other < end; other++)
            if (vxp_column_can_tell(columns, other))
                majority += columns.squares[other] < limit ? 1 : -1;
        outliers |= (uint32_t)(majority > 0) << (column - first);
    }
    const uint32_t fours = outliers & outliers >> 1 & outliers >> 2 & outliers >> 3;
    return outliers & ~(fours | fours << 1 | fours << 2 | fours << 3);
}

/* Where many voxels are equal, as with few counts, outliers are the only noise there is. */
VXP_LANES_INLINE float vxp_roughness(const vxp_tile_grid *grid, vxp_columns columns, int first,
                                     const vxp_noise_tile *tile)
{
    const int end = first + grid->x.points;
    uint32_t hot = tile->is_partly_flat ? 0 : vxp_hot_columns(columns, first, end);
    float differences = 0;
    double squares = 0;
    for (int column = first; column < end; column++, hot >>= 1) {
        if (hot & 1)
            continue;
        differences += vxp_column_field(columns, VXP_COLUMN_DIFFERENCES, column);
        squares += columns.squares[column];
    }
    const int axes = vxp_has_differences(&grid->y) + vxp_has_differences(&grid->x);
    return axes == 0 || 4 * (int)differences < vxp_min(tile->points, 2 * VXP_ENOUGH_POINTS)
               ? vxp_float_from_bits(VXP_NAN_BITS)
               : (float)sqrt(squares / (double)((axes == 2 ? 36.0F : 6.0F) * differences));
}

/* Writes all of the tile that starts at a column but its level, deviation and slopes. */
VXP_LANES_INLINE void vxp_join_columns(const vxp_tile_grid *grid, vxp_columns columns, int first,
                                       int points, bool is_full, vxp_noise_tile *tile)
{
    const int end = first + grid->x.points;
    float highest = 0;
    float lowest = INFINITY;
    float least_rise = INFINITY;
    float differences = 0;
    float zeros = 0;
    double smooth = 0;
    for (int column = first; column < end; column++) {
        const float high = vxp_column_field(columns, VXP_COLUMN_HIGHEST, column);
        const float low = vxp_column_field(columns, VXP_COLUMN_LOWEST, column);
        const float rise = vxp_column_field(columns, VXP_COLUMN_LEAST_RISE, column);
        least_rise = rise < least_rise ? rise : least_rise;
        highest = high > highest ? high : highest;
        lowest = low < lowest ? low : lowest;
        differences += vxp_column_field(columns, VXP_COLUMN_DIFFERENCES, column);
        zeros += vxp_column_field(columns, VXP_COLUMN_ZEROS, column);
        smooth += (double)vxp_column_field(columns, VXP_COLUMN_SMOOTH, column);
    }
    int at_lowest = 0;
    for (int column = first; column < end; column++)
        at_lowest += (int)vxp_column_field(columns, VXP_COLUMN_AT_LOWEST, column) *
                     (vxp_column_field(columns, VXP_COLUMN_LOWEST, column) == lowest);
    tile->points = (uint8_t)points;
    tile->is_full = is_full;
    tile->is_partly_flat = points > 0 && 8 * zeros > differences;
    tile->at_lowest = (uint8_t)at_lowest;
    tile->isolated = (uint8_t)vxp_count_of_tile(grid, columns, VXP_COLUMN_ISOLATED, first);
    tile->least_rise = least_rise;
    tile->magnitude = -lowest > highest ? -lowest : highest;
    tile->lowest = points > 0 ? lowest + 0 : 0; /* either zero may have come first */
    tile->mean = tile->roughness = 0;
    if (points == 0)
        return;
    /* The squares of 1, -2 and 1 add up to 6. */
    if (differences > 0)
        tile->mean =
            (float)(smooth / (double)(36 * VXP_SMOOTH_SCALE * differences) - (double)lowest);
    tile->roughness = vxp_roughness(grid, columns, first, tile);
}

/* The mean rise along y (axis 0) or x, from a tile's first line of points to its last, for each
 * voxel. Only tiles that a face's mirroring can reach need it. Rows of `values` are `width` apart.
 */
VXP_LANES_INLINE float vxp_tile_slope(const vxp_tile_survey *job, int axis, vxp_int3 tile,
                                      const float *values, int width)
{
    const int64_t place = axis == 0 ? tile.y : tile.x;
    const vxp_tile_axis along = axis == 0 ? job->grid.y : job->grid.x;
    if (job->has_level || !vxp_needs_response(job) || along.points == 1 ||
        (place >= 2 && place < along.tiles - 3))
        return 0;
    const int across = (along.points - 1) * (axis == 0 ? width : 1);
    const int step = axis == 0 ? 1 : width;
    const int end = step * (axis == 0 ? job->grid.x.points : job->grid.y.points);
    double sum = 0;
    int pairs = 0;
    for (int at = 0; at < end; at += step) {
        const float rise = values[at + across] - values[at];
        sum += (double)(rise == rise ? rise : 0);
        pairs += rise == rise;
    }
    return pairs > 0 ? (float)(sum / ((double)(pairs * (along.points - 1)) * along.stride)) : 0;
}

#define VXP_INFINITY_BITS 0x7f800000

/* An integer that keeps a response's order, and back. NaN counts as infinity. */
VXP_LANES_INLINE int32_t vxp_level_key(float response)
{
    const int32_t bits = (int32_t)vxp_float_to_bits(response);
    const int32_t magnitude = bits & INT32_MAX;
    return magnitude > VXP_INFINITY_BITS ? VXP_INFINITY_BITS : bits < 0 ? -magnitude : magnitude;
}

VXP_LANES_INLINE float vxp_level_of_key(int32_t key)
{
    return vxp_float_from_bits(key < 0 ? (uint32_t)-key | 0x80000000 : (uint32_t)key);
}

/* The same for a distance from the level. Its key has 15 bits, of which eight are significant:
 * far finer than a sample of this size can tell. The highest stands for 2^127 and more, and is
 * infinity as a float16. */
#define VXP_DEVIATION_BITS 15
#define VXP_HIGHEST_DEVIATION_KEY 0x7c00

VXP_LANES_INLINE int32_t vxp_deviation_key(float response, float level)
{
    const int32_t key = ((int32_t)vxp_float_to_bits(response - level) & INT32_MAX) >> 16;
    return key < VXP_HIGHEST_DEVIATION_KEY ? key : VXP_HIGHEST_DEVIATION_KEY;
}

VXP_LANES_INLINE float vxp_deviation_of_key(int32_t key)
{
    return vxp_float_from_bits((uint32_t)key << 16);
}

#endif
