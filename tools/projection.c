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

/* Takes the voxels of one row from `x` up to `end`. */
static void add_run(const projector *job, int64_t row, int64_t x, int64_t end, const float *values)
{
    const vxp_int3 cells = job->cells;
    const int64_t z = row / job->shape.y * cells.z / job->shape.z;
    const int64_t y = row % job->shape.y * cells.y / job->shape.y;
    float *from_above = job->views[ALONG_Z].cells + y * cells.x;
    float *from_the_front = job->views[ALONG_Y].cells + z * cells.x;
    float of_run = -INFINITY;
    for (int64_t cell = x * cells.x / job->shape.x; x < end; cell++) {
        float strongest = -INFINITY;
        for (; x < end && x * cells.x < (cell + 1) * job->shape.x; x++, values++)
            raise_to(&strongest, isfinite(*values) ? job->sign * *values : -INFINITY);
        raise_to(&from_above[cell], strongest);
        raise_to(&from_the_front[cell], strongest);
        raise_to(&of_run, strongest);
    }
    raise_to(&job->views[ALONG_X].cells[y * cells.z + z], of_run);
}

static outcome add_band(const projector *job, const band_reader *band)
{
    const vxp_array stored = vxp_array_1d(band->voxels, band->image->type, band->count);
    const vxp_array values = vxp_array_1d(job->values, VXP_F32, band->count);
    TRY(library_outcome(job->context, vxp_array_convert(job->context, &stored, &values)));
    const int64_t width = job->shape.x;
    const int64_t x = band->first % width;
    const int64_t run = smaller(band->count, width);
    for (int64_t done = 0; done < band->count; done += run)
        add_run(job, (band->first + done) / width, x, x + run, job->values + done);
    return DONE;
}

static outcome add_bands(projector *job, band_reader *band)
{
    job->values = allocate(band->capacity, sizeof *job->values);
    if (job->values == NULL)
        return FAILED;
    TRY(library_outcome(NULL, vxp_context_create("cpu", &job->context)));
    TRY(library_outcome(job->context, vxp_context_set_threads(job->context, 1)));
    const int64_t voxels = reader_voxels(band->image);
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
