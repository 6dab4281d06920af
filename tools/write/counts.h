/* The number of peaks for each label, as a table. */
#ifndef TOOLS_WRITE_COUNTS_H
#define TOOLS_WRITE_COUNTS_H

#include "list.h"

typedef struct counts_writer {
    const output_file *output;
    char separator;
    const char *item_name; /* of the column for slices, or NULL */
    bool has_frames;
    bool has_header;
} counts_writer;

/* Writes nothing yet. Frames and slices get the columns that they have in a list of this layout. */
outcome counts_begin(const output_file *output, const list_layout *layout, counts_writer *writer);

outcome counts_add(counts_writer *writer, vxp_context *context, const vxp_peaks *peaks,
                   int64_t frame, vxp_type label_type);

#endif
