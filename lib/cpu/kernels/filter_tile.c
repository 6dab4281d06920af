/* Filters a tile. */
#include "cpu/filter_tile.h"

#include <voxpeak/edge.h>

#include "cpu/kernels/filter_rows.h"

#define ROWS_AHEAD 4 /* a tile's rows are too short for the processor to fetch ahead by itself */

/* Coordinates from `first` up to `end`. */
typedef struct span {
    int64_t first, end;
} span;

/* The part of an axis that `size` voxels from `first` on depend on, mirror images included. */
static span span_with_halo(int64_t first, int64_t size, const vxp_axis_taps *taps, int64_t length)
{
    const int64_t reach = taps->second.radius;
    return (span){vxp_max(first - reach, 0), vxp_min(first + size + reach, length)};
}

ALWAYS_INLINE void prefetch(const void *first, int64_t bytes)
{
    for (int64_t byte = 0; byte < bytes; byte += VXP_CACHE_LINE)
        __builtin_prefetch((const char *)first + byte);
}

/* Reads `count` voxels from `at` on into `line`. Lists the holes, and returns their number. */
static int64_t read_row(const vxp_filter_tile *tile, vxp_int3 at, int64_t count, float *line)
{
    const vxp_filtering *job = tile->job;
    const int64_t size = vxp_format_of(job->type).size;
    const char *row = vxp_row(&job->voxels, tile->item, at.z, at.y) + at.x * size;
    if (at.y + ROWS_AHEAD < job->shape.y)
        prefetch(row + ROWS_AHEAD * job->voxels.y_stride, count * size);
    return start_row(job->type, row, count, line) ? list_holes(line, count, tile->space.holes) : 0;
}

static float *response_at(const vxp_filter_tile *tile, vxp_int3 at)
{
    const vxp_int3 shape = tile->job->shape;
    return tile->response + tile->item * vxp_voxel_count(shape) + vxp_index_of(shape, at);
}

/* Fills the line of field a with a row of the tile and its halo. False means giving up. */
static bool load_line(const vxp_filter_tile *tile, int64_t z, int64_t y)
{
    const vxp_filtering *job = tile->job;
    const span inside = span_with_halo(tile->first.x, tile->size.x, &job->x, job->shape.x);
    const int64_t start = tile->first.x - job->x.second.radius;
    const int64_t end = tile->first.x + tile->size.x + job->x.second.radius;
    const vxp_int3 at = vxp_int3_of(z, y, inside.first);
    float *line = tile->space.line[0];
    float *voxels = line + (inside.first - start);
    const int64_t holes = read_row(tile, at, inside.end - inside.first, voxels);
    if (holes != 0 && tile->sweep == VXP_SWEEP_CLEAN)
        return false;
    for (int64_t i = 0; i < holes && tile->sweep == VXP_SWEEP_FILLED; i++) {
        const int64_t x = tile->space.holes[i];
        voxels[x] = vxp_filter_start(response_at(tile, at)[x]);
    }
    /* No taps reach past the first mirror image. */
    for (int64_t x = start; x < 0; x++)
        line[x - start] = line[-1 - x - start];
    for (int64_t x = inside.end; x < end; x++)
        line[x - start] = line[2 * inside.end - 1 - x - start];
    return true;
}

static void pass_along_x(const vxp_filter_tile *tile, int64_t to)
{
    const vxp_filtering *job = tile->job;
    const vxp_filter_space *space = &tile->space;
    const int64_t reach = job->x.second.radius;
    float *a = space->line[0];
    float *b = a;
    if (job->recipe == VXP_RECIPE_MEAN) {
        b = space->line[1];
#pragma omp simd
        for (int64_t x = 0; x < space->width + 2 * reach; x++) {
            b[x] = vxp_mean_weight(a[x]);
            a[x] = vxp_mean_term(a[x]);
        }
    }
    convolve(job->x.first, a, space->x_places + reach, space->width, space->rows[0] + to);
    if (job->recipe != VXP_RECIPE_GAUSSIAN)
        convolve(job->x.second, b, space->x_places + reach, space->width, space->rows[1] + to);
}

/* A pass along y or z, from a row of the fields `from` to the rows `a` and `b`. The response of the
 * Laplacian has no use for the last field a, and then `a` is NULL. */
static void pass_across(const vxp_filter_tile *tile, const vxp_axis_taps *taps,
                        float *const from[2], int64_t row, const int64_t *places, float *a,
                        float *b)
{
    const int64_t width = tile->space.width;
    places += taps->second.radius;
    if (a != NULL)
        convolve(taps->first, from[0] + row, places, width, a);
    if (tile->job->recipe == VXP_RECIPE_LOG) {
        convolve(taps->second, from[0] + row, places, width, tile->space.sums[0]);
        convolve(taps->first, from[1] + row, places, width, b);
        add_row(tile->space.sums[0], width, b);
    } else if (tile->job->recipe != VXP_RECIPE_GAUSSIAN) {
        convolve(taps->second, from[1] + row, places, width, b);
    }
}

static void pass_along_y(const vxp_filter_tile *tile, int64_t y, int64_t plane)
{
    const vxp_filter_space *space = &tile->space;
    const int64_t to = plane + y * space->width;
    pass_across(tile, &tile->job->y, space->rows, 0, space->y_places + y, space->planes[0] + to,
                space->planes[1] + to);
}

static void pass_along_z(const vxp_filter_tile *tile, int64_t z, int64_t y)
{
    const vxp_filter_space *space = &tile->space;
    pass_across(tile, &tile->job->z, space->planes, y * space->width, space->z_places + z,
                tile->job->recipe == VXP_RECIPE_LOG ? NULL : space->sums[0], space->sums[1]);
}

