/* The inside of a peak list. */
#ifndef VXP_LIB_PEAKS_H
#define VXP_LIB_PEAKS_H

#include "select.h"

struct vxp_peaks {
    vxp_list list;
    vxp_buffer positions; /* a vxp_double3 for each peak, beside the list */
    bool has_positions;   /* otherwise a peak's position is its voxel */
    int64_t dropped[VXP_STEP_COUNT];
    vxp_type type;
    vxp_int3 shape; /* of an item, with 1 for the axes that it lacks */
    int64_t items;
    vxp_threshold *thresholds; /* for each item */
    char backend[sizeof((vxp_worker *)NULL)->name];
};

/* Empties a list, and keeps its memory. */
void vxp_peaks_clear(vxp_peaks *peaks);

#endif
