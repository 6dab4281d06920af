#include "footprint.h"

#include <math.h>

#include "mask.h"
#include "numbers.h"
#include "text.h"

/* Keeps the voxels that lie exactly on a ball's surface, however its radius was rounded. */
#define SLACK 0x1p-40

static outcome check_size(double elements)
{
    if (elements > (double)VXP_MAX_FOOTPRINT)
        return MISUSE(NULL,
                      "--footprint spans %.3g voxels, but the limit is %lld; --radius has none",
                      elements, (long long)VXP_MAX_FOOTPRINT);
    return DONE;
}

static double side_of(double radius)
{
    return 2 * floor(radius * (1 + SLACK)) + 1;
}

static double squared_share(int64_t place, int64_t side, double radius)
{
    const int64_t offset = place - side / 2;
    return offset == 0 ? 0 : pow((double)offset / (radius * (1 + SLACK)), 2);
}

static outcome make_ball(vxp_double3 radius, int axes, vxp_array *footprint)
{
    TRY(check_size(side_of(radius.z) * side_of(radius.y) * side_of(radius.x)));
    const vxp_int3 shape = vxp_int3_of((int64_t)side_of(radius.z), (int64_t)side_of(radius.y),
                                       (int64_t)side_of(radius.x));
    uint8_t *member = allocate(voxels_of(shape), 1);
    if (member == NULL)
        return FAILED;
    *footprint = view_of(member, VXP_U8, shape, axes);
    for (int64_t z = 0; z < shape.z; z++)
        for (int64_t y = 0; y < shape.y; y++)
            for (int64_t x = 0; x < shape.x; x++)
                *member++ = squared_share(z, shape.z, radius.z) +
                                squared_share(y, shape.y, radius.y) +
                                squared_share(x, shape.x, radius.x) <=
                            1;
    return DONE;
}

static outcome read_members(vxp_file *file, int axes, vxp_array *footprint)
{
    const vxp_int3 shape = file->shape;
    if (file->channels != 1 || file->frames != 1)
        return MISUSE(file->path, "--footprint takes one channel and one frame%s",
                      hint_of_planes(file));
    if (axes_of(file->shape) > axes)
        return MISUSE(file->path, "--footprint is a volume, but this search has 2 axes");
    if (shape.z % 2 == 0 || shape.y % 2 == 0 || shape.x % 2 == 0)
        return MISUSE(file->path, "--footprint needs odd sides, to have a centre, but has shape %s",
                      format_shape(shape, axes_of(file->shape)).text);
    TRY(check_size((double)voxels_of(file->shape)));
    *footprint =
        view_of(allocate(voxels_of(file->shape), vxp_type_size(file->type)), VXP_U8, shape, axes);
    if (footprint->data == NULL)
        return FAILED;
    TRY(image_read(file, &(vxp_file_region){.shape = shape}, footprint->data));
    mask_reduce_to_bytes(footprint->data, voxels_of(file->shape), file->type);
    return DONE;
}

outcome footprint_make(const footprint_setting *setting, int axes, vxp_double3 spacing,
                       const vxp_world *world, vxp_array *footprint, file_set *files)
{
    *footprint = (vxp_array){0};
    if (setting->ball.count > 0) {
        vxp_double3 radius;
        TRY(per_axis_in_voxels("footprint", &setting->ball, axes, spacing, world, &radius));
        return make_ball(radius, axes, footprint);
    }
    if (setting->path == NULL)
        return DONE;
    vxp_open_options options = VXP_OPEN_OPTIONS_INIT;
    options.is_footprint = true;
    vxp_file *file = NULL;
    TRY(image_open(setting->path, &options, &file));
    outcome result = read_members(file, axes, footprint);
    if (result == DONE)
        result = file_set_add_parts(files, file);
    vxp_file_close(file);
    return result;
}

bool footprint_has_neighbours(const vxp_array *footprint)
{
    const uint8_t *members = footprint->data;
    const int64_t count = footprint->shape[0] * footprint->strides[0];
    for (int64_t i = 0; i < count; i++)
        if (members[i] != 0 && i != count / 2)
            return true;
    return false;
}
