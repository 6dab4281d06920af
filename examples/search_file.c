/* Lists the peaks of the first channel of an image file, as CSV. With no argument it writes a small
 * raw file, and searches that.
 *
 *   cc search_file.c $(pkg-config --cflags --libs voxpeak-io)
 */
#include <stdio.h>
#include <stdlib.h>
#include <voxpeak/list.h>

#define STANDARD_OUTPUT 1

static void check(vxp_status status, const vxp_context *context, vxp_file *file)
{
    if (status == VXP_OK)
        return;
    const bool is_the_searchs = context != NULL && status != VXP_ERROR_READ;
    fprintf(stderr, "%s\n", is_the_searchs ? vxp_context_error(context) : vxp_file_error(file));
    exit(1);
}

static vxp_status open_made_up(vxp_file **file)
{
    static const uint16_t pixels[32][48] = {[10][20] = 500, [25][5] = 900};
    FILE *stream = fopen("spots.raw", "wbx");
    if (stream != NULL) {
        fwrite(pixels, sizeof pixels, 1, stream);
        fclose(stream);
    }
    const vxp_array form = vxp_array_2d(NULL, VXP_U16, 32, 48);
    vxp_open_options options = VXP_OPEN_OPTIONS_INIT;
    options.raw = &form;
    return vxp_file_open("spots.raw", &options, file);
}

int main(int argc, char **argv)
{
    vxp_file *file;
    check(argc > 1 ? vxp_file_open(argv[1], NULL, &file) : open_made_up(&file), NULL, NULL);
    for (int64_t i = 0; i < file->warning_count; i++)
        fprintf(stderr, "%s\n", file->warnings[i]);

    vxp_context *context;
    if (vxp_context_create(NULL, &context) != VXP_OK) {
        fprintf(stderr, "%s\n", vxp_context_error(NULL));
        return 1;
    }
    vxp_file_set_limits(file, vxp_context_threads(context), vxp_context_memory_limit(context));

    /* All frames in one search, as the items of a batch. */
    vxp_file_channel channel = {file, VXP_ALL_FRAMES, 0};
    vxp_array whole;
    vxp_reader reader = VXP_READER_INIT;
    check(vxp_file_reader(&channel, &whole, &reader), NULL, NULL);
    vxp_find_options options = VXP_FIND_OPTIONS_INIT;
    options.batch = 1;
    options.relative = 0.5;
    vxp_peaks *peaks;
    check(vxp_find_peaks_streamed(context, &whole, &options, &reader, &peaks), context, file);

    const vxp_list_source source = vxp_list_source_of(file);
    vxp_list *list;
    check(vxp_list_create(STANDARD_OUTPUT, NULL, &list), NULL, NULL);
    check(vxp_list_begin(list, &source), NULL, NULL);
    check(vxp_list_add(list, 0, context, peaks), NULL, NULL);
    check(vxp_list_finish(list), NULL, NULL);

    vxp_list_destroy(list);
    vxp_peaks_destroy(peaks);
    vxp_context_destroy(context);
    vxp_file_close(file);
    return 0;
}
