/* exp and log with the same bits on host and device.
 *
 * The last bit of libm's differs between systems, and from CUDA's. That of addition, multiplication
 * and division does not, so these use nothing else. Each is within 2 units in the last place of the
 * C library's. On the CPU they need the mode of os/float_mode.h. */
#ifndef VXP_SHARED_ELEMENTARY_H
#define VXP_SHARED_ELEMENTARY_H

#include "shared/convert.h"

/* ln 2 in two parts. The first has 32 bits, so its product with an exponent is exact. */
#define VXP_LN2_HIGH 0x1.62e42feep-1
#define VXP_LN2_LOW 0x1.a39ef35793c76p-33

/* One instruction each, where fmax() and fmin() are calls. Beside a NaN, they give `b`. */
VXP_INLINE double vxp_higher(double a, double b)
{
    return a > b ? a : b;
}

VXP_INLINE double vxp_lower(double a, double b)
{
    return a < b ? a : b;
}

/* Horner's rule, with the highest power's coefficient first. */
VXP_INLINE double vxp_polynomial(const double *coefficients, size_t bytes, double x)
{
    double sum = coefficients[0];
    for (size_t i = 1; i < bytes / sizeof(double); i++)
        sum = sum * x + coefficients[i];
    return sum;
}

/* For exponents from -1022 to 1023. */
VXP_INLINE double vxp_power_of_two(int exponent)
{
    return vxp_double_from_bits((uint64_t)(exponent + 1023) << 52);
}

/* e^x = 2^k e^r, where r is within ln 2 / 2 of 0 and so has a short Taylor series. */
VXP_INLINE double vxp_exp(double x)
{
    const double series[] = {1 / 6227020800.0, 1 / 479001600.0, 1 / 39916800.0, 1 / 3628800.0,
                             1 / 362880.0,     1 / 40320.0,     1 / 5040.0,     1 / 720.0,
                             1 / 120.0,        1 / 24.0,        1 / 6.0,        1 / 2.0};
    if (x != x)
        return vxp_double_from_bits(VXP_DOUBLE_NAN_BITS);
    x = x < -750 ? -750 : x > 710 ? 710 : x; /* which give 0 and infinity */
    const int k = (int)(x * 1.4426950408889634 + (x < 0 ? -0.5 : 0.5));
    const double r = (x - k * VXP_LN2_HIGH) - k * VXP_LN2_LOW;
    const double power = 1 + (r + r * r * vxp_polynomial(series, sizeof series, r));
    /* In two halves, since 2^k itself may be out of range. */
    return power * vxp_power_of_two(k / 2) * vxp_power_of_two(k - k / 2);
}

/* ln x = k ln 2 + ln (1 + f), with 1 + f between the roots of 1/2 and 2. The second term is
 * 2 artanh s for s = f / (2 + f), whose series starts with 2 s = f - s f. */
VXP_INLINE double vxp_log(double x)
{
    const double series[] = {2 / 21.0, 2 / 19.0, 2 / 17.0, 2 / 15.0, 2 / 13.0,
                             2 / 11.0, 2 / 9.0,  2 / 7.0,  2 / 5.0,  2 / 3.0};
    if (!(x >= 0))
        return vxp_double_from_bits(VXP_DOUBLE_NAN_BITS);
    if (x == 0 || x == (double)INFINITY)
        return x == 0 ? -(double)INFINITY : x;
    const int boost = x < 0x1p-1022 ? 54 : 0; /* for subnormal numbers */
    const uint64_t bits = vxp_double_to_bits(x * vxp_power_of_two(boost));
    const double mantissa = vxp_double_from_bits((bits & vxp_low_bits(52)) | UINT64_C(1023) << 52);
    const bool is_halved = mantissa > 1.4142135623730951;
    const int k = (int)(bits >> 52) - 1023 - boost + is_halved;
    const double f = (is_halved ? mantissa / 2 : mantissa) - 1;
    const double s = f / (2 + f);
    const double rest = s * (f - s * s * vxp_polynomial(series, sizeof series, s * s));
    return k * VXP_LN2_HIGH + (f - (rest - k * VXP_LN2_LOW));
}

#endif
