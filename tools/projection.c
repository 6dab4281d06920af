#include "projection.h"

#include <math.h>
#include <stdlib.h>

#include "numbers.h"
#include "progress.h"

typedef struct projector {
    vxp_int3 shape, cells;
    float sign;
    projection *views;
    float *values; /* a band's */
    vxp_context *context;
} projector;

static void raise_to(float *cell, float strength)
{
    *cell = strength > *cell ? strength : *cell;
}

/* Loops of this fixed length become vector instructions without special flags. */
#define LANES 16

static void raise_all(float *restrict cells, const float *restrict strengths, int64_t count)
{
    int64_t i = 0;
    for (; i + LANES <= count; i += LANES)
        for (int lane = 0; lane < LANES; lane++)
            raise_to(&cells[i + lane], strengths[i + lane]);
    for (; i < count; i++)
        raise_to(&cells[i], strengths[i]);
}

static float strongest_of(const float *strengths, int64_t count)
{
    float lanes[LANES];
    for (int lane = 0; lane < LANES; lane++)
        lanes[lane] = -INFINITY;
    int64_t i = 0;
    for (; i + LANES <= count; i += LANES)
        raise_all(lanes, strengths + i, LANES);
    float strongest = -INFINITY;
    for (int lane = 0; lane < LANES; lane++)
        raise_to(&strongest, lanes[lane]);
    for (; i < count; i++)
        raise_to(&strongest, strengths[i]);
    return strongest;
}

/* Puts the strongest of each cell that the voxels from `x` up to `end` touch at the start of
 * `strengths`, and returns how many cells those are. */
static int64_t shrink(const projector *job, int64_t x, int64_t end, float *strengths)
{
    const int64_t cells = job->cells.x;
    const int64_t width = job->shape.x;
    const float *next = strengths;
    int64_t count = 0;
    for (int64_t cell = x * cells / width; x < end; cell++) {
        float strongest = -INFINITY;
        for (; x < end && x * cells < (cell + 1) * width; x++)
            raise_to(&strongest, *next++);
        strengths[count++] = strongest;
    }
    return count;
}

/* Takes the voxels of one row from `x` up to `end`, and overwrites them. */
static void add_run(const projector *job, int64_t row, int64_t x, int64_t end, float *strengths)
{
    const vxp_int3 cells = job->cells;
    const int64_t z = row / job->shape.y * cells.z / job->shape.z;
    const int64_t y = row % job->shape.y * cells.y / job->shape.y;
    const int64_t first = x * cells.x / job->shape.x;
    const int64_t count = cells.x < job->shape.x ? shrink(job, x, end, strengths) : end - x;
    raise_all(job->views[ALONG_Z].cells + y * cells.x + first, strengths, count);
    raise_all(job->views[ALONG_Y].cells + z * cells.x + first, strengths, count);
    raise_to(&job->views[ALONG_X].cells[y * cells.z + z], strongest_of(strengths, count));
}

/* `values` has room for whole groups of LANES. NaN stays, and raises nothing. */
static void turn_into_strengths(float *values, int64_t count, float sign)
{
    for (int64_t i = 0; i < count; i += LANES)
        for (int lane = 0; lane < LANES; lane++) {
            const float strength = sign * values[i + lane];
            values[i + lane] = strength == INFINITY ? -INFINITY : strength;
        }
}

static outcome take_strengths(const projector *job, const band_reader *band, int64_t count)
{
    const vxp_array stored = vxp_array_1d(band->voxels, band->image->type, count);
    const vxp_array values = vxp_array_1d(job->values, VXP_F32, count);
    TRY(library_outcome(job->context, vxp_array_convert(job->context, &stored, &values)));
    turn_into_strengths(job->values, count, job->sign);
    return DONE;
}

