#include "list.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "columns.h"
#include "npy.h"
#include "numbers.h"
#include "text.h"

#define CACHE_BITS 14
#define SPOOL "a temporary file"

struct list_writer {
    const output_file *output;
    column_table table;
    void *row;   /* room for one, as it is written; NULL until the columns are known */
    FILE *spool; /* holds a .npy file's rows back from a pipe, since its header counts them */

    /* Coordinates come again and again, and formatting them costs far more than the search. */
    struct cached_number {
        uint64_t bits;
        number_text formatted;
    } cache[1 << CACHE_BITS];
};

static char separator(const list_writer *writer)
{
    const list_format format = writer->table.layout.format;
    return format == LIST_TSV || format == LIST_STAR ? '\t' : ',';
}

/* As RFC 4180 has it, which readers follow for tabs too. */
static void write_name(FILE *stream, const char *name)
{
    const char *quote = strpbrk(name, ",\t\"\r\n") != NULL ? "\"" : "";
    fputs(quote, stream);
    for (; *name != '\0'; name++) {
        if (*name == '"')
            fputc('"', stream);
        fputc(*name, stream);
    }
    fputs(quote, stream);
}

static void write_header(const list_writer *writer)
{
    FILE *stream = writer->output->stream;
    const column_table *table = &writer->table;
    if (table->layout.format == LIST_NPY) {
        npy_write_header(stream, VXP_F64, 2, (int64_t[]){table->rows, table->count});
    } else if (table->layout.format == LIST_STAR) {
        star_begin_loop(stream);
        for (int i = 0; i < table->count; i++)
            star_write_label(stream, table->columns[i].name,
                             table->columns[i].source != FROM_LIBRARY, i + 1);
    } else {
        for (int i = 0; i < table->count; i++) {
            write_name(stream, table->columns[i].name);
            fputc(i + 1 < table->count ? separator(writer) : '\n', stream);
        }
    }
}

static const char *format_cached(list_writer *writer, double number)
{
    uint64_t bits = 0;
    memcpy(&bits, &number, sizeof bits);
    struct cached_number *slot =
        &writer->cache[bits * UINT64_C(0x9E3779B97F4A7C15) >> (64 - CACHE_BITS)];
    if (slot->bits != bits || slot->formatted.text[0] == '\0')
        *slot = (struct cached_number){bits, format_number(number)};
    return slot->formatted.text;
}

static char *put_value(list_writer *writer, char *end, const list_column *column, int row)
{
    const column_value value = column->values[row];
    if (column->text != NULL)
        return star_put_text(end, column->text, (int64_t)value.real);
    if (column->type == VXP_I64)
        return end + snprintf(end, sizeof(number_text), "%" PRId64, value.integer);
    if (column->type == VXP_U64)
        return end + snprintf(end, sizeof(number_text), "%" PRIu64, value.natural);
    /* A NaN's sign differs between machines. */
    return stpcpy(end, isnan(value.real) ? "nan" : format_cached(writer, value.real));
}

static void write_text_row(list_writer *writer, int row)
{
    char *line = writer->row;
    char *end = line;
    for (int i = 0; i < writer->table.count; i++) {
        end = put_value(writer, end, &writer->table.columns[i], row);
        *end++ = separator(writer);
    }
    end[-1] = '\n';
    fwrite(line, 1, (size_t)(end - line), writer->output->stream);
}

static double as_double(const list_column *column, int row)
{
    const column_value value = column->values[row];
    if (column->type == VXP_F64)
        return isnan(value.real) ? NAN : value.real;
    return column->type == VXP_I64 ? (double)value.integer : (double)value.natural;
}

static bool fits_double(const list_column *column, int row)
{
    const double nearest = as_double(column, row);
    if (column->type == VXP_I64)
        return nearest < 0x1p63 && (int64_t)nearest == column->values[row].integer;
    return column->type != VXP_U64 ||
           (nearest < 0x1p64 && (uint64_t)nearest == column->values[row].natural);
}

