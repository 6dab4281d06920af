/* The public calls that read a source at positions. */
#include "runtime/check.h"
#include "runtime/move.h"
#include "runtime/view.h"
#include "toolkit/texture.h"

typedef struct request {
    vxp_texture_view view;
    const vxp_array *source; /* NULL for a texture on a GPU */
    const vxp_array *positions;
    vxp_interpolation interpolation;
    const char *output_name;
    const vxp_array *output;
    bool has_patches;
    bool is_texture;
} request;

static vxp_status check_request(vxp_context *context, const request *call)
{
    const vxp_array *output = call->output;
    VXP_TRY(vxp_check_input(context, "positions", call->positions));
    VXP_TRY(vxp_check_output(context, call->output_name, output));
    if (call->positions->axes != 2 || call->positions->shape[1] != call->view.axes)
        return VXP_REFUSE(context,
                          "positions must have shape (n,%d), for a source of that many axes",
                          call->view.axes);
    const int axes = 1 + (call->has_patches ? call->view.axes : 0);
    if (output->axes != axes)
        return VXP_REFUSE(context, "%s has %d axes, but must have %d", call->output_name,
                          output->axes, axes);
    if (output->shape[0] != call->positions->shape[0])
        return VXP_REFUSE(context, "there are %lld positions, but %s has room for %lld",
                          (long long)call->positions->shape[0], call->output_name,
                          (long long)output->shape[0]);
    if ((unsigned)call->interpolation > VXP_LINEAR)
        return VXP_REFUSE(context, "interpolation is %d, which is no vxp_interpolation",
                          (int)call->interpolation);
    if (output->type != VXP_F32 &&
        (output->type != call->view.type || call->interpolation != VXP_NEAREST))
        return VXP_REFUSE(
            context,
            "%s has type %s, but must be float32 or, without interpolation, the source's "
            "%s",
            call->output_name, vxp_type_name(output->type), vxp_type_name(call->view.type));
    return VXP_OK;
}

static vxp_status place_positions(vxp_context *context, vxp_worker *worker, vxp_array array,
                                  vxp_positions *positions)
{
    VXP_TRY(vxp_bring_packed(context, worker, VXP_SCRATCH_MASK, &array));
    *positions =
        (vxp_positions){array.data, vxp_format_of(array.type), (int)array.shape[1], array.shape[0]};
    int64_t unusable = 0;
    VXP_TRY(worker->engine->backend->find_unusable(worker->engine, positions, &unusable));
    if (unusable < vxp_view_count(&array))
        return VXP_REFUSE(context, "position %lld is NaN, infinite or past 2^53 on axis %d",
                          (long long)(unusable / positions->axes),
                          (int)(unusable % positions->axes));
    return VXP_OK;
}

static vxp_status place_source(vxp_context *context, vxp_worker *worker, vxp_array array,
                               vxp_source *source)
{
    if (!vxp_worker_holds(worker, &array) || !vxp_view_is_aligned(&array))
        VXP_TRY(vxp_move_to_scratch(context, worker, VXP_SCRATCH_INPUT, &array));
    source->data = array.data;
    source->strides = vxp_last_axes(array.strides + array.axes, array.axes, 0);
    return VXP_OK;
}

static vxp_status find_worker(vxp_context *context, const request *call, vxp_worker **worker)
{
    if (!call->is_texture)
        return vxp_choose_worker(context, call->source->memory, call->source->device, worker);
    return vxp_home_worker(context, call->source != NULL ? VXP_MEMORY_HOST : VXP_MEMORY_DEVICE,
                           call->view.device, worker);
}

static vxp_status sample(vxp_context *context, const request *call)
{
    const vxp_array *output = call->output;
    if (vxp_view_count(output) == 0)
        return VXP_OK;
    vxp_worker *worker = NULL;
    VXP_TRY(find_worker(context, call, &worker));
    vxp_sampling job = {.source = {.view = call->view},
                        .interpolation = call->interpolation,
                        .patch = vxp_last_sides(output, output->axes - 1),
                        .output_type = output->type};
    VXP_TRY(place_positions(context, worker, *call->positions, &job.positions));
    if (call->source != NULL)
        VXP_TRY(place_source(context, worker, *call->source, &job.source));
    const bool direct = vxp_worker_holds_packed(worker, output) &&
                        !vxp_views_overlap(output, call->positions) &&
                        (call->source == NULL || !vxp_views_overlap(output, call->source));
    vxp_array packed = *output;
    if (!direct)
        VXP_TRY(vxp_scratch_array(worker, VXP_SCRATCH_OUTPUT, output, &packed));
    job.output = packed.data;
    VXP_TRY(worker->engine->backend->sample(worker->engine, &job));
    return direct ? VXP_OK : vxp_move(context, &packed, output);
}

