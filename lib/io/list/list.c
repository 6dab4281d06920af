/* The public face of a list's file. */
#include <stdlib.h>
#include <string.h>
#include <voxpeak/export.h>
#include <voxpeak/list.h>

#include "../call.h"
#include "columns.h"
#include "numbers.h"
#include "shared/element.h"

#define ROWS_AT_ONCE 4096

static vxp_status end_call(public_call *call, outcome result)
{
    const vxp_status status = call_end(call, result);
    return result == FAILED ? VXP_ERROR_WRITE : status;
}

/* The body of a public function. */
#define RETURN_STATUS(warnings, work)                                                              \
    public_call call;                                                                              \
    call_begin(&call, warnings);                                                                   \
    return end_call(&call, list != NULL ? (work) : MISUSE(NULL, "the list is NULL"))

typedef outcome column_chooser(list_columns *list, const vxp_named_array *further, int count);

struct vxp_list {
    table_file table;
    list_columns chosen;
    bool has_source;
    column_chooser *chooser; /* NULL until the source has rows */
    int further_count;
    line_list warnings;
    char name[LONGEST_REPORT];
};

vxp_list_source vxp_list_source_of(const vxp_file *file)
{
    const vxp_file pixel = {.axes = "TZYX", .frames = 1, .channels = 1, .shape = {1, 1, 1}};
    if (file == NULL)
        file = &pixel;
    return (vxp_list_source){.size = sizeof(vxp_list_source),
                             .path = file->path,
                             .axes = file->axes,
                             .frames = file->frames,
                             .channels = file->channels,
                             .shape = file->shape,
                             .spacing = file->spacing,
                             .world = file->world,
                             .is_y_inverted = file->is_y_inverted};
}

void vxp_list_destroy(vxp_list *list)
{
    if (list == NULL)
        return;
    table_release(&list->table);
    columns_release(&list->chosen);
    lines_release(&list->warnings);
    free(list);
}

static outcome create(int descriptor, const vxp_list_options *options, vxp_list **made)
{
    *made = NULL;
    TRY(call_check_size("options", options->size, sizeof *options));
    if ((unsigned)options->format > VXP_LIST_NAPARI)
        return MISUSE(NULL, "there is no format %d of a list", (int)options->format);
    vxp_list *list = allocate(1, sizeof *list);
    if (list == NULL)
        return FAILED;
    snprintf(list->name, sizeof list->name, "%s",
             options->name != NULL ? options->name : "the list");
    list->chosen.options = *options;
    list->chosen.options.name = list->name;
    const outcome result = table_open(descriptor, &list->chosen.options, &list->table);
    if (result == DONE)
        *made = list;
    else
        vxp_list_destroy(list);
    return result;
}

vxp_status vxp_list_create(int descriptor, const vxp_list_options *options, vxp_list **list)
{
    const vxp_list_options defaults = VXP_LIST_OPTIONS_INIT;
    RETURN_STATUS(NULL, create(descriptor, options != NULL ? options : &defaults, list));
}

static outcome start(list_columns *chosen, const vxp_list_source *source)
{
    if (source == NULL)
        return MISUSE(NULL, "the source is NULL");
    TRY(call_check_size("source", source->size, sizeof *source));
    return columns_start(chosen, source);
}

/* RELION would take the picks of both for those of one tomogram. */
static outcome check_star_name(const vxp_list *list)
{
    const list_columns *own = &list->chosen;
    const table_file *table = &list->table;
    const bool is_volume = own->source.shape.z > 1 && !own->source.slices;
    const name_text *name = is_volume ? &own->tomogram : &own->micrograph;
    for (const table_part *part = table->parts; part < table->parts + table->count; part++)
        for (int i = 0; part->input != own->source.input && i < part->count; i++) {
            const name_text *other = &part->columns[i].text;
            if (other->start != NULL && other->length == name->length &&
                memcmp(other->start, name->start, (size_t)name->length) == 0)
                return MISUSE(own->source.path,
                              "an earlier input has the name %.*s in this STAR file too: give "
                              "--name a pattern that tells them apart, such as {folder}_{name}",
                              name->length, name->start);
        }
    return DONE;
}

static outcome begin(vxp_list *list, const vxp_list_source *source)
{
    list->has_source = false;
    list->chooser = NULL;
    lines_release(&list->warnings);
    TRY(start(&list->chosen, source));
    if (list->table.format == VXP_LIST_STAR)
        TRY(check_star_name(list));
    columns_warn(&list->chosen);
    list->has_source = true;
    return DONE;
}

vxp_status vxp_list_begin(vxp_list *list, const vxp_list_source *source)
{
    RETURN_STATUS(list != NULL ? &list->warnings : NULL, begin(list, source));
}

const char *vxp_list_warning(const vxp_list *list)
{
    return list != NULL && list->warnings.count > 0 ? list->warnings.lines[0] : NULL;
}

