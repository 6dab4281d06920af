/* Rows are written as they come, unless the header has to wait for the last of them: a .npy file's
 * counts them, and that of several inputs names the columns of all. Their values then wait in a
 * temporary file, where those of an input that fails can also be taken back. */
#include "table.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "decimal.h"
#include "npy_header.h"
#include "numbers.h"
#include "os/files.h"

#define SPOOL "a temporary file"

static FILE *stream_of(int descriptor, const char *mode)
{
    FILE *stream = descriptor >= 0 ? fdopen(descriptor, mode) : NULL;
    if (stream == NULL && descriptor >= 0)
        close(descriptor);
    return stream;
}

static outcome open_spool(table_file *table, const char *folder)
{
    table->spool = stream_of(os_open_temporary(folder), "w+b");
    return table->spool != NULL ? DONE : cannot_write(SPOOL);
}

outcome table_open(int descriptor, const vxp_list_options *options, table_file *table)
{
    table->name = options->name;
    table->format = options->format;
    table->stream = stream_of(os_duplicate(descriptor), "wb");
    if (table->stream == NULL)
        return cannot_write(table->name);
    setvbuf(table->stream, table->buffer, _IOFBF, sizeof table->buffer);
    const bool is_held = options->format == VXP_LIST_NPY || options->has_file_column;
    return is_held ? open_spool(table, options->spool_folder) : DONE;
}

static char separator(const table_file *table)
{
    return table->format == VXP_LIST_TSV || table->format == VXP_LIST_STAR ? '\t' : ',';
}

static void write_header(const table_file *table, const table_column *columns, int count)
{
    FILE *stream = table->stream;
    if (table->format == VXP_LIST_NPY) {
        npy_write_header(stream, VXP_F64, 2, (int64_t[]){table->rows, count});
    } else if (table->format == VXP_LIST_STAR) {
        star_begin_loop(stream);
        for (int i = 0; i < count; i++)
            star_write_label(stream, columns[i].name, columns[i].is_relions, i + 1);
    } else {
        for (int i = 0; i < count; i++) {
            csv_write_label(stream, columns[i].name);
            fputc(i + 1 < count ? separator(table) : '\n', stream);
        }
    }
}

/* Room for a row of `part` in a table of `count` columns. */
static outcome make_line(table_file *table, const table_part *part, int count)
{
    size_t size = (size_t)count * sizeof(number_text);
    for (int i = 0; i < part->count; i++)
        size += name_size(&part->columns[i].text);
    free(table->line);
    table->line = allocate(1, size);
    return table->line != NULL ? DONE : FAILED;
}

static char *put_value(char *end, const table_column *column, table_value value)
{
    if (column->text.start != NULL)
        return name_put(end, &column->text, (int64_t)value.real);
    if (column->type == VXP_I64)
        return end + snprintf(end, sizeof(number_text), "%" PRId64, value.integer);
    if (column->type == VXP_U64)
        return end + snprintf(end, sizeof(number_text), "%" PRIu64, value.natural);
    /* A NaN's sign differs between machines. */
    return isnan(value.real) ? stpcpy(end, "nan") : put_number(end, value.real);
}

static double as_double(const table_column *column, table_value value)
{
    if (column->type == VXP_F64)
        return isnan(value.real) ? NAN : value.real;
    return column->type == VXP_I64 ? (double)value.integer : (double)value.natural;
}

static void write_row(table_file *table, const table_column *columns, int count,
                      const table_value *values)
{
    char *end = table->line;
    for (int i = 0; i < count; i++) {
        if (table->format == VXP_LIST_NPY) {
            memcpy(end, &(double){as_double(&columns[i], values[i])}, sizeof(double));
            end += sizeof(double);
        } else {
            end = put_value(end, &columns[i], values[i]);
            *end++ = (char)(i + 1 < count ? separator(table) : '\n');
        }
    }
    fwrite(table->line, 1, (size_t)(end - table->line), table->stream);
}

static bool fits_double(const table_column *column, table_value value)
{
    const double nearest = as_double(column, value);
    if (column->type == VXP_I64)
        return nearest < 0x1p63 && (int64_t)nearest == value.integer;
    return column->type != VXP_U64 || (nearest < 0x1p64 && (uint64_t)nearest == value.natural);
}

