/* Finds the peaks of an image, and walks them in two layouts with the same code.
 *
 *   cc walk_peaks.c $(pkg-config --cflags --libs voxpeak) */
#include <stdio.h>
#include <stdlib.h>

#include <voxpeak/voxpeak.h>

enum {
    HEIGHT = 48,
    WIDTH = 64
};

static void check(const vxp_context *context, vxp_status status)
{
    if (status != VXP_OK) {
        fprintf(stderr, "%s\n", vxp_context_error(context));
        exit(EXIT_FAILURE);
    }
}

static void print_peaks(const char *title, const vxp_records *records)
{
    const vxp_cursor end = vxp_cursor_add(vxp_records_begin(records), records->count);
    printf("%s:", title);
    for (vxp_cursor at = vxp_records_begin(records); vxp_cursor_distance(at, end) > 0;
         at = vxp_cursor_next(at))
        printf(" %g at (%g, %g)", VXP_AT(at, 0, vxp_peak, value),
               VXP_AT(at, 0, vxp_peak, position.y), VXP_AT(at, 0, vxp_peak, position.x));
    printf("\n");
}

int main(void)
{
    static uint16_t pixels[HEIGHT][WIDTH];
    pixels[10][20] = 500;
    pixels[10][21] = 450; /* beside a higher one, so no peak */
    pixels[40][5] = 900;

    vxp_context *context = NULL;
    check(NULL, vxp_context_create(NULL, &context));
    const vxp_array image = vxp_array_2d(pixels, VXP_U16, HEIGHT, WIDTH);
    vxp_find_options options = VXP_FIND_OPTIONS_INIT;
    options.threshold = 300;
    vxp_peaks *peaks = NULL;
    check(context, vxp_find_peaks(context, &image, &options, &peaks));

    const int64_t count = vxp_peaks_count(peaks);
    vxp_records structs;
    vxp_records groups;
    check(context, vxp_records_allocate(context, vxp_peak_schema(), VXP_LAYOUT_AOS, count,
                                        VXP_MEMORY_HOST, &structs));
    check(context, vxp_records_allocate(context, vxp_peak_schema(), VXP_LAYOUT_GROUPS, count,
                                        VXP_MEMORY_HOST, &groups));
    check(context, vxp_peaks_export(context, peaks, 0, count, &structs, 0));
    check(context, vxp_records_copy(context, &structs, 0, count, &groups, 0));
    print_peaks("structs", &structs);
    print_peaks("groups", &groups);

    vxp_records_release(&structs);
    vxp_records_release(&groups);
    vxp_peaks_destroy(peaks);
    vxp_context_destroy(context);
    return EXIT_SUCCESS;
}
