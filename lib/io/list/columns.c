#include "columns.h"

#include <stdlib.h>
#include <string.h>

#include "numbers.h"
#include "region.h"
#include "world.h"

/* In any format. */
#define MOST_OWN_COLUMNS 13

static table_column *add(list_columns *list, const char *name, column_rule rule, int which)
{
    list->origins[list->count] = (column_origin){rule, which};
    table_column *column = &list->columns[list->count++];
    *column = (table_column){
        .name = name, .type = VXP_F64, .is_place = rule == FROM_FRAME || rule == FROM_POSITION};
    return column;
}

static int searched_axes(const vxp_list_source *source)
{
    return source->shape.z > 1 && !source->slices ? 3 : 2;
}

/* Whether position times spacing is a place. */
static bool has_lengths(const vxp_list_source *source)
{
    const int axes = searched_axes(source);
    return source->spacing.x != 0 && (axes == 2 || source->spacing.z != 0) &&
           world_is_rectangular(&source->world, axes);
}

static void add_file_column(list_columns *list)
{
    if (list->options.has_file_column && list->options.format == VXP_LIST_NPY)
        add(list, "file", FROM_INPUT, 0);
    else if (list->options.has_file_column)
        add(list, "file", FROM_NOTHING, 0)->text = csv_path(list->source.path);
}

static void add_channel_column(list_columns *list)
{
    if (list->options.has_channel_column)
        add(list, "channel", FROM_CHANNEL, 0);
}

/* Those that say which search a row is from. */
static void add_search_columns(list_columns *list)
{
    const vxp_list_source *source = &list->source;
    add_file_column(list);
    add_channel_column(list);
    if (source->frames > 1)
        add(list, "frame", FROM_FRAME, 0);
    if (source->slices && (source->shape.z > 1 || source->frames == 1))
        add(list, source->frames > 1 ? "z" : "frame", FROM_POSITION, AXIS_Z)->counts_slices = true;
}

static void add_plain_columns(list_columns *list)
{
    static const char *const positions[] = {"x", "y", "z"};
    static const char *const lengths[] = {"x_um", "y_um", "z_um"};
    const vxp_list_source *source = &list->source;
    add_search_columns(list);
    for (int axis = searched_axes(source) - 1; axis >= 0; axis--)
        add(list, positions[axis], FROM_POSITION, axis);
    add(list, "value", FROM_VALUE, 0);
    for (int axis = searched_axes(source) - 1; axis >= 0 && has_lengths(source); axis--)
        add(list, lengths[axis], FROM_MICROMETRES, axis);
}

static void add_further_columns(list_columns *list, const vxp_named_array *further, int count)
{
    for (int i = 0; i < count; i++)
        add(list, further[i].name, FROM_FURTHER, i)->type = table_type(further[i].array->type);
}

static void add_world_columns(list_columns *list)
{
    static const char *const names[] = {"world_x", "world_y", "world_z"};
    const int axes = axes_of(list->source.shape);
    for (int axis = 0; axis < axes && world_differs(&list->source.world, axes); axis++)
        add(list, names[axis], FROM_WORLD, axis);
}

/* The axes are those of the file, in its order, so that the points lie on its layer. napari takes a
 * last axis of 3 or 4 for colours, and has no slider for it. */
static void add_napari_columns(list_columns *list)
{
    static const char *const names[] = {"axis-0", "axis-1", "axis-2", "axis-3", "axis-4"};
    const vxp_list_source *source = &list->source;
    const char *const *name = names;
    add(list, "index", FROM_ROW, 0);
    for (const char *letter = source->axes; *letter != '\0'; letter++) {
        const bool shows_colours =
            letter[1] == '\0' && (source->channels == 3 || source->channels == 4);
        if (*letter == 'T' && source->frames > 1)
            add(list, *name++, FROM_FRAME, 0);
        else if (*letter == 'C' && source->channels > 1 && !shows_colours)
            add(list, *name++, FROM_CHANNEL, 0);
        else if (*letter == 'X' || *letter == 'Y' || (*letter == 'Z' && source->shape.z > 1))
            add(list, *name++, FROM_STORED_POSITION, *letter - 'X');
    }
    add(list, "value", FROM_VALUE, 0);
    add_file_column(list);
    add_channel_column(list);
}

/* Warp reads a tomogram's picks from the first three columns and the micrograph's name. RELION 5
 * needs the tomogram's name, and without the centred columns takes voxels for unbinned pixels. */
static void add_star_columns(list_columns *list)
{
    static const char *const positions[] = {"rlnCoordinateX", "rlnCoordinateY", "rlnCoordinateZ"};
    static const char *const centred[] = {"rlnCenteredCoordinateXAngst",
                                          "rlnCenteredCoordinateYAngst",
                                          "rlnCenteredCoordinateZAngst"};
    const int axes = searched_axes(&list->source);
    for (int axis = 0; axis < axes; axis++)
        add(list, positions[axis], FROM_STORED_POSITION, axis);
    add(list, "rlnAutopickFigureOfMerit", FROM_VALUE, 0);
    add(list, "rlnMicrographName", FROM_SEARCH, 0)->text = list->micrograph;
    if (axes == 3)
        add(list, "rlnTomoName", FROM_SEARCH, 0)->text = list->tomogram;
    for (int axis = 0; axes == 3 && axis < axes && has_lengths(&list->source); axis++)
        add(list, centred[axis], FROM_CENTRE, axis);
    for (int i = 0; i < list->count; i++)
        list->columns[i].is_relions = true;
    add_channel_column(list);
}

