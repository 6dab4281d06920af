/* Between the tests and the build of the CUDA module whose allocations they watch. */
#ifndef TESTS_WATCHER_H
#define TESTS_WATCHER_H

#include <stdbool.h>
#include <stddef.h>

/* That module exports one of these as `cuda_watcher`, for the tests to fill in. */
typedef struct watcher {
    bool (*refuses)(const char *function);
    void (*count)(int change);
    void *(*host_calloc)(size_t elements, size_t size);
    void (*host_free)(void *memory);
} watcher;

#endif