static outcome check_rows(const vxp_peak *peaks, int64_t count, const vxp_named_array *further,
                          int further_count)
{
    if (count < 0 || further_count < 0 || (count > 0 && peaks == NULL) ||
        (further_count > 0 && further == NULL))
        return MISUSE(NULL, "the peaks or the columns are NULL, or their number is negative");
    for (int i = 0; i < further_count; i++) {
        const vxp_array *array = further[i].array;
        if (further[i].name == NULL || array == NULL || array->axes != 1 ||
            array->shape[0] != count || vxp_type_size(array->type) == 0 ||
            array->memory == VXP_MEMORY_DEVICE || (count > 0 && array->data == NULL))
            return MISUSE(NULL, "column %d needs a name, and an array of %lld in host memory", i,
                          (long long)count);
    }
    return DONE;
}

static outcome choose(vxp_list *list, column_chooser *chooser, const vxp_named_array *further,
                      int count)
{
    list_columns *chosen = &list->chosen;
    if (!list->has_source)
        return MISUSE(NULL, "rows need a source: call vxp_list_begin() first");
    if (list->chooser == NULL) {
        TRY(chooser(chosen, further, count));
        TRY(table_begin_part(&list->table, chosen->source.path, chosen->source.input,
                             chosen->columns, chosen->count));
        list->chooser = chooser;
        list->further_count = count;
    }
    const table_column *columns = list->table.parts[list->table.count - 1].columns;
    bool is_alike = list->chooser == chooser && list->further_count == count;
    for (int i = 0; is_alike && i < chosen->count; i++)
        if (chosen->origins[i].rule == FROM_FURTHER) {
            const vxp_named_array *column = &further[chosen->origins[i].which];
            is_alike = strcmp(column->name, columns[i].name) == 0 &&
                       table_type(column->array->type) == columns[i].type;
        }
    return is_alike ? DONE : MISUSE(NULL, "all rows of a source need the same columns");
}

static table_value element_of(const vxp_array *array, int64_t row)
{
    const vxp_format format = vxp_format_of(array->type);
    const uint64_t bits =
        vxp_load_bits((const char *)array->data + row * array->strides[0], format.size);
    if (table_type(array->type) != VXP_F64)
        return (table_value){.natural = bits};
    return (table_value){.real = vxp_element_to_double(format, bits)};
}

static outcome add_rows(vxp_list *list, column_chooser *chooser, int64_t frame,
                        const vxp_peak *peaks, int64_t count, const vxp_named_array *further,
                        int further_count)
{
    TRY(check_rows(peaks, count, further, further_count));
    TRY(choose(list, chooser, further, further_count));
    const list_columns *chosen = &list->chosen;
    table_value *values = allocate(smaller(count, ROWS_AT_ONCE) * chosen->count, sizeof *values);
    outcome result = values != NULL ? DONE : FAILED;
    for (int64_t first = 0; result == DONE && first < count; first += ROWS_AT_ONCE) {
        const int64_t rows = smaller(count - first, ROWS_AT_ONCE);
        table_value *value = values;
        for (int64_t row = 0; row < rows; row++)
            for (int i = 0; i < chosen->count; i++, value++)
                if (chosen->origins[i].rule == FROM_FURTHER)
                    *value = element_of(further[chosen->origins[i].which].array, first + row);
                else
                    value->real = columns_value(chosen, i, list->table.rows + row, frame,
                                                &peaks[first + row]);
        result = table_add(&list->table, values, rows);
    }
    free(values);
    return result;
}

vxp_status vxp_list_add_rows(vxp_list *list, int64_t frame, const vxp_peak *peaks, int64_t count,
                             const vxp_named_array *columns, int column_count)
{
    RETURN_STATUS(NULL, add_rows(list, columns_choose, frame, peaks, count, columns, column_count));
}

/* Room for some rows of a result. */
typedef struct exported_rows {
    int64_t room;
    vxp_peak *peaks;
    int first_column, count; /* of the further ones */
    vxp_named_array *further;
    vxp_array *arrays;
    uint64_t *elements;
} exported_rows;

static outcome add_exported(vxp_list *list, int64_t frame, vxp_context *context,
                            const vxp_peaks *peaks, const exported_rows *rows)
{
    int64_t first = 0;
    do {
        const int64_t count = smaller(vxp_peaks_count(peaks) - first, rows->room);
        TRY(library_outcome(context, vxp_peaks_read(context, peaks, first, count, rows->peaks)));
        for (int i = 0; i < rows->count; i++) {
            const int column = rows->first_column + i;
            const char *name = vxp_peaks_column_name(peaks, column);
            vxp_array *array = &rows->arrays[i];
            *array = vxp_array_1d(rows->elements + i * rows->room,
                                  vxp_peaks_column_type(peaks, column), count);
            rows->further[i] = (vxp_named_array){name, array};
            TRY(library_outcome(context,
                                vxp_peaks_export_named(context, peaks, first, name, array)));
        }
        TRY(add_rows(list, columns_choose, frame, rows->peaks, count, rows->further, rows->count));
        first += count;
    } while (first < vxp_peaks_count(peaks));
    return DONE;
}

