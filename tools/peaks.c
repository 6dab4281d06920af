#include "peaks.h"

#include <stdlib.h>

#include "numbers.h"

#define PEAKS_AT_ONCE 4096

outcome peaks_visit(vxp_context *context, const vxp_peaks *peaks,
                    void (*visit)(const vxp_peak *peak, void *state), void *state)
{
    const int64_t total = vxp_peaks_count(peaks);
    vxp_peak *records = allocate(smaller(total, PEAKS_AT_ONCE), sizeof *records);
    outcome result = records != NULL ? DONE : FAILED;
    for (int64_t first = 0; result == DONE && first < total; first += PEAKS_AT_ONCE) {
        const int64_t count = smaller(total - first, PEAKS_AT_ONCE);
        result = library_outcome(context, vxp_peaks_read(context, peaks, first, count, records));
        for (int64_t i = 0; result == DONE && i < count; i++)
            visit(&records[i], state);
    }
    free(records);
    return result;
}
