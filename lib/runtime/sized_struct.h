/* Structs that can grow: each starts with its size, as a uint64_t. */
#ifndef VXP_RUNTIME_SIZED_STRUCT_H
#define VXP_RUNTIME_SIZED_STRUCT_H

#include "shared/error.h"

typedef struct vxp_sized_struct {
    const char *name;        /* of the argument */
    const char *initializer; /* the macro that sets its defaults */
    size_t smallest;         /* its size in its first release */
} vxp_sized_struct;

/* Lays a caller's struct over `whole`, which holds the defaults. `given` may be NULL, or come from
 * an older header. */
vxp_status vxp_read_sized_struct(vxp_error *error, const vxp_sized_struct *kind, const void *given,
                                 void *whole);

#endif
