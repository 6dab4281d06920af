#include "commands.h"
#include "image.h"
#include "options.h"
#include "reader_options.h"
#include "text.h"

static void print_spacing(const vxp_file *image)
{
    const vxp_double3 spacing = image->spacing;
    printf("spacing   ");
    if (spacing.x == 0) {
        puts("unknown");
        return;
    }
    if (axes_of(image->shape) == 3 && spacing.z == 0)
        printf("unknown,");
    else if (axes_of(image->shape) == 3)
        printf("%g,", spacing.z);
    printf("%g,%g um (from %s)\n", spacing.y, spacing.x, image->spacing_source);
}

static void print_world(const vxp_file *image)
{
    const vxp_world *world = &image->world;
    const int axes = axes_of(image->shape);
    if (image->is_y_inverted)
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

static outcome describe_file(const char *path, const input_settings *reading)
{
    vxp_file *image = NULL;
    TRY(input_open(path, reading, &image));
    const int axes = axes_of(image->shape);
    printf("format    %s\n", image->format);
    printf("shape     %s (%s)\n", format_shape(image->shape, axes).text,
           axes == 3 ? "z,y,x" : "y,x");
    printf("type      %s\n", vxp_type_name(image->type));
    printf("channels  %lld\n", (long long)image->channels);
    printf("frames    %lld\n", (long long)image->frames);
    if (image->dataset[0] != '\0')
        printf("dataset   %s\n", image->dataset);
    if (image->series > 1)
        printf("series    %lld\n", (long long)image->series);
    if (image->levels > 1)
        printf("levels    %lld\n", (long long)image->levels);
    print_spacing(image);
    print_world(image);
    vxp_file_close(image);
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
    input_settings reading = {0};
    TRY(options_parse(options, argc, argv, &reading, &path));
    if (path != NULL)
        return describe_file(path, &reading);
    describe_backends();
    return DONE;
}
