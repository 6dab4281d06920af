/* How a list's two columns become the records that callers see. */
#ifndef VXP_SHARED_PEAK_H
#define VXP_SHARED_PEAK_H

#include <voxpeak/peaks.h>

#include "shared/element.h"

/* `shape` is one item's, with 1 for the axes that it lacks. */
VXP_INLINE vxp_peak vxp_peak_of(vxp_int3 shape, vxp_format format, int64_t index, uint64_t bits)
{
    vxp_peak peak;
    peak.item = index / vxp_voxel_count(shape);
    peak.index = index % vxp_voxel_count(shape);
    peak.voxel = vxp_voxel_of(shape, peak.index);
    peak.position =
        vxp_double3_of((double)peak.voxel.z, (double)peak.voxel.y, (double)peak.voxel.x);
    peak.value = vxp_element_to_double(format, bits);
    return peak;
}

#endif
