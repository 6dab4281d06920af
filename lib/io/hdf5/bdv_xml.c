#include "bdv_xml.h"

#include <stdio.h>
#include <string.h>

#include "../xml.h"
#include "text.h"

bdv_setup *bdv_add_setup(const char *path, bdv_sequence *sequence)
{
    if (sequence->count == MOST_SETUPS) {
        report_fault(path, "cannot read more than %d setups", MOST_SETUPS);
        return NULL;
    }
    bdv_setup *setups =
        make_room(sequence->setups, sequence->count, &sequence->room, sizeof *setups);
    if (setups == NULL)
        return NULL;
    sequence->setups = setups;
    setups[sequence->count] = (bdv_setup){0};
    return &setups[sequence->count++];
}

#ifdef HAVE_EXPAT
typedef struct bdv_parser {
    const char *path;
    bdv_sequence *sequence;
    bdv_setup *setup; /* the one that is open, or NULL */
    bool in_voxel_size, in_attributes;
    char unit[32];
    double sizes[3]; /* x, y, z */
} bdv_parser;

static outcome on_start(void *state, const char *name, const char **attributes)
{
    bdv_parser *parser = state;
    bdv_sequence *sequence = parser->sequence;
    if (strcmp(name, "ImageLoader") == 0 && sequence->loader[0] == '\0')
        snprintf(sequence->loader, sizeof sequence->loader, "%s",
                 xml_attribute(attributes, "format", ""));
    parser->in_voxel_size |= strcmp(name, "voxelSize") == 0;
    parser->in_attributes |= strcmp(name, "attributes") == 0;
    if (strcmp(name, "ViewSetup") != 0)
        return DONE;
    *parser = (bdv_parser){parser->path, sequence, .setup = bdv_add_setup(parser->path, sequence)};
    return parser->setup != NULL ? DONE : FAILED;
}

static void read_voxel_size(bdv_parser *parser, const char *name, const char *text)
{
    double *sizes = parser->sizes;
    if (strcmp(name, "unit") == 0)
        snprintf(parser->unit, sizeof parser->unit, "%s", text);
    for (int axis = 0; strcmp(name, "size") == 0 && axis < 3; axis++)
        if (!scan_real(&text, &sizes[axis]))
            sizes[axis] = 0;
    parser->setup->spacing = vxp_double3_of(to_micrometres(sizes[2], parser->unit),
                                            to_micrometres(sizes[1], parser->unit),
                                            to_micrometres(sizes[0], parser->unit));
}

static outcome on_end(void *state, const char *name, const char *text)
{
    bdv_parser *parser = state;
    bdv_setup *setup = parser->setup;
    parser->in_voxel_size &= strcmp(name, "voxelSize") != 0;
    parser->in_attributes &= strcmp(name, "attributes") != 0;
    if (strcmp(name, "hdf5") == 0)
        snprintf(parser->sequence->file_name, sizeof parser->sequence->file_name, "%s", text);
    if (setup == NULL || strcmp(name, "ViewSetup") == 0) {
        parser->setup = NULL;
    } else if (parser->in_voxel_size) {
        read_voxel_size(parser, name, text);
    } else if (parser->in_attributes) {
        const size_t used = strlen(setup->view);
        if (strcmp(name, "channel") != 0 && strcmp(name, "displaysettings") != 0)
            snprintf(setup->view + used, sizeof setup->view - used, "%s=%s ", name, text);
    } else if (strcmp(name, "id") == 0 &&
               (!parse_count(text, &setup->id) || setup->id > INT32_MAX)) {
        return FAIL(parser->path, "BigDataViewer's XML is corrupt: an id is \"%.40s\"", text);
    }
    return DONE;
}

outcome bdv_parse(const char *path, const char *xml, bdv_sequence *sequence)
{
    bdv_parser parser = {.path = path, .sequence = sequence};
    return xml_walk(&(xml_visitor){path, "XML of BigDataViewer", on_start, on_end, &parser}, xml);
}
#endif
