dnl VXP_OPTIONAL_LIBRARY(name, NAME, PKG-CONFIG-MODULE, DEBIAN-PACKAGE, PURPOSE)
dnl Used if it is there, required by --with-name, and left out by --without-name.
dnl Sets NAME_CFLAGS, NAME_LIBS, HAVE_NAME for C and Automake, and vxp_have_name for the summary.
dnl If it is left out, its name joins BUILT_WITHOUT, so that tests know what to skip.
AC_DEFUN([VXP_OPTIONAL_LIBRARY], [VXP_OPTIONAL([$1], [$2],
    [PKG_CHECK_MODULES([$2], [$3], [vxp_have_$1=yes], [:])], [pkg-config does not find "$3"], [$4], [$5])])

dnl The same for nifti_clib, which has no file for pkg-config.
AC_DEFUN([VXP_OPTIONAL_NIFTI], [
AC_ARG_VAR([NIFTI_CFLAGS], [C compiler flags for nifti_clib])
AC_ARG_VAR([NIFTI_LIBS], [linker flags for nifti_clib])
VXP_OPTIONAL([nifti], [NIFTI], [
    : "${NIFTI_CFLAGS=-isystem /usr/include/nifti}" "${NIFTI_LIBS=-lnifti2 -lznz}"
    vxp_saved_CPPFLAGS=$CPPFLAGS vxp_saved_LIBS=$LIBS
    CPPFLAGS="$CPPFLAGS $NIFTI_CFLAGS" LIBS="$NIFTI_LIBS $LIBS"
    AC_MSG_CHECKING([for nifti_clib])
    AC_LINK_IFELSE([AC_LANG_PROGRAM([[#include <nifti2_io.h>]], [[nifti_header_version(0, 0);]])],
        [vxp_have_nifti=yes], [NIFTI_CFLAGS= NIFTI_LIBS=])
    AC_MSG_RESULT([$vxp_have_nifti])
    CPPFLAGS=$vxp_saved_CPPFLAGS LIBS=$vxp_saved_LIBS
], [NIFTI_CFLAGS and NIFTI_LIBS do not find it], [libnifti2-dev, with libniftiio-dev], [NIfTI files])])

dnl VXP_OPTIONAL(name, NAME, TEST, WHY-NOT, DEBIAN-PACKAGE, PURPOSE), where TEST sets vxp_have_name.
AC_DEFUN([VXP_OPTIONAL], [
AC_ARG_WITH([$1], [AS_HELP_STRING([--without-$1], [build without $6])], [], [with_$1=auto])
vxp_have_$1="no: built without $6"
AS_IF([test "x$with_$1" != xno], [$3])
AS_IF([test "x$vxp_have_$1" = xyes], [AC_DEFINE([HAVE_$2], [1], [Define to build $6.])],
    [test "x$with_$1" != xauto && test "x$with_$1" != xno],
    [AC_MSG_ERROR([--with-$1 was given, but $4 (Debian's package $5)])],
    [BUILT_WITHOUT="$BUILT_WITHOUT $1"])
AC_SUBST([BUILT_WITHOUT])
AM_CONDITIONAL([HAVE_$2], [test "x$vxp_have_$1" = xyes])
])
