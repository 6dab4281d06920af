/* Usage: write_columns FORMAT [NAME TYPE]...
 *
 * Writes a list of 5,000 peaks with further columns, made up here, of any name and type. The bytes
 * of a column's value are all 0xFE for the first peak, and all 0xFF for the second. The rest hold
 * their number in the list, as far as the type can. */
#include <string.h>
#include <voxpeak/export.h>
#include <voxpeak/operations.h>

#include "../../tools/messages.h"
#include "../../tools/values.h"
#include "../../tools/write/list.h"

#define PEAKS 5000
#define OWN_COLUMNS 3

static char **further;
static int further_count;

int made_up_columns(const vxp_peaks *peaks)
{
    (void)peaks;
    return OWN_COLUMNS + further_count;
}

const char *made_up_name(const vxp_peaks *peaks, int column)
{
    static const char *const own[OWN_COLUMNS] = {"y", "x", "value"};
    (void)peaks;
    return column < OWN_COLUMNS ? own[column] : further[2L * (column - OWN_COLUMNS)];
}

vxp_type made_up_type(const vxp_peaks *peaks, int column)
{
    (void)peaks;
    for (vxp_type type = 1; column >= OWN_COLUMNS && vxp_type_size(type) > 0; type++)
        if (strcmp(vxp_type_name(type), further[2L * (column - OWN_COLUMNS) + 1]) == 0)
            return type;
    return VXP_F64;
}

vxp_status made_up_export(vxp_context *context, const vxp_peaks *peaks, int64_t first,
                          const char *name, const vxp_array *destination)
{
    int column = 0;
    while (strcmp(made_up_name(peaks, column), name) != 0)
        column++;
    if (destination->type != made_up_type(peaks, column))
        return VXP_ERROR_ARGUMENT;
    const vxp_status status = vxp_array_iota(context, first, 1, destination);
    const size_t size = vxp_type_size(destination->type);
    for (size_t row = 0; first == 0 && row < 2; row++)
        memset((char *)destination->data + row * size, 0xFE + (int)row, size);
    return status;
}

/* A row of pixels, 1 angstrom wide, that starts at 10 angstroms. */
static outcome write_list(list_format format, vxp_context *context, const vxp_peaks *peaks)
{
    const list_layout layout = {
        .format = format,
        .source = "a.mrc",
        .axes = "YX",
        .shape = {1, 1, PEAKS},
        .spacing = {0, 1e-4, 1e-4},
        .world = {"a map", "A", {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}, {1, 1, 0}, {10, 0, 0}, {0}}};
    output_file output = {0};
    list_writer *list = NULL;
    TRY(output_open("-", &output));
    outcome result = list_create(&output, &layout, &list);
    if (result == DONE)
        result = list_add(list, context, peaks, 0);
    if (result == DONE)
        result = list_finish(list);
    list_destroy(list);
    return output_close(&output, 1, result);
}

int main(int argc, char **argv)
{
    messages_start();
    static uint8_t pixels[PEAKS];
    memset(pixels, 7, sizeof pixels);
    further = argv + 2;
    further_count = argc / 2 - 1;
    const vxp_array image = vxp_array_2d(pixels, VXP_U8, 1, PEAKS);
    vxp_find_options options = VXP_FIND_OPTIONS_INIT;
    options.radius = vxp_int3_all(0);
    options.threshold = 0;
    options.order = VXP_ORDER_INDEX;
    vxp_context *context = NULL;
    vxp_peaks *peaks = NULL;
    vxp_status status = vxp_context_create("cpu", &context);
    if (status == VXP_OK)
        status = vxp_find_peaks(context, &image, &options, &peaks);
    outcome result = library_outcome(context, status);
    if (result == DONE)
        result = write_list((list_format)find_choice(LIST_FORMATS, argv[1]), context, peaks);
    vxp_peaks_destroy(peaks);
    vxp_context_destroy(context);
    return (int)result;
}
