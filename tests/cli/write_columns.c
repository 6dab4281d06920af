/* Usage: write_columns FORMAT [NAME TYPE]...
 *
 * Writes a list of 5,000 peaks with further columns, made up here, of any name and type. The bytes
 * of a column's value are all 0xFE for the first peak, and all 0xFF for the second. The rest hold
 * their number in the list, as far as the type can. */
#include <stdio.h>
#include <string.h>
#include <unistd.h>
#include <voxpeak/list.h>
#include <voxpeak/operations.h>

#define PEAKS 5000
#define MOST_COLUMNS 4

static vxp_array make_up(const char *type_name, void *elements)
{
    vxp_type type = VXP_F64;
    for (vxp_type each = 1; vxp_type_size(each) > 0; each++)
        if (strcmp(vxp_type_name(each), type_name) == 0)
            type = each;
    const vxp_array array = vxp_array_1d(elements, type, PEAKS);
    vxp_context *context = NULL;
    if (vxp_context_create("cpu", &context) == VXP_OK)
        (void)vxp_array_iota(context, 0, 1, &array);
    vxp_context_destroy(context);
    for (size_t row = 0; row < 2; row++)
        memset((char *)elements + row * vxp_type_size(type), 0xFE + (int)row, vxp_type_size(type));
    return array;
}

/* A row of pixels, 1 angstrom wide, that starts at 10 angstroms. */
static vxp_status write_rows(vxp_list *list, const vxp_named_array *columns, int count)
{
    static vxp_peak peaks[PEAKS];
    for (int i = 0; i < PEAKS; i++)
        peaks[i] = (vxp_peak){.position.x = i, .value = 7};
    vxp_list_source source = vxp_list_source_of(NULL);
    source.path = "a.mrc";
    source.shape.x = PEAKS;
    source.spacing = vxp_double3_of(0, 1e-4, 1e-4);
    source.world =
        (vxp_world){"a map", "A", {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}, {1, 1, 0}, {10, 0, 0}, {0}};
    vxp_status status = vxp_list_begin(list, &source);
    if (status == VXP_OK)
        status = vxp_list_add_rows(list, 0, peaks, PEAKS, columns, count);
    return status == VXP_OK ? vxp_list_finish(list) : status;
}

int main(int argc, char **argv)
{
    static const char *const formats[] = {"csv", "tsv", "npy", "star", "napari"};
    static uint64_t elements[MOST_COLUMNS][PEAKS];
    const int count = argc / 2 - 1;
    if (count < 0 || count > MOST_COLUMNS)
        return 2;
    vxp_array arrays[MOST_COLUMNS];
    vxp_named_array columns[MOST_COLUMNS];
    for (int i = 0; i < count; i++) {
        arrays[i] = make_up(argv[2 * i + 3], elements[i]);
        columns[i] = (vxp_named_array){argv[2 * i + 2], &arrays[i]};
    }
    vxp_list_options options = VXP_LIST_OPTIONS_INIT;
    while (options.format < VXP_LIST_NAPARI && strcmp(formats[options.format], argv[1]) != 0)
        options.format++;
    vxp_list *list = NULL;
    vxp_status status = vxp_list_create(STDOUT_FILENO, &options, &list);
    if (status == VXP_OK)
        status = write_rows(list, columns, count);
    vxp_list_destroy(list);
    if (status != VXP_OK)
        fprintf(stderr, "%s\n", vxp_file_error(NULL));
    return status != VXP_OK;
}
