AC_PREREQ([2.69])
AC_INIT([voxpeak], [1.1.0])
AC_CONFIG_SRCDIR([include/voxpeak/voxpeak.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([m4])
AC_CONFIG_HEADERS([config.h])
AM_INIT_AUTOMAKE([1.14 foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_PROG_CC
AC_USE_SYSTEM_EXTENSIONS
AC_SYS_LARGEFILE
AM_PROG_AR
LT_INIT([dlopen win32-dll])
PKG_PROG_PKG_CONFIG
PKG_INSTALLDIR
AC_ARG_VAR([CXX], [a C++ compiler, which only the test of the headers uses])
AC_CHECK_TOOLS([CXX], [g++ c++ clang++])

VXP_COMPILER
VXP_OPENMP
VXP_SYSTEM
VXP_INSTRUCTION_SETS
VXP_CUDA

VXP_OPTIONAL_LIBRARY([tiff], [TIFF], [libtiff-4 >= 4.1], [libtiff-dev], [TIFF files])
VXP_OPTIONAL_LIBRARY([expat], [EXPAT], [expat], [libexpat1-dev], [OME-TIFF files])
VXP_OPTIONAL_LIBRARY([zlib], [ZLIB], [zlib >= 1.2.9], [zlib1g-dev], [gzipped and deflated files])
VXP_OPTIONAL_LIBRARY([libdeflate], [LIBDEFLATE], [libdeflate], [libdeflate-dev], [fast checksums of deflated TIFF files])
VXP_OPTIONAL_LIBRARY([zstd], [ZSTD], [libzstd >= 1.4], [libzstd-dev], [chunks in Zstandard, and checksums of such TIFF files])
VXP_OPTIONAL_LIBRARY([png], [PNG], [libpng >= 1.6], [libpng-dev], [PNG files and previews])
VXP_OPTIONAL_LIBRARY([jansson], [JANSSON], [jansson >= 2.11], [libjansson-dev], [Zarr stores])
VXP_OPTIONAL_LIBRARY([blosc], [BLOSC], [blosc >= 1.16], [libblosc-dev], [chunks in Blosc])
VXP_OPTIONAL_LIBRARY([hdf5], [HDF5], [hdf5 >= 1.10.3], [libhdf5-dev], [HDF5 files])
VXP_OPTIONAL_LIBRARY([lzf], [LZF], [liblzf], [liblzf-dev], [HDF5 chunks in LZF])
VXP_OPTIONAL_LIBRARY([lz4], [LZ4], [liblz4], [liblz4-dev], [HDF5 chunks in LZ4])
VXP_OPTIONAL_LIBRARY([cfitsio], [CFITSIO], [cfitsio], [libcfitsio-dev], [FITS files])
VXP_OPTIONAL_NIFTI
dnl The tests' reference keeps 64-bit integers in a long double, which Apple's processors lack.
AC_TYPE_LONG_DOUBLE_WIDER
AS_IF([test $ac_cv_type_long_double_wider = no], [: "${with_check=no}"])
VXP_OPTIONAL_LIBRARY([check], [CHECK], [check >= 0.11], [check], [the test suite])

IO_LIBS="$TIFF_LIBS $EXPAT_LIBS $ZLIB_LIBS $ZSTD_LIBS $LIBDEFLATE_LIBS $PNG_LIBS $JANSSON_LIBS"
AC_SUBST([IO_LIBS], ["$IO_LIBS $BLOSC_LIBS $HDF5_LIBS $LZF_LIBS $LZ4_LIBS $CFITSIO_LIBS $NIFTI_LIBS"])

AC_REQUIRE_AUX_FILE([tap-driver.sh])
AC_CONFIG_FILES([Makefile voxpeak.pc voxpeak-io.pc])
AC_OUTPUT

cat <<SUMMARY

$PACKAGE_STRING is configured:
  prefix            $prefix
  compiler          $CC $CFLAGS
  libraries         shared: $enable_shared, static: $enable_static
  OpenMP            $vxp_openmp
  instruction sets  $vxp_instruction_sets
  CUDA module       $vxp_cuda
  libtiff           $vxp_have_tiff
  Expat             $vxp_have_expat
  zlib              $vxp_have_zlib
  libdeflate        $vxp_have_libdeflate
  libzstd           $vxp_have_zstd
  libpng            $vxp_have_png
  Jansson           $vxp_have_jansson
  c-blosc           $vxp_have_blosc
  libhdf5           $vxp_have_hdf5
  liblzf            $vxp_have_lzf
  liblz4            $vxp_have_lz4
  CFITSIO           $vxp_have_cfitsio
  nifti_clib        $vxp_have_nifti
  Check             $vxp_have_check

SUMMARY
