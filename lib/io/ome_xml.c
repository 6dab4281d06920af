#include "ome_xml.h"

#include <stdio.h>
#include <stdlib.h>

#include "formats.h"
#include "text.h"
#include "xml.h"

typedef struct ome_parser {
    const char *path;
    ome_document *document;
    bool has_root;
    ome_run *run; /* the TiffData element that is open, or NULL */
} ome_parser;

/* Leaves the count as it is if the attribute is missing. */
static outcome read_count(const ome_parser *parser, const char **attributes, const char *name,
                          int64_t *count)
{
    const char *text = xml_attribute(attributes, name, NULL);
    if (text != NULL && !parse_count(text, count))
        return FAIL(parser->path, "the OME-XML is corrupt: %s is \"%.40s\"", name, text);
    return DONE;
}

/* Such as SizeZ, SizeC and SizeT. */
static outcome read_counts(const ome_parser *parser, const char **attributes, const char *stem,
                           int64_t *counts)
{
    for (int axis = 0; axis < STACK_AXIS_COUNT; axis++) {
        char name[16];
        snprintf(name, sizeof name, "%s%c", stem, STACK_AXES[axis]);
        TRY(read_count(parser, attributes, name, &counts[axis]));
    }
    return DONE;
}

static double read_spacing(const char **attributes, const char *name, const char *unit_name)
{
    double size = 0;
    if (!parse_real(xml_attribute(attributes, name, ""), &size))
        return 0;
    return to_micrometres(size, xml_attribute(attributes, unit_name, "um"));
}

static outcome add_image(const ome_parser *parser, const char **attributes)
{
    ome_document *document = parser->document;
    ome_image *images =
        make_room(document->images, document->image_count, &document->image_room, sizeof *images);
    if (images == NULL)
        return FAILED;
    document->images = images;
    ome_image *image = &images[document->image_count++];
    *image = (ome_image){.first_run = document->run_count};
    snprintf(image->order, sizeof image->order, "%s",
             xml_attribute(attributes, "DimensionOrder", ""));
    image->spacing = vxp_double3_of(read_spacing(attributes, "PhysicalSizeZ", "PhysicalSizeZUnit"),
                                    read_spacing(attributes, "PhysicalSizeY", "PhysicalSizeYUnit"),
                                    read_spacing(attributes, "PhysicalSizeX", "PhysicalSizeXUnit"));
    TRY(read_count(parser, attributes, "SizeX", &image->width));
    TRY(read_count(parser, attributes, "SizeY", &image->height));
    return read_counts(parser, attributes, "Size", image->counts);
}

/* With no directory named, the run is all of them. */
static outcome add_run(ome_parser *parser, const char **attributes)
{
    ome_document *document = parser->document;
    ome_run *runs =
        make_room(document->runs, document->run_count, &document->run_room, sizeof *runs);
    if (runs == NULL)
        return FAILED;
    document->runs = runs;
    document->images[document->image_count - 1].runs++;
    ome_run *run = parser->run = &runs[document->run_count++];
    *run = (ome_run){.count = xml_attribute(attributes, "IFD", NULL) != NULL ? 1 : ALL_DIRECTORIES};
    TRY(read_counts(parser, attributes, "First", run->first));
    TRY(read_count(parser, attributes, "IFD", &run->directory));
    TRY(read_count(parser, attributes, "NumPlanes", &run->count));
    return read_count(parser, attributes, "PlaneCount", &run->count);
}

static outcome keep_text(const char *text, char **kept)
{
    free(*kept);
    *kept = copy_text(text);
    return *kept != NULL ? DONE : FAILED;
}

/* Annotations may refer to an image by an element of the same name. */
static bool is_image(const char *name, const char **attributes)
{
    return strcmp(name, "Pixels") == 0 && (xml_attribute(attributes, "SizeX", NULL) != NULL ||
                                           xml_attribute(attributes, "ID", NULL) == NULL);
}

static outcome on_start(void *state, const char *name, const char **attributes)
{
    ome_parser *parser = state;
    ome_document *document = parser->document;
    if (strcmp(name, "OME") == 0 && !parser->has_root) {
        parser->has_root = true;
        snprintf(document->uuid, sizeof document->uuid, "%s",
                 xml_attribute(attributes, "UUID", ""));
    }
    if (strcmp(name, "BinaryOnly") == 0)
        snprintf(document->metadata_file, sizeof document->metadata_file, "%s",
                 xml_attribute(attributes, "MetadataFile", "another file"));
    if (starts_with(name, "ModuloAlong"))
        snprintf(document->modulo, sizeof document->modulo, "%s", name);
    if (is_image(name, attributes))
        return add_image(parser, attributes);
    if (strcmp(name, "TiffData") == 0 && document->image_count > 0)
        return add_run(parser, attributes);
    if (strcmp(name, "UUID") != 0 || parser->run == NULL)
        return DONE;
    TRY(keep_text("", &parser->run->uuid));
    return keep_text(xml_attribute(attributes, "FileName", ""), &parser->run->file_name);
}

static outcome on_end(void *state, const char *name, const char *text)
{
    ome_parser *parser = state;
    if (strcmp(name, "TiffData") == 0)
        parser->run = NULL;
    if (strcmp(name, "UUID") == 0 && parser->run != NULL)
        return keep_text(text, &parser->run->uuid);
    return DONE;
}

outcome ome_parse(const char *path, const char *xml, ome_document *document)
{
    ome_parser parser = {.path = path, .document = document};
    return xml_walk(&(xml_visitor){path, "OME-XML", on_start, on_end, &parser}, xml);
}

void ome_release(ome_document *document)
{
    for (int64_t i = 0; i < document->run_count; i++) {
        free(document->runs[i].file_name);
        free(document->runs[i].uuid);
    }
    free(document->runs);
    free(document->images);
}
