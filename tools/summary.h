/* What a run did, over all its frames, for standard error. */
#ifndef TOOLS_SUMMARY_H
#define TOOLS_SUMMARY_H

#include "request.h"

/* Over frames and slices; NaN until one has a value. */
typedef struct value_range {
    double lowest, highest;
} value_range;

typedef struct search_summary {
    double started;
    int64_t found, kept, failed_fits;
    int64_t dropped[VXP_STEP_OVERLAP + 1];
    int64_t items, blank_items; /* searched, and with a blank value */
    value_range threshold, median, noise;
    char backend[16];
} search_summary;

search_summary summary_start(void);

void summary_add(search_summary *summary, const vxp_peaks *peaks);

/* For a list that has the column fit_ok. */
outcome summary_add_fits(search_summary *summary, vxp_context *context, const vxp_peaks *peaks);

void summary_print(const search_summary *summary, const vxp_file *image,
                   const search_request *request);

/* What needs saying even without the summary. */
void summary_warn(const search_summary *summary);

#endif
