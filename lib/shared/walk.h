/* A walk over arrays of one shape, for work that is done element by element. */
#ifndef VXP_SHARED_WALK_H
#define VXP_SHARED_WALK_H

#include <voxpeak/array.h>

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

/* Where the element with this C-order index lies in one operand. */
VXP_INLINE char *vxp_walk_address(const vxp_walk *walk, int operand, int64_t index)
{
    const vxp_operand *array = &walk->operands[operand];
    int64_t offset = 0;
    for (int axis = walk->axes - 1; axis > 0; axis--) {
        offset += index % walk->shape[axis] * array->strides[axis];
        index /= walk->shape[axis];
    }
    return array->data + (offset + index * array->strides[0]);
}

#endif
