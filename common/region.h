/* Boxes of a file's voxels. */
#ifndef COMMON_REGION_H
#define COMMON_REGION_H

#include <voxpeak/file.h>

static inline int64_t voxels_of(vxp_int3 shape)
{
    return shape.z * shape.y * shape.x;
}

/* One plane is an image. */
static inline int axes_of(vxp_int3 shape)
{
    return shape.z > 1 ? 3 : 2;
}

static inline int64_t region_voxels(const vxp_file_region *region)
{
    return voxels_of(region->shape);
}

/* In the first frame and channel, from an origin and a shape of 2 or 3 axes. */
static inline vxp_file_region region_at(int axes, const int64_t *origin, const int64_t *shape)
{
    const int y = axes - 2;
    return (vxp_file_region){.origin = {y > 0 ? origin[0] : 0, origin[y], origin[y + 1]},
                             .shape = {y > 0 ? shape[0] : 1, shape[y], shape[y + 1]}};
}

#endif
