/* What the sweeps of a filter do about holes. Scattered ones are taken one by one, and the solid
 * blocks of padding with vectors. */
#ifndef VXP_CPU_FILTER_KERNELS_HOLES_H
#define VXP_CPU_FILTER_KERNELS_HOLES_H

#include "cpu/filter/kernels/places.h"
#include "cpu/filter/kernels/rows.h"
#include "cpu/filter/kernels/sums.h"
#include "cpu/simd/bit_list.h"

#define DEEP_RUN 8 /* holes that are filled at once, where no finite voxel is near */

/* Sets a bit for each hole, in a word for each block of the line. */
static inline void mark_holes(const float *line, int64_t words, uint64_t *marks)
{
    for (int64_t word = 0; word < words; word++, line += VXP_FILTER_BLOCK) {
        uint64_t bits = 0;
#pragma GCC unroll 16
        for (int x = 0; x < VXP_FILTER_BLOCK; x += FLOATS)
            bits |= hole_bits(load_floats(line + x)) << x;
        marks[word] = bits;
    }
}

/* Lists the holes among the first `count` voxels, and returns their number. */
static inline int64_t list_holes(const uint64_t *marks, int64_t count, uint32_t *holes)
{
    uint32_t *end = holes;
    for (int64_t x = 0; x < count; x += VXP_FILTER_BLOCK)
        end = list_bits(*marks++ & vxp_low_bits((int)vxp_min(count - x, VXP_FILTER_BLOCK)), x, 2,
                        end);
    return end - holes;
}

/* The first place from `x` on whose mark differs from `flip`'s, or `count`. */
static inline int64_t next_mark(const uint64_t *marks, uint64_t flip, int64_t x, int64_t count)
{
    for (; x < count; x = (x | (VXP_FILTER_BLOCK - 1)) + 1) {
        const uint64_t bits = (marks[x / VXP_FILTER_BLOCK] ^ flip) >> x % VXP_FILTER_BLOCK;
        if (bits != 0)
            return vxp_min(x + __builtin_ctzll(bits), count);
    }
    return count;
}

/* Moves on to the next run of holes, and returns whether there is one. */
static inline bool next_holes(const uint64_t *marks, int64_t count, span *run)
{
    run->first = next_mark(marks, 0, run->end, count);
    run->end = next_mark(marks, UINT64_MAX, run->first, count);
    return run->first < count;
}

ALWAYS_INLINE void fill_block(float *block, float value)
{
#pragma omp simd
    for (int x = 0; x < VXP_FILTER_BLOCK; x++)
        block[x] = value;
}

/* Those of the tile's row that starts at `at`. */
static inline uint64_t *marks_at(const vxp_filter_tile *tile, vxp_int3 at)
{
    const vxp_filter_space *space = &tile->space;
    const int64_t row = at.z % space->plane_slots * tile->size.y + (at.y - tile->first.y);
    return space->marks + row * (space->width / VXP_FILTER_BLOCK);
}

/* Keeps the line's marks, without those of its halo, until the pass along z. */
static inline void keep_marks(const vxp_filter_tile *tile, vxp_int3 at)
{
    const int halo = tile->job->x.second.radius;
    const int shift = halo % VXP_FILTER_BLOCK;
    const uint64_t *from = tile->space.line_marks + halo / VXP_FILTER_BLOCK;
    uint64_t *to = marks_at(tile, at);
    for (int64_t i = 0; i < tile->space.width / VXP_FILTER_BLOCK; i++)
        to[i] = shift == 0 ? from[i] : from[i] >> shift | from[i + 1] << (VXP_FILTER_BLOCK - shift);
}

/* Takes the weights of a mean along x, and makes the line its terms. The line of weights is all 1
 * between calls, and their sums are all the same except near a hole. */
