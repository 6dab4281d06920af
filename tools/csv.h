/* Peak lists as CSV. */
#ifndef TOOLS_CSV_H
#define TOOLS_CSV_H

#include "output.h"

/* What a list's rows say. With `slices`, the items of a list are the planes of a volume. */
typedef struct list_layout {
    int axes; /* of the file: 2 or 3 */
    bool time_series;
    bool slices;
    vxp_double3 spacing; /* in micrometres; 0 where it is not known */
} list_layout;

void csv_write_header(const output_file *output, const list_layout *layout);

outcome csv_write_rows(const output_file *output, const list_layout *layout, vxp_context *context,
                       const vxp_peaks *peaks, int64_t frame);

#endif
