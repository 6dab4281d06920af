/* The inside of a peak list. */
#ifndef VXP_TABLE_PEAKS_H
#define VXP_TABLE_PEAKS_H

#include "search/select.h"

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

/* Returns `status`; if that is a failure, it destroys the list and leaves NULL. */
vxp_status vxp_peaks_hand_over(vxp_status status, vxp_peaks **peaks);

/* Empties a list, and keeps its memory. */
void vxp_peaks_clear(vxp_peaks *peaks);

/* Fills an empty list with the worker's candidates, once they are selected: in order, and with
 * their positions. */
vxp_status vxp_peaks_fill(const vxp_request *request, const vxp_plan *plan,
                          const vxp_selection *selection, vxp_peaks *peaks);

/* Says what was searched and by whom. The list takes over the thresholds, and leaves NULL. */
void vxp_peaks_describe(const vxp_request *request, const vxp_worker *worker,
                        vxp_threshold **thresholds, vxp_peaks *peaks);

#endif
