/* What other calls share with the whole-array operations. */
#ifndef VXP_TOOLKIT_OPERATIONS_H
#define VXP_TOOLKIT_OPERATIONS_H

#include "runtime/context.h"

/* The bits of the element that a caller means by `value`. `name` is the argument's. */
vxp_status vxp_check_element(vxp_context *context, const char *name, double value, vxp_type type,
                             uint64_t *bits);

#endif
