/* A walk over arrays of one shape, for work that is done element by element. */
#ifndef VXP_SHARED_WALK_H
#define VXP_SHARED_WALK_H

#include "shared/element.h"

#define VXP_WALK_OPERANDS 3

typedef struct vxp_operand {
    char *data; /* not always aligned */
    vxp_type type;
    int64_t strides[VXP_MAX_AXES];
} vxp_operand;

/* Axes that run on in every operand are merged, so arrays with no gaps have one axis. */
typedef struct vxp_walk {
    int axes;
    int64_t shape[VXP_MAX_AXES];
    int64_t count; /* of elements; not 0 */
    int operand_count;
    vxp_operand operands[VXP_WALK_OPERANDS]; /* the output first */
} vxp_walk;

/* Whether it is one run of elements with no gaps, in every operand. */
static inline bool vxp_walk_is_packed(const vxp_walk *walk)
{
    for (int i = 0; i < walk->operand_count; i++)
        if (walk->operands[i].strides[0] != vxp_format_of(walk->operands[i].type).size)
            return false;
    return walk->axes == 1;
}

/* The axis on which the first input has its shortest stride, if that is not the last; or -1. */
static inline int vxp_walk_transposed_axis(const vxp_walk *walk)
{
    const int64_t *strides = walk->operands[1].strides;
    int shortest = walk->axes - 1;
    for (int axis = 0; walk->operand_count > 1 && axis < walk->axes; axis++)
        if (strides[axis] != 0 && vxp_abs(strides[axis]) < vxp_abs(strides[shortest]))
            shortest = axis;
    return shortest != walk->axes - 1 ? shortest : -1;
}

#endif
