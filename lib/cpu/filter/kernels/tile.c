/* A separable filter of one tile, swept along z with its intermediate results in rings.
 *
 * A row is converted to float32, mirrored at the array's edges, and summed along x into a ring of
 * rows. Once that holds the taps' reach, a band of rows is summed along y into a ring of
 * planes. Once that does, several planes at a time are summed along z and written out, past the
 * caches if the response is large. Tables of places say where each row and plane lies in its ring,
 * mirror images included, so the sums (sums.h) know nothing of rings or edges. A DoG or LoG carries
 * two fields through the same sweep. */
#include "cpu/filter/tile.h"

#include <voxpeak/edge.h>

#include "cpu/filter/kernels/holes.h"

/* Fills the line of field a with a row of the tile and its halo, of which `count` voxels from `at`
 * on are in the array. Returns whether there is a hole. */
static bool load_line(const vxp_filter_tile *tile, vxp_int3 at, int64_t count)
{
    const int64_t reach = tile->job->x.second.radius;
    const int64_t first = at.x - (tile->first.x - reach), end = first + count;
    float *line = tile->space.line[0];
    const bool has_holes = start_row(tile->job->type, voxel_at(tile, at), count, line + first);
    /* No taps reach past the first mirror image. */
    for (int64_t x = 0; x < first; x++)
        line[x] = line[2 * first - 1 - x];
    for (int64_t x = end; x < tile->size.x + 2 * reach; x++)
        line[x] = line[2 * end - 1 - x];
    return has_holes;
}

/* Meanwhile asks for the row at `later`, a little at a time, so that no sum waits for memory. */
static void pass_along_x(const vxp_filter_tile *tile, int64_t to, vxp_int3 later)
{
    const vxp_filtering *job = tile->job;
    const vxp_filter_space *space = &tile->space;
    const int64_t reach = job->x.second.radius;
    const int64_t size = vxp_format_of(job->type).size;
    const char *voxels = voxel_at(tile, later);
    const char *values = (const char *)response_at(tile, later);
    const bool is_filled = tile->sweep == VXP_SWEEP_FILLED;
    const float *a = space->line[0] + reach;
    const bool twice = job->recipe == VXP_RECIPE_DOG || job->recipe == VXP_RECIPE_LOG;
    const vxp_axis_taps taps = job->x;
    float *first = space->rows[0] + to, *second = twice ? space->rows[1] + to : NULL;
    for (int64_t x = 0, width = space->width; x < width; x += RUN_FLOATS) {
        vxp_prefetch_bytes(voxels, x * size, RUN_FLOATS * size);
        if (is_filled)
            vxp_prefetch_bytes(values, x * (int64_t)sizeof(float), RUN_FLOATS * sizeof(float));
        if (twice)
            convolve_twice(&taps, a + x, first + x, second + x);
        else
            convolve_along(taps.first, a + x, first + x);
    }
    vxp_prefetch_bytes(voxels, space->width * size, 2 * reach * size + VXP_CACHE_LINE);
}

/* A pass along y or z, from the fields `from` to `rows` rows of `a` and `b`. The response of the
 * Laplacian has no use for the last field a, and then `a` is NULL. */
static void pass_across(const vxp_filter_tile *tile, const vxp_axis_taps *taps,
                        float *const from[2], int64_t offset, const int64_t *places, int64_t rows,
                        float *a, float *b)
{
    const int64_t width = tile->space.width, pitch = tile->space.pitch;
    places += taps->second.radius;
    if (a != NULL)
        convolve_rows(taps->first, from[0] + offset, places, width, rows, a, pitch, false);
    if (tile->job->recipe == VXP_RECIPE_LOG) {
        convolve_rows(taps->second, from[0] + offset, places, width, rows, b, pitch, false);
        convolve_rows(taps->first, from[1] + offset, places, width, rows, b, pitch, true);
    } else if (tile->job->recipe != VXP_RECIPE_GAUSSIAN) {
        convolve_rows(taps->second, from[1] + offset, places, width, rows, b, pitch, false);
    }
}

/* The last pass, into the sums. */
static void last_pass(const vxp_filter_tile *tile, const vxp_axis_taps *taps, float *const from[2],
                      int64_t offset, const int64_t *places, int64_t rows)
{
    pass_across(tile, taps, from, offset, places, rows,
                tile->job->recipe == VXP_RECIPE_LOG ? NULL : tile->space.sums[0],
                tile->space.sums[1]);
}

/* The ends of a row may share their cache lines, which then have to be fetched. Asks for those of
 * the row after this one. */
ALWAYS_INLINE void prefetch_ends(const vxp_filter_tile *tile, const float *response)
{
    const char *row = (const char *)response;
    const int64_t stride = tile->job->shape.x * (int64_t)sizeof *response;
    if (stride % VXP_CACHE_LINE == 0 && vxp_bytes_to_line(row) == 0)
        return;
    vxp_prefetch_bytes(row, stride, 1);
    vxp_prefetch_bytes(row, stride + tile->size.x * (int64_t)sizeof *response - 1, 1);
}

