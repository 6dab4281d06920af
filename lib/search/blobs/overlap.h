/* The step that drops the weaker of two blobs that overlap. */
#ifndef VXP_SEARCH_BLOBS_OVERLAP_H
#define VXP_SEARCH_BLOBS_OVERLAP_H

#include "search/plan.h"

#define VXP_OVERLAP_SCRATCH 96 /* bytes for each candidate */

/* In voxels. */
extern const vxp_column_kind vxp_sigma_column;

/* The plan is the CPU's, and its candidates are those that it has stored, in that order. */
vxp_status vxp_drop_overlapping(vxp_plan *plan);

#endif
