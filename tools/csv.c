#include "csv.h"

#include <stdlib.h>
#include <string.h>

#include "text.h"

#define MOST_COLUMNS 8
#define ROWS_AT_ONCE 4096
#define CACHE_BITS 14

typedef struct row {
    int count;
    const char *names[MOST_COLUMNS];
    double values[MOST_COLUMNS];
} row;

/* Coordinates come again and again, and formatting them costs far more than the search. */
typedef struct workspace {
    vxp_peak records[ROWS_AT_ONCE];
    struct cached_number {
        uint64_t bits;
        number_text formatted;
    } cache[1 << CACHE_BITS];
} workspace;

static void add(row *columns, const char *name, double value)
{
    columns->names[columns->count] = name;
    columns->values[columns->count++] = value;
}

static row make_row(const list_layout *layout, const vxp_peak *peak, int64_t frame)
{
    const bool volume = layout->axes == 3 && !layout->slices;
    const vxp_double3 spacing = layout->spacing;
    row columns = {0};
    if (layout->time_series)
        add(&columns, "frame", (double)frame);
    if (layout->slices && (layout->axes == 3 || !layout->time_series))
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

void csv_write_header(const output_file *output, const list_layout *layout)
{
    const row columns = make_row(layout, &(vxp_peak){0}, 0);
    for (int i = 0; i < columns.count; i++)
        fprintf(output->stream, "%s%c", columns.names[i], i + 1 < columns.count ? ',' : '\n');
}

static const char *format_cached(workspace *work, double number)
{
    uint64_t bits = 0;
    memcpy(&bits, &number, sizeof bits);
    struct cached_number *slot =
        &work->cache[bits * UINT64_C(0x9E3779B97F4A7C15) >> (64 - CACHE_BITS)];
    if (slot->bits != bits || slot->formatted.text[0] == '\0')
        *slot = (struct cached_number){bits, format_number(number)};
    return slot->formatted.text;
}

static void write_row(FILE *stream, workspace *work, row columns)
{
    char line[MOST_COLUMNS * sizeof(number_text)];
    char *end = line;
    for (int i = 0; i < columns.count; i++) {
        end = stpcpy(end, format_cached(work, columns.values[i]));
        *end++ = i + 1 < columns.count ? ',' : '\n';
    }
    fwrite(line, 1, (size_t)(end - line), stream);
}

outcome csv_write_rows(const output_file *output, const list_layout *layout, vxp_context *context,
                       const vxp_peaks *peaks, int64_t frame)
{
    workspace *work = allocate(1, sizeof *work);
    outcome result = work != NULL ? DONE : FAILED;
    const int64_t total = vxp_peaks_count(peaks);
    for (int64_t first = 0; result == DONE && first < total; first += ROWS_AT_ONCE) {
        const int64_t count = total - first < ROWS_AT_ONCE ? total - first : ROWS_AT_ONCE;
        result =
            library_outcome(context, vxp_peaks_read(context, peaks, first, count, work->records));
        for (int64_t i = 0; result == DONE && i < count; i++)
            write_row(output->stream, work, make_row(layout, &work->records[i], frame));
        if (result == DONE)
            result = output_flush(output->stream, output->name);
    }
    free(work);
    return result;
}
