/* What the tests need that differs between systems, from posix.c or windows.c. Those also have
 * allocate_at_edge(), start_child() and child_succeeded(). */
#ifndef TESTS_SYSTEM_H
#define TESTS_SYSTEM_H

#include <stdbool.h>
#include <stddef.h>

/* Sets an environment variable, or unsets it for NULL. */
void put_variable(const char *name, const char *value);

/* Whether a shell's pattern fits a name, or its part before a slash. */
bool fits_pattern(const char *pattern, const char *name);

/* Zeros that a forked child writes to as well, or NULL. */
void *map_shared_zeros(size_t size);

/* Zeros whose pages take no memory until they are written, or NULL. */
void *map_zeros(size_t size);
void unmap_zeros(void *zeros, size_t size);

/* The test fails if there is none. */
void *function_of_cuda_driver(const char *name);

#endif
