#include "preview.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "../peaks.h"
#include "../projection.h"
#include "numbers.h"
#include "picture.h"

/* In pixels. A small image is enlarged towards the first, and a large one shrunk to the second. */
#define SMALL_SIDE 768
#define LARGEST_SIDE 1600
#define SHORTEST_SIDE 16
#define GAP 6
#define RING_RADIUS 7 /* but a blob's has its size */
#define LEAST_RING_RADIUS 2

/* The shares of a view that come out black and white, judged from a sample of its cells. */
#define BLACK_SHARE 0.01
#define WHITE_SHARE 0.001
#define MOST_SAMPLES 16381

typedef struct panel {
    int64_t top, left, height, width;
} panel;

typedef struct canvas {
    picture drawn;
    vxp_int3 shape, size; /* in voxels and in pixels */
    int panel_count;
    panel panels[DIRECTIONS];
} canvas;

typedef struct contrast {
    double weakest, strongest;
} contrast;

static int64_t side_in_pixels(double length)
{
    return llround(fmax(length, SHORTEST_SIDE));
}

/* True to the voxel's proportions, where they are known. */
static vxp_int3 size_in_pixels(vxp_int3 shape, vxp_double3 spacing)
{
    const double widest = fmax(spacing.x, spacing.y);
    const double z = (double)shape.z * (shape.z > 1 && spacing.z > 0 ? spacing.z / widest : 1);
    const double y = (double)shape.y * (widest > 0 ? spacing.y / widest : 1);
    const double x = (double)shape.x * (widest > 0 ? spacing.x / widest : 1);
    const double side = longest(vxp_double3_of(z, y, x));
    const double scale = fmin(fmax(floor(SMALL_SIDE / side), 1), LARGEST_SIDE / side);
    return vxp_int3_of(side_in_pixels(z * scale), side_in_pixels(y * scale),
                       side_in_pixels(x * scale));
}

static canvas lay_out(vxp_int3 shape, vxp_double3 spacing)
{
    const vxp_int3 size = size_in_pixels(shape, spacing);
    const int64_t sides = shape.z > 1 ? GAP + size.z : 0;
    return (canvas){.drawn = {size.y + sides, size.x + sides, NULL},
                    .shape = shape,
                    .size = size,
                    .panel_count = shape.z > 1 ? DIRECTIONS : 1,
                    .panels = {[ALONG_Z] = {0, 0, size.y, size.x},
                               [ALONG_Y] = {size.y + GAP, 0, size.z, size.x},
                               [ALONG_X] = {0, size.x + GAP, size.y, size.z}}};
}

static contrast choose_contrast(const projection *view)
{
    const int64_t count = view->rows * view->columns;
    double samples[MOST_SAMPLES];
    int sampled = 0;
    contrast whole = {INFINITY, -INFINITY};
    for (int64_t i = 0; i < count; i++) {
        if (!isfinite(view->cells[i]))
            continue;
        whole =
            (contrast){fmin(whole.weakest, view->cells[i]), fmax(whole.strongest, view->cells[i])};
        if (sampled * count <= i * MOST_SAMPLES)
            samples[sampled++] = view->cells[i];
    }
    if (sampled == 0)
        return whole;
    qsort(samples, (size_t)sampled, sizeof *samples, compare_doubles);
    const contrast most = {samples[(int)(BLACK_SHARE * sampled)],
                           samples[sampled - 1 - (int)(WHITE_SHARE * sampled)]};
    /* A few spots on a blank ground are less than the white share. */
    return most.weakest < most.strongest ? most : whole;
}

static uint8_t *pixel_at(const canvas *sheet, panel place, int64_t row, int64_t column)
{
    return &sheet->drawn.pixels[(place.top + row) * sheet->drawn.width + place.left + column];
}

static void paint(const canvas *sheet, panel place, const projection *view, bool minima)
{
    const contrast range = choose_contrast(view);
    for (int64_t row = 0; row < place.height; row++) {
        const float *cells = view->cells + row * view->rows / place.height * view->columns;
        for (int64_t column = 0; column < place.width; column++) {
            const double strength = cells[column * view->columns / place.width];
            /* fmax() turns the NaN of a flat view into 0. */
            const double share =
                fmin(fmax((strength - range.weakest) / (range.strongest - range.weakest), 0), 1);
            if (isfinite(strength))
                *pixel_at(sheet, place, row, column) =
                    (uint8_t)lround((minima ? 1 - share : share) * (PICTURE_GREYS - 1));
        }
    }
}

static int64_t to_pixels(double position, int64_t voxels, int64_t pixels)
{
    return (int64_t)((position + 0.5) * (double)pixels / (double)voxels);
}

/* Half the width of an ellipse, so far from its centre row; or -1 outside it. */
static int64_t half_width(double height, double width, int64_t down)
{
    const double part = (double)down / height;
    return fabs(part) < 1 ? (int64_t)ceil(width * sqrt(1 - part * part)) - 1 : -1;
}

