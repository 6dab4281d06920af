/* The public operations on whole arrays. */
#include "toolkit/operations.h"

#include <voxpeak/operations.h>

#include "os/float_mode.h"
#include "runtime/check.h"
#include "runtime/move.h"
#include "runtime/view.h"

/* The volatile argument and result keep the arithmetic between the changes of mode. */
static bool element_from_double(volatile double value, vxp_type type, volatile uint64_t *bits)
{
    const vxp_format format = vxp_format_of(type);
    if (type == VXP_F64) {
        *bits = isnan(value) ? VXP_DOUBLE_NAN_BITS : vxp_double_to_bits(value);
    } else if (format.mantissa_bits != 0) {
        *bits = vxp_element_from_float(type, (float)value);
    } else {
        const double limit = ldexp(1, 8 * format.size - format.is_signed);
        if (!(value >= (format.is_signed ? -limit : 0) && value < limit && value == floor(value)))
            return false;
        *bits = value < 0 ? (uint64_t)(int64_t)value : (uint64_t)value;
    }
    return true;
}

vxp_status vxp_check_element(vxp_context *context, const char *name, double value, vxp_type type,
                             uint64_t *bits)
{
    const vxp_float_mode callers = vxp_float_mode_enter();
    const bool fits = element_from_double(value, type, bits);
    vxp_float_mode_leave(&callers);
    if (!fits)
        return VXP_REFUSE(context, "%s is %.17g, which %s cannot hold", name, value,
                          vxp_type_name(type));
    *bits &= vxp_low_bits(8 * vxp_format_of(type).size);
    return VXP_OK;
}

/* Whether each element of one lies exactly on that of the other. */
static bool coincide(const vxp_array *a, const vxp_array *b)
{
    for (int axis = 0; axis < a->axes; axis++)
        if (a->shape[axis] > 1 && a->strides[axis] != b->strides[axis])
            return false;
    return a->data == b->data && vxp_type_size(a->type) == vxp_type_size(b->type);
}

/* `arrays` has the destination and then the inputs, all checked. */
static vxp_status map(vxp_context *context, const vxp_mapping *mapping, vxp_array *arrays)
{
    static const vxp_scratch slots[VXP_WALK_OPERANDS] = {VXP_SCRATCH_OUTPUT, VXP_SCRATCH_INPUT,
                                                         VXP_SCRATCH_MASK};
    const vxp_array destination = arrays[0];
    if (vxp_view_count(&destination) == 0)
        return VXP_OK;
    vxp_worker *worker = NULL;
    VXP_TRY(vxp_choose_worker(context, destination.memory, destination.device, &worker));
    const bool direct = vxp_worker_holds(worker, &destination);
    if (!direct)
        VXP_TRY(vxp_scratch_array(worker, slots[0], &destination, &arrays[0]));
    const int count = 1 + vxp_input_count(mapping->operation);
    for (int i = 1; i < count; i++)
        if (!vxp_worker_holds(worker, &arrays[i]) ||
            (!coincide(&arrays[i], &arrays[0]) && vxp_views_overlap(&arrays[i], &arrays[0])))
            VXP_TRY(vxp_move_to_scratch(context, worker, slots[i], &arrays[i]));
    const vxp_array *const operands[VXP_WALK_OPERANDS] = {&arrays[0], &arrays[1], &arrays[2]};
    const vxp_walk walk = mapping->operation == VXP_OPERATION_IOTA
                              ? vxp_walk_of(operands, count)
                              : vxp_walk_in_memory_order(operands, count);
    VXP_TRY(worker->engine->backend->map(worker->engine, mapping, &walk));
    return direct ? VXP_OK : vxp_move(context, &arrays[0], &destination);
}

static vxp_status check_types(vxp_context *context, vxp_operation operation, const char *name,
                              const vxp_array *input, const vxp_array *destination)
{
    const bool converts = operation == VXP_OPERATION_CONVERT;
    const int floats = (input->type == VXP_F32) + (destination->type == VXP_F32);
    if (floats >= (converts ? 1 : 2))
        return VXP_OK;
    return VXP_REFUSE(context, "%s has type %s and destination has type %s, but %s must be float32",
                      name, vxp_type_name(input->type), vxp_type_name(destination->type),
                      converts ? "one" : "both");
}

