/* Settling each item's threshold. */
#ifndef VXP_LIB_THRESHOLD_H
#define VXP_LIB_THRESHOLD_H

#include "bar.h"
#include "options.h"

/* The numbers are as reported: in the response's own sign, and NaN where there is none. */
typedef struct vxp_threshold {
    double value;
    double median, noise;
    vxp_bar bar;
} vxp_threshold;

/* Writes a threshold for each item. `volume` is NULL if the input is empty. */
vxp_status vxp_settle_thresholds(vxp_worker *worker, const vxp_request *request,
                                 const vxp_volume *volume, vxp_threshold *thresholds);

#endif
