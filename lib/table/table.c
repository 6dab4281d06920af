#include "table/table.h"

#include "runtime/move.h"

const vxp_column_kind vxp_position_column = {{"z", "y", "x"}, VXP_F64, .is_internal = false};

int64_t vxp_table_row_bytes(const vxp_table *table)
{
    size_t bytes = 0;
    for (int column = 0; column < table->column_count; column++)
        bytes += vxp_column_bytes(table->kinds[column]);
    return (int64_t)bytes;
}

void vxp_table_clear(vxp_table *table)
{
    table->list.count = 0;
    table->list.in_index_order = false;
    table->column_count = 0;
}

int vxp_table_find(const vxp_table *table, const vxp_column_kind *kind)
{
    int column = table->column_count - 1;
    while (column >= 0 && table->kinds[column] != kind)
        column--;
    return column;
}

void *vxp_table_column(const vxp_table *table, const vxp_column_kind *kind)
{
    const int column = vxp_table_find(table, kind);
    return column >= 0 ? table->columns[column].data : NULL;
}

const uint8_t *vxp_fixed_positions(const vxp_table *table)
{
    for (int column = 0; column < table->column_count; column++)
        if (table->kinds[column]->fixes_position)
            return table->columns[column].data;
    return NULL;
}

vxp_status vxp_table_add(vxp_engine *engine, vxp_table *table, const vxp_column_kind *kind)
{
    if (vxp_table_find(table, kind) >= 0)
        return VXP_OK;
    if (table->column_count == VXP_MOST_COLUMNS)
        return VXP_FAIL(engine->error, VXP_ERROR_LIMIT,
                        "a list can have at most %d further columns", VXP_MOST_COLUMNS);
    VXP_TRY(vxp_buffer_reserve(engine, &table->columns[table->column_count], table->list.count,
                               vxp_column_bytes(kind)));
    table->kinds[table->column_count++] = kind;
    return VXP_OK;
}

vxp_status vxp_table_reserve(vxp_engine *engine, vxp_table *table, int64_t capacity)
{
    for (int column = 0; column < table->column_count; column++)
        VXP_TRY(vxp_buffer_extend(engine, &table->columns[column], table->list.count, capacity,
                                  vxp_column_bytes(table->kinds[column])));
    return vxp_list_reserve(engine, &table->list, capacity);
}

vxp_array vxp_column_view(const vxp_buffer *column, vxp_type type, int width, int64_t first,
                          int64_t count)
{
    vxp_array view = vxp_array_2d(NULL, type, count, width);
    view.data = (char *)column->data + first * view.strides[0];
    view.memory = column->memory;
    view.device = column->device;
    return view;
}

/* Empties `to`, and gives it the other's columns and room for `count` peaks. */
static vxp_status start_like(vxp_engine *engine, const vxp_table *from, bool with_internal,
                             int64_t count, vxp_table *to)
{
    vxp_table_clear(to);
    for (int column = 0; column < from->column_count; column++)
        if (with_internal || !from->kinds[column]->is_internal)
            to->kinds[to->column_count++] = from->kinds[column];
    return vxp_table_reserve(engine, to, count);
}

static vxp_status copy_column(vxp_context *context, const vxp_buffer *from, size_t size,
                              int64_t count, const vxp_buffer *to)
{
    const vxp_array source = vxp_column_view(from, VXP_U8, (int)size, 0, count);
    const vxp_array destination = vxp_column_view(to, VXP_U8, (int)size, 0, count);
    return vxp_move(context, &source, &destination);
}

vxp_status vxp_table_copy(vxp_context *context, const vxp_table *from, vxp_worker *worker,
                          vxp_table *to)
{
    const int64_t count = from->list.count;
    VXP_TRY(start_like(worker->engine, from, true, count, to));
    if (count == 0)
        return VXP_OK;
    VXP_TRY(copy_column(context, &from->list.indices, sizeof(int64_t), count, &to->list.indices));
    VXP_TRY(copy_column(context, &from->list.values, sizeof(uint64_t), count, &to->list.values));
    for (int column = 0; column < to->column_count; column++)
        VXP_TRY(copy_column(context, &from->columns[column], vxp_column_bytes(to->kinds[column]),
                            count, &to->columns[column]));
    to->list.count = count;
    return VXP_OK;
}

static inline void gather_column(const char *from, size_t size, const uint64_t *places,
                                 int64_t count, char *to)
{
    for (int64_t at = 0; at < count; at++)
        /* NOLINTNEXTLINE(clang-analyzer-core.NonNullParamChecker): it supposes room with no memory
         */
        memcpy(to + (size_t)at * size, from + places[at] * size, size);
}

vxp_status vxp_table_gather(vxp_engine *cpu, const vxp_table *from, const uint64_t *places,
                            int64_t count, bool with_internal, vxp_table *to)
{
    VXP_TRY(start_like(cpu, from, with_internal, count, to));
    gather_column(from->list.indices.data, sizeof(int64_t), places, count, to->list.indices.data);
    gather_column(from->list.values.data, sizeof(uint64_t), places, count, to->list.values.data);
    for (int column = 0; column < to->column_count; column++)
        gather_column(vxp_table_column(from, to->kinds[column]),
                      vxp_column_bytes(to->kinds[column]), places, count, to->columns[column].data);
    to->list.count = count;
    return VXP_OK;
}

static void append_bytes(const vxp_buffer *from, int64_t count, size_t size, const vxp_buffer *to,
                         int64_t first)
{
    memcpy((char *)to->data + (size_t)first * size, from->data, (size_t)count * size);
}

/* Each request has its own kinds for the columns of the maps, so they go by name. */
static const vxp_buffer *column_like(const vxp_table *table, const vxp_column_kind *kind)
{
    for (int column = 0; column < table->column_count; column++)
        if (strcmp(table->kinds[column]->names[0], kind->names[0]) == 0)
            return &table->columns[column];
    return NULL;
}

static void place_at_voxels(vxp_int3 shape, vxp_list_view peaks, vxp_double3 *positions)
{
    for (int64_t at = 0; at < peaks.count; at++) {
        const vxp_int3 voxel = vxp_voxel_of(shape, peaks.indices[at] % vxp_voxel_count(shape));
        positions[at] = vxp_double3_of((double)voxel.z, (double)voxel.y, (double)voxel.x);
    }
}

void vxp_table_extend(vxp_int3 shape, const vxp_table *from, vxp_table *to)
{
    const int64_t first = to->list.count, count = from->list.count;
    if (count == 0)
        return;
    append_bytes(&from->list.indices, count, sizeof(int64_t), &to->list.indices, first);
    append_bytes(&from->list.values, count, sizeof(uint64_t), &to->list.values, first);
    for (int column = 0; column < to->column_count; column++) {
        const vxp_buffer *own = column_like(from, to->kinds[column]);
        if (own != NULL)
            append_bytes(own, count, vxp_column_bytes(to->kinds[column]), &to->columns[column],
                         first);
        else
            place_at_voxels(shape, vxp_list_view_of(&from->list),
                            (vxp_double3 *)to->columns[column].data + first);
    }
    to->list.count += count;
}
