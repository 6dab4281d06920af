/* The CUDA driver's own interface, for tests on the CUDA target. Each function returns 0 for
 * success. */
#ifndef TESTS_DRIVER_H
#define TESTS_DRIVER_H

#include <stddef.h>

typedef struct driver {
    int (*start)(unsigned flags);
    int (*get_current)(void **context);
    int (*set_current)(void *context);
    int (*create)(void **context, unsigned flags, int device);
    int (*destroy)(void *context);
    int (*retain_primary)(void **context, int device);
    int (*memory)(size_t *unused, size_t *total);
} driver;

driver open_driver(void);

#endif
