/* Operations on whole arrays, element by element.
 *
 * The arrays of a call have one shape, and any strides and memories; a stride of 0 repeats an
 * input. The destination may overlap an input: the result is as if the inputs were read whole
 * first. Results have the same bits on every back end, whatever the caller's floating-point mode,
 * and every NaN written is the positive quiet one with no payload. */
#ifndef VOXPEAK_OPERATIONS_H
#define VOXPEAK_OPERATIONS_H

#include <voxpeak/array.h>

VXP_BEGIN_DECLS

/* Sets every element. An integer type must hold `value` exactly. Floats narrower than a double get
 * the nearest float32, converted as below. */
VXP_API vxp_status vxp_array_fill(vxp_context *context, double value, const vxp_array *destination);

/* Sets the element with index i to start + i * step, taken in 64 bits. Integer types wrap round,
 * and floats round as for a fill. */
VXP_API vxp_status vxp_array_iota(vxp_context *context, int64_t start, int64_t step,
                                  const vxp_array *destination);

/* Converts any type to VXP_F32, or VXP_F32 to any type, to the nearest value, and to the even one
 * of two as near. Integers saturate and take NaN as 0; floats overflow to infinity. */
VXP_API vxp_status vxp_array_convert(vxp_context *context, const vxp_array *source,
                                     const vxp_array *destination);

/* The rest take VXP_F32 alone. */

/* The magnitude of each element. */
VXP_API vxp_status vxp_array_abs(vxp_context *context, const vxp_array *source,
                                 const vxp_array *destination);

/* source * scale + offset, rounded after each of the two steps. Neither number is NaN. */
VXP_API vxp_status vxp_array_scale(vxp_context *context, const vxp_array *source, float scale,
                                   float offset, const vxp_array *destination);

/* minimum(maximum(source, low), high), for low <= high. */
VXP_API vxp_status vxp_array_clamp(vxp_context *context, const vxp_array *source, float low,
                                   float high, const vxp_array *destination);

/* a + b, a - b and a * b, rounded as IEEE 754 says. */
VXP_API vxp_status vxp_array_add(vxp_context *context, const vxp_array *a, const vxp_array *b,
                                 const vxp_array *destination);
VXP_API vxp_status vxp_array_subtract(vxp_context *context, const vxp_array *a, const vxp_array *b,
                                      const vxp_array *destination);
VXP_API vxp_status vxp_array_multiply(vxp_context *context, const vxp_array *a, const vxp_array *b,
                                      const vxp_array *destination);

/* NaN if either is NaN, and -0 is below +0. */
VXP_API vxp_status vxp_array_minimum(vxp_context *context, const vxp_array *a, const vxp_array *b,
                                     const vxp_array *destination);
VXP_API vxp_status vxp_array_maximum(vxp_context *context, const vxp_array *a, const vxp_array *b,
                                     const vxp_array *destination);

VXP_END_DECLS

#endif