static outcome add_box(const projector *job, band_reader *band, vxp_int3 first, vxp_int3 sides)
{
    const vxp_int3 shape = {smaller(sides.z, job->shape.z - first.z),
                            smaller(sides.y, job->shape.y - first.y),
                            smaller(sides.x, job->shape.x - first.x)};
    const vxp_file_region box = {band->frame, band->channel, first, shape};
    band->count = 0; /* its voxels are no band from here on */
    TRY(image_read(band->image, &box, band->voxels));
    TRY(take_strengths(job, band, voxels_of(shape)));
    for (int64_t row = 0; row < shape.z * shape.y; row++)
        add_run(job, (first.z + row / shape.y) * job->shape.y + first.y + row % shape.y, first.x,
                first.x + shape.x, job->values + row * shape.x);
    return DONE;
}

/* Whole planes would decode a chunk again for every few of its own. So a few columns of chunks are
 * followed through all the planes. */
static outcome add_columns(const projector *job, band_reader *band)
{
    const vxp_int3 shape = job->shape, grain = band->image->grain;
    vxp_int3 sides = grain;
    sides.x = smaller(larger(band->capacity / voxels_of(grain), 1) * grain.x, shape.x);
    sides.z = band->capacity / (sides.y * sides.x);
    sides.z -= sides.z > grain.z ? sides.z % grain.z : 0;
    double done = 0;
    for (int64_t y = 0; y < shape.y; y += sides.y)
        for (int64_t x = 0; x < shape.x; x += sides.x)
            for (int64_t z = 0; z < shape.z; z += sides.z) {
                progress_show(done / (double)voxels_of(shape));
                TRY(add_box(job, band, vxp_int3_of(z, y, x), sides));
                done += (double)(smaller(sides.z, shape.z - z) * smaller(sides.y, shape.y - y) *
                                 smaller(sides.x, shape.x - x));
            }
    return DONE;
}

static outcome add_band(const projector *job, const band_reader *band)
{
    TRY(take_strengths(job, band, band->count));
    const int64_t width = job->shape.x;
    const int64_t x = band->first % width;
    const int64_t run = smaller(band->count, width);
    for (int64_t done = 0; done < band->count; done += run)
        add_run(job, (band->first + done) / width, x, x + run, job->values + done);
    return DONE;
}

static outcome add_bands(projector *job, band_reader *band)
{
    job->values = allocate(band->capacity + LANES, sizeof *job->values);
    if (job->values == NULL)
        return FAILED;
    TRY(library_outcome(NULL, vxp_context_create("cpu", &job->context)));
    TRY(library_outcome(job->context, vxp_context_set_threads(job->context, 1)));
    const vxp_int3 grain = band->image->grain;
    if (grain.z > 1 && grain.y > 1 && grain.x > 1 && grain.y * grain.x <= band->capacity)
        return add_columns(job, band);
    const int64_t voxels = voxels_of(band->image->shape);
    for (int64_t index = 0; index < voxels; index += band->count) {
        progress_show((double)index / (double)voxels);
        TRY(band_load(band, index));
        TRY(add_band(job, band));
    }
    return DONE;
}

static outcome make_blank(int64_t rows, int64_t columns, projection *view)
{
    *view = (projection){rows, columns, allocate(rows * columns, sizeof(float))};
    if (view->cells == NULL)
        return FAILED;
    for (int64_t i = 0; i < rows * columns; i++)
        view->cells[i] = -INFINITY;
    return DONE;
}

outcome project(band_reader *band, bool minima, vxp_int3 limit, projection views[DIRECTIONS])
{
    const vxp_int3 shape = band->image->shape;
    const vxp_int3 cells = vxp_int3_of(smaller(shape.z, limit.z), smaller(shape.y, limit.y),
                                       smaller(shape.x, limit.x));
    TRY(make_blank(cells.y, cells.x, &views[ALONG_Z]));
    TRY(make_blank(cells.z, cells.x, &views[ALONG_Y]));
    TRY(make_blank(cells.y, cells.z, &views[ALONG_X]));
    projector job = {.shape = shape, .cells = cells, .sign = minima ? -1 : 1, .views = views};
    const outcome result = add_bands(&job, band);
    vxp_context_destroy(job.context);
    free(job.values);
    return result;
}
