/* From a checked request to the searches that a back end runs. */
#ifndef VXP_LIB_PLAN_H
#define VXP_LIB_PLAN_H

#include "threshold.h"
#include "window.h"

typedef struct vxp_plan {
    vxp_worker *worker;
    vxp_volume volume; /* the response; zeroed for an empty input */
    vxp_search_window window;
    vxp_threshold *thresholds; /* for each item */
    int pass_count;            /* 0 for an empty input; key.h says when there are two */
    vxp_search passes[2];
    uint64_t *bars; /* those of both passes */
} vxp_plan;

/* Chooses a worker, brings the data to it, filters it and settles the thresholds. The plan starts
 * zeroed, and needs vxp_plan_release() even after a failure. The floating-point mode is the default
 * one. */
vxp_status vxp_plan_make(vxp_context *context, const vxp_request *request, vxp_plan *plan);

void vxp_plan_release(vxp_plan *plan);

#endif
