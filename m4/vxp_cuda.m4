dnl Leaves the CUDA module out for the reason given, or stops if the module was asked for.
AC_DEFUN([VXP_CUDA_MISSING], [
AS_IF([test "x$with_cuda" != xauto], [AC_MSG_ERROR([CUDA was asked for, but $1])])
vxp_cuda="no: $1"
vxp_have_cuda=no
])

AC_DEFUN([VXP_CUDA_FIND_NVCC], [
AS_CASE([$with_cuda],
    [auto | yes], [vxp_cuda_path="${CUDA_HOME:+$CUDA_HOME/bin:}$PATH:/usr/local/cuda/bin:/opt/cuda/bin"
                   vxp_cuda_where="on PATH, or under CUDA_HOME, /usr/local/cuda or /opt/cuda"],
    [vxp_cuda_path=$with_cuda/bin
     vxp_cuda_where="in $with_cuda/bin"])
AC_PATH_PROG([NVCC], [nvcc], [], [$vxp_cuda_path])
AS_IF([test -z "$NVCC"], [VXP_CUDA_MISSING([there is no nvcc $vxp_cuda_where])])
])

dnl For each GPU here, the newest architecture that nvcc knows and the card runs.
AC_DEFUN([VXP_CUDA_NATIVE], [
vxp_cuda_archs=`for vxp_card in \`nvidia-smi --query-gpu=compute_cap --format=csv,noheader 2>/dev/null | tr -d . | grep -x '@<:@0-9@:>@*'\`; do
    printf '%s\n' $vxp_cuda_known | $AWK -v card=$vxp_card '$[]1 <= card' | tail -n 1
done | sort -nu`
])

dnl Machine code for each architecture, and PTX of the newest for cards that come later. Code for
dnl sm_X0 runs on every sm_XY, so the default is the oldest of each generation that nvcc knows.
dnl That also serves "native" with no GPU in sight, as on a login node: given PTX alone, the driver
dnl would compile for many seconds on the first call, or refuse if it is older than nvcc.
AC_DEFUN([VXP_CUDA_ARCHITECTURES], [
vxp_cuda_known=`"$NVCC" --list-gpu-code | sed -n 's/^sm_\(@<:@0-9@:>@*\)$/\1/p' | sort -n`
vxp_cuda_known=`echo $vxp_cuda_known`
AS_CASE([$with_cuda_arch], [auto], [vxp_cuda_archs=], [native], [VXP_CUDA_NATIVE],
    [vxp_cuda_archs=`echo "$with_cuda_arch" | sed 's/sm_//g; s/\.//g' | tr ', ' '\n\n' | sort -nu`])
AS_IF([test -z "$vxp_cuda_archs"],
    [vxp_cuda_archs=`printf '%s\n' $vxp_cuda_known | $AWK '$[]1 >= 60 && !seen@<:@int($[]1 / 10)@:>@++'`])
vxp_cuda_archs=`echo $vxp_cuda_archs`
AS_IF([test -z "$vxp_cuda_archs"], [VXP_CUDA_MISSING([there is no GPU architecture to build for])])
for vxp_arch in $vxp_cuda_archs; do
    AS_CASE([" $vxp_cuda_known "], [*" $vxp_arch "*], [],
        [AC_MSG_ERROR([--with-cuda-arch names "$vxp_arch", but $NVCC builds for: $vxp_cuda_known])])
    CUDA_ARCH_FLAGS="$CUDA_ARCH_FLAGS -gencode=arch=compute_$vxp_arch,code=sm_$vxp_arch"
done
CUDA_ARCH_FLAGS="$CUDA_ARCH_FLAGS -gencode=arch=compute_$vxp_arch,code=compute_$vxp_arch"
])

dnl VXP_CUDA_TRY(WHAT, SOURCE, REASON): builds SOURCE, which defines launch(), into a program.
AC_DEFUN([VXP_CUDA_TRY], [
AC_MSG_CHECKING([whether nvcc builds $1])
cat >conftest.cu <<SOURCE
$2
SOURCE
CUDA_LIBS=`"$NVCC" --dryrun conftest.cu 2>&1 | sed -n 's/^.. LIBRARIES= *//p' | tr -d '"' | tr ' ' '\n' | grep -v 'stubs$'`
CUDA_LIBS=`echo $CUDA_LIBS -lcudart_static -lstdc++ -lm -lrt -ldl -lpthread`
vxp_saved_LIBS=$LIBS
LIBS="conftest-cuda.o $CUDA_LIBS $LIBS"
vxp_cuda_builds=no
AS_IF(["$NVCC" -std=c++17 $NVCCFLAGS -c conftest.cu -o conftest-cuda.o >&AS_MESSAGE_LOG_FD 2>&1],
    [AC_LINK_IFELSE([AC_LANG_PROGRAM([int launch(void);], [return launch();])],
        [vxp_cuda_builds=yes])])
LIBS=$vxp_saved_LIBS
rm -f conftest.cu conftest-cuda.o
AC_MSG_RESULT([$vxp_cuda_builds])
AS_IF([test $vxp_cuda_builds = no], [VXP_CUDA_MISSING([$NVCC $3 (see config.log)])])
])

