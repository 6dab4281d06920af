/* The mock GPU's memory, which the host cannot touch outside the mock's own calls. */
#ifndef TESTS_MOCK_MEMORY_H
#define TESTS_MOCK_MEMORY_H

#include <stdbool.h>
#include <stddef.h>

/* NULL if there is no room. */
void *device_allocate(size_t size);
void device_free(void *data);
bool is_on_device(const void *address);

/* These nest, and any thread may call them. */
void enter_device(void);
void leave_device(void);

#endif
