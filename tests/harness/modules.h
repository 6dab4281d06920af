/* The shared library under test, and the CUDA modules that are built for the tests. */
#ifndef TESTS_MODULES_H
#define TESTS_MODULES_H

#define MODULE "voxpeak-cuda.so"

/* The test is skipped if there is no shared library. */
const char *library_path(void);

/* Contexts that are made from now to the test's end load this module of tests/modules/. Returns the
 * path that they load it by. */
const char *use_module(const char *name);

/* For the harness, when a test ends. */
void forget_module(void);

#endif
