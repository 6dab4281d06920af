#include "bands.h"

#include "numbers.h"

#define MOST_VOXELS (INT64_C(1) << 22)

outcome band_open(vxp_file *image, int64_t frame, int64_t channel, const vxp_context *context,
                  band_reader *band)
{
    const int64_t voxel_bytes = (int64_t)(vxp_type_size(image->type) + sizeof(float));
    const int64_t room = vxp_context_memory_limit(context) / 4 / voxel_bytes + 1;
    *band = (band_reader){.image = image,
                          .frame = frame,
                          .channel = channel,
                          .capacity = smaller(smaller(room, MOST_VOXELS), voxels_of(image->shape))};
    band->voxels = allocate(band->capacity, vxp_type_size(image->type));
    return band->voxels != NULL ? DONE : FAILED;
}

static vxp_file_region region_around(const band_reader *band, int64_t index)
{
    const vxp_int3 shape = band->image->shape;
    const int64_t plane = shape.y * shape.x;
    vxp_file_region region = {band->frame, band->channel, {index / plane, 0, 0}, {1, 1, shape.x}};
    if (band->capacity >= plane) {
        region.shape.z = smaller(band->capacity / plane, shape.z - region.origin.z);
        region.shape.y = shape.y;
        return region;
    }
    region.origin.y = index % plane / shape.x;
    if (band->capacity >= shape.x) {
        region.shape.y = smaller(band->capacity / shape.x, shape.y - region.origin.y);
        return region;
    }
    region.origin.x = index % shape.x;
    region.shape.x = smaller(band->capacity, shape.x - region.origin.x);
    return region;
}

outcome band_load(band_reader *band, int64_t index)
{
    if (index >= band->first && index < band->first + band->count)
        return DONE;
    const vxp_int3 shape = band->image->shape;
    const vxp_file_region region = region_around(band, index);
    band->first = (region.origin.z * shape.y + region.origin.y) * shape.x + region.origin.x;
    band->count = region_voxels(&region);
    return image_read(band->image, &region, band->voxels);
}
