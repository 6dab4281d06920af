#include "columns.h"

#include <stdlib.h>
#include <string.h>
#include <voxpeak/export.h>
#include <voxpeak/operations.h>

#include "../peaks.h"
#include "numbers.h"

/* In any format. */
#define MOST_OWN_COLUMNS 11

static list_column *add(column_table *table, const char *name, column_source source, int which)
{
    list_column *column = &table->columns[table->count++];
    column->name = name;
    column->source = source;
    column->type = VXP_F64;
    column->which = which;
    return column;
}

static int searched_axes(const list_layout *layout)
{
    return layout->shape.z > 1 && !layout->slices ? 3 : 2;
}

/* Whether position times spacing is a place. */
static bool has_lengths(const list_layout *layout)
{
    const int axes = searched_axes(layout);
    return layout->spacing.x != 0 && (axes == 2 || layout->spacing.z != 0) &&
           world_is_rectangular(&layout->world, axes);
}

static void add_plain_columns(column_table *table)
{
    static const char *const positions[] = {"x", "y", "z"};
    static const char *const lengths[] = {"x_um", "y_um", "z_um"};
    const list_layout *layout = &table->layout;
    if (layout->time_series)
        add(table, "frame", FROM_FRAME, 0);
    if (list_slice_column(layout) != NULL)
        add(table, list_slice_column(layout), FROM_POSITION, AXIS_Z);
    for (int axis = searched_axes(layout) - 1; axis >= 0; axis--)
        add(table, positions[axis], FROM_POSITION, axis);
    add(table, "value", FROM_VALUE, 0);
    for (int axis = searched_axes(layout) - 1; axis >= 0 && has_lengths(layout); axis--)
        add(table, lengths[axis], FROM_MICROMETRES, axis);
}

/* Those up to the value are the peak's own members, which each format has in its own way. */
static void add_library_columns(column_table *table, const vxp_peaks *peaks)
{
    bool is_further = false;
    for (int i = 0; i < vxp_peaks_columns(peaks); i++) {
        const char *name = vxp_peaks_column_name(peaks, i);
        const vxp_type type = vxp_peaks_column_type(peaks, i);
        if (is_further)
            add(table, name, FROM_LIBRARY, i)->type =
                type == VXP_I64 || type == VXP_U64 ? type : VXP_F64;
        is_further |= strcmp(name, "value") == 0;
    }
}

static void add_world_columns(column_table *table)
{
    static const char *const names[] = {"world_x", "world_y", "world_z"};
    const int axes = table->layout.shape.z > 1 ? 3 : 2;
    for (int axis = 0; axis < axes && world_differs(&table->layout.world, axes); axis++)
        add(table, names[axis], FROM_WORLD, axis);
}

/* The axes are those of the file, in its order, so that the points lie on its layer. napari takes a
 * last axis of 3 or 4 for colours, and has no slider for it. */
static void add_napari_columns(column_table *table)
{
    static const char *const names[] = {"axis-0", "axis-1", "axis-2", "axis-3", "axis-4"};
    const list_layout *layout = &table->layout;
    const char *const *name = names;
    add(table, "index", FROM_ROW, 0);
    for (const char *letter = layout->axes; *letter != '\0'; letter++) {
        const bool shows_colours =
            letter[1] == '\0' && (layout->channels == 3 || layout->channels == 4);
        if (*letter == 'T' && layout->time_series)
            add(table, *name++, FROM_FRAME, 0);
        else if (*letter == 'C' && layout->channels > 1 && !shows_colours)
            add(table, *name++, FROM_CHANNEL, 0);
        else if (*letter == 'X' || *letter == 'Y' || (*letter == 'Z' && layout->shape.z > 1))
            add(table, *name++, FROM_STORED_POSITION, *letter - 'X');
    }
    add(table, "value", FROM_VALUE, 0);
}

/* Warp reads a tomogram's picks from the first three columns and the micrograph's name. RELION 5
 * needs the tomogram's name, and without the centred columns takes voxels for unbinned pixels. */
static void add_star_columns(column_table *table)
{
    static const char *const positions[] = {"rlnCoordinateX", "rlnCoordinateY", "rlnCoordinateZ"};
    static const char *const centred[] = {"rlnCenteredCoordinateXAngst",
                                          "rlnCenteredCoordinateYAngst",
                                          "rlnCenteredCoordinateZAngst"};
    const int axes = searched_axes(&table->layout);
    for (int axis = 0; axis < axes; axis++)
        add(table, positions[axis], FROM_STORED_POSITION, axis);
    add(table, "rlnAutopickFigureOfMerit", FROM_VALUE, 0);
    add(table, "rlnMicrographName", FROM_SEARCH, 0)->text = &table->micrograph;
    if (axes == 2)
        return;
    add(table, "rlnTomoName", FROM_SEARCH, 0)->text = &table->tomogram;
    for (int axis = 0; axis < axes && has_lengths(&table->layout); axis++)
        add(table, centred[axis], FROM_CENTRE, axis);
}

outcome columns_start(const list_layout *layout, column_table *table)
{
    table->layout = *layout;
    if (layout->format != LIST_STAR)
        return DONE;
    return star_choose_names(layout->source, layout->name, &table->micrograph, &table->tomogram);
}

