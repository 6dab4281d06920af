/* The Gaussian fit on the CPU, with a spot in each lane. */
#include "cpu/list/fit.h"

#include "cpu/simd/isa.h"
#include "shared/fit_peaks.h"

/* Each row of a box is likely to miss the cache. Asked for together, they wait together. */
static void prefetch_box(const vxp_fitting *job, int64_t peak)
{
    const vxp_fit_box box = vxp_fit_box_of(job, job->peaks.indices[peak]);
    int64_t stride[3];
    vxp_fit_strides(job, &job->volume.voxels, job->volume.keys.size, stride);
    for (int z = box.first[2]; z <= box.last[2]; z++)
        for (int y = box.first[1]; y <= box.last[1]; y++) {
            const char *row = box.voxel + (z * stride[2] + y * stride[1]);
            __builtin_prefetch(row + box.first[0] * stride[0], 0, 2);
            __builtin_prefetch(row + box.last[0] * stride[0], 0, 2);
        }
}

void JOIN(vxp_fit_, ISA_NAME, )(const vxp_fitting *job, int64_t first, int64_t end, void *scratch)
{
    const vxp_fit_team alone = {0, 1};
    for (; first < end; first += VXP_LANES) {
        for (int64_t peak = first; peak < vxp_min(first + VXP_LANES, end); peak++)
            prefetch_box(job, peak);
        if (job->axis_count <= 1)
            vxp_fit_lanes(job, 1, alone, first, scratch);
        else if (job->axis_count == 2)
            vxp_fit_lanes(job, 2, alone, first, scratch);
        else
            vxp_fit_lanes(job, 3, alone, first, scratch);
    }
}
