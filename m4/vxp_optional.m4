dnl VXP_OPTIONAL_LIBRARY(name, NAME, PKG-CONFIG-MODULE, DEBIAN-PACKAGE, PURPOSE)
dnl Used if it is there, required by --with-name, and left out by --without-name.
dnl Sets NAME_CFLAGS, NAME_LIBS, HAVE_NAME for C and Automake, and vxp_have_name for the summary.
dnl If it is left out, its name joins BUILT_WITHOUT, so that tests know what to skip.
AC_DEFUN([VXP_OPTIONAL_LIBRARY], [
AC_ARG_WITH([$1], [AS_HELP_STRING([--without-$1], [build without $5])], [], [with_$1=auto])
vxp_have_$1="no: built without $5"
AS_IF([test "x$with_$1" != xno], [
    PKG_CHECK_MODULES([$2], [$3],
        [vxp_have_$1=yes
         AC_DEFINE([HAVE_$2], [1], [Define to build $5.])],
        [AS_IF([test "x$with_$1" != xauto], [AC_MSG_ERROR(
            [--with-$1 was given, but pkg-config does not find "$3" (Debian's package $4)])])])
])
AS_IF([test "x$vxp_have_$1" != xyes], [BUILT_WITHOUT="$BUILT_WITHOUT $1"])
AC_SUBST([BUILT_WITHOUT])
AM_CONDITIONAL([HAVE_$2], [test "x$vxp_have_$1" = xyes])
])
