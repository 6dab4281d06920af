/* The order of the stages that merge plateaus, and their memory. shared/merging.h has the method.
 */
#ifndef VXP_SEARCH_MERGE_H
#define VXP_SEARCH_MERGE_H

#include "search/plan.h"
#include "shared/merging.h"

/* Whether a search merges plateaus. With no window it has none. */
bool vxp_merges_plateaus(const vxp_request *request);

/* Whether its peaks can then have equal ones in their windows, which it must drop. */
bool vxp_has_rivals(const vxp_request *request, const vxp_neighbours *window);

/* How many candidates can be merged at once: `wanted`, unless counts would overflow. */
int64_t vxp_most_to_merge(const vxp_volume *whole, int64_t wanted);

/* The step. It leaves the candidates that are alone, and a peak for each plateau that stands. */
vxp_status vxp_merge_plateaus(vxp_plan *plan);

/* The last step, which moves the result's peaks that stand for a plateau to its mean. */
vxp_status vxp_place_plateaus(vxp_plan *plan);

/* The parts of merging, for blocks. Each carries a job on from the one before, in the worker's
 * scratch memory. */

/* Puts the worker's candidates, of which there are some, in index order, and makes them the job's
 * peaks, marked with their counts. The job has its volume, with the voxels, and its extent. */
vxp_status vxp_count_equal_neighbours(vxp_worker *worker, vxp_merging *job);

/* A candidate that is marked as a start already stays one. */
vxp_status vxp_find_runs(vxp_worker *worker, vxp_merging *job);

/* In place of those two, gives the job `count` runs for the caller to fill in. */
vxp_status vxp_reserve_runs(vxp_worker *worker, int64_t count, vxp_merging *job);

/* Frees the runs and the plateaus of a job. */
void vxp_release_runs(vxp_worker *worker);

/* Afterwards, each run's parent is its root, and the root of each whole plateau has its mark. */
vxp_status vxp_join_runs(vxp_worker *worker, const vxp_merging *job);

/* Finds the plateau of each root that still has its mark, and its peak. */
vxp_status vxp_center_plateaus(vxp_worker *worker, vxp_merging *job);

#endif
