/* What thresholds are drawn from. The results are one for each item, in new host memory for free().
 */
#ifndef VXP_SEARCH_STATISTICS_H
#define VXP_SEARCH_STATISTICS_H

#include "runtime/context.h"

/* The lowest and highest key present `within` a range; an empty range where there is none. */
vxp_status vxp_find_extremes(vxp_worker *worker, const vxp_volume *volume, vxp_key_range within,
                             vxp_key_range **extremes);

/* About the most voxels in an item's sample. */
#define VXP_SAMPLE_SIZE (INT64_C(1) << 20)

/* The first step from `least` on, and from 1, that shares no factor with an item's voxel count. */
int64_t vxp_coprime_step(int64_t least, int64_t voxels);

/* Counts the voxels that the caller's mask admits in each item, blank or not. */
vxp_status vxp_count_admitted(vxp_worker *worker, const vxp_inputs *inputs, uint64_t *counts);

/* An item's sample is the finite voxels present at the multiples of this index. */
int64_t vxp_sample_step(int64_t admitted, int64_t voxels);

/* The job that picks the sample of a region, from all its choices, with a step for each item. */
vxp_status vxp_sampling_of(vxp_worker *worker, const vxp_inputs *inputs, const uint64_t *steps,
                           vxp_picking *job);

/* Makes what such a job picks, at most `capacity` voxels, the worker's candidates. */
vxp_status vxp_take_sample(vxp_worker *worker, const vxp_picking *job, int64_t capacity);

/* The median and MAD of a sample that is the worker's candidates. The volume's voxels are not read.
 */
vxp_status vxp_median_mad_of_candidates(vxp_worker *worker, const vxp_volume *volume,
                                        vxp_polarity polarity, vxp_median_mad **median_mads);

/* The median and MAD of a sample of each item. It may overwrite the worker's candidates. */
vxp_status vxp_find_median_mads(vxp_worker *worker, const vxp_inputs *inputs, vxp_type type,
                                bool minima, vxp_median_mad **median_mads);

#endif
