/* The CPU back end's state, and the functions that fill its table. */
#ifndef VXP_CPU_ENGINE_H
#define VXP_CPU_ENGINE_H

#include "cpu/cpu.h"
#include "cpu/instruction_sets.h"
#include "os/cancel.h"
#include "os/threads.h"
#include "shared/buffer.h"

/* A look at a scattered voxel misses the cache, and costs as much as reading this many bytes. */
#define VXP_LOOK_BYTES 256

typedef enum vxp_cpu_scratch {
    VXP_CPU_SCRATCH_WORK,
    VXP_CPU_SCRATCH_CELLS,
    VXP_CPU_SCRATCH_COUNT
} vxp_cpu_scratch;

typedef enum vxp_cpu_list {
    VXP_CPU_LIST_PEAKS,
    VXP_CPU_LIST_RUNS,
    VXP_CPU_LIST_SORTED_RUNS,
    VXP_CPU_LIST_COUNT
} vxp_cpu_list;

typedef struct vxp_cpu_engine {
    vxp_engine base;
    vxp_isa isa;
    vxp_buffer scratch[VXP_CPU_SCRATCH_COUNT]; /* no contents last from call to call */
    vxp_list lists[VXP_CPU_LIST_COUNT];        /* scratch too */
} vxp_cpu_engine;

static inline vxp_cpu_engine *vxp_cpu_engine_of(vxp_engine *engine)
{
    return (vxp_cpu_engine *)engine;
}

/* Makes room for `count` elements of `size` bytes in a scratch buffer, whose contents are lost. */
vxp_status vxp_cpu_reserve(vxp_engine *engine, vxp_cpu_scratch slot, int64_t count, size_t size,
                           void **data);

vxp_status vxp_cpu_map(vxp_engine *engine, const vxp_mapping *mapping, const vxp_walk *walk);
vxp_status vxp_cpu_rearrange(vxp_engine *engine, const vxp_rearrangement *job);
vxp_status vxp_cpu_export_peaks(vxp_engine *engine, const vxp_export *job);
vxp_status vxp_cpu_find_unusable(vxp_engine *engine, const vxp_positions *positions,
                                 int64_t *number);
vxp_status vxp_cpu_sample(vxp_engine *engine, const vxp_sampling *job);

vxp_status vxp_cpu_copy(vxp_engine *engine, const vxp_walk *walk);
vxp_status vxp_cpu_filter(vxp_engine *engine, const vxp_filtering *job, float *response);
vxp_status vxp_cpu_resample(vxp_engine *engine, const struct vxp_resampling *job, bool *has_holes);
vxp_status vxp_cpu_mend_holes(vxp_engine *engine, const struct vxp_mending *job);

vxp_status vxp_cpu_extremes(vxp_engine *engine, const vxp_volume *volume, vxp_key_range within,
                            vxp_key_range *extremes);
vxp_status vxp_cpu_survey_padding(vxp_engine *engine, const vxp_padding_survey *job,
                                  vxp_padding *sums, bool *has_sums);
vxp_status vxp_cpu_blank_out(vxp_engine *engine, const vxp_blanking *job);
vxp_status vxp_cpu_measure_tiles(vxp_engine *engine, const vxp_tile_survey *job,
                                 vxp_noise_tile *tiles);
vxp_status vxp_cpu_settle_noise(vxp_engine *engine, const struct vxp_noise_settling *job,
                                vxp_threshold *thresholds);
vxp_status vxp_cpu_collect(vxp_engine *engine, const vxp_search *search, vxp_list *list);
vxp_status vxp_cpu_collect_reaching(vxp_engine *engine, const struct vxp_cutoffs *job,
                                    vxp_list *list, struct vxp_cutoff_counts *counts);
vxp_status vxp_cpu_mark(vxp_engine *engine, const vxp_search *search, bool clear, void *dense);
vxp_status vxp_cpu_sort(vxp_engine *engine, const vxp_ordering *ordering, vxp_list *from,
                        vxp_list *to);
/* `list` has some peaks, and `spare` room for as many. */
vxp_status vxp_cpu_sort_in_place(vxp_engine *engine, const vxp_ordering *ordering, vxp_list *list,
                                 vxp_list *spare);
vxp_status vxp_cpu_top_peaks(vxp_engine *engine, const struct vxp_top_job *job);

vxp_status vxp_cpu_pick(vxp_engine *engine, const vxp_picking *job, vxp_list *list);
vxp_status vxp_cpu_cutoffs(vxp_engine *engine, const vxp_thinning *job, uint64_t *buckets,
                           uint64_t *cutoffs);
vxp_status vxp_cpu_count_equals(vxp_engine *engine, const struct vxp_touching *job,
                                uint8_t *counts);
vxp_status vxp_cpu_merge(vxp_engine *engine, const struct vxp_merging *job);
vxp_status vxp_cpu_join_basins(vxp_engine *engine, const struct vxp_basins *job);
vxp_status vxp_cpu_keep_apart(vxp_engine *engine, const struct vxp_rounds *job, int64_t *sum);
vxp_status vxp_cpu_lower_cutoffs(vxp_engine *engine, const struct vxp_cutoffs *job, int64_t *sum);
vxp_status vxp_cpu_list_marked(vxp_engine *engine, const struct vxp_marked *job, int64_t *count);
vxp_status vxp_cpu_describe(vxp_engine *engine, vxp_rule rule, const vxp_peak_job *job);
vxp_status vxp_cpu_fit(vxp_engine *engine, const vxp_peak_job *peak_job);
vxp_status vxp_cpu_count_admitted(vxp_engine *engine, const vxp_volume *volume, uint64_t *counts);
vxp_status vxp_cpu_select_median_mad(vxp_engine *engine, const vxp_selection *job,
                                     vxp_median_mad *median_mads);
vxp_status vxp_cpu_median_mad(vxp_engine *engine, const vxp_median_mad_job *job,
                              vxp_median_mad *median_mads);

#endif
