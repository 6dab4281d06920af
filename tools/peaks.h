/* Walking a peak list, wherever it lies. */
#ifndef TOOLS_PEAKS_H
#define TOOLS_PEAKS_H

#include "report.h"

/* Calls `visit` on each peak, in the list's order. */
outcome peaks_visit(vxp_context *context, const vxp_peaks *peaks,
                    void (*visit)(const vxp_peak *peak, void *state), void *state);

/* A peak's z in its file. With --slices that is its item, and otherwise its item is 0. */
static inline double peaks_plane(const vxp_peak *peak)
{
    return (double)peak->item + peak->position.z;
}

#endif
