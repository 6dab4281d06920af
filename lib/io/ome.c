/* OME-XML, as far as it tells which directory holds which plane, and a voxel's size. */
#include <expat.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "stack.h"
#include "text.h"

#define NAMESPACE_END '|'
#define NO_DIRECTORY (-1)

typedef struct uuid_text {
    char text[128];
} uuid_text;

/* Which images say where their planes are. Images count from 1. */
typedef struct image_census {
    int placed, last_placed; /* in any file */
    int here, last_here;     /* in this one */
} image_census;

/* It runs twice: for the census, and then to read. */
typedef struct ome_parser {
    page_stack *stack;
    outcome result;
    bool takes_census;
    image_census census;
    int only_image; /* the one that this file holds, of a set with a file for each; or 0 */
    bool skips_image;
    int images_seen, images;
    bool names_this_file;
    bool has_tiff_data, is_binary_only;
    bool in_uuid;
    uuid_text own_uuid, uuid;
    plane_index run_start; /* of the last TiffData */
} ome_parser;

static const char *attribute(const char **attributes, const char *name, const char *otherwise)
{
    for (; attributes[0] != NULL; attributes += 2)
        if (strcmp(attributes[0], name) == 0)
            return attributes[1];
    return otherwise;
}

static outcome read_count(const page_stack *stack, const char **attributes, const char *name,
                          const char *otherwise, int64_t *count)
{
    const char *text = attribute(attributes, name, otherwise);
    if (!parse_count(text, count))
        return FAIL(stack->path, "the OME-XML is corrupt: %s is \"%.40s\"", name, text);
    return DONE;
}

static double read_spacing(const char **attributes, const char *name, const char *unit_name)
{
    double size = 0;
    if (!parse_real(attribute(attributes, name, ""), &size))
        return 0;
    return to_micrometres(size, attribute(attributes, unit_name, "um"));
}

static outcome read_axes(page_stack *stack, const char **attributes)
{
    int64_t *counts = stack->counts;
    TRY(read_count(stack, attributes, "SizeZ", "", &counts[STACK_Z]));
    TRY(read_count(stack, attributes, "SizeC", "", &counts[STACK_C]));
    TRY(read_count(stack, attributes, "SizeT", "", &counts[STACK_T]));
    counts[STACK_C] = vxp_divide_up(counts[STACK_C], stack->samples);
    const char *order = attribute(attributes, "DimensionOrder", "");
    if (strncmp(order, "XY", 2) != 0 || !stack_set_order(stack, order + 2))
        return FAIL(stack->path, "the OME-XML is corrupt: DimensionOrder is \"%.40s\"", order);
    if (stack_size(stack) < 1 || stack_size(stack) > (double)stack->directories)
        return FAIL(stack->path,
                    "the OME-XML lists %.0f planes, but the file has %lld: it is truncated, or one "
                    "of several files (if each is a plane, name their folder)",
                    stack_size(stack), (long long)stack->directories);
    const int64_t planes = (int64_t)stack_size(stack);
    stack->directory_of = allocate(planes, sizeof *stack->directory_of);
    if (stack->directory_of == NULL)
        return FAILED;
    for (int64_t place = 0; place < planes; place++)
        stack->directory_of[place] = NO_DIRECTORY;
    return DONE;
}

static void read_voxel_size(page_stack *stack, const char **attributes)
{
    stack->spacing = vxp_double3_of(read_spacing(attributes, "PhysicalSizeZ", "PhysicalSizeZUnit"),
                                    read_spacing(attributes, "PhysicalSizeY", "PhysicalSizeYUnit"),
                                    read_spacing(attributes, "PhysicalSizeX", "PhysicalSizeXUnit"));
    stack->spacing_source = "the OME-XML";
}

static outcome read_pixels(ome_parser *parser, const char **attributes)
{
    page_stack *stack = parser->stack;
    int64_t width = 0;
    int64_t height = 0;
    TRY(read_count(stack, attributes, "SizeX", "", &width));
    TRY(read_count(stack, attributes, "SizeY", "", &height));
    if (++parser->images > 1) {
        /* Thumbnails and the levels of a pyramid can be listed as further images. */
        if (width < stack->width && height < stack->height)
            return DONE;
        return FAIL(stack->path, "the OME-XML lists several images, such as stage positions: save "
                                 "each as a file of its own");
    }
    if (width != stack->width || height != stack->height)
        return FAIL(stack->path,
                    "the OME-XML gives a plane's size as %lld,%lld, but the first "
                    "page has %lld,%lld",
                    (long long)height, (long long)width, (long long)stack->height,
                    (long long)stack->width);
    read_voxel_size(stack, attributes);
    return read_axes(stack, attributes);
}

