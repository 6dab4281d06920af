# One Makefile for the whole tree. Each folder adds its part from its own local.am.
ACLOCAL_AMFLAGS = -I m4
AM_CPPFLAGS = -include config.h -I$(top_srcdir)/include
AM_CFLAGS = $(BASE_CFLAGS)

bin_PROGRAMS =
check_LTLIBRARIES =
check_PROGRAMS =
noinst_LTLIBRARIES =
CLEANFILES =
EXTRA_DIST = quickstart
EXTRA_LTLIBRARIES =
EXTRA_PROGRAMS =
# These start first, so that the others run beside them.
longest_tests =
TESTS = $(longest_tests)

pkgconfig_DATA = voxpeak.pc

# nvcc gets no CFLAGS: it rejects some that distributions set. libtool mangles -Xcompiler, but
# leaves --compiler-options alone. CUDA code is only ever linked as position-independent.
SUFFIXES = .cu
CUDA_COMPILE = $(NVCC) --forward-unknown-to-host-compiler --objdir-as-tempdir $(CUDA_FLAGS) \
	--compiler-options=-fvisibility=hidden -I$(top_builddir) -I$(top_srcdir)/include \
	$(NVCCFLAGS) -MMD -MP -MT $@ -MF $(basename $@).cu.d
cuda_verbose = $(cuda_verbose_@AM_V@)
cuda_verbose_ = $(cuda_verbose_@AM_DEFAULT_V@)
cuda_verbose_0 = @echo "  NVCC    " $@;
cuda_dependencies = $(wildcard */*.cu.d */*/*.cu.d */*/*/*.cu.d)

.cu.lo:
	$(cuda_verbose)$(LIBTOOL) $(AM_V_lt) --tag=CC --tag=disable-static --mode=compile \
		$(CUDA_COMPILE) -I$(top_srcdir)/lib -c -o $@ $<

.cu.o:
	$(cuda_verbose)$(CUDA_COMPILE) -I$(top_srcdir)/tests $(filter -I%,$(CHECK_CFLAGS)) -c -o $@ $<

-include $(cuda_dependencies)
CLEANFILES += $(cuda_dependencies)

include abi/local.am
include include/local.am
include lib/local.am
include lib/os/local.am
include lib/cpu/local.am
include lib/cuda/local.am
include common/local.am
include lib/io/local.am
include lib/io/list/local.am
include tools/local.am
include tools/completion/local.am
include python/local.am
include tests/local.am
include tests/fuzz/local.am
include tests/modules/local.am
include bench/local.am
include examples/local.am
include cmake/local.am
include docs/local.am

# Automake leaves folders, but these are voxpeak's alone.
uninstall-hook:
	for folder in '$(cudaincludedir)' '$(pkgincludedir)' '$(pkglibdir)' '$(cmakedir)' \
		'$(examplesdir)' '$(manualdir)' '$(docdir)'; do \
		rmdir "$(DESTDIR)$$folder" 2>/dev/null || :; \
	done

clean-local: clean-fuzzing clean-manual clean-python