static vxp_status run(vxp_context *context, vxp_mapping mapping, const vxp_array *a,
                      const vxp_array *b, const vxp_array *destination)
{
    VXP_TRY(vxp_check_context(context));
    VXP_TRY(vxp_check_output(context, "destination", destination));
    vxp_array arrays[VXP_WALK_OPERANDS] = {*destination};
    const int inputs = vxp_input_count(mapping.operation);
    for (int i = 0; i < inputs; i++) {
        const vxp_array *input = i == 0 ? a : b;
        const char *name = (const char *[]){"source", "a", "b"}[inputs - 1 + i];
        VXP_TRY(vxp_check_input(context, name, input));
        VXP_TRY(check_types(context, mapping.operation, name, input, destination));
        VXP_TRY(vxp_check_same_shape(context, "destination", destination, name, input));
        arrays[1 + i] = *input;
    }
    return vxp_finish(context, map(context, &mapping, arrays));
}

vxp_status vxp_array_fill(vxp_context *context, double value, const vxp_array *destination)
{
    VXP_TRY(vxp_check_context(context));
    VXP_TRY(vxp_check_form(context, "destination", destination));
    vxp_mapping mapping = {.operation = VXP_OPERATION_FILL};
    VXP_TRY(vxp_check_element(context, "value", value, destination->type, &mapping.start));
    return run(context, mapping, NULL, NULL, destination);
}

vxp_status vxp_array_iota(vxp_context *context, int64_t start, int64_t step,
                          const vxp_array *destination)
{
    const vxp_mapping mapping = {
        .operation = VXP_OPERATION_IOTA, .start = (uint64_t)start, .step = (uint64_t)step};
    return run(context, mapping, NULL, NULL, destination);
}

vxp_status vxp_array_convert(vxp_context *context, const vxp_array *source,
                             const vxp_array *destination)
{
    return run(context, (vxp_mapping){.operation = VXP_OPERATION_CONVERT}, source, NULL,
               destination);
}

vxp_status vxp_array_abs(vxp_context *context, const vxp_array *source,
                         const vxp_array *destination)
{
    return run(context, (vxp_mapping){.operation = VXP_OPERATION_ABS}, source, NULL, destination);
}

vxp_status vxp_array_scale(vxp_context *context, const vxp_array *source, float scale, float offset,
                           const vxp_array *destination)
{
    VXP_TRY(vxp_check_context(context));
    if (isnan(scale) || isnan(offset))
        return VXP_REFUSE(context, "%s is NaN", isnan(scale) ? "scale" : "offset");
    const vxp_mapping mapping = {
        .operation = VXP_OPERATION_SCALE, .scale = scale, .offset = offset};
    return run(context, mapping, source, NULL, destination);
}

vxp_status vxp_array_clamp(vxp_context *context, const vxp_array *source, float low, float high,
                           const vxp_array *destination)
{
    VXP_TRY(vxp_check_context(context));
    /* Widened, subnormal limits compare rightly in any floating-point mode. */
    const vxp_format format = vxp_format_of(VXP_F32);
    const double wide_low = vxp_widen_float(format, vxp_float_to_bits(low));
    const double wide_high = vxp_widen_float(format, vxp_float_to_bits(high));
    if (!islessequal(wide_low, wide_high))
        return VXP_REFUSE(context, "low is %.9g and high is %.9g, but low must be at most high",
                          wide_low, wide_high);
    const vxp_mapping mapping = {.operation = VXP_OPERATION_CLAMP, .low = low, .high = high};
    return run(context, mapping, source, NULL, destination);
}

vxp_status vxp_array_add(vxp_context *context, const vxp_array *a, const vxp_array *b,
                         const vxp_array *destination)
{
    return run(context, (vxp_mapping){.operation = VXP_OPERATION_ADD}, a, b, destination);
}

vxp_status vxp_array_subtract(vxp_context *context, const vxp_array *a, const vxp_array *b,
                              const vxp_array *destination)
{
    return run(context, (vxp_mapping){.operation = VXP_OPERATION_SUBTRACT}, a, b, destination);
}

vxp_status vxp_array_multiply(vxp_context *context, const vxp_array *a, const vxp_array *b,
                              const vxp_array *destination)
{
    return run(context, (vxp_mapping){.operation = VXP_OPERATION_MULTIPLY}, a, b, destination);
}

vxp_status vxp_array_minimum(vxp_context *context, const vxp_array *a, const vxp_array *b,
                             const vxp_array *destination)
{
    return run(context, (vxp_mapping){.operation = VXP_OPERATION_MINIMUM}, a, b, destination);
}

vxp_status vxp_array_maximum(vxp_context *context, const vxp_array *a, const vxp_array *b,
                             const vxp_array *destination)
{
    return run(context, (vxp_mapping){.operation = VXP_OPERATION_MAXIMUM}, a, b, destination);
}
