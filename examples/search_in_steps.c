/* Searches an image in bands of rows. Each band could go to another machine: only bytes come back.
 *
 *   cc search_in_steps.c $(pkg-config --cflags --libs voxpeak) */
#include <stdio.h>
#include <stdlib.h>

#include <voxpeak/voxpeak.h>

enum {
    HEIGHT = 64,
    WIDTH = 48,
    BANDS = 4
};

static uint16_t image[HEIGHT][WIDTH];

static void check(const vxp_context *context, vxp_status status)
{
    if (status != VXP_OK) {
        (void)fprintf(stderr, "%s\n", vxp_context_error(context));
        exit(EXIT_FAILURE);
    }
}

/* A band is the core, and the block has the halo too, as far as the image goes. */
static vxp_block load_band(int64_t band, int64_t halo)
{
    const int64_t rows = HEIGHT / BANDS;
    const int64_t top = band * rows;
    const int64_t first = top > halo ? top - halo : 0;
    const int64_t end = top + rows + halo < HEIGHT ? top + rows + halo : HEIGHT;
    return (vxp_block){.voxels = vxp_array_2d(image[first], VXP_U16, end - first, WIDTH),
                       .origin = {first, 0},
                       .core_origin = {top, 0},
                       .core_shape = {rows, WIDTH}};
}

static vxp_peaks *search(vxp_context *context, const vxp_find_options *options)
{
    const vxp_array whole = vxp_array_2d(NULL, VXP_U16, HEIGHT, WIDTH);
    vxp_block_plan plan;
    check(context, vxp_blocks_plan(context, &whole, options, &plan));

    vxp_bytes merged = {0};
    for (int32_t is_settled = 0; !is_settled;) {
        check(context, vxp_blocks_is_settled(context, &whole, options, &merged, &is_settled));
        vxp_bytes parts[BANDS];
        for (int band = 0; band < BANDS; band++) {
            const vxp_block block = load_band(band, plan.halo[0]);
            check(context, (is_settled ? vxp_blocks_collect : vxp_blocks_measure)(
                               context, &whole, options, &merged, &block, &parts[band]));
        }
        vxp_bytes_release(&merged);
        check(context, vxp_blocks_merge(context, &whole, options, parts, BANDS, &merged));
        for (int band = 0; band < BANDS; band++)
            vxp_bytes_release(&parts[band]);
    }

    vxp_peaks *peaks = NULL;
    check(context, vxp_blocks_select(context, &whole, options, &merged, &peaks));
    vxp_bytes_release(&merged);
    return peaks;
}

int main(void)
{
    image[15][7] = 900;
    image[16][7] = 800;  /* beaten from the band above */
    image[30][20] = 400; /* under half of the highest, which is in another band */
    image[48][30] = 500;

    vxp_context *context = NULL;
    check(NULL, vxp_context_create(NULL, &context));
    vxp_find_options options = VXP_FIND_OPTIONS_INIT;
    options.relative = 0.5;
    vxp_peaks *peaks = search(context, &options);

    printf("above %g:", vxp_peaks_threshold(peaks, 0));
    for (int64_t i = 0; i < vxp_peaks_count(peaks); i++) {
        vxp_peak peak;
        check(context, vxp_peaks_read(context, peaks, i, 1, &peak));
        printf(" %g at (%g, %g)", peak.value, peak.position.y, peak.position.x);
    }
    printf("\n");
    vxp_peaks_destroy(peaks);
    vxp_context_destroy(context);
    return EXIT_SUCCESS;
}
