/* The shared library under test, and the CUDA modules that are built for the tests. */
#ifndef TESTS_MODULES_H
#define TESTS_MODULES_H

#include "mock/gpu.h"

#define MODULE "voxpeak-cuda.so"

/* The test is skipped if there is no shared library. */
const char *library_path(void);

/* Contexts that are made from now to the test's end load this module of tests/modules/. Returns the
 * path that they load it by. */
const char *use_module(const char *name);

/* The same for the mock GPU, whose state is reset. */
mock_state *use_mock(void);

/* For the harness, when a test ends. */
void forget_module(void);

#endif
