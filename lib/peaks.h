/* The inside of a peak list. */
#ifndef VXP_LIB_PEAKS_H
#define VXP_LIB_PEAKS_H

#include "threshold.h"

struct vxp_peaks {
    vxp_list list;
    vxp_type type;
    vxp_int3 shape; /* of an item, with 1 for the axes that it lacks */
    int64_t items;
    vxp_threshold *thresholds; /* for each item */
    char backend[sizeof((vxp_worker *)NULL)->name];
};

#endif