static inline void weigh_line(const vxp_filter_tile *tile, int64_t holes, float *sums)
{
    const vxp_filter_space *space = &tile->space;
    const vxp_taps taps = tile->job->x.second;
    const int64_t reach = taps.radius;
    float *terms = space->line[0], *weights = space->line[1];
    for (int64_t i = 0; i < holes; i++)
        terms[space->holes[i]] = weights[space->holes[i]] = 0;
    float whole = 0;
    for (int64_t k = reach; k >= 0; k--)
        whole = vxp_add_tap(whole, taps.weights[k], 1, 1);
    for (int64_t x = 0; x < space->width; x += FLOATS)
        store_floats(sums + x, (floats){0} + whole);
    for (int64_t i = 0, x = 0; i < holes; i++) {
        const int64_t last = vxp_min(space->holes[i], tile->size.x - 1);
        for (x = vxp_max(x, space->holes[i] - 2 * reach); x <= last; x += RUN_FLOATS) {
            x = vxp_min(x, space->width - RUN_FLOATS);
            convolve_along(taps, weights + reach + x, sums + x);
        }
    }
    for (int64_t i = 0; i < holes; i++)
        weights[space->holes[i]] = 1;
}

/* The same where the holes are too many to list. */
static inline void weigh_whole_line(const vxp_filter_tile *tile, float *sums)
{
    const vxp_filter_space *space = &tile->space;
    const vxp_taps taps = tile->job->x.second;
    const int64_t length = space->line_blocks * VXP_FILTER_BLOCK;
    float *restrict terms = space->line[0], *restrict weights = space->line[1];
#pragma omp simd
    for (int64_t x = 0; x < length; x++) {
        weights[x] = vxp_mean_weight(terms[x]);
        terms[x] = vxp_mean_term(terms[x]);
    }
    for (int64_t x = 0; x < space->width; x += RUN_FLOATS)
        convolve_along(taps, weights + taps.radius + x, sums + x);
    for (int64_t x = 0; x < length; x += VXP_FILTER_BLOCK)
        fill_block(weights + x, 1);
}

static inline bool has_many_holes(const vxp_filter_space *space)
{
    int64_t holes = 0;
    for (int64_t word = 0; word < space->line_blocks; word++)
        holes += __builtin_popcountll(space->line_marks[word]);
    return holes > 4 * space->line_blocks;
}

/* Leaves no hole in the line of the row at `at`, which goes to `to` in the ring of rows. */
static inline void mend_line(const vxp_filter_tile *tile, vxp_int3 at, int64_t to, bool has_holes)
{
    const vxp_filtering *job = tile->job;
    const vxp_filter_space *space = &tile->space;
    const int64_t reach = job->x.second.radius;
    if (has_holes)
        mark_holes(space->line[0], space->line_blocks, space->line_marks);
    else
        memset(space->line_marks, 0, (size_t)space->line_blocks * sizeof *space->line_marks);
    if (contains((span){0, tile->size.y}, at.y - tile->first.y))
        keep_marks(tile, at);
    const int64_t length = tile->size.x + 2 * reach, first = tile->first.x - reach;
    if (tile->sweep == VXP_SWEEP_FILL) {
        if (has_many_holes(space))
            weigh_whole_line(tile, space->rows[1] + to);
        else
            weigh_line(tile, list_holes(space->line_marks, length, space->holes),
                       space->rows[1] + to);
        return;
    }
    const float *values = response_at(tile, vxp_int3_of(at.z, at.y, 0));
    const span unmirrored = {-first, vxp_min(job->shape.x - first, length)};
    float *line = space->line[0];
    for (span run = {0, 0}; next_holes(space->line_marks, length, &run);)
        for (int64_t x = run.first; x < run.end;)
            if (x >= unmirrored.first && x + FLOATS <= vxp_min(run.end, unmirrored.end)) {
                start_part(VXP_F32, (const char *)(values + first + x), 0, FLOATS, line + x);
                x += FLOATS;
            } else {
                line[x] = vxp_filter_start(values[vxp_mirror_once(first + x, job->shape.x)]);
                x++;
            }
}

