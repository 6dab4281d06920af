/* How many peaks each `snr` would leave. Each frame is searched once, at the lowest level whose
 * candidates fit in memory, and the library selects every level's peaks from those. */
#ifndef TOOLS_WRITE_SWEEP_H
#define TOOLS_WRITE_SWEEP_H

#include <stdio.h>
#include <voxpeak/sweep.h>

#include "../request.h"
#include "../search.h"

typedef struct threshold_sweep {
    vxp_find_options options; /* as given, but for the level at hand */
    double snr[VXP_SWEEP_LEVELS];
    int64_t peaks[VXP_SWEEP_LEVELS];
    double threshold_sum[VXP_SWEEP_LEVELS];
    int64_t items[VXP_SWEEP_LEVELS]; /* in that sum */
    int first_level;                 /* those before it have too many candidates */
    bool is_cut_short;               /* for want of memory */
} threshold_sweep;

outcome sweep_start(const search_request *request, const file_search *search,
                    threshold_sweep *sweep);

outcome sweep_add(threshold_sweep *sweep, file_search *search, int64_t frame);

void sweep_print(const threshold_sweep *sweep, FILE *stream);

#endif