static outcome add(vxp_list *list, int64_t frame, vxp_context *context, const vxp_peaks *peaks)
{
    exported_rows rows = {.room = smaller(vxp_peaks_count(peaks), ROWS_AT_ONCE)};
    /* Those up to the value are the peak's own members, which each format has in its own way. */
    for (int i = 0; rows.first_column == 0 && i < vxp_peaks_columns(peaks); i++)
        if (strcmp(vxp_peaks_column_name(peaks, i), "value") == 0)
            rows.first_column = i + 1;
    rows.count = vxp_peaks_columns(peaks) - rows.first_column;
    rows.peaks = allocate(rows.room, sizeof *rows.peaks);
    rows.further = allocate(rows.count, sizeof *rows.further);
    rows.arrays = allocate(rows.count, sizeof *rows.arrays);
    rows.elements = allocate(rows.count * rows.room, sizeof *rows.elements);
    const bool has_room =
        rows.peaks != NULL && rows.further != NULL && rows.arrays != NULL && rows.elements != NULL;
    const outcome result = has_room ? add_exported(list, frame, context, peaks, &rows) : FAILED;
    free(rows.elements);
    free(rows.arrays);
    free(rows.further);
    free(rows.peaks);
    return result;
}

vxp_status vxp_list_add(vxp_list *list, int64_t frame, vxp_context *context, const vxp_peaks *peaks)
{
    RETURN_STATUS(NULL, add(list, frame, context, peaks));
}

static outcome add_count(vxp_list *list, int64_t frame, const vxp_label_count *row, int64_t rows,
                         vxp_type type)
{
    const vxp_array label = vxp_array_1d(&row->label, type == VXP_U64 ? type : VXP_I64, rows);
    const vxp_array count = vxp_array_1d(&row->count, VXP_I64, rows);
    return add_rows(list, columns_choose_for_counts, frame, &(vxp_peak){.item = row->item}, rows,
                    (vxp_named_array[]){{"label", &label}, {"count", &count}}, 2);
}

static outcome add_counts(vxp_list *list, int64_t frame, vxp_context *context,
                          const vxp_peaks *peaks, vxp_type type)
{
    if (list->table.format > VXP_LIST_NPY)
        return MISUSE(NULL, "counts cannot be written for RELION or napari");
    const int64_t count = vxp_peaks_labels(peaks);
    vxp_label_count *rows = allocate(count, sizeof *rows);
    if (rows == NULL)
        return FAILED;
    outcome result = library_outcome(context, vxp_peaks_count_by_label(context, peaks, rows));
    if (result == DONE)
        result = add_count(list, frame, rows, 0, type);
    for (int64_t i = 0; result == DONE && i < count; i++)
        result = add_count(list, frame, &rows[i], 1, type);
    free(rows);
    return result;
}

vxp_status vxp_list_add_counts(vxp_list *list, int64_t frame, vxp_context *context,
                               const vxp_peaks *peaks, vxp_type type)
{
    RETURN_STATUS(NULL, add_counts(list, frame, context, peaks, type));
}

static outcome drop(vxp_list *list, int64_t input)
{
    list->has_source = false;
    return table_drop(&list->table, input);
}

vxp_status vxp_list_drop(vxp_list *list, int64_t input)
{
    RETURN_STATUS(NULL, drop(list, input));
}

vxp_status vxp_list_flush(vxp_list *list)
{
    RETURN_STATUS(NULL, table_flush(&list->table));
}

vxp_status vxp_list_finish(vxp_list *list)
{
    RETURN_STATUS(NULL, table_finish(&list->table));
}

static outcome derive(list_columns *chosen, const vxp_list_source *source, const char *name,
                      const vxp_peak *peaks, int64_t count, double *values)
{
    TRY(check_rows(peaks, count, NULL, 0));
    if (name == NULL || (count > 0 && values == NULL))
        return MISUSE(NULL, "the name or the values are NULL");
    TRY(start(chosen, source));
    TRY(columns_choose(chosen, NULL, 0));
    for (int i = 0; i < chosen->count; i++) {
        if (strcmp(chosen->columns[i].name, name) != 0)
            continue;
        for (int64_t row = 0; row < count; row++)
            values[row] = columns_value(chosen, i, row, 0, &peaks[row]);
        return DONE;
    }
    return MISUSE(source->path, "its list has no column %s", name);
}

vxp_status vxp_list_column(const vxp_list_source *source, const char *name, const vxp_peak *peaks,
                           int64_t count, double *values)
{
    public_call call;
    call_begin(&call, NULL);
    list_columns chosen = {.options = VXP_LIST_OPTIONS_INIT};
    const outcome result = derive(&chosen, source, name, peaks, count, values);
    columns_release(&chosen);
    return end_call(&call, result);
}
