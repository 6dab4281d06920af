/* The calling thread's floating-point mode. */
#ifndef TESTS_FLOAT_MODE_H
#define TESTS_FLOAT_MODE_H

#include <fenv.h>

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

#include "harness/harness.h"

static inline void set_flush_to_zero(bool on)
{
#if defined(__x86_64__)
    const unsigned results_and_operands = 0x8040;
    _mm_setcsr(on ? _mm_getcsr() | results_and_operands : _mm_getcsr() & ~results_and_operands);
#elif defined(__aarch64__)
    const uint64_t flush = UINT64_C(1) << 24;
    uint64_t mode;
    __asm__ volatile("mrs %0, fpcr" : "=r"(mode));
    __asm__ volatile("msr fpcr, %0" : : "r"(on ? mode | flush : mode & ~flush));
#else
    (void)on;
    skip_test("no flush-to-zero mode is known for this processor");
#endif
}

static inline void set_float_mode_here(int rounding, bool flush)
{
    (void)fesetround(rounding);
#if defined(__x86_64__) || defined(__aarch64__)
    set_flush_to_zero(flush);
#else
    (void)flush;
#endif
}

/* In every thread that the library will use. It flushes subnormals only where that is known how. */
static inline void set_float_mode(int rounding, bool flush)
{
#pragma omp parallel
    set_float_mode_here(rounding, flush);
    /* LLVM's OpenMP gives the calling thread its old mode back after a region. */
    set_float_mode_here(rounding, flush);
}

static inline void set_odd_float_mode(bool odd)
{
    set_float_mode(odd ? FE_UPWARD : FE_TONEAREST, odd);
}

#endif
