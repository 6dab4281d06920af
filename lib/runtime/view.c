#include "runtime/view.h"

#include "shared/element.h"

size_t vxp_type_size(vxp_type type)
{
    return (size_t)vxp_format_of(type).size;
}

const char *vxp_type_name(vxp_type type)
{
    static const char *const names[] = {
        [VXP_U8] = "uint8",    [VXP_I8] = "int8",       [VXP_U16] = "uint16",
        [VXP_I16] = "int16",   [VXP_U32] = "uint32",    [VXP_I32] = "int32",
        [VXP_U64] = "uint64",  [VXP_I64] = "int64",     [VXP_F16] = "float16",
        [VXP_F32] = "float32", [VXP_BF16] = "bfloat16", [VXP_F64] = "float64"};
    return vxp_type_size(type) != 0 ? names[type] : NULL;
}

/* Sets strides for C order with no gaps. A size that overflows wraps, for a check to refuse. */
static void pack(vxp_array *array)
{
    uint64_t stride = vxp_type_size(array->type);
    for (int axis = array->axes - 1; axis >= 0; axis--) {
        array->strides[axis] = (int64_t)stride;
        stride *= (uint64_t)array->shape[axis];
    }
}

vxp_array vxp_array_nd(const void *data, vxp_type type, int axes, const int64_t *shape)
{
    vxp_array array = {.data = (void *)data, .type = type, .axes = shape != NULL ? axes : 0};
    if (array.axes >= 1 && array.axes <= VXP_MAX_AXES) {
        memcpy(array.shape, shape, (size_t)axes * sizeof *shape);
        pack(&array);
    }
    return array;
}

vxp_array vxp_array_1d(const void *data, vxp_type type, int64_t nx)
{
    return vxp_array_nd(data, type, 1, &nx);
}

vxp_array vxp_array_2d(const void *data, vxp_type type, int64_t ny, int64_t nx)
{
    return vxp_array_nd(data, type, 2, (const int64_t[]){ny, nx});
}

vxp_array vxp_array_3d(const void *data, vxp_type type, int64_t nz, int64_t ny, int64_t nx)
{
    return vxp_array_nd(data, type, 3, (const int64_t[]){nz, ny, nx});
}

int64_t vxp_view_count(const vxp_array *array)
{
    int64_t count = 1;
    for (int axis = 0; axis < array->axes; axis++)
        count *= array->shape[axis];
    return count;
}

vxp_int3 vxp_last_sides(const vxp_array *array, int axes)
{
    return vxp_last_axes(array->shape + array->axes, axes, 1);
}

bool vxp_view_is_packed(const vxp_array *array)
{
    vxp_array packed = *array;
    pack(&packed);
    for (int axis = 0; axis < array->axes; axis++)
        if (array->shape[axis] > 1 && array->strides[axis] != packed.strides[axis])
            return false;
    return true;
}

bool vxp_view_is_aligned(const vxp_array *array)
{
    uint64_t offsets = (uintptr_t)array->data;
    for (int axis = 0; axis < array->axes; axis++)
        if (array->shape[axis] > 1)
            offsets |= (uint64_t)array->strides[axis];
    return (offsets & (vxp_type_size(array->type) - 1)) == 0;
}

bool vxp_views_have_one_shape(const vxp_array *a, const vxp_array *b)
{
    return a->axes == b->axes &&
           memcmp(a->shape, b->shape, (size_t)a->axes * sizeof *a->shape) == 0;
}

bool vxp_views_have_one_home(const vxp_array *a, const vxp_array *b)
{
    if (a->memory == VXP_MEMORY_DEVICE)
        return b->memory == VXP_MEMORY_DEVICE && a->device == b->device;
    return b->memory != VXP_MEMORY_DEVICE;
}

vxp_extent vxp_view_extent(const vxp_array *array)
{
    vxp_extent extent = {0, (int64_t)vxp_type_size(array->type) - 1};
    for (int axis = 0; axis < array->axes; axis++) {
        const int64_t reach = (array->shape[axis] - 1) * array->strides[axis];
        extent.first += vxp_min(reach, 0);
        extent.last += vxp_max(reach, 0);
    }
    return extent;
}

/* Whether `axis` carries on from where the walk's last axis so far leaves off, in every array. */
static bool continues_walk(const vxp_walk *walk, const vxp_array *const *arrays, int axis)
{
    if (walk->axes == 0)
        return false;
    for (int i = 0; i < walk->operand_count; i++)
        if (walk->operands[i].strides[walk->axes - 1] !=
            arrays[i]->strides[axis] * arrays[i]->shape[axis])
            return false;
    return true;
}

vxp_walk vxp_walk_of(const vxp_array *const *arrays, int count)
{
    vxp_walk walk = {.shape = {1}, .count = vxp_view_count(arrays[0]), .operand_count = count};
    for (int i = 0; i < count; i++)
        walk.operands[i] = (vxp_operand){
            arrays[i]->data, arrays[i]->type, {(int64_t)vxp_type_size(arrays[i]->type)}};
    for (int axis = 0; axis < arrays[0]->axes; axis++) {
        if (arrays[0]->shape[axis] == 1)
            continue;
        if (!continues_walk(&walk, arrays, axis))
            walk.shape[walk.axes++] = 1;
        walk.shape[walk.axes - 1] *= arrays[0]->shape[axis];
        for (int i = 0; i < count; i++)
            walk.operands[i].strides[walk.axes - 1] = arrays[i]->strides[axis];
    }
    walk.axes = (int)vxp_max(walk.axes, 1);
    return walk;
}

/* Where an axis comes among those of `model`, when they are sorted by falling stride. */
static int rank_by_stride(const vxp_array *model, const int64_t *steps, int axis)
{
    int rank = 0;
    for (int other = 0; other < model->axes; other++)
        rank += steps[other] > steps[axis] || (steps[other] == steps[axis] && other < axis);
    return rank;
}

vxp_walk vxp_walk_in_memory_order(const vxp_array *const *arrays, int count)
{
    const vxp_array *model = arrays[0];
    int64_t steps[VXP_MAX_AXES] = {0};
    for (int axis = 0; axis < model->axes; axis++)
        steps[axis] = model->shape[axis] > 1 ? vxp_abs(model->strides[axis]) : 0;
    vxp_array sorted[VXP_WALK_OPERANDS] = {*model};
    for (int i = 0; i < count; i++) {
        sorted[i] = *arrays[i];
        for (int axis = 0; axis < model->axes; axis++) {
            const int rank = rank_by_stride(model, steps, axis);
            const int64_t stride = arrays[i]->strides[axis];
            const bool backwards = steps[axis] != 0 && model->strides[axis] < 0;
            sorted[i].shape[rank] = model->shape[axis];
            sorted[i].strides[rank] = backwards ? -stride : stride;
            if (backwards)
                sorted[i].data = (char *)sorted[i].data + (model->shape[axis] - 1) * stride;
        }
    }
    return vxp_walk_of((const vxp_array *[]){&sorted[0], &sorted[1], &sorted[2]}, count);
}
