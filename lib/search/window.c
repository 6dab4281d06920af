#include "search/window.h"

#include "runtime/move.h"
#include "runtime/view.h"

/* A footprint in host memory with no gaps. */
typedef struct footprint {
    const char *members;
    vxp_int3 shape;
    vxp_int3 radius;
} footprint;

static bool is_zero(vxp_int3 values)
{
    return vxp_is_same_voxel(values, vxp_int3_all(0));
}

/* A radius, as far as it can reach in an item. */
static vxp_int3 within_reach(vxp_int3 radius, vxp_int3 shape)
{
    return vxp_int3_of(vxp_min(radius.z, shape.z - 1), vxp_min(radius.y, shape.y - 1),
                       vxp_min(radius.x, shape.x - 1));
}

static vxp_box box_of_radius(vxp_int3 radius)
{
    return (vxp_box){{-radius.z, -radius.y, -radius.x}, radius};
}

/* The centre counts as a member, whatever the footprint holds there. */
static bool has_member(const footprint *given, vxp_int3 offset)
{
    const vxp_int3 at = {offset.z + given->radius.z, offset.y + given->radius.y,
                         offset.x + given->radius.x};
    return given->members[vxp_index_of(given->shape, at)] != 0 || is_zero(offset);
}

/* 1 on each axis along which some member lies off the centre. */
static vxp_int3 extent_of(const footprint *given)
{
    const vxp_box box = box_of_radius(given->radius);
    vxp_int3 extends = {0, 0, 0};
    for (vxp_int3 at = box.first; at.z <= box.last.z; at = vxp_next_in_box(box, at))
        if (has_member(given, at))
            extends =
                vxp_int3_of(extends.z || at.z != 0, extends.y || at.y != 0, extends.x || at.x != 0);
    return extends;
}

static bool has_all(const footprint *given, vxp_box box)
{
    for (vxp_int3 at = box.first; at.z <= box.last.z; at = vxp_next_in_box(box, at))
        if (!has_member(given, at))
            return false;
    return true;
}

static int64_t *on_axis(vxp_int3 *values, int axis)
{
    return axis == 0 ? &values->z : axis == 1 ? &values->y : &values->x;
}

/* Widens a box of members by one voxel on both sides of an axis, if those are members too. */
static bool widen(const footprint *given, vxp_int3 *radius, vxp_int3 most, int axis)
{
    const int64_t wider = *on_axis(radius, axis) + 1;
    if (wider > *on_axis(&most, axis))
        return false;
    for (int64_t side = -wider; side <= wider; side += 2 * wider) {
        vxp_box face = box_of_radius(*radius);
        *on_axis(&face.first, axis) = *on_axis(&face.last, axis) = side;
        if (!has_all(given, face))
            return false;
    }
    *on_axis(radius, axis) = wider;
    return true;
}

/* A large box of members. The fast kernels search with it, and leave few peaks to check further. */
static vxp_int3 inner_radius(const footprint *given, vxp_int3 most)
{
    vxp_int3 radius = {0, 0, 0};
    for (bool grows[] = {true, true, true}; grows[0] || grows[1] || grows[2];)
        for (int axis = 2; axis >= 0; axis--)
            grows[axis] = grows[axis] && widen(given, &radius, most, axis);
    return radius;
}

static int64_t list_members(const footprint *given, vxp_box box, vxp_int3 item_shape,
                            vxp_offset *offsets)
{
    int64_t count = 0;
    for (vxp_int3 at = box.first; at.z <= box.last.z; at = vxp_next_in_box(box, at)) {
        const vxp_int3 offset = vxp_squeeze(at, item_shape, 0);
        if (has_member(given, at))
            /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): no footprint is empty */
            offsets[count++] =
                (vxp_offset){(int32_t)offset.z, (int32_t)offset.y, (int32_t)offset.x};
    }
    return count;
}

/* Leaves both boxes and the extent in the item's own axes. */
static vxp_status read_footprint(vxp_context *context, vxp_worker *worker,
                                 const vxp_request *request, vxp_int3 item, vxp_neighbours *window)
{
    vxp_array packed = *request->options.footprint;
    VXP_TRY(vxp_move_to_scratch(context, context->cpu, VXP_SCRATCH_FOOTPRINT, &packed));
    const vxp_int3 shape = vxp_last_sides(&packed, packed.axes);
    const footprint given = {packed.data, shape, {shape.z / 2, shape.y / 2, shape.x / 2}};
    window->extends = extent_of(&given);
    if (vxp_voxel_count(item) == 0)
        return VXP_OK;

    const vxp_int3 reach = within_reach(given.radius, item);
    vxp_buffer *offsets = &context->cpu->scratch[VXP_SCRATCH_OFFSETS];
    VXP_TRY(vxp_buffer_reserve(context->cpu->engine, offsets, vxp_view_count(&packed),
                               sizeof(vxp_offset)));
    const int64_t count = list_members(&given, box_of_radius(reach), item, offsets->data);
    window->reach = window->box = inner_radius(&given, reach);
    if (count == vxp_voxel_count(vxp_box_shape(box_of_radius(window->box))))
        return VXP_OK;
    const void *uploaded = NULL;
    VXP_TRY(vxp_upload(worker, VXP_SCRATCH_OFFSETS, offsets->data, count, sizeof(vxp_offset),
                       &uploaded));
    window->reach = reach;
    window->offsets = uploaded;
    window->offset_count = count;
    return VXP_OK;
}

vxp_neighbours vxp_box_window(vxp_int3 radius, vxp_int3 item)
{
    return (vxp_neighbours){.box = within_reach(radius, item),
                            .reach = within_reach(radius, item),
                            .extends = {radius.z > 0, radius.y > 0, radius.x > 0},
                            .is_empty = is_zero(radius)};
}

vxp_status vxp_check_centroid(vxp_context *context, const vxp_find_options *options,
                              const vxp_neighbours *window)
{
    if (window->is_empty && options->refine == VXP_REFINE_CENTROID)
        return VXP_REFUSE(context, "refine is centroid, which needs a window, but %s",
                          options->footprint != NULL ? "footprint has only its centre"
                                                     : "radius is 0 on every axis");
    return VXP_OK;
}

vxp_status vxp_make_window(vxp_context *context, vxp_worker *worker, const vxp_request *request,
                           vxp_int3 item, vxp_search_window *window)
{
    vxp_neighbours neighbours = vxp_box_window(request->options.radius, item);
    if (request->options.footprint != NULL) {
        VXP_TRY(read_footprint(context, worker, request, item, &neighbours));
        neighbours.is_empty = is_zero(neighbours.extends);
    }
    VXP_TRY(vxp_check_centroid(context, &request->options, &neighbours));
    neighbours.box = vxp_squeeze(neighbours.box, item, 0);
    neighbours.reach = vxp_squeeze(neighbours.reach, item, 0);
    neighbours.extends = vxp_squeeze(neighbours.extends, item, 0);
    window->neighbours = neighbours;
    return VXP_OK;
}

vxp_neighbours vxp_window_on_host(const vxp_context *context, const vxp_search_window *window)
{
    vxp_neighbours neighbours = window->neighbours;
    if (neighbours.offsets != NULL)
        neighbours.offsets = context->cpu->scratch[VXP_SCRATCH_OFFSETS].data;
    return neighbours;
}
