/* Numbers that several threads change at once, on host and device. Nothing is ordered by these:
 * what one thread wrote elsewhere is seen by others only after the loop or the kernel has ended. */
#ifndef VXP_SHARED_ATOMIC_H
#define VXP_SHARED_ATOMIC_H

#include <voxpeak/base.h>

/* For a word or a byte of any type. */
#ifdef __CUDA_ARCH__
#define VXP_LOAD(type, address) (*(const volatile type *)(address))
#define VXP_STORE(type, address, value) ((void)(*(volatile type *)(address) = (type)(value)))
#else
#define VXP_LOAD(type, address) __atomic_load_n(address, __ATOMIC_RELAXED)
#define VXP_STORE(type, address, value) __atomic_store_n(address, (type)(value), __ATOMIC_RELAXED)
#endif

/* Each of these returns what the number was. The exchanges act only if that is `expected`. */
#ifdef __CUDA_ARCH__
#define VXP_DEFINE_ATOMICS(bits, word)                                                             \
    VXP_INLINE int##bits##_t vxp_atomic_add##bits(int##bits##_t *number, int##bits##_t term)       \
    {                                                                                              \
        return (int##bits##_t)atomicAdd((word *)number, (word)term);                               \
    }                                                                                              \
    VXP_INLINE int##bits##_t vxp_compare_and_swap##bits(                                           \
        int##bits##_t *number, int##bits##_t expected, int##bits##_t wanted)                       \
    {                                                                                              \
        return (int##bits##_t)atomicCAS((word *)number, (word)expected, (word)wanted);             \
    }
#else
#define VXP_DEFINE_ATOMICS(bits, word)                                                             \
    VXP_INLINE int##bits##_t vxp_atomic_add##bits(int##bits##_t *number, int##bits##_t term)       \
    {                                                                                              \
        return __atomic_fetch_add(number, term, __ATOMIC_RELAXED);                                 \
    }                                                                                              \
    VXP_INLINE int##bits##_t vxp_compare_and_swap##bits(                                           \
        int##bits##_t *number, int##bits##_t expected, int##bits##_t wanted)                       \
    {                                                                                              \
        (void)__atomic_compare_exchange_n(number, &expected, wanted, false, __ATOMIC_RELAXED,      \
                                          __ATOMIC_RELAXED);                                       \
        return expected;                                                                           \
    }
#endif
/* NOLINTBEGIN(readability-non-const-parameter): the built-in functions write through it */
VXP_DEFINE_ATOMICS(32, unsigned)
VXP_DEFINE_ATOMICS(64, unsigned long long)
/* NOLINTEND(readability-non-const-parameter) */
#undef VXP_DEFINE_ATOMICS

/* These keep the higher or the lower of a number and a value. Most calls then only read. */
/* NOLINTBEGIN(bugprone-macro-parentheses): it takes a type and an operator */
#ifdef __CUDA_ARCH__
#define VXP_DEFINE_EXTREME(name, type, beats, function, word)                                      \
    VXP_INLINE void name(type *number, type value)                                                 \
    {                                                                                              \
        if (value beats VXP_LOAD(type, number))                                                    \
            function((word *)number, (word)value);                                                 \
    }
#else
#define VXP_DEFINE_EXTREME(name, type, beats, function, word)                                      \
    VXP_INLINE void name(type *number, type value)                                                 \
    {                                                                                              \
        type seen = VXP_LOAD(type, number);                                                        \
        while (value beats seen &&                                                                 \
               !__atomic_compare_exchange_n(number, &seen, value, true, __ATOMIC_RELAXED,          \
                                            __ATOMIC_RELAXED))                                     \
            continue;                                                                              \
    }
#endif
/* NOLINTEND(bugprone-macro-parentheses) */
/* NOLINTBEGIN(readability-non-const-parameter): the built-in functions write through it */
VXP_DEFINE_EXTREME(vxp_atomic_raise, uint64_t, >, atomicMax, unsigned long long)
VXP_DEFINE_EXTREME(vxp_atomic_raise_signed, int64_t, >, atomicMax, long long)
VXP_DEFINE_EXTREME(vxp_atomic_lower, uint64_t, <, atomicMin, unsigned long long)
VXP_DEFINE_EXTREME(vxp_atomic_lower32, int32_t, <, atomicMin, int)

VXP_INLINE void vxp_atomic_or(uint64_t *word, uint64_t bits)
{
#ifdef __CUDA_ARCH__
    atomicOr((unsigned long long *)word, (unsigned long long)bits);
#else
    (void)__atomic_fetch_or(word, bits, __ATOMIC_RELAXED);
#endif
}
/* NOLINTEND(readability-non-const-parameter) */
#undef VXP_DEFINE_EXTREME

#endif