outcome columns_choose(column_table *table, const vxp_peaks *peaks)
{
    table->columns = allocate(MOST_OWN_COLUMNS + vxp_peaks_columns(peaks), sizeof *table->columns);
    if (table->columns == NULL)
        return FAILED;
    const list_format format = table->layout.format;
    if (format == LIST_NAPARI)
        add_napari_columns(table);
    else if (format == LIST_STAR)
        add_star_columns(table);
    else
        add_plain_columns(table);
    add_library_columns(table, peaks);
    if (format != LIST_NAPARI && format != LIST_STAR)
        add_world_columns(table);
    return DONE;
}

void columns_warn(const column_table *table)
{
    const list_layout *layout = &table->layout;
    if (layout->format == LIST_STAR && searched_axes(layout) == 3 && !has_lengths(layout))
        report(layout->source, "RELION will take these positions for unbinned pixels, since %s",
               world_is_rectangular(&layout->world, 3)
                   ? "a voxel's size is unknown: give --spacing, as in --spacing 10A"
                   : "the axes are not at right angles");
}

static double along(vxp_double3 triple, int axis)
{
    if (axis == AXIS_Z)
        return triple.z;
    return axis == AXIS_Y ? triple.y : triple.x;
}

static double position_of(const vxp_peak *peak, int axis)
{
    return axis == AXIS_Z ? peaks_plane(peak) : along(peak->position, axis);
}

static double stored_position_of(const list_layout *layout, const vxp_peak *peak, int axis)
{
    return axis == AXIS_Y && layout->is_y_inverted
               ? (double)(layout->shape.y - 1) - peak->position.y
               : position_of(peak, axis);
}

static double centred_position_of(const list_layout *layout, const vxp_peak *peak, int axis)
{
    const vxp_int3 shape = layout->shape;
    const vxp_double3 sides = vxp_double3_of((double)shape.z, (double)shape.y, (double)shape.x);
    return (stored_position_of(layout, peak, axis) - along(sides, axis) / 2) *
           (along(layout->spacing, axis) * ANGSTROMS_IN_A_MICROMETRE);
}

static int64_t search_of(const list_layout *layout, int64_t frame, const vxp_peak *peak)
{
    const int64_t items = layout->slices ? layout->shape.z : 1;
    return layout->time_series || items > 1 ? frame * items + peak->item + 1 : 0;
}

static double value_of(const column_table *table, const list_column *column, int64_t frame, int row)
{
    const list_layout *layout = &table->layout;
    const vxp_peak *peak = &table->peaks[row];
    const int axis = column->which;
    switch (column->source) {
    case FROM_ROW:
        return (double)(table->rows + row);
    case FROM_FRAME:
        return (double)frame;
    case FROM_CHANNEL:
        return (double)layout->channel;
    case FROM_SEARCH:
        return (double)search_of(layout, frame, peak);
    case FROM_POSITION:
        return position_of(peak, axis);
    case FROM_STORED_POSITION:
        return stored_position_of(layout, peak, axis);
    case FROM_MICROMETRES:
        return position_of(peak, axis) * along(layout->spacing, axis);
    case FROM_CENTRE:
        return centred_position_of(layout, peak, axis);
    case FROM_WORLD:
        return world_coordinate(&layout->world, axis,
                                (double[]){peak->position.x, peak->position.y, peaks_plane(peak)});
    default:
        return peak->value;
    }
}

/* Types of 8 bytes are kept as they are. Floats hold all the others exactly, but for the integers
 * of 4 bytes. */
static outcome export_column(column_table *table, list_column *column, vxp_context *context,
                             const vxp_peaks *peaks, int64_t first, int count)
{
    const char *name = vxp_peaks_column_name(peaks, column->which);
    const vxp_type type = vxp_peaks_column_type(peaks, column->which);
    const bool is_wide = vxp_type_size(type) == sizeof *column->values;
    const vxp_array exported =
        vxp_array_1d(is_wide ? (void *)column->values : &table->narrow, type, count);
    TRY(library_outcome(context, vxp_peaks_export_named(context, peaks, first, name, &exported)));
    if (is_wide)
        return DONE;
    const vxp_array floats = vxp_array_1d(table->floats, VXP_F32, count);
    TRY(library_outcome(context, vxp_array_convert(context, &exported, &floats)));
    for (int row = 0; row < count; row++) {
        if (type == VXP_I32)
            column->values[row].real = table->narrow.integers[row];
        else if (type == VXP_U32)
            column->values[row].real = table->narrow.naturals[row];
        else
            column->values[row].real = table->floats[row];
    }
    return DONE;
}

outcome columns_fill(column_table *table, vxp_context *context, const vxp_peaks *peaks,
                     int64_t frame, int64_t first, int count)
{
    TRY(library_outcome(context, vxp_peaks_read(context, peaks, first, count, table->peaks)));
    for (list_column *column = table->columns; column < table->columns + table->count; column++) {
        if (column->source == FROM_LIBRARY)
            TRY(export_column(table, column, context, peaks, first, count));
        else
            for (int row = 0; row < count; row++)
                column->values[row].real = value_of(table, column, frame, row);
    }
    table->rows += count;
    return DONE;
}

void columns_release(column_table *table)
{
    free(table->columns);
}
