dnl What lib/os needs to know, and the conditionals WINDOWS and LINUX. Sets SYSTEM_LIBS to what the
dnl library links, and so what a static link must add.
AC_DEFUN([VXP_SYSTEM], [
AC_REQUIRE([AC_CANONICAL_HOST])
AS_CASE([$host_os], [mingw*|windows*], [vxp_system=windows], [linux*], [vxp_system=linux],
    [vxp_system=other])
AM_CONDITIONAL([WINDOWS], [test $vxp_system = windows])
AM_CONDITIONAL([LINUX], [test $vxp_system = linux])

vxp_saved_LIBS=$LIBS
LIBS=$vxp_openmp_libs
AC_SEARCH_LIBS([floor], [m])
AC_SEARCH_LIBS([pthread_create], [pthread], [], [AC_MSG_ERROR([POSIX threads are needed])])
AS_IF([test $vxp_system = windows],
    [dnl The older msvcrt.dll has no locale for a thread, and Python's descriptors are not its own.
     AC_CHECK_DECL([_UCRT], [],
        [AC_MSG_ERROR([$CC must link the Universal C Runtime: see docs/building.md])],
        [@%:@include <stdio.h>])],
    [AC_SEARCH_LIBS([dlopen], [dl], [], [AC_MSG_ERROR([dlopen is needed])])])
dnl musl gives a thread 128 KiB of stack, unless the program or a library asks for more. A kernel
dnl takes half of that, and so does a reader.
AS_CASE([$host_os], [*musl*], [LIBS="$LIBS -Wl,-z,stack-size=2097152"])
AC_SUBST([SYSTEM_LIBS], [$LIBS])
LIBS=$vxp_saved_LIBS

AC_CHECK_HEADERS([linux/magic.h xlocale.h])
AC_CHECK_FUNCS([fork malloc_trim preadv2 secure_getenv])
AC_CHECK_MEMBERS([struct stat.st_mtimespec])
VXP_LINKER
])

dnl VXP_IF_LINKS(FLAGS, IF-YES)
AC_DEFUN([VXP_IF_LINKS], [
vxp_saved_LDFLAGS=$LDFLAGS
LDFLAGS="$LDFLAGS $1"
AC_MSG_CHECKING([whether the linker takes $1])
AC_LINK_IFELSE([AC_LANG_PROGRAM], [vxp_links=yes], [vxp_links=no])
AC_MSG_RESULT([$vxp_links])
LDFLAGS=$vxp_saved_LDFLAGS
AS_IF([test $vxp_links = yes], [$2])
])

dnl Without a version script, the symbols' visibility still keeps the exports to the API. Only ELF
dnl has $ORIGIN: macOS records where a library is installed, and Windows looks beside the program.
AC_DEFUN([VXP_LINKER], [
vxp_have_version_script=no
echo 'TRIAL { global: *; };' >conftest.map
VXP_IF_LINKS([-Wl,--version-script=conftest.map], [vxp_have_version_script=yes])
rm -f conftest.map
AM_CONDITIONAL([HAVE_VERSION_SCRIPT], [test $vxp_have_version_script = yes])
AC_CHECK_DECL([__ELF__])
AM_CONDITIONAL([HAVE_ORIGIN], [test "x$ac_cv_have_decl___ELF__" = xyes])
])