/* Draws the pixels that are within half a pixel of an ellipse with these radii. */
static void ring(const canvas *sheet, panel place, int64_t row, int64_t column, double height,
                 double width)
{
    const int64_t last = llround(fmin((double)row + height + 1, (double)place.height - 1));
    for (int64_t at = llround(fmax((double)row - height - 1, 0)); at <= last; at++) {
        const int64_t outer = half_width(height + 0.5, width + 0.5, at - row);
        const int64_t inner = half_width(height - 0.5, width - 0.5, at - row);
        for (int64_t right = inner + 1; right <= outer && right < place.width; right++)
            for (int64_t side = -1; side <= 1; side += 2)
                if (column + side * right >= 0 && column + side * right < place.width)
                    *pixel_at(sheet, place, at, column + side * right) = PICTURE_RING;
    }
}

typedef struct ringing {
    const canvas *sheet;
    double *sigmas[3]; /* of blobs, along z, y and x; NULL where the list has no such column */
    double radius;     /* of a blob, in sigmas */
    int64_t next;      /* the peak's number */
} ringing;

static double radius_along(const ringing *rings, int axis, int64_t voxels, int64_t pixels)
{
    if (rings->sigmas[2] == NULL)
        return RING_RADIUS;
    const double sigma = rings->sigmas[axis] != NULL ? rings->sigmas[axis][rings->next] : 0;
    return fmax(sigma * rings->radius * (double)pixels / (double)voxels, LEAST_RING_RADIUS);
}

static void ring_peak(const vxp_peak *peak, void *state)
{
    ringing *rings = state;
    const canvas *sheet = rings->sheet;
    const int64_t z = to_pixels(peaks_plane(peak), sheet->shape.z, sheet->size.z);
    const int64_t y = to_pixels(peak->position.y, sheet->shape.y, sheet->size.y);
    const int64_t x = to_pixels(peak->position.x, sheet->shape.x, sheet->size.x);
    const vxp_double3 radius = {radius_along(rings, 0, sheet->shape.z, sheet->size.z),
                                radius_along(rings, 1, sheet->shape.y, sheet->size.y),
                                radius_along(rings, 2, sheet->shape.x, sheet->size.x)};
    rings->next++;
    ring(sheet, sheet->panels[ALONG_Z], y, x, radius.y, radius.x);
    if (sheet->panel_count == 1)
        return;
    ring(sheet, sheet->panels[ALONG_Y], z, x, radius.z, radius.x);
    ring(sheet, sheet->panels[ALONG_X], y, z, radius.y, radius.z);
}

/* A blob's ball has a radius of sigma times the root of the number of axes that were filtered. */
static outcome read_sigmas(vxp_context *context, const vxp_peaks *peaks, ringing *rings)
{
    const int64_t count = vxp_peaks_count(peaks);
    const int64_t sides[] = {rings->sheet->shape.z, rings->sheet->shape.y, rings->sheet->shape.x};
    static const char *const names[] = {"sigma_z", "sigma_y", "sigma_x"};
    int axes = 0;
    for (int column = 0; count > 0 && column < vxp_peaks_columns(peaks); column++)
        for (int axis = 0; axis < 3; axis++) {
            if (strcmp(vxp_peaks_column_name(peaks, column), names[axis]) != 0)
                continue;
            double *sigmas = rings->sigmas[axis] = allocate(count, sizeof(double));
            if (sigmas == NULL)
                return FAILED;
            const vxp_array array = vxp_array_1d(sigmas, VXP_F64, count);
            TRY(library_outcome(context,
                                vxp_peaks_export_named(context, peaks, 0, names[axis], &array)));
            axes += sigmas[0] > 0 && sides[axis] > 1;
        }
    rings->radius = sqrt(axes);
    return DONE;
}

static outcome ring_peaks(const canvas *sheet, vxp_context *context, const vxp_peaks *peaks,
                          bool are_blobs)
{
    ringing rings = {.sheet = sheet};
    outcome result = are_blobs ? read_sigmas(context, peaks, &rings) : DONE;
    if (result == DONE)
        result = peaks_visit(context, peaks, ring_peak, &rings);
    for (int axis = 0; axis < 3; axis++)
        free(rings.sigmas[axis]);
    return result;
}

static outcome paint_views(const canvas *sheet, band_reader *band, bool minima)
{
    projection views[DIRECTIONS] = {0};
    const outcome result = project(band, minima, sheet->size, views);
    memset(sheet->drawn.pixels, PICTURE_MARGIN, (size_t)(sheet->drawn.height * sheet->drawn.width));
    for (int i = 0; i < DIRECTIONS; i++) {
        if (result == DONE && i < sheet->panel_count)
            paint(sheet, sheet->panels[i], &views[i], minima);
        free(views[i].cells);
    }
    return result;
}

outcome preview_write(const output_file *output, vxp_file *image, const search_request *request,
                      vxp_context *context, const vxp_peaks *peaks)
{
    canvas sheet = lay_out(image->shape, request->spacing);
    sheet.drawn.pixels = allocate(sheet.drawn.height * sheet.drawn.width, 1);
    band_reader band = {0};
    outcome result = sheet.drawn.pixels != NULL
                         ? band_open(image, request->first_frame, request->channel, context, &band)
                         : FAILED;
    if (result == DONE)
        result = paint_views(&sheet, &band, request->options.minima);
    free(band.voxels);
    if (result == DONE)
        result = ring_peaks(&sheet, context, peaks, request->options.max_sigma != VXP_UNSET);
    if (result == DONE)
        result = picture_write(output, &sheet.drawn);
    free(sheet.drawn.pixels);
    return result;
}