/* Padding leaves most tiles alone, and looking costs a small part of a sweep. */
static inline bool tile_has_hole(const vxp_filter_tile *tile)
{
    const vxp_filtering *job = tile->job;
    for (int64_t z = 0; z < tile->size.z; z++)
        for (int64_t y = 0; y < tile->size.y; y++) {
            const char *voxels = voxel_at(tile, row_start(tile, z, y));
            vxp_prefetch_bytes(voxels, ROWS_AHEAD * job->voxels.y_stride,
                               tile->size.x * vxp_format_of(job->type).size);
            if (start_row(job->type, voxels, tile->size.x, tile->space.line[0]))
                return true;
        }
    return false;
}

/* In a block of the row at row_start(), gives 0 to each run of holes that has no finite voxel
 * within reach, as far as its mean shows. Returns the marks of those. */
static inline uint64_t fill_deep_holes(const vxp_filter_tile *tile, int64_t z, int64_t y, int64_t x,
                                       uint64_t marks)
{
    const vxp_filter_space *space = &tile->space;
    const vxp_taps taps = tile->job->z.second;
    float *terms = space->sums[0] + x, *response = response_at(tile, row_start(tile, z, y)) + x;
    convolve_row(taps, space->planes[0] + y * space->pitch + x, space->z_places + z + taps.radius,
                 VXP_FILTER_BLOCK, terms, false);
    const float none[DEEP_RUN] = {0};
    uint64_t filled = 0;
    for (int i = 0; i < VXP_FILTER_BLOCK && x + i + DEEP_RUN <= tile->size.x; i += DEEP_RUN) {
        const uint64_t own = vxp_low_bits(DEEP_RUN) << i;
        /* NOLINTNEXTLINE(bugprone-suspicious-memory-comparison,cert-*): a sum of zeros is +0 */
        if ((marks & own) != own || memcmp(terms + i, none, sizeof none) != 0)
            continue;
        memcpy(response + i, none, sizeof none);
        filled |= own;
    }
    return filled;
}

/* For the listed holes of the row at `at`. `type` is the job's, given apart to be a constant. */
ALWAYS_INLINE void write_hole_values(const vxp_filter_tile *tile, vxp_type type, vxp_int3 at,
                                     int64_t holes)
{
    const vxp_filter_space *space = &tile->space;
    vxp_filtering job = *tile->job;
    job.type = type;
    float *response = response_at(tile, at);
    for (int64_t i = 0; i < holes; i++) {
        const int64_t x = space->holes[i];
        const float terms = space->sums[0][x];
        const float mean =
            terms != 0 ? vxp_filter_finish(VXP_RECIPE_MEAN, terms, space->sums[1][x]) : 0;
        response[x] = vxp_hole_value(&job, tile->item, vxp_int3_of(at.z, at.y, at.x + x), mean,
                                     VXP_MEAN_ROUNDING);
    }
}

/* Writes the value of each hole in the row at row_start(). The pass along z is made only for the
 * vectors that have one. */
__attribute__((flatten)) static inline void fill_holes(const vxp_filter_tile *tile, int64_t z,
                                                       int64_t y)
{
    const vxp_filter_space *space = &tile->space;
    const vxp_taps taps = tile->job->z.second;
    const int64_t *places = space->z_places + z + taps.radius;
    const vxp_int3 at = row_start(tile, z, y);
    float *response = response_at(tile, at);
    uint64_t *marks = marks_at(tile, at);
    for (int64_t x = 0; x < tile->size.x; x += VXP_FILTER_BLOCK) {
        uint64_t *own = &marks[x / VXP_FILTER_BLOCK];
        if (__builtin_popcountll(*own) >= 2 * DEEP_RUN)
            *own &= ~fill_deep_holes(tile, z, y, x, *own);
    }
    const int64_t holes = list_holes(marks, tile->size.x, tile->space.holes);
    const char *voxels = voxel_at(tile, at);
    const int64_t size = vxp_format_of(tile->job->type).size;
    for (int64_t i = 0, summed = 0; i < holes; i++) {
        const int64_t x = space->holes[i];
        if (x < summed)
            continue;
        __builtin_prefetch(response + x);
        __builtin_prefetch(voxels + x * size);
        const int64_t first = x / FLOATS * FLOATS, from = y * space->pitch + first;
        convolve_two(taps, space->planes[0] + from, space->planes[1] + from, places,
                     space->sums[0] + first, space->sums[1] + first);
        summed = first + FLOATS;
    }
    if (tile->job->type == VXP_F32)
        write_hole_values(tile, VXP_F32, at, holes);
    else
        write_hole_values(tile, tile->job->type, at, holes);
}

