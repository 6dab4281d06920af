/* The steps for labels that no rule can do alone. */
#ifndef VXP_SEARCH_LABELS_H
#define VXP_SEARCH_LABELS_H

#include <pthread.h>

#include "search/plan.h"

/* An empty set for the request's labels, which it need not have. */
vxp_label_set vxp_label_set_for(const vxp_request *request);

/* Adds the labels in a plan's region to its set, holding `lock` for that unless it is NULL. It
 * looks at up to `at_once` voxels at a time, and overwrites the worker's candidates. */
vxp_status vxp_list_labels(vxp_plan *plan, int64_t at_once, pthread_mutex_t *lock);

vxp_status vxp_list_all_labels(vxp_plan *plan);

vxp_status vxp_keep_top_per_label(vxp_plan *plan);

#endif