/* Rounding would make one label of two. */
static outcome check_npy_rows(const column_table *table, int count)
{
    for (const list_column *column = table->columns; column < table->columns + table->count;
         column++)
        for (int row = 0; column->type != VXP_F64 && row < count; row++)
            if (!fits_double(column, row))
                return FAIL(NULL,
                            "a .npy list has float64, which cannot hold every integer in column "
                            "%d: write .csv",
                            (int)(column - table->columns) + 1);
    return DONE;
}

static void write_npy_row(list_writer *writer, int row)
{
    double *numbers = writer->row;
    for (int i = 0; i < writer->table.count; i++)
        numbers[i] = as_double(&writer->table.columns[i], row);
    fwrite(numbers, sizeof *numbers, (size_t)writer->table.count,
           writer->spool != NULL ? writer->spool : writer->output->stream);
}

/* The library refuses those that the plain formats have, and a STAR file's label has a prefix. */
outcome list_check_name(list_format format, const char *name)
{
    if (format == LIST_NAPARI && (strcmp(name, "index") == 0 || strncmp(name, "axis-", 5) == 0))
        return MISUSE(NULL, "napari has its own use for the name \"%s\": give that column another",
                      name);
    return DONE;
}

outcome list_create(const output_file *output, const list_layout *layout, list_writer **writer)
{
    list_writer *made = *writer = allocate(1, sizeof *made);
    if (made == NULL)
        return FAILED;
    made->output = output;
    TRY(columns_start(layout, &made->table));
    if (layout->format != LIST_NPY || output->draft != NULL)
        return DONE;
    made->spool = tmpfile();
    return made->spool != NULL ? DONE : cannot_write(SPOOL);
}

static outcome begin(list_writer *writer, const vxp_peaks *peaks)
{
    column_table *table = &writer->table;
    TRY(columns_choose(table, peaks));
    size_t size = 0;
    for (int i = 0; i < table->count; i++) {
        const star_text *text = table->columns[i].text;
        size += text != NULL ? star_text_size(text) : sizeof(number_text);
    }
    writer->row = allocate(1, size);
    if (writer->row == NULL)
        return FAILED;
    if (writer->spool == NULL)
        write_header(writer);
    return DONE;
}

outcome list_add(list_writer *writer, vxp_context *context, const vxp_peaks *peaks, int64_t frame)
{
    if (writer->row == NULL)
        TRY(begin(writer, peaks));
    const bool is_text = writer->table.layout.format != LIST_NPY;
    const int64_t total = vxp_peaks_count(peaks);
    for (int64_t first = 0; first < total; first += ROWS_AT_ONCE) {
        const int count = (int)smaller(total - first, ROWS_AT_ONCE);
        TRY(columns_fill(&writer->table, context, peaks, frame, first, count));
        if (!is_text)
            TRY(check_npy_rows(&writer->table, count));
        for (int row = 0; row < count; row++)
            (is_text ? write_text_row : write_npy_row)(writer, row);
    }
    return DONE;
}

outcome list_flush(const list_writer *writer)
{
    return writer->spool != NULL ? output_flush(writer->spool, SPOOL)
                                 : output_flush(writer->output->stream, writer->output->name);
}

outcome list_finish(list_writer *writer)
{
    TRY(list_flush(writer));
    columns_warn(&writer->table);
    if (writer->table.layout.format != LIST_NPY)
        return DONE;
    FILE *stream = writer->output->stream;
    if (writer->spool == NULL && fseek(stream, 0, SEEK_SET) != 0)
        return cannot_write(writer->output->name);
    write_header(writer);
    if (writer->spool == NULL)
        return DONE;
    rewind(writer->spool);
    char bytes[BUFSIZ];
    for (size_t count = 0; (count = fread(bytes, 1, sizeof bytes, writer->spool)) > 0;)
        fwrite(bytes, 1, count, stream);
    return ferror(writer->spool) ? cannot_write(writer->output->name) : DONE;
}

void list_destroy(list_writer *writer)
{
    if (writer == NULL)
        return;
    if (writer->spool != NULL)
        fclose(writer->spool);
    columns_release(&writer->table);
    free(writer->row);
    free(writer);
}
