/* Peak lists as records and columns. They are expanded where the destination lies, so that only a
 * list's own columns cross between memories. */
#include <voxpeak/export.h>

#include "runtime/check.h"
#include "runtime/move.h"
#include "runtime/view.h"
#include "table/peaks.h"
#include "toolkit/schema.h"

/* Peaks fetched at a time: enough to make a transfer worth starting, with little scratch memory. */
#define CHUNK (INT64_C(1) << 18)

const vxp_schema *vxp_peak_schema(void)
{
    static const vxp_schema schema = VXP_PEAK_SCHEMA;
    return &schema;
}

/* Brings part of a column within the worker's reach. It is packed, so its move uses no scratch
 * memory of its own. */
static vxp_status fetch(vxp_context *context, vxp_worker *worker, vxp_scratch slot, vxp_array part,
                        const void **data)
{
    VXP_TRY(vxp_bring(context, worker, slot, &part));
    *data = part.data;
    return VXP_OK;
}

/* `job` has its targets, which lie in the worker's memory, and `at`. */
static vxp_status expand(vxp_context *context, vxp_worker *worker, const vxp_peaks *peaks,
                         int64_t first, int64_t count, vxp_export job)
{
    const vxp_table *table = &peaks->table;
    const int position = vxp_table_find(table, &vxp_position_column);
    job.shape = peaks->outcome.shape;
    job.format = vxp_format_of(peaks->outcome.type);
    for (int64_t done = 0; done < count; done += CHUNK, job.at += CHUNK) {
        job.count = vxp_min(count - done, CHUNK);
        const int64_t at = first + done;
        const void *indices = NULL, *values = NULL, *positions = NULL;
        VXP_TRY(fetch(context, worker, VXP_SCRATCH_INPUT,
                      vxp_column_view(&table->list.indices, VXP_I64, 1, at, job.count), &indices));
        VXP_TRY(fetch(context, worker, VXP_SCRATCH_MASK,
                      vxp_column_view(&table->list.values, VXP_U64, 1, at, job.count), &values));
        if (position >= 0)
            VXP_TRY(fetch(context, worker, VXP_SCRATCH_TRANSIT,
                          vxp_column_view(&table->columns[position], VXP_F64, 3, at, job.count),
                          &positions));
        job.indices = indices;
        job.values = values;
        job.positions = positions;
        VXP_TRY(worker->engine->backend->export_peaks(worker->engine, &job));
    }
    return VXP_OK;
}

static vxp_status export_records(vxp_context *context, const vxp_peaks *peaks, int64_t first,
                                 int64_t count, const vxp_records *destination, int64_t at)
{
    const int64_t size = sizeof(uint64_t);
    const int64_t stride = destination->layout == VXP_LAYOUT_AOS ? (int64_t)sizeof(vxp_peak) : size;
    const int64_t group_stride =
        VXP_GROUP * (destination->layout == VXP_LAYOUT_SOA ? size : (int64_t)sizeof(vxp_peak));
    vxp_export job = {.at = at};
    for (int i = 0; i < VXP_PEAK_FIELDS; i++)
        job.targets[i] = (vxp_target){
            vxp_cursor_address(vxp_records_begin(destination), 0, sizeof(vxp_peak), i * size, size),
            stride, group_stride};
    vxp_worker *worker = NULL;
    VXP_TRY(vxp_home_worker(context, destination->memory, destination->device, &worker));
    return expand(context, worker, peaks, first, count, job);
}

vxp_status vxp_peaks_export(vxp_context *context, const vxp_peaks *peaks, int64_t first,
                            int64_t count, const vxp_records *destination, int64_t at)
{
    VXP_TRY(vxp_check_context(context));
    VXP_REQUIRE(context, peaks);
    VXP_TRY(vxp_check_range(context, "a list", first, count, peaks->table.list.count));
    VXP_TRY(vxp_check_records(context, "destination", destination));
    VXP_TRY(vxp_check_same_schema(context, "destination", destination->schema, "vxp_peak",
                                  vxp_peak_schema()));
    VXP_TRY(vxp_check_range(context, "a destination", at, count, destination->count));
    return vxp_finish(context, count == 0
                                   ? VXP_OK
                                   : export_records(context, peaks, first, count, destination, at));
}

vxp_status vxp_peaks_read(vxp_context *context, const vxp_peaks *peaks, int64_t first,
                          int64_t count, vxp_peak *records)
{
    VXP_TRY(vxp_check_context(context));
    if (count > 0)
        VXP_REQUIRE(context, records);
    const vxp_records destination =
        vxp_records_of(records, vxp_peak_schema(), VXP_LAYOUT_AOS, count);
    return vxp_peaks_export(context, peaks, first, count, &destination, 0);
}

/* The fields of vxp_peak that each column draws on. */
static const struct column_fields {
    int last;
    bool per_axis;
} column_fields[] = {[VXP_COLUMN_ITEM] = {0, false},
                     [VXP_COLUMN_INDEX] = {1, false},
                     [VXP_COLUMN_VOXEL] = {4, true},
                     [VXP_COLUMN_POSITION] = {7, true},
                     [VXP_COLUMN_VALUE] = {8, false}};

static vxp_status check_column(vxp_context *context, const vxp_peaks *peaks, vxp_column column,
                               const vxp_array *destination)
{
    if ((unsigned)column > VXP_COLUMN_VALUE)
        return VXP_REFUSE(context, "column is %d, which is no vxp_column", (int)column);
    const struct column_fields fields = column_fields[column];
    /* Leading axes of length 1 may be left out, since their coordinates are all 0. */
    const int64_t fewest = peaks->outcome.shape.z > 1 ? 3 : 1 + (peaks->outcome.shape.y > 1);
    const int64_t shape[] = {destination->shape[0],
                             vxp_max(fewest, vxp_min(destination->shape[1], 3))};
    const vxp_array model =
        vxp_array_nd(NULL, vxp_peak_schema()->fields[fields.last].type, 1 + fields.per_axis, shape);
    return vxp_check_same_form(context, "destination", destination, "the column", &model);
}

