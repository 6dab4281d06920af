/* From a checked request to the searches that a back end runs. */
#ifndef VXP_SEARCH_PLAN_H
#define VXP_SEARCH_PLAN_H

#include "search/threshold.h"
#include "search/window.h"

typedef struct vxp_plan {
    vxp_worker *worker;
    vxp_volume volume; /* the response; zeroed for an empty input */
    vxp_search_window window;
    vxp_threshold *thresholds; /* for each item */
    int pass_count;            /* 0 for an empty input; key.h says when there are two */
    vxp_search passes[2];
    uint64_t *threshold_keys; /* those of both passes */
} vxp_plan;

/* The input or, with a filter, its response in the worker's scratch memory. */
vxp_status vxp_respond(vxp_context *context, vxp_worker *worker, const vxp_request *request,
                       vxp_array *response);

/* All of a request's volume but its voxels and mask. */
vxp_volume vxp_volume_of(const vxp_request *request);

/* Brings the response and the mask of a request that is not empty to the worker. */
vxp_status vxp_stage_volume(vxp_context *context, vxp_worker *worker, const vxp_request *request,
                            vxp_volume *volume);

/* Chooses a worker, stages the volume and settles the thresholds, unless `settled` has them. The
 * plan starts zeroed, and needs vxp_plan_release() even after a failure. The floating-point mode is
 * the default one. */
vxp_status vxp_plan_make(vxp_context *context, const vxp_request *request,
                         const vxp_threshold *settled, vxp_plan *plan);

void vxp_plan_release(vxp_plan *plan);

#endif