/* Takes plane `z` of the input through the passes along x and y, into the ring of planes. */
static bool add_plane(const vxp_filter_tile *tile, int64_t z)
{
    const vxp_filtering *job = tile->job;
    const vxp_filter_space *space = &tile->space;
    const int64_t reach = job->y.second.radius;
    const int64_t plane = space->z_places[z - tile->first.z + job->z.second.radius];
    const span rows = span_with_halo(tile->first.y, tile->size.y, &job->y, job->shape.y);
    int64_t next = rows.first;
    for (int64_t y = 0; y < tile->size.y; y++) {
        for (; next < vxp_min(tile->first.y + y + reach + 1, rows.end); next++) {
            if (!load_line(tile, z, next))
                return false;
            pass_along_x(tile, space->y_places[next - tile->first.y + reach]);
        }
        pass_along_y(tile, y, plane);
    }
    return true;
}

ALWAYS_INLINE void finish_as(vxp_recipe recipe, const float *a, const float *b, span part,
                             float *restrict response)
{
#pragma omp simd
    for (int64_t x = part.first; x < part.end; x++)
        response[x] = vxp_filter_finish(recipe, a[x], b[x]);
}

static void finish(const vxp_filter_tile *tile, span part, float *response)
{
    float *const *sums = tile->space.sums;
    if (tile->job->recipe == VXP_RECIPE_DOG)
        finish_as(VXP_RECIPE_DOG, sums[0], sums[1], part, response);
    else if (tile->job->recipe == VXP_RECIPE_LOG)
        finish_as(VXP_RECIPE_LOG, sums[1], sums[1], part, response);
    else
        finish_as(VXP_RECIPE_GAUSSIAN, sums[0], sums[0], part, response);
}

/* `z` and `y` count from the tile's first voxel. */
static void write_row(const vxp_filter_tile *tile, int64_t z, int64_t y)
{
    const vxp_filter_space *space = &tile->space;
    const vxp_int3 at = vxp_int3_of(tile->first.z + z, tile->first.y + y, tile->first.x);
    float *response = response_at(tile, at);
    if (y + 1 < tile->size.y)
        prefetch(response + tile->job->shape.x, tile->size.x * (int64_t)sizeof *response);
    const int64_t holes =
        tile->sweep == VXP_SWEEP_CLEAN ? 0 : read_row(tile, at, tile->size.x, space->line[0]);
    if (tile->sweep == VXP_SWEEP_RESTORE) {
        for (int64_t i = 0; i < holes; i++)
            response[space->holes[i]] = vxp_float_from_bits(VXP_NAN_BITS);
    } else if (tile->sweep == VXP_SWEEP_FILL) {
        if (holes != 0)
            pass_along_z(tile, z, y);
        for (int64_t i = 0; i < holes; i++) {
            const int64_t x = space->holes[i];
            const float mean =
                vxp_filter_finish(VXP_RECIPE_MEAN, space->sums[0][x], space->sums[1][x]);
            response[x] =
                vxp_hole_value(tile->job, tile->item, vxp_int3_of(at.z, at.y, at.x + x), mean);
        }
    } else {
        pass_along_z(tile, z, y);
        span gap = {0, 0};
        for (int64_t i = 0; i <= holes; i++, gap.first = gap.end + 1) {
            gap.end = i < holes ? space->holes[i] : tile->size.x;
            finish(tile, gap, response);
        }
    }
}

/* Where each coordinate of a tile and its halo lies, in a ring of `slots` of `slot_size` each. */
static void set_places(int64_t first, int64_t size, int64_t reach, int64_t length, int64_t slots,
                       int64_t slot_size, int64_t *places)
{
    for (int64_t i = 0; i < size + 2 * reach; i++)
        places[i] = vxp_edge_index(VXP_EDGE_MIRROR, first - reach + i, length) % slots * slot_size;
}

static void prepare_space(const vxp_filter_tile *tile)
{
    const vxp_filtering *job = tile->job;
    const vxp_filter_space *space = &tile->space;
    const int64_t reach = job->x.second.radius;
    /* Whole blocks are summed, also past the end of a short row. */
    memset(space->line[0], 0, (size_t)(space->width + 2 * reach) * sizeof(float));
    for (int64_t x = 0; x <= 2 * reach; x++)
        space->x_places[x] = x;
    set_places(tile->first.y, tile->size.y, job->y.second.radius, job->shape.y, space->row_slots,
               space->width, space->y_places);
    set_places(tile->first.z, tile->size.z, job->z.second.radius, job->shape.z, space->plane_slots,
               space->plane_size, space->z_places);
}

bool JOIN(vxp_filter_tile_, ISA_NAME, )(const vxp_filter_tile *tile)
{
    const vxp_filtering *job = tile->job;
    const span planes = span_with_halo(tile->first.z, tile->size.z, &job->z, job->shape.z);
    int64_t next = tile->sweep == VXP_SWEEP_RESTORE ? planes.end : planes.first;
    prepare_space(tile);
    for (int64_t first = 0; first < tile->size.z; first += VXP_FILTER_PLANES) {
        const int64_t end = vxp_min(first + VXP_FILTER_PLANES, tile->size.z);
        for (; next < vxp_min(tile->first.z + end + job->z.second.radius, planes.end); next++)
            if (!add_plane(tile, next))
                return false;
        for (int64_t y = 0; y < tile->size.y; y++)
            for (int64_t z = first; z < end; z++)
                write_row(tile, z, y);
    }
    return true;
}