/* Writes the fields of vxp_peak that end with number `last`, as many as the destination is wide. */
static vxp_status export_fields(vxp_context *context, const vxp_peaks *peaks, int64_t first,
                                int last, const vxp_array *destination)
{
    vxp_worker *worker = NULL;
    VXP_TRY(vxp_home_worker(context, destination->memory, destination->device, &worker));
    const bool direct = vxp_view_is_aligned(destination);
    vxp_array aligned = *destination;
    if (!direct)
        VXP_TRY(vxp_scratch_array(worker, VXP_SCRATCH_OUTPUT, destination, &aligned));
    const int64_t count = aligned.shape[0];
    const int64_t width = aligned.axes == 2 ? aligned.shape[1] : 1;
    const int64_t stride = count > 1 ? aligned.strides[0] : 0;
    vxp_export job = {.at = 0};
    for (int64_t i = 0; i < width; i++)
        job.targets[last + 1 - width + i] =
            (vxp_target){(char *)aligned.data + i * aligned.strides[1], stride,
                         count > VXP_GROUP ? VXP_GROUP * stride : 0};
    VXP_TRY(expand(context, worker, peaks, first, count, job));
    return direct ? VXP_OK : vxp_move(context, &aligned, destination);
}

vxp_status vxp_peaks_export_column(vxp_context *context, const vxp_peaks *peaks, int64_t first,
                                   vxp_column column, const vxp_array *destination)
{
    VXP_TRY(vxp_check_context(context));
    VXP_REQUIRE(context, peaks);
    VXP_TRY(vxp_check_output(context, "destination", destination));
    VXP_TRY(check_column(context, peaks, column, destination));
    VXP_TRY(
        vxp_check_range(context, "a list", first, destination->shape[0], peaks->table.list.count));
    return vxp_finish(context, destination->shape[0] == 0
                                   ? VXP_OK
                                   : export_fields(context, peaks, first,
                                                   column_fields[column].last, destination));
}

/* A column as callers see it: a field of vxp_peak, or one axis of a column of the table. */
typedef struct named_column {
    const char *name; /* NULL for none */
    vxp_type type;
    int field; /* or -1 */
    int column, axis;
} named_column;

static named_column column_number(const vxp_peaks *peaks, int number)
{
    const int axes = peaks != NULL ? peaks->outcome.axes : 0;
    if (axes == 0 || number < 0)
        return (named_column){0};
    if (number < axes)
        return (named_column){.name = vxp_position_column.names[3 - axes + number],
                              .type = VXP_F64,
                              .field = column_fields[VXP_COLUMN_POSITION].last + 1 - axes + number};
    if (number == axes)
        return (named_column){
            .name = "value", .type = VXP_F64, .field = column_fields[VXP_COLUMN_VALUE].last};
    number -= axes + 1;
    for (int column = 0; column < peaks->table.column_count; column++) {
        const vxp_column_kind *kind = peaks->table.kinds[column];
        const int width = vxp_column_width(kind);
        const int shown =
            kind == &vxp_position_column || kind->is_internal ? 0 : (int)vxp_min(width, axes);
        if (number < shown)
            return (named_column){kind->names[width - shown + number], kind->type, -1, column,
                                  width - shown + number};
        number -= shown;
    }
    return (named_column){0};
}

int vxp_peaks_columns(const vxp_peaks *peaks)
{
    int count = 0;
    while (column_number(peaks, count).name != NULL)
        count++;
    return count;
}

const char *vxp_peaks_column_name(const vxp_peaks *peaks, int column)
{
    return column_number(peaks, column).name;
}

vxp_type vxp_peaks_column_type(const vxp_peaks *peaks, int column)
{
    return column_number(peaks, column).type;
}

static vxp_status export_named(vxp_context *context, const vxp_peaks *peaks, int64_t first,
                               named_column named, const vxp_array *destination)
{
    if (named.field >= 0)
        return export_fields(context, peaks, first, named.field, destination);
    vxp_array source = vxp_column_view(&peaks->table.columns[named.column], named.type,
                                       vxp_column_width(peaks->table.kinds[named.column]), first,
                                       destination->shape[0]);
    source.data = (char *)source.data + named.axis * source.strides[1];
    source.axes = 1;
    return vxp_move(context, &source, destination);
}

vxp_status vxp_peaks_export_named(vxp_context *context, const vxp_peaks *peaks, int64_t first,
                                  const char *name, const vxp_array *destination)
{
    VXP_TRY(vxp_check_context(context));
    VXP_REQUIRE(context, peaks);
    VXP_REQUIRE(context, name);
    VXP_TRY(vxp_check_output(context, "destination", destination));
    named_column named = column_number(peaks, 0);
    for (int number = 1; named.name != NULL && strcmp(named.name, name) != 0; number++)
        named = column_number(peaks, number);
    if (named.name == NULL)
        return VXP_REFUSE(context, "the list has no column \"%.64s\"", name);
    const int64_t count = destination->shape[0];
    const vxp_array model = vxp_array_1d(NULL, named.type, count);
    VXP_TRY(vxp_check_same_form(context, "destination", destination, "the column", &model));
    VXP_TRY(vxp_check_range(context, "a list", first, count, peaks->table.list.count));
    return vxp_finish(
        context, count == 0 ? VXP_OK : export_named(context, peaks, first, named, destination));
}
