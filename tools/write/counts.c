#include "counts.h"

#include <inttypes.h>
#include <stdlib.h>

outcome counts_begin(const output_file *output, const list_layout *layout, counts_writer *writer)
{
    int format = 0;
    TRY(output_format(output, "--counts", "csv|tsv", &format));
    *writer = (counts_writer){output, format == 0 ? ',' : '\t', list_slice_column(layout),
                              layout->time_series, false};
    return DONE;
}

static void write_header(const counts_writer *writer)
{
    FILE *stream = writer->output->stream;
    if (writer->has_frames)
        fprintf(stream, "frame%c", writer->separator);
    if (writer->item_name != NULL)
        fprintf(stream, "%s%c", writer->item_name, writer->separator);
    fprintf(stream, "label%ccount\n", writer->separator);
}

static void write_row(const counts_writer *writer, int64_t frame, vxp_label_count row,
                      vxp_type label_type)
{
    FILE *stream = writer->output->stream;
    if (writer->has_frames)
        fprintf(stream, "%" PRId64 "%c", frame, writer->separator);
    if (writer->item_name != NULL)
        fprintf(stream, "%" PRId64 "%c", row.item, writer->separator);
    if (label_type == VXP_U64)
        fprintf(stream, "%" PRIu64, row.label);
    else
        fprintf(stream, "%" PRId64, (int64_t)row.label);
    fprintf(stream, "%c%" PRId64 "\n", writer->separator, row.count);
}

outcome counts_add(counts_writer *writer, vxp_context *context, const vxp_peaks *peaks,
                   int64_t frame, vxp_type label_type)
{
    if (!writer->has_header)
        write_header(writer);
    writer->has_header = true;
    const int64_t count = vxp_peaks_labels(peaks);
    vxp_label_count *rows = allocate(count + 1, sizeof *rows);
    if (rows == NULL)
        return FAILED;
    const outcome result = library_outcome(context, vxp_peaks_count_by_label(context, peaks, rows));
    for (int64_t i = 0; result == DONE && i < count; i++)
        write_row(writer, frame, rows[i], label_type);
    free(rows);
    return result;
}
