/* The instruction sets for which the kernels are compiled. */
#ifndef VXP_CPU_INSTRUCTION_SETS_H
#define VXP_CPU_INSTRUCTION_SETS_H

typedef enum vxp_isa {
    VXP_ISA_PORTABLE,
    VXP_ISA_NEON,
    VXP_ISA_AVX2,   /* with FMA, F16C and BMI2 */
    VXP_ISA_AVX512, /* F, BW, DQ and VL */
    VXP_ISA_COUNT
} vxp_isa;

#ifdef VXP_HAVE_NEON
#define VXP_IF_NEON(...) __VA_ARGS__
#else
#define VXP_IF_NEON(...)
#endif
#ifdef VXP_HAVE_AVX2
#define VXP_IF_AVX2(...) __VA_ARGS__
#else
#define VXP_IF_AVX2(...)
#endif
#ifdef VXP_HAVE_AVX512
#define VXP_IF_AVX512(...) __VA_ARGS__
#else
#define VXP_IF_AVX512(...)
#endif

/* X(constant, name, bytes of a vector, kernels) for each instruction set that is built. The name
 * ends those of its kernels. */
/* clang-format off */
#define VXP_EACH_ISA(X, kernels) \
    X(VXP_ISA_PORTABLE, portable, 16, kernels) \
    VXP_IF_NEON(X(VXP_ISA_NEON, neon, 16, kernels)) \
    VXP_IF_AVX2(X(VXP_ISA_AVX2, avx2, 32, kernels)) \
    VXP_IF_AVX512(X(VXP_ISA_AVX512, avx512, 64, kernels))
/* clang-format on */

/* The versions of some kernels, as names to declare and as a table by instruction set. */
#define VXP_ISA_NAMES(kernels) kernels##_portable, kernels##_neon, kernels##_avx2, kernels##_avx512
#define VXP_ISA_ENTRY(isa, name, bytes, kernels) [isa] = &kernels##_##name,
#define VXP_ISA_TABLE(kernels) VXP_EACH_ISA(VXP_ISA_ENTRY, kernels)

#endif