outcome columns_start(list_columns *list, const vxp_list_source *source)
{
    const bool is_star = list->options.format == VXP_LIST_STAR;
    if (source->axes == NULL || strlen(source->axes) > strlen("TCZYX"))
        return MISUSE(NULL, "a source needs its axes, of at most five letters");
    if (source->path == NULL && (is_star ? source->name == NULL : list->options.has_file_column))
        return MISUSE(NULL, is_star ? "a STAR file needs the tomogram's or micrograph's name"
                                    : "a list of several inputs needs the path of each");
    list->source = *source;
    world_set_spacing(&list->source.world, source->spacing);
    if (!is_star)
        return DONE;
    return star_choose_names(source->path, source->name, &list->micrograph, &list->tomogram);
}

static outcome make_columns(list_columns *list, int further)
{
    columns_release(list);
    list->count = 0;
    list->columns = allocate(MOST_OWN_COLUMNS + (int64_t)further, sizeof *list->columns);
    list->origins = allocate(MOST_OWN_COLUMNS + (int64_t)further, sizeof *list->origins);
    return list->columns != NULL && list->origins != NULL ? DONE : FAILED;
}

static outcome check_names(const list_columns *list)
{
    for (const table_column *one = list->columns; one < list->columns + list->count; one++)
        for (const table_column *other = list->columns; other < one; other++)
            if (one->is_relions == other->is_relions && strcmp(one->name, other->name) == 0)
                return MISUSE(NULL, "the name \"%s\" is that of another column: give it another",
                              one->name);
    return DONE;
}

outcome columns_choose(list_columns *list, const vxp_named_array *further, int count)
{
    TRY(make_columns(list, count));
    const vxp_list_format format = list->options.format;
    if (format == VXP_LIST_NAPARI)
        add_napari_columns(list);
    else if (format == VXP_LIST_STAR)
        add_star_columns(list);
    else
        add_plain_columns(list);
    add_further_columns(list, further, count);
    if (format != VXP_LIST_NAPARI && format != VXP_LIST_STAR)
        add_world_columns(list);
    for (int i = 0; format == VXP_LIST_NAPARI && i < count; i++)
        if (strncmp(further[i].name, "axis-", strlen("axis-")) == 0)
            return MISUSE(NULL,
                          "napari has its own use for the name \"%s\": give that column another",
                          further[i].name);
    return check_names(list);
}

outcome columns_choose_for_counts(list_columns *list, const vxp_named_array *further, int count)
{
    TRY(make_columns(list, count));
    add_search_columns(list);
    add_further_columns(list, further, count);
    return DONE;
}

void columns_warn(const list_columns *list)
{
    const vxp_list_source *source = &list->source;
    if (list->options.format == VXP_LIST_STAR && searched_axes(source) == 3 && !has_lengths(source))
        report(source->path, "RELION will take these positions for unbinned pixels, since %s",
               world_is_rectangular(&source->world, 3)
                   ? "a voxel's size is unknown: give --spacing, as in --spacing 10A"
                   : "the axes are not at right angles");
}

static double along(vxp_double3 triple, int axis)
{
    if (axis == AXIS_Z)
        return triple.z;
    return axis == AXIS_Y ? triple.y : triple.x;
}

static double position_of(const vxp_list_source *source, const vxp_peak *peak, int axis)
{
    return axis == AXIS_Z && source->slices ? (double)peak->item : along(peak->position, axis);
}

static int64_t frame_of(const vxp_list_source *source, int64_t first, const vxp_peak *peak)
{
    return source->slices && source->shape.z > 1 ? first : first + peak->item;
}

static double stored_position_of(const vxp_list_source *source, const vxp_peak *peak, int axis)
{
    return axis == AXIS_Y && source->is_y_inverted
               ? (double)(source->shape.y - 1) - peak->position.y
               : position_of(source, peak, axis);
}

static double centred_position_of(const vxp_list_source *source, const vxp_peak *peak, int axis)
{
    const vxp_int3 shape = source->shape;
    const vxp_double3 sides = vxp_double3_of((double)shape.z, (double)shape.y, (double)shape.x);
    return (stored_position_of(source, peak, axis) - along(sides, axis) / 2) *
           (along(source->spacing, axis) * ANGSTROMS_IN_A_MICROMETRE);
}

static int64_t search_of(const vxp_list_source *source, int64_t frame, const vxp_peak *peak)
{
    const int64_t items = source->slices ? source->shape.z : 1;
    return source->frames > 1 || items > 1 ? frame * items + peak->item + 1 : 0;
}

double columns_value(const list_columns *list, int column, int64_t row, int64_t frame,
                     const vxp_peak *peak)
{
    const vxp_list_source *source = &list->source;
    const int axis = list->origins[column].which;
    switch (list->origins[column].rule) {
    case FROM_ROW:
        return (double)row;
    case FROM_INPUT:
        return (double)source->input;
    case FROM_NOTHING:
        return 0;
    case FROM_FRAME:
        return (double)frame_of(source, frame, peak);
    case FROM_CHANNEL:
        return (double)source->channel;
    case FROM_SEARCH:
        return (double)search_of(source, frame, peak);
    case FROM_POSITION:
        return position_of(source, peak, axis);
    case FROM_STORED_POSITION:
        return stored_position_of(source, peak, axis);
    case FROM_MICROMETRES:
        return position_of(source, peak, axis) * along(source->spacing, axis);
    case FROM_CENTRE:
        return centred_position_of(source, peak, axis);
    case FROM_WORLD:
        return world_coordinate(
            &source->world, axis,
            (double[]){peak->position.x, peak->position.y, position_of(source, peak, AXIS_Z)});
    default:
        return peak->value;
    }
}

void columns_release(list_columns *list)
{
    free(list->columns);
    free(list->origins);
}
