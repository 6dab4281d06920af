/* Contexts for threads that each work on their own. */
#ifndef VXP_RUNTIME_HELPERS_H
#define VXP_RUNTIME_HELPERS_H

#include "runtime/context.h"

/* Gives the context so many, which share its memory limit and have no error yet. */
static inline vxp_status vxp_open_helpers(vxp_context *context, int count)
{
    vxp_context **place = &context->helper;
    for (int i = 0; i < count; i++, place = &(*place)->next) {
        VXP_TRY(vxp_open_helper(place, &context->error));
        (*place)->memory_limit = vxp_max(context->memory_limit / count, 1);
        (*place)->error.text[0] = '\0';
    }
    return VXP_OK;
}

static inline vxp_context *vxp_helper_of(const vxp_context *context, int thread)
{
    vxp_context *helper = context->helper;
    for (int i = 0; i < thread; i++)
        helper = helper->next;
    return helper;
}

#endif
