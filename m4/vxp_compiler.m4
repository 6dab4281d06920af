dnl VXP_IF_COMPILES(FLAGS, PROLOGUE, BODY, [IF-YES], [IF-NO])
AC_DEFUN([VXP_IF_COMPILES], [
vxp_saved_CFLAGS=$CFLAGS
CFLAGS="$CFLAGS $1"
AC_MSG_CHECKING([whether $CC takes $1])
AC_COMPILE_IFELSE([AC_LANG_PROGRAM([$2], [$3])], [vxp_compiles=yes], [vxp_compiles=no])
AC_MSG_RESULT([$vxp_compiles])
CFLAGS=$vxp_saved_CFLAGS
AS_IF([test $vxp_compiles = yes], [$4], [$5])
])

dnl The flags that all C code gets. Contraction is off because a fused multiply-add that only
dnl some compilers or processors make would change a result's bits.
AC_DEFUN([VXP_COMPILER], [
AC_ARG_ENABLE([werror],
    [AS_HELP_STRING([--enable-werror], [treat compiler warnings as errors])],
    [], [enable_werror=no])
BASE_CFLAGS="-std=c11 -ffp-contract=off"
VXP_IF_COMPILES([$BASE_CFLAGS], [_Thread_local int local;], [], [],
    [AC_MSG_ERROR([a C11 compiler that takes GCC's flags is needed, such as gcc or clang])])
dnl In strict C for this processor, gcc would do the arithmetic of floats in doubles.
AC_REQUIRE([AC_CANONICAL_HOST])
AS_CASE([$host_cpu], [s390*],
    [VXP_IF_COMPILES([-Werror -fexcess-precision=fast], [], [],
        [BASE_CFLAGS="$BASE_CFLAGS -fexcess-precision=fast"])])
BASE_CFLAGS="$BASE_CFLAGS -Wall -Wextra -Wpedantic -Wshadow -Wstrict-prototypes"
BASE_CFLAGS="$BASE_CFLAGS -Wmissing-prototypes -Wvla"
dnl For Windows, gcc judges formats by a printf older than the one that is linked.
VXP_IF_COMPILES([-Werror=format], [__attribute__((format(printf, 1, 2))) void say(const char *, ...);],
    [say("%zu", sizeof(int));], [], [BASE_CFLAGS="$BASE_CFLAGS -Wno-format"])
dnl clang warns of each SIMD loop that it leaves scalar, as it must for some types of element.
VXP_IF_COMPILES([-Werror -Wpass-failed], [], [], [BASE_CFLAGS="$BASE_CFLAGS -Wno-pass-failed"])
AS_IF([test "x$enable_werror" = xyes], [BASE_CFLAGS="$BASE_CFLAGS -Werror"])
AC_SUBST([BASE_CFLAGS])
])

dnl Apple's clang knows OpenMP, but its driver refuses -fopenmp, since Apple ships no libomp.
AC_DEFUN([VXP_OPENMP_OF_APPLE], [
vxp_saved_CFLAGS=$CFLAGS vxp_saved_LIBS=$LIBS
CFLAGS="$CFLAGS -Wp,-fopenmp" LIBS="-lomp $LIBS"
AC_MSG_CHECKING([for OpenMP with -Wp,-fopenmp and -lomp])
AC_LINK_IFELSE([AC_LANG_PROGRAM([@%:@include <omp.h>], [return omp_get_max_threads() < _OPENMP;])],
    [OPENMP_CFLAGS=-Wp,-fopenmp vxp_openmp_libs=-lomp])
AC_MSG_RESULT([${vxp_openmp_libs:-no}])
CFLAGS=$vxp_saved_CFLAGS LIBS=$vxp_saved_LIBS
])

dnl OPENMP_CFLAGS. Without OpenMP's threads, its SIMD pragmas still apply. The others, and a
dnl count of threads that only they name, are no cause for a warning.
AC_DEFUN([VXP_OPENMP], [
AC_OPENMP
AS_IF([test -z "$OPENMP_CFLAGS" && test "x$enable_openmp" != xno], [VXP_OPENMP_OF_APPLE])
AS_IF([test -n "$OPENMP_CFLAGS"], [vxp_openmp=yes],
    [test "x$enable_openmp" = xyes],
    [AC_MSG_ERROR([--enable-openmp was given, but $CC has no OpenMP (clang needs libomp)])],
    [vxp_openmp="no: the CPU back end has one thread"
     OPENMP_CFLAGS=-fopenmp-simd
     BASE_CFLAGS="$BASE_CFLAGS -Wno-unused -Wno-unused-parameter -Wno-unknown-pragmas"])
])

dnl Kernels are compiled once for each instruction set found here, and chosen at run time.
AC_DEFUN([VXP_INSTRUCTION_SETS], [
vxp_instruction_sets=portable
vxp_have_neon=no
vxp_have_avx2=no
vxp_have_avx512=no
AC_SUBST([AVX2_CFLAGS], ["-mavx2 -mfma -mf16c -mbmi -mbmi2 -mpopcnt"])
AC_SUBST([AVX512_CFLAGS], ["$AVX2_CFLAGS -mavx512f -mavx512bw -mavx512dq -mavx512vl"])
vxp_can_have_avx=no
AS_IF([test "x$host_cpu" = xx86_64], [vxp_can_have_avx=yes])
dnl On Windows, gcc spills wide vectors with aligned moves to a stack that it has not aligned (its
dnl bug 54412). From binutils 2.38 on the assembler can mend that; before, AVX is left out.
AS_IF([test $vxp_system$vxp_can_have_avx = windowsyes], [AC_CHECK_DECL([__clang__], [], [
    VXP_IF_COMPILES([-Wa,-muse-unaligned-vector-move], [], [],
        [BASE_CFLAGS="$BASE_CFLAGS -Wa,-muse-unaligned-vector-move"], [vxp_can_have_avx=no])])])
AS_IF([test $vxp_can_have_avx = yes], [
    VXP_IF_COMPILES([$AVX2_CFLAGS], [@%:@include <immintrin.h>],
        [return _mm256_movemask_epi8(_mm256_setzero_si256());],
        [vxp_have_avx2=yes
         vxp_instruction_sets="$vxp_instruction_sets avx2"
         AC_DEFINE([VXP_HAVE_AVX2], [1], [Define if the AVX2 kernels are built.])])
    VXP_IF_COMPILES([$AVX512_CFLAGS], [@%:@include <immintrin.h>],
        [return (int)_mm512_movepi8_mask(_mm512_setzero_si512());],
        [vxp_have_avx512=yes
         vxp_instruction_sets="$vxp_instruction_sets avx512"
         AC_DEFINE([VXP_HAVE_AVX512], [1], [Define if the AVX-512 kernels are built.])])
])
dnl The kernels take lanes for bytes in the little-endian order, which aarch64_be does not have.
AS_CASE([$host_cpu], [aarch64|arm64], [
    VXP_IF_COMPILES([], [@%:@include <arm_neon.h>], [return vmaxvq_s32(vdupq_n_s32(0));],
        [vxp_have_neon=yes
         vxp_instruction_sets="$vxp_instruction_sets neon"
         AC_DEFINE([VXP_HAVE_NEON], [1], [Define if the NEON kernels are built.])])
])
AM_CONDITIONAL([HAVE_NEON], [test $vxp_have_neon = yes])
AM_CONDITIONAL([HAVE_AVX2], [test $vxp_have_avx2 = yes])
AM_CONDITIONAL([HAVE_AVX512], [test $vxp_have_avx512 = yes])
])
