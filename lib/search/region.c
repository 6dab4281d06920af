#include "search/region.h"

vxp_sides vxp_region_sides(const vxp_region *region)
{
    vxp_sides sides;
    for (int axis = 0; axis < VXP_REGION_AXES; axis++)
        sides.on[axis] = region->end[axis] - region->first[axis];
    return sides;
}

int64_t vxp_region_count(const vxp_region *region)
{
    const vxp_sides sides = vxp_region_sides(region);
    return sides.on[0] * sides.on[1] * sides.on[2] * sides.on[3];
}

int vxp_region_slowest_axis(const vxp_region *region)
{
    int axis = 1;
    while (axis < VXP_REGION_AXES - 1 && region->end[axis] - region->first[axis] == 1)
        axis++;
    return axis;
}

vxp_box vxp_region_box(const vxp_region *region)
{
    return (vxp_box){{region->first[1], region->first[2], region->first[3]},
                     {region->end[1] - 1, region->end[2] - 1, region->end[3] - 1}};
}

vxp_region vxp_region_grow(const vxp_region *region, vxp_sides halo, const vxp_region *bounds)
{
    vxp_region grown;
    for (int axis = 0; axis < VXP_REGION_AXES; axis++) {
        grown.first[axis] = vxp_max(region->first[axis] - halo.on[axis], bounds->first[axis]);
        grown.end[axis] = vxp_min(region->end[axis] + halo.on[axis], bounds->end[axis]);
    }
    return grown;
}

bool vxp_region_contains(const vxp_region *outer, const vxp_region *inner)
{
    for (int axis = 0; axis < VXP_REGION_AXES; axis++)
        if (inner->first[axis] < outer->first[axis] || inner->end[axis] > outer->end[axis])
            return false;
    return true;
}

vxp_array vxp_region_view(const vxp_array *array, const vxp_region *region, const vxp_region *part)
{
    vxp_array view = *array;
    for (int axis = 0; axis < VXP_REGION_AXES; axis++) {
        view.data =
            (char *)view.data + (part->first[axis] - region->first[axis]) * array->strides[axis];
        view.shape[axis] = part->end[axis] - part->first[axis];
    }
    return view;
}

void vxp_broadcast_to(vxp_array *array, vxp_sides sides)
{
    for (int axis = 0; axis < VXP_REGION_AXES; axis++)
        if (array->shape[axis] != sides.on[axis]) {
            array->shape[axis] = sides.on[axis];
            array->strides[axis] = 0;
        }
}

vxp_arrays vxp_crop_arrays(const vxp_arrays *arrays, const vxp_region *part)
{
    vxp_arrays cropped = {.region = *part};
    for (int input = 0; input < VXP_INPUT_COUNT; input++)
        if (vxp_has_input(arrays, input))
            cropped.of[input] = vxp_region_view(&arrays->of[input], &arrays->region, part);
    return cropped;
}

void vxp_drop_made_inputs(vxp_arrays *arrays)
{
    for (int input = VXP_GIVEN_INPUTS; input < VXP_INPUT_COUNT; input++)
        arrays->of[input] = (vxp_array){0};
}
