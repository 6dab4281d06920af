#include "preview.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "../numbers.h"
#include "../peaks.h"
#include "../projection.h"
#include "picture.h"

/* In pixels. A small image is enlarged towards the first, and a large one shrunk to the second. */
#define SMALL_SIDE 768
#define LARGEST_SIDE 1600
#define SHORTEST_SIDE 16
#define GAP 6
#define RING_RADIUS 7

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

static void ring(const canvas *sheet, panel place, int64_t row, int64_t column)
{
    for (int down = -RING_RADIUS; down <= RING_RADIUS; down++)
        for (int right = -RING_RADIUS; right <= RING_RADIUS; right++)
            if (abs(down * down + right * right - RING_RADIUS * RING_RADIUS) <= RING_RADIUS &&
                row + down >= 0 && row + down < place.height && column + right >= 0 &&
                column + right < place.width)
                *pixel_at(sheet, place, row + down, column + right) = PICTURE_RING;
}

static int64_t to_pixels(double position, int64_t voxels, int64_t pixels)
{
    return (int64_t)((position + 0.5) * (double)pixels / (double)voxels);
}

static void ring_peak(const vxp_peak *peak, void *state)
{
    const canvas *sheet = state;
    const int64_t z = to_pixels(peaks_plane(peak), sheet->shape.z, sheet->size.z);
    const int64_t y = to_pixels(peak->position.y, sheet->shape.y, sheet->size.y);
    const int64_t x = to_pixels(peak->position.x, sheet->shape.x, sheet->size.x);
    ring(sheet, sheet->panels[ALONG_Z], y, x);
    if (sheet->panel_count == 1)
        return;
    ring(sheet, sheet->panels[ALONG_Y], z, x);
    ring(sheet, sheet->panels[ALONG_X], y, z);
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

outcome preview_write(const output_file *output, image_reader *image, const search_request *request,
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
        result = peaks_visit(context, peaks, ring_peak, &sheet);
    if (result == DONE)
        result = picture_write(output, &sheet.drawn);
    free(sheet.drawn.pixels);
    return result;
}