static request request_for(const vxp_array *positions, vxp_interpolation interpolation,
                           bool has_patches, const vxp_array *output)
{
    return (request){.positions = positions,
                     .interpolation = interpolation,
                     .output_name = has_patches ? "patches" : "values",
                     .output = output,
                     .has_patches = has_patches};
}

static vxp_status read_array(vxp_context *context, const vxp_array *source, vxp_edge edge,
                             double outside, request call)
{
    VXP_TRY(vxp_check_context(context));
    VXP_TRY(vxp_check_source(context, source, 1, edge, outside, &call.view));
    call.source = source;
    VXP_TRY(check_request(context, &call));
    return vxp_finish(context, sample(context, &call));
}

static vxp_status read_texture(vxp_context *context, const vxp_texture *texture, request call)
{
    VXP_TRY(vxp_check_context(context));
    VXP_REQUIRE(context, texture);
    call.view = texture->view;
    call.source = texture->view.device == VXP_ON_HOST ? &texture->copy : NULL;
    call.is_texture = true;
    VXP_TRY(check_request(context, &call));
    return vxp_finish(context, sample(context, &call));
}

vxp_status vxp_array_sample(vxp_context *context, const vxp_array *source, vxp_edge edge,
                            double outside, const vxp_array *positions,
                            vxp_interpolation interpolation, const vxp_array *values)
{
    return read_array(context, source, edge, outside,
                      request_for(positions, interpolation, false, values));
}

vxp_status vxp_array_extract(vxp_context *context, const vxp_array *source, vxp_edge edge,
                             double outside, const vxp_array *positions,
                             vxp_interpolation interpolation, const vxp_array *patches)
{
    return read_array(context, source, edge, outside,
                      request_for(positions, interpolation, true, patches));
}

vxp_status vxp_texture_sample(vxp_context *context, const vxp_texture *texture,
                              const vxp_array *positions, vxp_interpolation interpolation,
                              const vxp_array *values)
{
    return read_texture(context, texture, request_for(positions, interpolation, false, values));
}

vxp_status vxp_texture_extract(vxp_context *context, const vxp_texture *texture,
                               const vxp_array *positions, vxp_interpolation interpolation,
                               const vxp_array *patches)
{
    return read_texture(context, texture, request_for(positions, interpolation, true, patches));
}

vxp_status vxp_array_copy_tile(vxp_context *context, const vxp_array *source, vxp_edge edge,
                               double outside, vxp_int3 origin, const vxp_array *tile)
{
    VXP_TRY(vxp_check_context(context));
    VXP_TRY(vxp_check_form(context, "source", source));
    VXP_TRY(vxp_check_form(context, "tile", tile));
    if (tile->axes != source->axes || tile->axes > 3)
        return VXP_REFUSE(context,
                          "tile has %d axes and source has %d, but both must have 1, 2 or 3",
                          tile->axes, source->axes);
    const int64_t *corner = (const int64_t[]){origin.z, origin.y, origin.x} + (3 - tile->axes);
    int64_t centre[3] = {0};
    vxp_array patches = *tile;
    patches.axes++;
    patches.shape[0] = 1;
    for (int axis = 0; axis < tile->axes; axis++) {
        if (!vxp_coordinate_is_usable(2 * (double)corner[axis]))
            return VXP_REFUSE(context, "origin is past 2^52 on axis %d", axis);
        centre[axis] = corner[axis] + tile->shape[axis] / 2;
        patches.shape[axis + 1] = tile->shape[axis];
        patches.strides[axis + 1] = tile->strides[axis];
    }
    const vxp_array positions = vxp_array_2d(centre, VXP_I64, 1, tile->axes);
    request call = request_for(&positions, VXP_NEAREST, true, &patches);
    call.output_name = "tile";
    return read_array(context, source, edge, outside, call);
}
