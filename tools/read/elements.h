/* Runs of elements of 1, 2, 4 or 8 bytes. */
#ifndef TOOLS_READ_ELEMENTS_H
#define TOOLS_READ_ELEMENTS_H

#include <stddef.h>
#include <stdint.h>

/* Steps count elements. */
void copy_elements(void *to, int64_t to_step, const void *from, int64_t from_step, int64_t count,
                   size_t size);

/* Reverses the bytes of each. */
void swap_elements(void *elements, int64_t count, size_t size);

#endif