/* Rounding would make one label of two. */
static outcome check_npy_rows(const table_part *part, const table_value *values, int64_t rows)
{
    for (int i = 0; i < part->count; i++)
        for (int64_t row = 0; part->columns[i].type != VXP_F64 && row < rows; row++)
            if (!fits_double(&part->columns[i], values[row * part->count + i]))
                return FAIL(NULL,
                            "a .npy list has float64, which cannot hold every integer in column "
                            "%d: write .csv",
                            i + 1);
    return DONE;
}

static int find_column(const table_column *columns, int count, const table_column *wanted)
{
    for (int i = 0; i < count; i++)
        if (strcmp(columns[i].name, wanted->name) == 0 &&
            columns[i].is_relions == wanted->is_relions)
            return i;
    return -1;
}

static const table_column *first_missing(const table_part *part, const table_part *from)
{
    for (int i = 0; i < part->count; i++)
        if (find_column(from->columns, from->count, &part->columns[i]) < 0)
            return &part->columns[i];
    return NULL;
}

/* Only the readers of a plain table know what to make of a missing value. */
static outcome check_columns(const table_file *table, const char *subject, const table_part *part)
{
    if (table->count == 0 || (table->spool != NULL && table->format <= VXP_LIST_TSV))
        return DONE;
    const table_column *surplus = first_missing(part, table->parts);
    const table_column *lacking = first_missing(table->parts, part);
    if (surplus == NULL && lacking == NULL)
        return DONE;
    return MISUSE(subject,
                  "this %s the column %s, unlike the inputs before it, and the format needs all "
                  "rows alike: write .csv, or a list for each input",
                  surplus != NULL ? "has" : "lacks", (surplus != NULL ? surplus : lacking)->name);
}

static table_column *copy_columns(const table_column *columns, int count)
{
    size_t size = (size_t)count * sizeof *columns;
    for (int i = 0; i < count; i++)
        size += strlen(columns[i].name) + 1 + (size_t)columns[i].text.length;
    table_column *copies = allocate(1, size);
    if (copies == NULL)
        return NULL;
    char *end = (char *)(copies + count);
    for (int i = 0; i < count; i++) {
        copies[i] = columns[i];
        copies[i].name = end;
        end = stpcpy(end, columns[i].name) + 1;
        if (columns[i].text.start != NULL) {
            copies[i].text.start = end;
            memcpy(end, columns[i].text.start, (size_t)columns[i].text.length);
            end += columns[i].text.length;
        }
    }
    return copies;
}

outcome table_begin_part(table_file *table, const char *subject, int64_t input,
                         const table_column *columns, int count)
{
    table_part part = {(table_column *)columns, count, input, 0};
    TRY(check_columns(table, subject, &part));
    TRY(make_line(table, &part, count));
    table_part *parts = make_room(table->parts, table->count, &table->room, sizeof part);
    if (parts == NULL)
        return FAILED;
    table->parts = parts;
    part.columns = copy_columns(columns, count);
    if (part.columns == NULL)
        return FAILED;
    parts[table->count++] = part;
    if (table->spool == NULL && table->count == 1)
        write_header(table, columns, count);
    return DONE;
}

outcome table_add(table_file *table, const table_value *values, int64_t rows)
{
    table_part *part = &table->parts[table->count - 1];
    if (table->format == VXP_LIST_NPY)
        TRY(check_npy_rows(part, values, rows));
    if (table->spool != NULL &&
        fwrite(values, part->count * sizeof *values, (size_t)rows, table->spool) != (size_t)rows)
        return cannot_write(SPOOL);
    for (int64_t row = 0; table->spool == NULL && row < rows; row++)
        write_row(table, part->columns, part->count, values + row * part->count);
    part->rows += rows;
    table->rows += rows;
    return DONE;
}

outcome table_flush(const table_file *table)
{
    return table->spool != NULL ? flush_stream(table->spool, SPOOL)
                                : flush_stream(table->stream, table->name);
}

