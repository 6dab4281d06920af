/* The rules that work out columns for one peak. Each back end runs any of them through the table's
 * `describe`, and may have a faster way for some. A rule that tests peaks has one column, a uint8_t
 * that is 1 where the peak passes. */
#ifndef VXP_SHARED_RULES_H
#define VXP_SHARED_RULES_H

#include "shared/atomic.h"
#include "shared/blob.h"
#include "shared/nearest_voxel.h"
#include "shared/refine.h"

typedef enum vxp_rule {
    VXP_RULE_ABOVE_MAP,
    VXP_RULE_LABELLED,
    VXP_RULE_MAP_ELEMENT,
    VXP_RULE_BORDER,
    VXP_RULE_POSITION,
    VXP_RULE_FIT, /* it needs scratch memory, so each back end has kernels for it: see fit.h */
    VXP_RULE_NEAREST_VOXEL,
    VXP_RULE_NOISE,
    VXP_RULE_SNR,
    VXP_RULE_SCALES,
    VXP_RULE_SIGMA,
    VXP_RULE_COUNT
} vxp_rule;

VXP_INLINE bool vxp_is_inside_border(const vxp_peak_job *job, int64_t peak)
{
    const vxp_int3 border = job->options.border;
    const vxp_int3 shape = job->inputs.place.whole;
    const vxp_box inside = {
        border, {shape.z - 1 - border.z, shape.y - 1 - border.y, shape.x - 1 - border.x}};
    return vxp_box_contains(inside,
                            vxp_site_in_whole(&job->inputs.place, job->peaks.indices[peak]).voxel);
}

VXP_INLINE uint64_t vxp_map_at_peak(const vxp_peak_job *job, int64_t peak)
{
    return vxp_map_bits(&job->map, &job->inputs.place, job->peaks.indices[peak]);
}

/* Infinite for a candidate in a block's halo, which is never listed. A ridge only lowers the ratio,
 * so none is looked for where that is under `least` already. */
VXP_INLINE double vxp_snr_of(const vxp_peak_job *job, int64_t peak, double least)
{
    const vxp_noise_map *map = &job->noise;
    const int64_t index = job->peaks.indices[peak];
    const double strength = vxp_strength(job->polarity, job->peaks.values[peak]);
    vxp_site site = vxp_site_in_whole(&job->inputs.place, index);
    site.item -= map->first_item;
    site.voxel = vxp_squeeze(site.voxel, job->inputs.place.whole, 0);
    if (map->tiles == NULL)
        return vxp_global_snr(&map->items[site.item], strength);
    if (!vxp_box_contains(map->voxels, site.voxel))
        return (double)INFINITY;
    const vxp_baseline under = vxp_baseline_at(map, site);
    const double ratio = vxp_event_ratio(strength - under.level, under.noise, under.event);
    if (ratio < least)
        return ratio;
    const vxp_volume *response = &job->inputs.response;
    const double level = vxp_level_on_ridge(
        response, job->polarity.minima, vxp_site_of(response, index), strength, &map->rings, under);
    return level == under.level
               ? ratio
               : vxp_lower(vxp_event_ratio(strength - level, under.noise, under.event), ratio);
}

VXP_INLINE bool vxp_passes_snr(const vxp_peak_job *job, int64_t peak)
{
    const vxp_kept_ratios *kept = &job->noise.kept;
    const vxp_kept_ratio own = {job->peaks.indices[peak], vxp_snr_of(job, peak, job->options.snr)};
    const bool passes = own.ratio > job->options.snr;
    if (passes && kept->each != NULL) {
        kept->each[peak] = own;
        VXP_STORE(int32_t, &kept->slots[own.index >> kept->shift], peak);
    }
    return passes;
}

VXP_INLINE double vxp_listed_snr(const vxp_peak_job *job, int64_t peak)
{
    const vxp_kept_ratios *kept = &job->noise.kept;
    const int64_t index = job->peaks.indices[peak];
    const vxp_kept_ratio *last =
        kept->each != NULL ? &kept->each[kept->slots[index >> kept->shift]] : NULL;
    return last != NULL && last->index == index ? last->ratio
                                                : vxp_snr_of(job, peak, -(double)INFINITY);
}

VXP_INLINE void vxp_apply_rule(vxp_rule rule, const vxp_peak_job *job, int64_t peak)
{
    switch (rule) {
    case VXP_RULE_ABOVE_MAP:
        ((uint8_t *)job->columns[0])[peak] =
            vxp_passes_threshold(job->polarity, job->peaks.values[peak],
                                 vxp_exact_of(job->map.format, vxp_map_at_peak(job, peak)));
        break;
    case VXP_RULE_LABELLED:
        ((uint8_t *)job->columns[0])[peak] = vxp_map_at_peak(job, peak) != 0;
        break;
    case VXP_RULE_MAP_ELEMENT:
        vxp_store_bits((char *)job->columns[0] + peak * job->map.format.size, job->map.format.size,
                       vxp_map_at_peak(job, peak));
        break;
    case VXP_RULE_BORDER:
        ((uint8_t *)job->columns[0])[peak] = vxp_is_inside_border(job, peak);
        break;
    case VXP_RULE_POSITION:
        ((vxp_double3 *)job->columns[0])[peak] = vxp_position_of(job, peak);
        break;
    case VXP_RULE_NEAREST_VOXEL:
        vxp_place_on_nearest_voxel(job, peak);
        break;
    case VXP_RULE_NOISE:
        ((uint8_t *)job->columns[0])[peak] = vxp_passes_snr(job, peak);
        break;
    case VXP_RULE_SNR:
        ((double *)job->columns[0])[peak] = vxp_listed_snr(job, peak);
        break;
    case VXP_RULE_SCALES:
        ((uint8_t *)job->columns[0])[peak] = vxp_stands_in_scales(job, peak);
        break;
    case VXP_RULE_SIGMA:
        ((vxp_double3 *)job->columns[0])[peak] = vxp_blob_sigma(job, peak);
        break;
    case VXP_RULE_FIT:
    case VXP_RULE_COUNT:
        break;
    }
}

#endif
