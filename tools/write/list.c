#include "list.h"

#include <stdlib.h>
#include <string.h>

#include "../peaks.h"
#include "../text.h"
#include "npy.h"
#include "star.h"

#define MOST_COLUMNS 8
#define CACHE_BITS 14
#define SPOOL "a temporary file"

typedef struct row {
    int count;
    const char *names[MOST_COLUMNS];
    double values[MOST_COLUMNS];
} row;

struct list_writer {
    const output_file *output;
    list_layout layout;
    bool begun;
    int64_t frame, rows;
    star_source source;
    FILE *spool; /* holds a .npy file's rows back from a pipe, since its header counts them */

    /* Coordinates come again and again, and formatting them costs far more than the search. */
    struct cached_number {
        uint64_t bits;
        number_text formatted;
    } cache[1 << CACHE_BITS];
};

static bool is_volume(const list_layout *layout)
{
    return layout->planes > 1 && !layout->slices;
}

static void add(row *columns, const char *name, double value)
{
    columns->names[columns->count] = name;
    columns->values[columns->count++] = value;
}

static row plain_row(const list_writer *writer, const vxp_peak *peak)
{
    const list_layout *layout = &writer->layout;
    const bool volume = is_volume(layout);
    const vxp_double3 spacing = layout->spacing;
    row columns = {0};
    if (layout->time_series)
        add(&columns, "frame", (double)writer->frame);
    if (layout->slices && (layout->planes > 1 || !layout->time_series))
        add(&columns, layout->time_series ? "z" : "frame", (double)peak->item);
    if (volume)
        add(&columns, "z", peak->position.z);
    add(&columns, "y", peak->position.y);
    add(&columns, "x", peak->position.x);
    add(&columns, "value", peak->value);
    if (spacing.x == 0 || (volume && spacing.z == 0))
        return columns;
    if (volume)
        add(&columns, "z_um", peak->position.z * spacing.z);
    add(&columns, "y_um", peak->position.y * spacing.y);
    add(&columns, "x_um", peak->position.x * spacing.x);
    return columns;
}

/* The axes are those of the file, so that the points lie on its layer. */
static row napari_row(const list_writer *writer, const vxp_peak *peak)
{
    static const char *const axes[] = {"axis-0", "axis-1", "axis-2", "axis-3"};
    const char *const *axis = axes;
    row columns = {0};
    add(&columns, "index", (double)writer->rows);
    if (writer->layout.time_series)
        add(&columns, *axis++, (double)writer->frame);
    if (writer->layout.planes > 1)
        add(&columns, *axis++, peaks_plane(peak));
    add(&columns, *axis++, peak->position.y);
    add(&columns, *axis, peak->position.x);
    add(&columns, "value", peak->value);
    return columns;
}

static row star_row(const list_writer *writer, const vxp_peak *peak)
{
    row columns = {0};
    add(&columns, "_rlnCoordinateX", peak->position.x);
    add(&columns, "_rlnCoordinateY", peak->position.y);
    if (is_volume(&writer->layout))
        add(&columns, "_rlnCoordinateZ", peak->position.z);
    add(&columns, "_rlnAutopickFigureOfMerit", peak->value);
    return columns;
}

static row make_row(const list_writer *writer, const vxp_peak *peak)
{
    if (writer->layout.format == LIST_NAPARI)
        return napari_row(writer, peak);
    return writer->layout.format == LIST_STAR ? star_row(writer, peak) : plain_row(writer, peak);
}

static char separator(const list_writer *writer)
{
    const list_format format = writer->layout.format;
    return format == LIST_TSV || format == LIST_STAR ? '\t' : ',';
}

static void write_header(const list_writer *writer)
{
    FILE *stream = writer->output->stream;
    const row columns = make_row(writer, &(vxp_peak){0});
    if (writer->layout.format == LIST_STAR)
        star_write_header(stream, columns.names, columns.count);
    else if (writer->layout.format == LIST_NPY)
        npy_write_header(stream, VXP_F64, 2, (int64_t[]){writer->rows, columns.count});
    else
        for (int i = 0; i < columns.count; i++)
            fprintf(stream, "%s%c", columns.names[i],
                    i + 1 < columns.count ? separator(writer) : '\n');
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

static void write_numbers(list_writer *writer, const row *columns, char ending)
{
    char line[MOST_COLUMNS * sizeof(number_text)];
    char *end = line;
    for (int i = 0; i < columns->count; i++) {
        if (i > 0)
            *end++ = separator(writer);
        end = stpcpy(end, format_cached(writer, columns->values[i]));
    }
    *end++ = ending;
    fwrite(line, 1, (size_t)(end - line), writer->output->stream);
}

/* Which of the file's searches found the peak, from 1; or 0 if the file is one search. */
static int64_t place_in_stack(const list_writer *writer, const vxp_peak *peak)
{
    const int64_t items = writer->layout.slices ? writer->layout.planes : 1;
    return writer->layout.time_series || items > 1 ? writer->frame * items + peak->item + 1 : 0;
}

static void write_row(const vxp_peak *peak, void *state)
{
    list_writer *writer = state;
    const row columns = make_row(writer, peak);
    if (writer->layout.format == LIST_NPY) {
        fwrite(columns.values, sizeof(double), (size_t)columns.count,
               writer->spool != NULL ? writer->spool : writer->output->stream);
    } else if (writer->layout.format == LIST_STAR) {
        write_numbers(writer, &columns, separator(writer));
        star_end_row(writer->output->stream, &writer->source, place_in_stack(writer, peak));
    } else {
        write_numbers(writer, &columns, '\n');
    }
    writer->rows++;
}

outcome list_create(const output_file *output, const list_layout *layout, list_writer **writer)
{
    list_writer *made = *writer = allocate(1, sizeof *made);
    if (made == NULL)
        return FAILED;
    made->output = output;
    made->layout = *layout;
    if (layout->format == LIST_STAR)
        return star_quote(layout->source, &made->source);
    if (layout->format != LIST_NPY || output->draft != NULL)
        return DONE;
    made->spool = tmpfile();
    return made->spool != NULL ? DONE : cannot_write(SPOOL);
}

outcome list_add(list_writer *writer, vxp_context *context, const vxp_peaks *peaks, int64_t frame)
{
    if (!writer->begun && writer->spool == NULL)
        write_header(writer);
    writer->begun = true;
    writer->frame = frame;
    return peaks_visit(context, peaks, write_row, writer);
}

outcome list_flush(const list_writer *writer)
{
    return writer->spool != NULL ? output_flush(writer->spool, SPOOL)
                                 : output_flush(writer->output->stream, writer->output->name);
}

outcome list_finish(list_writer *writer)
{
    TRY(list_flush(writer));
    if (writer->layout.format != LIST_NPY)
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
    if (writer != NULL && writer->spool != NULL)
        fclose(writer->spool);
    free(writer);
}
