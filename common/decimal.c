/* The C library takes a microsecond or two to print a number and read it back, which makes writing
 * a list slower than finding it. Those from 10^-4 to 2^32 are done here.
 *
 * Such a number is m / 2^e, with m under 2^53. Times 10^k it has 17 digits before the point, and is
 * m 5^k / 2^s with s = e - k. Floating point gives those digits to within a few units. What is left
 * over is then small in units of 2^-s, so integers that wrap round at 2^64 give it exactly. In the
 * same units, neighbouring doubles are 5^k apart, and text reads back if it is under half of that
 * away. Below a power of two they are closer, but those in this range need at most 15 digits. */
#include "decimal.h"

#include <float.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define DIGITS DBL_DECIMAL_DIG
#define LOWEST_POWER (-4)
#define FRACTION_BITS (DBL_MANT_DIG - 1)

/* From LOWEST_POWER on. Those that are not exact are too high, so they compare as exact ones. */
static const double tens[] = {1e-4, 1e-3, 1e-2, 1e-1, 1e0,  1e1,  1e2,  1e3,  1e4,
                              1e5,  1e6,  1e7,  1e8,  1e9,  1e10, 1e11, 1e12, 1e13,
                              1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20};

static double ten_to(int power)
{
    return tens[power - LOWEST_POWER];
}

static char *put_with_printf(char *text, double number)
{
    for (int digits = DBL_DIG;; digits++) {
        const int length = snprintf(text, NUMBER_ROOM, "%.*g", digits, number);
        if (digits == DIGITS || strtod(text, NULL) == number)
            return text + length;
    }
}

/* whole + rest / unit, with 0 <= rest < unit. */
typedef struct scaled_number {
    int64_t whole, rest, unit;
    int64_t gap; /* between doubles, as `rest` counts */
} scaled_number;

static scaled_number scale(double number, int k)
{
    uint64_t bits = 0;
    memcpy(&bits, &number, sizeof bits);
    const uint64_t one = UINT64_C(1) << FRACTION_BITS, m = one + bits % one;
    const int s = FRACTION_BITS + DBL_MAX_EXP - 1 - (int)(bits / one) - k;
    const int64_t gap = (int64_t)(ten_to(k) / (double)(1 << k));
    /* Low enough to leave a positive rest. */
    const uint64_t guess = (uint64_t)(int64_t)(number * ten_to(k)) - 16;
    const uint64_t rest = m * (uint64_t)gap - (guess << s);
    const int64_t unit = INT64_C(1) << s;
    return (scaled_number){(int64_t)(guess + (rest >> s)), (int64_t)rest & (unit - 1), unit, gap};
}

/* The nearest multiple of `step`, and of two the even one; or 0 if that does not read back. */
static inline int64_t round_to(const scaled_number *number, int64_t step)
{
    const int64_t steps = number->whole / step;
    const int64_t down = number->whole % step * number->unit + number->rest;
    const int64_t up = step * number->unit - down;
    const int rises = up < down + steps % 2;
    return 2 * (rises ? up : down) < number->gap ? (steps + rises) * step : 0;
}

/* Fills `count` places, with zeros in front. */
static inline void put_digits(char *text, uint32_t digits, int count)
{
    for (; count > 0; digits /= 10)
        text[--count] = (char)('0' + digits % 10);
}

/* `power` is that of the first digit. */
static char *put_fraction(char *text, double number, int power)
{
    const scaled_number scaled = scale(number, DIGITS - 1 - power);
    int64_t digits = round_to(&scaled, 100);
    digits = digits != 0 ? digits : round_to(&scaled, 10);
    digits = digits != 0 ? digits : round_to(&scaled, 1);
    const int zeros = power < 0 ? -power : 0, before = power + zeros + 1;
    /* One place too far on, from where those before the point move back. */
    memset(text + 1, '0', -LOWEST_POWER);
    put_digits(text + 1 + zeros, (uint32_t)(digits / 100000000), DIGITS - 8);
    put_digits(text + 1 + zeros + DIGITS - 8, (uint32_t)(digits % 100000000), 8);
    for (int i = 0; i < before; i++)
        text[i] = text[i + 1];
    text[before] = '.';
    char *end = text + 1 + zeros + DIGITS;
    while (end[-1] == '0')
        end--;
    return end;
}

char *put_number(char *text, double number)
{
    const double size = fabs(number);
    if (size != 0 && !(size >= ten_to(LOWEST_POWER) && size <= UINT32_MAX))
        return put_with_printf(text, number);
    if (signbit(number))
        *text++ = '-';
    int power = size < 1 && size > 0 ? LOWEST_POWER : 0;
    while (size >= ten_to(power + 1))
        power++;
    if (size != (uint32_t)size)
        return put_fraction(text, size, power);
    put_digits(text, (uint32_t)size, power + 1);
    return text + power + 1;
}
