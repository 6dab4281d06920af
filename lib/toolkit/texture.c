/* Sources, and the making of textures from them. */
#include "toolkit/texture.h"

#include <stdlib.h>

#include "runtime/check.h"
#include "runtime/move.h"
#include "runtime/view.h"
#include "toolkit/operations.h"

vxp_status vxp_check_source(vxp_context *context, const vxp_array *source, int fewest_axes,
                            vxp_edge edge, double outside, vxp_texture_view *view)
{
    VXP_TRY(vxp_check_input(context, "source", source));
    if (source->axes < fewest_axes || source->axes > 3)
        return VXP_REFUSE(context, "source has %d axes, but must have %d to 3", source->axes,
                          fewest_axes);
    if (vxp_view_count(source) == 0)
        return VXP_REFUSE(context, "source is empty");
    if ((unsigned)edge > VXP_EDGE_MIRROR)
        return VXP_REFUSE(context, "edge is %d, which is no vxp_edge", (int)edge);
    *view = (vxp_texture_view){.shape = vxp_last_sides(source, source->axes),
                               .axes = source->axes,
                               .device = VXP_ON_HOST,
                               .type = source->type,
                               .edge = edge};
    if (edge != VXP_EDGE_CONSTANT)
        return VXP_OK;
    return vxp_check_element(context, "outside", outside, source->type, &view->outside);
}

static vxp_status take_snapshot(vxp_context *context, vxp_array source, vxp_texture *texture)
{
    vxp_worker *worker = NULL;
    VXP_TRY(vxp_choose_worker(context, source.memory, source.device, &worker));
    vxp_engine *engine = worker->engine;
    if (engine->memory == VXP_MEMORY_HOST) {
        VXP_TRY(vxp_array_allocate(context, &source, VXP_MEMORY_HOST, &texture->copy));
        return vxp_move(context, &source, &texture->copy);
    }
    VXP_TRY(engine->backend->allocate_texels(engine, &texture->view, &texture->texels));
    texture->view.handle = texture->texels.handle;
    texture->view.device = engine->device;
    VXP_TRY(vxp_bring_packed(context, worker, VXP_SCRATCH_INPUT, &source));
    return engine->backend->write_texels(engine, &texture->view, source.data, &texture->texels);
}

vxp_status vxp_texture_create(vxp_context *context, const vxp_array *source, vxp_edge edge,
                              double outside, vxp_texture **texture)
{
    if (texture != NULL)
        *texture = NULL;
    VXP_TRY(vxp_check_context(context));
    VXP_REQUIRE(context, texture);
    vxp_texture_view view;
    VXP_TRY(vxp_check_source(context, source, 2, edge, outside, &view));
    /* The CPU could hold them, but a program that works there should work on a GPU. */
    if (vxp_type_size(source->type) > sizeof(uint32_t))
        return VXP_FAIL(&context->error, VXP_ERROR_LIMIT,
                        "source has type %s, but a texture's elements have at most 32 bits",
                        vxp_type_name(source->type));
    vxp_texture *made = vxp_allocate_zeroed(&context->error, 1, sizeof *made);
    if (made == NULL)
        return VXP_ERROR_MEMORY;
    made->view = view;
    const vxp_status status = vxp_finish(context, take_snapshot(context, *source, made));
    if (status == VXP_OK)
        *texture = made;
    else
        vxp_texture_destroy(made);
    return status;
}

void vxp_texture_destroy(vxp_texture *texture)
{
    if (texture == NULL)
        return;
    vxp_array_release(&texture->copy);
    if (texture->texels.storage != NULL)
        texture->texels.backend->release_texels(&texture->texels);
    free(texture);
}

vxp_texture_view vxp_texture_view_of(const vxp_texture *texture)
{
    return texture != NULL ? texture->view : (vxp_texture_view){0};
}