/* The part of a tile's side, counted from its start, that is in no other tile's halo. */
static inline span unshared(int64_t first, int64_t size, const vxp_axis_taps *taps, int64_t length)
{
    const int64_t reach = taps->second.radius;
    return (span){first > 0 ? reach : 0, first + size < length ? size - reach : size};
}

/* The same for a row. It lies within the row, also if it is empty. */
static inline span unshared_in_row(const vxp_filter_tile *tile, int64_t z, int64_t y)
{
    const vxp_filtering *job = tile->job;
    const span columns = unshared(tile->first.x, tile->size.x, &job->x, job->shape.x);
    const bool any = contains(unshared(tile->first.z, tile->size.z, &job->z, job->shape.z), z) &&
                     contains(unshared(tile->first.y, tile->size.y, &job->y, job->shape.y), y) &&
                     columns.first < columns.end;
    return any ? columns : (span){0, 0};
}

ALWAYS_INLINE void fill_with_nan(float *row, span run)
{
#pragma omp simd
    for (int64_t x = run.first; x < run.end; x++)
        row[x] = vxp_float_from_bits(VXP_NAN_BITS);
}

static inline bool row_has_holes(const vxp_filter_tile *tile, int64_t z, int64_t y)
{
    return next_mark(marks_at(tile, row_start(tile, z, y)), 0, 0, tile->size.x) < tile->size.x;
}

/* Copies a finished row to the response. Its holes become NaN, but those whose values another tile
 * may yet read are left alone. */
static inline void write_around_holes(const vxp_filter_tile *tile, int64_t z, int64_t y, float *row)
{
    const vxp_int3 at = row_start(tile, z, y);
    const span own = unshared_in_row(tile, z, y);
    const uint64_t *marks = marks_at(tile, at);
    float *response = response_at(tile, at);
    int64_t done = 0;
    for (span run = {0, 0}; next_holes(marks, tile->size.x, &run);) {
        if (run.first >= own.first && run.end <= own.end) {
            fill_with_nan(row, run);
            continue;
        }
        memcpy(response + done, row + done, (size_t)(run.first - done) * sizeof *row);
        fill_with_nan(response, (span){vxp_max(run.first, own.first), vxp_min(run.end, own.end)});
        done = run.end;
    }
    if (tile->streaming && done == 0)
        vxp_stream_bytes((char *)response, (const char *)row, tile->size.x * (int64_t)sizeof *row);
    else
        memcpy(response + done, row + done, (size_t)(tile->size.x - done) * sizeof *row);
}

static inline void restore_part(const vxp_filter_tile *tile, vxp_int3 at, span part)
{
    const vxp_filtering *job = tile->job;
    const vxp_filter_space *space = &tile->space;
    const int64_t count = part.end - part.first;
    if (count == 0)
        return;
    at.x += part.first;
    const char *voxels = voxel_at(tile, at);
    vxp_prefetch_bytes(voxels, ROWS_AHEAD * job->voxels.y_stride,
                       count * vxp_format_of(job->type).size);
    if (!start_row(job->type, voxels, count, space->line[0]))
        return;
    mark_holes(space->line[0], vxp_divide_up(count, VXP_FILTER_BLOCK), space->line_marks);
    for (span run = {0, 0}; next_holes(space->line_marks, count, &run);)
        fill_with_nan(response_at(tile, at), run);
}

/* Writes NaN where write_around_holes() did not. */
static inline void restore_holes(const vxp_filter_tile *tile, int64_t z, int64_t y)
{
    const span own = unshared_in_row(tile, z, y);
    restore_part(tile, row_start(tile, z, y), (span){0, own.first});
    restore_part(tile, row_start(tile, z, y), (span){own.end, tile->size.x});
}

#endif
