/* What is done with tables of peaks, whatever their columns. */
#ifndef VXP_TABLE_TABLE_H
#define VXP_TABLE_TABLE_H

#include "runtime/context.h"

/* In voxels. A table that lacks it has each peak at its voxel. */
extern const vxp_column_kind vxp_position_column;

static inline int vxp_column_width(const vxp_column_kind *kind)
{
    return kind->names[1] != NULL ? 3 : 1;
}

/* For one peak. */
static inline size_t vxp_column_bytes(const vxp_column_kind *kind)
{
    return (size_t)vxp_column_width(kind) * (size_t)vxp_format_of(kind->type).size;
}

/* Of all columns but the list's, for one peak. */
int64_t vxp_table_row_bytes(const vxp_table *table);

/* Leaves it with no peaks and no columns, and keeps its memory. */
void vxp_table_clear(vxp_table *table);

/* The column's number, or -1. */
int vxp_table_find(const vxp_table *table, const vxp_column_kind *kind);

/* The column's elements, or NULL if the table lacks it. */
void *vxp_table_column(const vxp_table *table, const vxp_column_kind *kind);

/* The elements of the column that fixes positions, or NULL if there is none. */
const uint8_t *vxp_fixed_positions(const vxp_table *table);

/* Gives the table a column, unless it has it, with room for its peaks in the engine's memory. */
vxp_status vxp_table_add(vxp_engine *engine, vxp_table *table, const vxp_column_kind *kind);

/* Makes room for `capacity` peaks in the engine's memory, keeping those that it has. */
vxp_status vxp_table_reserve(vxp_engine *engine, vxp_table *table, int64_t capacity);

/* Makes `to` a copy of another table, in the worker's memory. */
vxp_status vxp_table_copy(vxp_context *context, const vxp_table *from, vxp_worker *worker,
                          vxp_table *to);

/* Part of a buffer that has `width` elements for each peak, as an array of that many columns. */
vxp_array vxp_column_view(const vxp_buffer *column, vxp_type type, int width, int64_t first,
                          int64_t count);

/* The rest is for tables in host memory. */

/* Appends a peak of a table with at least the same columns, to one that has room. They may be one
 * table, whose count was set back in order to keep some of its peaks. */
static inline void vxp_table_append(vxp_table *to, const vxp_table *from, int64_t peak)
{
    for (int column = 0; column < to->column_count; column++) {
        const vxp_column_kind *kind = to->kinds[column];
        const size_t size = vxp_column_bytes(kind);
        const int source = from->kinds[column] == kind ? column : vxp_table_find(from, kind);
        memmove((char *)to->columns[column].data + (size_t)to->list.count * size,
                (const char *)from->columns[source].data + (size_t)peak * size, size);
    }
    const vxp_list_view list = vxp_list_view_of(&from->list);
    vxp_list_append(&to->list, list.indices[peak], list.values[peak]);
}

/* Appends all peaks of a table in items of this shape, to one that has room. That has the same
 * columns by name, and may have positions too: the peaks then get those of their voxels. */
void vxp_table_extend(vxp_int3 shape, const vxp_table *from, vxp_table *to);

/* Makes `to` the peaks of another table at `count` places, with its internal columns or without. */
vxp_status vxp_table_gather(vxp_engine *cpu, const vxp_table *from, const uint64_t *places,
                            int64_t count, bool with_internal, vxp_table *to);

#endif
