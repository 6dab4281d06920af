/* Settling each item's threshold, and turning it into keys. */
#ifndef VXP_LIB_THRESHOLD_H
#define VXP_LIB_THRESHOLD_H

#include "options.h"

typedef struct vxp_threshold {
    double value;        /* as reported; NaN if there were no voxels to draw on */
    uint64_t bar;        /* peaks have a higher key */
    bool admits_weakest; /* except that key 0, an integer type's weakest value, passes too */
} vxp_threshold;

/* Writes a threshold for each item. `volume` is NULL if the input is empty. */
vxp_status vxp_settle_thresholds(vxp_engine *engine, const vxp_request *request,
                                 const vxp_volume *volume, vxp_threshold *thresholds);

#endif
