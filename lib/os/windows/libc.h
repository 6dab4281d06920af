/* What mingw-w64's C library lacks, or gets wrong. On Windows every file starts with this. */
#ifndef VXP_OS_WINDOWS_LIBC_H
#define VXP_OS_WINDOWS_LIBC_H

#include <limits.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

/* Its own is 260, which the wide calls go past. This counts bytes of UTF-8. */
#undef PATH_MAX
#define PATH_MAX 4096

#define flockfile _lock_file
#define funlockfile _unlock_file

static inline char *os_stpcpy(char *to, const char *from)
{
    const size_t length = strlen(from);
    return (char *)memcpy(to, from, length + 1) + length;
}
#define stpcpy os_stpcpy

static inline char *os_strsep(char **rest, const char *marks)
{
    char *word = *rest;
    *rest = word != NULL ? strpbrk(word, marks) : NULL;
    if (*rest != NULL)
        *(*rest)++ = '\0';
    return word;
}
#define strsep os_strsep

/* POSIX fixes the numbers that it gives. */
static inline double erand48(unsigned short state[3])
{
    const uint64_t before = state[0] | (uint64_t)state[1] << 16 | (uint64_t)state[2] << 32;
    const uint64_t after = (before * UINT64_C(0x5DEECE66D) + 11) % (UINT64_C(1) << 48);
    for (int i = 0; i < 3; i++)
        state[i] = (unsigned short)(after >> 16 * i);
    return (double)after * 0x1p-48;
}

/* Its fmaf() rounds more than once, which would change the bits of filters and fits. Here the
 * product is exact as a double, and an inexact sum is made odd, so that it cannot be taken for a
 * tie between two floats. */
static inline float os_fmaf(float a, float b, float c)
{
#if defined(__FMA__) || defined(__aarch64__)
    return __builtin_fmaf(a, b, c);
#else
    const double product = (double)a * b;
    double sum = product + c;
    const double added = sum - product;
    const double lost = (product - (sum - added)) + (c - added);
    if (lost < 0 || lost > 0) {
        uint64_t bits;
        memcpy(&bits, &sum, sizeof bits);
        bits = (bits - ((lost < 0) != (sum < 0))) | 1;
        memcpy(&sum, &bits, sizeof sum);
    }
    return (float)sum;
#endif
}
#define fmaf os_fmaf

#endif
