/* Whole-array operations, an element at a time and in long double. */
#ifndef TESTS_REFERENCE_OPERATION_H
#define TESTS_REFERENCE_OPERATION_H

#include "model/element.h"

typedef enum operation {
    FILL,
    IOTA,
    COPY,
    CONVERT,
    ABS,
    SCALE,
    CLAMP,
    ADD,
    SUBTRACT,
    MULTIPLY,
    MINIMUM,
    MAXIMUM
} operation;

typedef struct call {
    operation what;
    vxp_type to, from;
    int64_t start, step; /* of an iota */
    float first, second; /* the scale and offset, or the limits */
    double value; /* of a fill; not a float, since widening one in the caller's mode can flush it */
} call;

/* The even one of two as near. Integers saturate, and take NaN as 0. */
uint64_t nearest_element(vxp_type type, exact value);

/* What the call writes at `index`, given two packed inputs. */
uint64_t expected_element(const call *job, const vxp_array *inputs, int64_t index);

#endif
