#include "model/reference_operation.h"

#include <math.h>

uint64_t nearest_element(vxp_type type, exact value)
{
    const uint64_t sign = UINT64_C(1) << (8 * vxp_type_size(type) - 1);
    const uint64_t infinity = element_of_rank(type, highest_rank(type));
    if (isnan(value))
        return is_float_type(type) ? (infinity | infinity >> 1) : 0;
    const bool negative = is_float_type(type) && signbit(value);
    value = negative ? -value : value;
    const uint64_t rank = rank_of_value(type, value);
    uint64_t bits = element_of_rank(type, rank);
    const exact below = element_value(type, bits);
    if (below < value && rank < highest_rank(type)) {
        const uint64_t next = element_of_rank(type, rank + 1);
        const exact gap = isinf(element_value(type, next))
                              ? below - element_value(type, element_of_rank(type, rank - 1))
                              : element_value(type, next) - below;
        if (value - below > gap / 2 || (value - below == gap / 2 && next % 2 == 0))
            bits = next;
    }
    return negative ? bits | sign : bits;
}

static exact rounded(exact value)
{
    return (float)value;
}

static exact extreme(exact a, exact b, bool lowest)
{
    if (isnan(a) || isnan(b))
        return NAN;
    const bool a_is_lower = a == b ? signbit(a) != 0 : a < b;
    return a_is_lower == lowest ? a : b;
}

static exact expected_value(const call *job, exact a, exact b)
{
    const exact results[] = {[FILL] = job->value,
                             [CONVERT] = a,
                             [ABS] = fabsl(a),
                             [SCALE] = rounded(a * job->first) + job->second,
                             [CLAMP] = extreme(extreme(a, job->first, false), job->second, true),
                             [ADD] = a + b,
                             [SUBTRACT] = a - b,
                             [MULTIPLY] = a * b,
                             [MINIMUM] = extreme(a, b, true),
                             [MAXIMUM] = extreme(a, b, false)};
    return results[job->what];
}

uint64_t expected_element(const call *job, const vxp_array *inputs, int64_t index)
{
    const uint64_t number = (uint64_t)job->start + (uint64_t)index * (uint64_t)job->step;
    if (job->what == COPY)
        return get_element(&inputs[0], index);
    if (job->what != IOTA)
        return nearest_element(job->to, expected_value(job, get_value(&inputs[0], index),
                                                       get_value(&inputs[1], index)));
    if (!is_float_type(job->to))
        return number;
    return nearest_element(job->to,
                           job->to == VXP_F64 ? (int64_t)number : rounded((int64_t)number));
}