/* Writes one row of the sums as the row at row_start(). */
static void write_row(const vxp_filter_tile *tile, int64_t row, int64_t z, int64_t y)
{
    const vxp_filter_space *space = &tile->space;
    const bool is_clean = tile->sweep == VXP_SWEEP_CLEAN || !row_has_holes(tile, z, y);
    float *response = response_at(tile, row_start(tile, z, y));
    prefetch_ends(tile, response);
    finish_row(tile->job->recipe, space->sums[0] + row * space->pitch,
               space->sums[1] + row * space->pitch, tile->size.x, is_clean && tile->streaming,
               is_clean ? response : space->line[0]);
    if (!is_clean)
        write_around_holes(tile, z, y, space->line[0]);
}

/* With nothing to do along z, a plane is finished as it comes. */
static bool skips_planes(const vxp_filter_tile *tile)
{
    return tile->job->z.second.radius == 0 && tile->sweep == VXP_SWEEP_CLEAN;
}

/* The row to ask for while that of `at` is summed, among the `rows` of each plane. */
static vxp_int3 row_after(vxp_int3 at, span rows, int64_t planes)
{
    const int64_t y = at.y + ROWS_AHEAD;
    if (y < rows.end)
        return vxp_int3_of(at.z, y, at.x);
    return vxp_int3_of(vxp_min(at.z + 1, planes - 1),
                       vxp_min(rows.first + y - rows.end, rows.end - 1), at.x);
}

/* Takes plane `z` of the input through the passes along x and y, into the ring of planes. False
 * means giving up. */
static bool add_plane(const vxp_filter_tile *tile, int64_t z)
{
    const vxp_filtering *job = tile->job;
    const vxp_filter_space *space = &tile->space;
    const int64_t reach = job->y.second.radius;
    const int64_t plane = space->z_places[z - tile->first.z + job->z.second.radius];
    const span needed = span_with_halo(tile->first.y, tile->size.y, &job->y, job->shape.y);
    const span columns = span_with_halo(tile->first.x, tile->size.x, &job->x, job->shape.x);
    int64_t next = needed.first;
    for (int64_t y = 0; y < tile->size.y; y += VXP_FILTER_BAND) {
        const int64_t rows = vxp_min(VXP_FILTER_BAND, tile->size.y - y);
        for (; next < vxp_min(tile->first.y + y + rows + reach, needed.end); next++) {
            const vxp_int3 at = vxp_int3_of(z, next, columns.first);
            const int64_t row = space->y_places[next - tile->first.y + reach];
            const bool has_holes = load_line(tile, at, columns.end - columns.first);
            if (tile->sweep != VXP_SWEEP_CLEAN)
                mend_line(tile, at, row, has_holes);
            else if (has_holes)
                return false;
            pass_along_x(tile, row, row_after(at, needed, job->shape.z));
        }
        if (skips_planes(tile)) {
            last_pass(tile, &job->y, space->rows, 0, space->y_places + y, rows);
            for (int64_t row = 0; row < rows; row++)
                write_row(tile, row, z - tile->first.z, y + row);
            continue;
        }
        const int64_t to = plane + y * space->pitch;
        pass_across(tile, &job->y, space->rows, 0, space->y_places + y, rows, space->planes[0] + to,
                    space->planes[1] + to);
    }
    return true;
}

static void sweep_planes(const vxp_filter_tile *tile, span planes)
{
    const vxp_filter_space *space = &tile->space;
    for (int64_t y = 0; y < tile->size.y; y++) {
        if (tile->sweep == VXP_SWEEP_CLEAN || tile->sweep == VXP_SWEEP_FILLED)
            last_pass(tile, &tile->job->z, space->planes, y * space->pitch,
                      space->z_places + planes.first, planes.end - planes.first);
        for (int64_t z = planes.first; z < planes.end; z++)
            if (tile->sweep == VXP_SWEEP_FILL)
                fill_holes(tile, z, y);
            else if (tile->sweep == VXP_SWEEP_RESTORE)
                restore_holes(tile, z, y);
            else
                write_row(tile, z - planes.first, z, y);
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
    const int64_t length = space->line_blocks * VXP_FILTER_BLOCK;
    /* Whole blocks are summed, also past the end of a short row. */
    memset(space->line[0], 0, (size_t)length * sizeof(float));
    for (int64_t x = 0; x < length && job->recipe == VXP_RECIPE_MEAN; x++)
        space->line[1][x] = 1;
    set_places(tile->first.y, tile->size.y, job->y.second.radius, job->shape.y, space->row_slots,
               space->pitch, space->y_places);
    set_places(tile->first.z, tile->size.z, job->z.second.radius, job->shape.z, space->plane_slots,
               space->plane_size, space->z_places);
}

bool JOIN(vxp_filter_tile_, ISA_NAME, )(const vxp_filter_tile *tile)
{
    const vxp_filtering *job = tile->job;
    const span planes = span_with_halo(tile->first.z, tile->size.z, &job->z, job->shape.z);
    int64_t next = tile->sweep == VXP_SWEEP_RESTORE ? planes.end : planes.first;
    if (tile->sweep == VXP_SWEEP_FILL && !tile_has_hole(tile))
        return true;
    prepare_space(tile);
    for (int64_t first = 0; first < tile->size.z; first += VXP_FILTER_PLANES) {
        const int64_t end = vxp_min(first + VXP_FILTER_PLANES, tile->size.z);
        for (; next < vxp_min(tile->first.z + end + job->z.second.radius, planes.end); next++)
            if (!add_plane(tile, next))
                return false;
        if (!skips_planes(tile))
            sweep_planes(tile, (span){first, end});
    }
    return true;
}