dnl nvcc can be there and still refuse the host's compiler, or lack its static runtime.
AC_DEFUN([VXP_CUDA_TRY_PROGRAM], [
VXP_CUDA_TRY([a program], [
__global__ void kernel() {}
extern "C" int launch(void) { kernel<<<1, 1>>>(); return cudaGetLastError(); }],
    [cannot build a program])
])

dnl All that the module includes of CUB and Thrust. BlockMergeSort came last, with CUB 1.14. The
dnl others bring in much of the host's C++ library, which an old nvcc may fail to parse.
AC_DEFUN([VXP_CUDA_TRY_CUB], [
VXP_CUDA_TRY([with the parts of CUB that are needed], [
@%:@include <cub/block/block_merge_sort.cuh>
@%:@include <cub/block/block_reduce.cuh>
@%:@include <cub/block/block_scan.cuh>
@%:@include <cub/device/device_radix_sort.cuh>
@%:@include <cub/device/device_scan.cuh>
@%:@include <cub/device/device_select.cuh>
@%:@include <cub/version.cuh>
@%:@include <thrust/iterator/counting_iterator.h>
__global__ void kernel() { (void)sizeof(cub::BlockMergeSort<int, 32, 1>::TempStorage); }
extern "C" int launch(void) { kernel<<<1, 1>>>(); return cudaGetLastError(); }],
    [cannot build with CUB 1.14 or later, which needs CUDA 11.6 or later])
])

dnl Sets NVCC, CUDA_FLAGS, CUDA_LIBS, the conditional HAVE_CUDA, and vxp_cuda for the summary.
AC_DEFUN([VXP_CUDA], [
AC_ARG_VAR([NVCC], [the CUDA compiler])
AC_ARG_VAR([NVCCFLAGS], [more flags for it, such as -ccbin=g++-12])
AC_ARG_WITH([cuda],
    [AS_HELP_STRING([--with-cuda@<:@=DIR@:>@],
        [require the CUDA module, built with the toolkit in DIR (default: build it if there is an nvcc)])
AS_HELP_STRING([--without-cuda], [leave the CUDA module out])],
    [], [with_cuda=])
AC_ARG_WITH([cuda-arch],
    [AS_HELP_STRING([--with-cuda-arch=LIST],
        [GPU architectures, such as 90 or 80,90, or native for this machine's, if it has any; requires CUDA unless --with-cuda=auto is given (default: every generation that nvcc knows)])],
    [], [with_cuda_arch=auto])

AS_IF([test -n "$with_cuda"], [], [test "x$with_cuda_arch" = xauto], [with_cuda=auto], [with_cuda=yes])
vxp_have_cuda=yes
AS_IF([test "x$with_cuda" = xno], [vxp_cuda=no vxp_have_cuda=no],
    [test $vxp_system != linux], [VXP_CUDA_MISSING([the module builds only for Linux, which includes WSL])],
    [test "x$enable_shared" = xno], [VXP_CUDA_MISSING([--disable-shared rules out a module])])
AS_IF([test $vxp_have_cuda = yes], [VXP_CUDA_FIND_NVCC])
AS_IF([test $vxp_have_cuda = yes], [VXP_CUDA_TRY_PROGRAM])
AS_IF([test $vxp_have_cuda = yes], [VXP_CUDA_TRY_CUB])
AS_IF([test $vxp_have_cuda = yes], [VXP_CUDA_ARCHITECTURES])
AS_IF([test $vxp_have_cuda = yes], [
    vxp_cuda="yes: $NVCC, for architectures $vxp_cuda_archs"
    AC_DEFINE([HAVE_CUDA], [1], [Define if the CUDA module is built.])])

dnl As in C, only the fused multiply-adds that the code spells out are made.
CUDA_FLAGS="-std=c++17 -O2 --fmad=false $CUDA_ARCH_FLAGS --compiler-options=-Wall,-Wextra,-ffp-contract=off"
AS_IF([test "x$enable_werror" = xyes], [CUDA_FLAGS="$CUDA_FLAGS --Werror=all-warnings"])
AC_SUBST([CUDA_FLAGS])
AC_SUBST([CUDA_LIBS])
AM_CONDITIONAL([HAVE_CUDA], [test $vxp_have_cuda = yes])
])
