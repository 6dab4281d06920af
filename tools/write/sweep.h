/* How many peaks each threshold would leave.
 *
 * One search at a low threshold tells, exactly: no step lets a weaker peak drop a stronger one, so
 * a higher threshold only cuts off the list's weak end. Levels with more peaks than memory holds
 * are left out. */
#ifndef TOOLS_WRITE_SWEEP_H
#define TOOLS_WRITE_SWEEP_H

#include <stdio.h>

#include "../request.h"

#define SWEEP_LEVELS 91

typedef struct threshold_sweep {
    vxp_find_options options; /* for the search that it counts from */
    double snr[SWEEP_LEVELS];
    int64_t peaks[SWEEP_LEVELS];
    int first_level;    /* those before it lie below a threshold, or have too many peaks */
    int64_t most_peaks; /* that memory holds, of one item */
    bool is_cut_short;  /* for want of memory */
    int64_t items;
    double median_sum, noise_sum;
    const vxp_peaks *counting;
    int64_t item, item_peaks; /* how far the count has come */
} threshold_sweep;

void sweep_start(const search_request *request, const image_reader *image,
                 const vxp_context *context, threshold_sweep *sweep);

outcome sweep_add(threshold_sweep *sweep, vxp_context *context, const vxp_peaks *peaks);

void sweep_print(const threshold_sweep *sweep, FILE *stream);

#endif