/* A run of directories holds a run of planes. With no directory named, the run is all of them. */
static outcome read_tiff_data(page_stack *stack, const char **attributes)
{
    int64_t first[STACK_AXIS_COUNT];
    int64_t directory = 0;
    int64_t count = 0;
    TRY(read_count(stack, attributes, "FirstZ", "0", &first[STACK_Z]));
    TRY(read_count(stack, attributes, "FirstC", "0", &first[STACK_C]));
    TRY(read_count(stack, attributes, "FirstT", "0", &first[STACK_T]));
    TRY(read_count(stack, attributes, "IFD", "0", &directory));
    const number_text all = format_number((double)stack->directories);
    const char *usual = attribute(attributes, "IFD", NULL) != NULL ? "1" : all.text;
    TRY(read_count(stack, attributes, "PlaneCount", attribute(attributes, "NumPlanes", usual),
                   &count));
    for (int axis = 0; axis < STACK_AXIS_COUNT; axis++)
        if (first[axis] >= stack->counts[axis])
            return FAIL(stack->path, "the OME-XML is corrupt: First%c lies outside the image",
                        STACK_AXES[axis]);
    const int64_t place = stack_place(stack, first[STACK_Z], first[STACK_C], first[STACK_T]);
    for (int64_t i = 0; i < count && place + i < (int64_t)stack_size(stack); i++)
        stack->directory_of[place + i] = directory + i;
    return DONE;
}

/* Where each plane has a file, the XML describes them all, or refers to a file that does. */
static bool is_one_of_many(const page_stack *stack)
{
    return stack->is_plane && stack->pages == 1;
}

static outcome read_set(page_stack *stack, const char *name, const char **attributes)
{
    if (strcmp(name, "BinaryOnly") == 0)
        snprintf(stack->set.described_in, sizeof stack->set.described_in, "%s",
                 attribute(attributes, "MetadataFile", "another file"));
    if (strcmp(name, "Pixels") != 0 || ++stack->set.images > 1)
        return DONE;
    read_voxel_size(stack, attributes);
    TRY(read_count(stack, attributes, "SizeZ", "1", &stack->set.size.z));
    TRY(read_count(stack, attributes, "SizeC", "1", &stack->set.size.channel));
    return read_count(stack, attributes, "SizeT", "1", &stack->set.size.frame);
}

static bool is_image(const char *name, const char **attributes)
{
    return strcmp(name, "Pixels") == 0 && attribute(attributes, "SizeX", NULL) != NULL;
}

static void note_element(ome_parser *parser, const char *name, const char **attributes)
{
    if (strcmp(name, "OME") == 0)
        snprintf(parser->own_uuid.text, sizeof parser->own_uuid.text, "%s",
                 attribute(attributes, "UUID", ""));
    if (is_image(name, attributes))
        parser->skips_image = ++parser->images_seen != parser->only_image && parser->only_image > 0;
    if (strcmp(name, "TiffData") == 0) {
        parse_count(attribute(attributes, "FirstZ", "0"), &parser->run_start.z);
        parse_count(attribute(attributes, "FirstC", "0"), &parser->run_start.channel);
        parse_count(attribute(attributes, "FirstT", "0"), &parser->run_start.frame);
    }
    parser->in_uuid = strcmp(name, "UUID") == 0 && !parser->skips_image;
    const char *slash = strrchr(parser->stack->path, '/');
    parser->names_this_file = strcmp(attribute(attributes, "FileName", ""),
                                     slash != NULL ? slash + 1 : parser->stack->path) == 0;
}

static outcome read_element(ome_parser *parser, const char *name, const char **attributes)
{
    page_stack *stack = parser->stack;
    if (is_one_of_many(stack))
        return read_set(stack, name, attributes);
    if (strcmp(name, "BinaryOnly") == 0 && stack->given_axes == NULL)
        return FAIL(stack->path, "its OME-XML is in another file, which voxpeak cannot follow: "
                                 "say what its own pages are with --axes");
    parser->is_binary_only |= strcmp(name, "BinaryOnly") == 0;
    if (strncmp(name, "ModuloAlong", strlen("ModuloAlong")) == 0)
        return FAIL(stack->path,
                    "the OME-XML folds a further axis into z, channels or time (%.20s)", name);
    if (parser->skips_image)
        return DONE;
    if (is_image(name, attributes))
        return read_pixels(parser, attributes);
    if (strcmp(name, "TiffData") == 0 && parser->images == 1) {
        parser->has_tiff_data = true;
        return read_tiff_data(stack, attributes);
    }
    return DONE;
}

