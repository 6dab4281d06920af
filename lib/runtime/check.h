/* Checks of callers' arrays and options. `name` is the argument's, for the message. */
#ifndef VXP_RUNTIME_CHECK_H
#define VXP_RUNTIME_CHECK_H

#include "runtime/context.h"

/* The type and shape alone. */
vxp_status vxp_check_form(vxp_context *context, const char *name, const vxp_array *array);

vxp_status vxp_check_input(vxp_context *context, const char *name, const vxp_array *array);

/* As an input, and no two of its elements share memory. */
vxp_status vxp_check_output(vxp_context *context, const char *name, const vxp_array *array);

vxp_status vxp_check_same_shape(vxp_context *context, const char *name, const vxp_array *array,
                                const char *model_name, const vxp_array *model);

/* That the array broadcasts to the model's shape, as in NumPy. */
vxp_status vxp_check_broadcast(vxp_context *context, const char *name, const vxp_array *array,
                               const char *model_name, const vxp_array *model);

/* The same type and shape. */
vxp_status vxp_check_same_form(vxp_context *context, const char *name, const vxp_array *array,
                               const char *model_name, const vxp_array *model);

vxp_status vxp_check_reserved(vxp_context *context, const char *name, const uint64_t reserved[4]);

vxp_status vxp_check_memory_kind(vxp_context *context, const char *name, vxp_memory memory);

#endif
