#include "blocks/scales.h"

#include <stdlib.h>

#include "runtime/check.h"

static void widen(vxp_sides *halo, vxp_sides other)
{
    for (int axis = 0; axis < VXP_REGION_AXES; axis++)
        halo->on[axis] = vxp_max(halo->on[axis], other.on[axis]);
}

static void widen_all(vxp_halos *halos, const vxp_halos *other)
{
    widen(&halos->response, other->response);
    widen(&halos->statistics, other->statistics);
    widen(&halos->all, other->all);
}

/* Blocks are read with the first state's halos, which therefore serve all. */
vxp_status vxp_scales_open(vxp_context *context, const vxp_request *whole, vxp_block_state *first)
{
    VXP_TRY(vxp_state_open(context, whole, first));
    vxp_block_state *last = first->first = first;
    for (int scale = 1; scale < whole->scales.count; scale++) {
        vxp_request own;
        VXP_TRY(vxp_request_for_scale(context, whole, scale, &own));
        last = last->larger = vxp_allocate_zeroed(&context->error, 1, sizeof *last);
        if (last == NULL)
            return VXP_ERROR_MEMORY;
        VXP_TRY(vxp_state_open(context, &own, last));
        last->first = first;
        widen_all(&first->halos, &last->halos);
        widen_all(&first->unpadded_halos, &last->unpadded_halos);
    }
    return VXP_OK;
}

void vxp_scales_close(vxp_block_state *first)
{
    for (vxp_block_state *state = first, *next = NULL; state != NULL; state = next) {
        next = state->larger;
        vxp_state_close(state);
        if (state != first)
            free(state);
    }
}

/* `relative` counts from the extremes of all scales together. */
vxp_status vxp_scales_settle(vxp_block_state *first, int64_t first_item, int64_t items)
{
    VXP_EACH_SCALE (state, first->larger)
        for (int64_t item = first_item; item < first_item + items; item++)
            vxp_state_add_extremes(first, item, state->extremes[item]);
    VXP_EACH_SCALE (state, first) {
        for (int64_t item = first_item; item < first_item + items; item++)
            state->extremes[item] = first->extremes[item];
        VXP_TRY(vxp_state_settle(state, first_item, items));
    }
    return VXP_OK;
}

/* The bytes of several scales are those of each in turn, after a word that gives their size. */

static vxp_bytes_tag tag_for(const vxp_block_state *state, vxp_bytes_tag tag)
{
    tag.search += (uint64_t)state->whole.scales.number;
    return tag;
}

static vxp_status join_bytes(vxp_error *error, const vxp_bytes *parts, int count, vxp_bytes *bytes)
{
    size_t size = 0;
    for (int part = 0; part < count; part++)
        size += VXP_WORD + parts[part].size;
    uint8_t *at = vxp_allocate_zeroed(error, (int64_t)size, 1);
    if (at == NULL)
        return VXP_ERROR_MEMORY;
    *bytes = (vxp_bytes){at, size};
    for (int part = 0; part < count; part++) {
        vxp_put_word(&at, parts[part].size);
        at = (uint8_t *)memcpy(at, parts[part].data, parts[part].size) + parts[part].size;
    }
    return VXP_OK;
}

vxp_status vxp_scales_write(vxp_block_state *first, const vxp_bytes_tag *tag, vxp_bytes *bytes)
{
    if (first->larger == NULL)
        return vxp_write_bytes(first, tag, bytes);
    vxp_bytes parts[VXP_MAX_SCALES] = {{0}};
    vxp_status status = VXP_OK;
    int count = 0;
    for (vxp_block_state *state = first; status == VXP_OK && state != NULL; state = state->larger) {
        const vxp_bytes_tag own = tag_for(state, *tag);
        status = vxp_write_bytes(state, &own, &parts[count++]);
    }
    if (status == VXP_OK)
        status = join_bytes(&first->context->error, parts, count, bytes);
    for (int part = 0; part < count; part++)
        free(parts[part].data);
    return status;
}

static vxp_status refuse_bytes(vxp_context *context, const char *name)
{
    return VXP_REFUSE(context, "the bytes of %s are damaged, or from a search with other options",
                      name);
}

vxp_status vxp_scales_read(vxp_block_state *first, const char *name, const vxp_bytes *bytes,
                           vxp_bytes_tag *tag)
{
    if (first->larger == NULL)
        return vxp_read_bytes(first, name, bytes, tag);
    const vxp_bytes_tag before = *tag;
    const uint8_t *at = bytes->data;
    size_t left = at != NULL ? bytes->size : 0;
    VXP_EACH_SCALE (state, first) {
        if (left < VXP_WORD)
            return refuse_bytes(first->context, name);
        const uint64_t size = vxp_take_word(&at);
        if (size > left - VXP_WORD)
            return refuse_bytes(first->context, name);
        vxp_bytes_tag own = tag_for(state, before);
        VXP_TRY(vxp_read_bytes(state, name, &(vxp_bytes){(void *)at, size}, &own));
        if (state == first)
            *tag = own;
        if (own.content != tag->content || own.coverage.hash != tag->coverage.hash)
            return refuse_bytes(first->context, name);
        at += size;
        left -= VXP_WORD + size;
    }
    return left == 0 ? VXP_OK : refuse_bytes(first->context, name);
}