static void on_start(void *data, const char *name, const char **attributes)
{
    ome_parser *parser = data;
    const char *separator = strrchr(name, NAMESPACE_END);
    const char *local_name = separator != NULL ? separator + 1 : name;
    note_element(parser, local_name, attributes);
    if (parser->result == DONE && !parser->takes_census)
        parser->result = read_element(parser, local_name, attributes);
}

static void on_text(void *data, const char *text, int length)
{
    ome_parser *parser = data;
    size_t used = strlen(parser->uuid.text);
    for (int i = 0; parser->in_uuid && i < length && used + 1 < sizeof parser->uuid.text; i++)
        if (text[i] > ' ')
            parser->uuid.text[used++] = text[i];
}

/* A file's UUID survives renaming, but Micro-Manager's files do not state their own. */
static void count_image(ome_parser *parser)
{
    image_census *census = &parser->census;
    census->placed += census->last_placed != parser->images_seen;
    census->last_placed = parser->images_seen;
    if (parser->own_uuid.text[0] != '\0' ? strcmp(parser->own_uuid.text, parser->uuid.text) == 0
                                         : parser->names_this_file) {
        census->here += census->last_here != parser->images_seen;
        census->last_here = parser->images_seen;
        parser->stack->set.place = parser->run_start;
        parser->stack->set.has_place = true;
    }
}

/* If this file has no UUID, all must agree. */
static outcome check_uuid(ome_parser *parser)
{
    if (parser->own_uuid.text[0] == '\0')
        parser->own_uuid = parser->uuid;
    if (strcmp(parser->own_uuid.text, parser->uuid.text) != 0)
        return FAIL(parser->stack->path,
                    "the OME-XML puts planes in other files, which voxpeak cannot join");
    return DONE;
}

/* A UUID names the file that holds a run of planes. */
static void on_end(void *data, const char *name)
{
    (void)name;
    ome_parser *parser = data;
    if (!parser->in_uuid || parser->result != DONE)
        return;
    if (parser->takes_census)
        count_image(parser);
    else if (parser->images == 1 && !is_one_of_many(parser->stack))
        parser->result = check_uuid(parser);
    parser->in_uuid = false;
    parser->uuid = (uuid_text){""};
}

static outcome parse(ome_parser *parser, const char *description)
{
    XML_Parser xml = XML_ParserCreateNS(NULL, NAMESPACE_END);
    if (xml == NULL)
        return FAIL(NULL, "out of memory");
    XML_SetUserData(xml, parser);
    XML_SetElementHandler(xml, on_start, on_end);
    XML_SetCharacterDataHandler(xml, on_text);
    if (XML_Parse(xml, description, (int)strlen(description), XML_TRUE) != XML_STATUS_OK &&
        parser->result == DONE)
        parser->result = FAIL(parser->stack->path, "the OME-XML is corrupt: %s",
                              XML_ErrorString(XML_GetErrorCode(xml)));
    XML_ParserFree(xml);
    return parser->result;
}

outcome ome_describe(page_stack *stack, const char *description)
{
    ome_parser counter = {.stack = stack, .takes_census = true};
    TRY(parse(&counter, description));
    ome_parser parser = {.stack = stack};
    if (counter.census.here == 1 && counter.census.placed == counter.images_seen)
        parser.only_image = counter.census.last_here;
    stack->format = "OME-TIFF";
    TRY(parse(&parser, description));
    if (is_one_of_many(stack) || parser.is_binary_only)
        return DONE;
    if (parser.images == 0)
        return FAIL(stack->path, "the OME-XML describes no image");
    if (!parser.has_tiff_data)
        TRY(read_tiff_data(stack, (const char *[]){NULL}));
    for (int64_t place = 0; place < (int64_t)stack_size(stack); place++)
        if (stack->directory_of[place] == NO_DIRECTORY ||
            stack->directory_of[place] >= stack->directories)
            return FAIL(stack->path, "plane %lld of the OME-XML is not in the file",
                        (long long)place);
    if (parser.images > 1)
        report(stack->path, "reading the first of %d images; the others are smaller",
               parser.images);
    else if (stack_size(stack) < (double)stack->pages)
        report(stack->path, "reading the %.0f planes that the OME-XML lists, of %lld pages",
               stack_size(stack), (long long)stack->pages);
    return DONE;
}
