#include "commands.h"
#include "io/reader.h"
#include "options.h"
#include "reader_options.h"
#include "text.h"

static void print_spacing(const image_reader *reader)
{
    const vxp_double3 spacing = reader->spacing;
    printf("spacing   ");
    if (spacing.x == 0) {
        puts("unknown");
        return;
    }
    if (reader_axes(reader) == 3 && spacing.z == 0)
        printf("unknown,");
    else if (reader_axes(reader) == 3)
        printf("%g,", spacing.z);
    printf("%g,%g um (from %s)\n", spacing.y, spacing.x, reader->spacing_source);
}

static void print_world(const image_reader *reader)
{
    const world_frame *world = &reader->world;
    const int axes = reader_axes(reader);
    if (reader->is_y_inverted)
        puts("rows      inverted: y counts from the last that is stored, as in IMOD");
    if (!world_differs(world, axes))
        return;
    printf("world     ");
    for (int axis = 0; axis < axes; axis++)
        printf("%s%g", axis > 0 ? "," : "", world_coordinate(world, axis, (double[3]){0}));
    printf(" %s (%s of the first voxel, in the frame of %s)%s\n", world->unit,
           axes == 3 ? "x,y,z" : "x,y", world->name,
           world_is_rectangular(world, axes) ? "" : "; the axes are not at right angles");
}

static outcome describe_file(const char *path, const reader_options *reading)
{
    image_reader reader;
    TRY(reader_open_as(path, reading, &reader));
    const int axes = reader_axes(&reader);
    printf("format    %s\n", reader.format);
    printf("shape     %s (%s)\n", format_shape(reader.shape, axes).text,
           axes == 3 ? "z,y,x" : "y,x");
    printf("type      %s\n", vxp_type_name(reader.type));
    printf("channels  %lld\n", (long long)reader.channels);
    printf("frames    %lld\n", (long long)reader.frames);
    if (reader.dataset[0] != '\0')
        printf("dataset   %s\n", reader.dataset);
    if (reader.series > 1)
        printf("series    %lld\n", (long long)reader.series);
    if (reader.levels > 1)
        printf("levels    %lld\n", (long long)reader.levels);
    print_spacing(&reader);
    print_world(&reader);
    reader_close(&reader);
    return DONE;
}

static bool describe_backend(const char *name, bool even_if_unavailable)
{
    vxp_context *context = NULL;
    const bool available = vxp_context_create(name, &context) == VXP_OK;
    if (available)
        printf("%-8s%s\n", name, vxp_context_describe(context));
    else if (even_if_unavailable)
        printf("%-8sunavailable: %s\n", name, vxp_context_error(NULL));
    vxp_context_destroy(context);
    return available;
}

/* One GPU may be unusable and the next one fine, so only two failures in a row end the list. */
static void describe_backends(void)
{
    describe_backend("cpu", true);
    for (int device = 0, failures = 0; failures < 2; device++) {
        char name[32];
        snprintf(name, sizeof name, "cuda:%d", device);
        failures = describe_backend(name, failures == 0) ? 0 : failures + 1;
    }
}

outcome command_info(int argc, char **argv)
{
    static const command_option options[] = {
        {.name = "axes", .argument = "AXES", .parse = option_axes},
        {.name = "shape", .argument = "Z,Y,X", .parse = option_raw_shape},
        {.name = "type", .argument = "TYPE", .parse = option_raw_type},
        {.name = "level", .argument = "N", .parse = option_level},
        {.name = "series", .argument = "N", .parse = option_series},
        {.name = "dataset", .argument = "NAME", .parse = option_dataset},
        {0}};
    const char *path = NULL;
    reader_options reading = {0};
    TRY(options_parse(options, argc, argv, &reading, &path));
    if (path != NULL)
        return describe_file(path, &reading);
    describe_backends();
    return DONE;
}