outcome table_drop(table_file *table, int64_t input)
{
    if (table->spool == NULL)
        return MISUSE(NULL, "only a list with has_file_column can take rows back");
    TRY(table_flush(table));
    off_t size = 0;
    while (table->count > 0 && table->parts[table->count - 1].input == input) {
        const table_part *part = &table->parts[--table->count];
        size += part->rows * part->count * (off_t)sizeof(table_value);
        table->rows -= part->rows;
        free(part->columns);
    }
    return fseeko(table->spool, -size, SEEK_CUR) == 0 ? DONE : cannot_write(SPOOL);
}

/* A volume's slices are called frames, unless there are real ones beside them. */
static void tell_slices_from_frames(table_file *table)
{
    bool has_frames = false;
    for (int pass = 0; pass < 2; pass++)
        for (table_part *part = table->parts; part < table->parts + table->count; part++)
            for (table_column *column = part->columns; column < part->columns + part->count;
                 column++) {
                has_frames |= !column->counts_slices && strcmp(column->name, "frame") == 0;
                if (has_frames && column->counts_slices)
                    column->name = "z";
            }
}

/* Each new column goes ahead of the one that follows it in its own part. */
static outcome unite_columns(const table_file *table, table_part *all)
{
    int64_t room = 0;
    all->columns = make_room(NULL, 0, &room, sizeof *all->columns);
    if (all->columns == NULL)
        return FAILED;
    for (const table_part *part = table->parts; part < table->parts + table->count; part++)
        for (int i = 0; i < part->count; i++) {
            if (find_column(all->columns, all->count, &part->columns[i]) >= 0)
                continue;
            int place = -1;
            for (int next = i + 1; place < 0 && next < part->count; next++)
                place = find_column(all->columns, all->count, &part->columns[next]);
            place = place < 0 ? all->count : place;
            /* No part need have both. */
            if (place > 0 && strcmp(part->columns[i].name, "frame") == 0)
                place -= strcmp(all->columns[place - 1].name, "z") == 0;
            table_column *columns = make_room(all->columns, all->count, &room, sizeof *columns);
            if (columns == NULL)
                return FAILED;
            memmove(columns + place + 1, columns + place, (all->count++ - place) * sizeof *columns);
            columns[place] = part->columns[i];
            all->columns = columns;
        }
    return DONE;
}

/* `values` has room for two rows of `all`, and `places` for one. */
static outcome write_part(table_file *table, const table_part *part, table_part *all,
                          table_value *values, int *places)
{
    TRY(make_line(table, part, all->count));
    for (int i = 0; i < all->count; i++) {
        all->columns[i].type = VXP_F64;
        all->columns[i].text.start = NULL;
        values[i].real = all->columns[i].is_place ? 0 : NAN;
    }
    for (int i = 0; i < part->count; i++) {
        places[i] = find_column(all->columns, all->count, &part->columns[i]);
        all->columns[places[i]] = part->columns[i];
    }
    table_value *own = values + all->count;
    for (int64_t row = 0; row < part->rows; row++) {
        if (fread(own, part->count * sizeof *own, 1, table->spool) != 1)
            return cannot_write(table->name);
        for (int i = 0; i < part->count; i++)
            values[places[i]] = own[i];
        write_row(table, all->columns, all->count, values);
    }
    return DONE;
}

static outcome write_held(table_file *table, table_part *all)
{
    tell_slices_from_frames(table);
    TRY(unite_columns(table, all));
    write_header(table, all->columns, all->count);
    rewind(table->spool);
    table_value *values = allocate(2 * (int64_t)all->count, sizeof *values);
    int *places = allocate(all->count, sizeof *places);
    outcome result = values != NULL && places != NULL ? DONE : FAILED;
    for (int64_t i = 0; result == DONE && i < table->count; i++)
        result = write_part(table, &table->parts[i], all, values, places);
    free(places);
    free(values);
    return result;
}

outcome table_finish(table_file *table)
{
    TRY(table_flush(table));
    if (table->spool == NULL || table->count == 0)
        return DONE;
    table_part all = {0};
    const outcome result = write_held(table, &all);
    free(all.columns);
    return result == DONE ? flush_stream(table->stream, table->name) : result;
}

void table_release(table_file *table)
{
    if (table->stream != NULL)
        fclose(table->stream);
    if (table->spool != NULL)
        fclose(table->spool);
    for (int64_t i = 0; i < table->count; i++)
        free(table->parts[i].columns);
    free(table->parts);
    free(table->line);
}
