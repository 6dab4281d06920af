/* Moving elements of 1, 2, 4 or 8 bytes, within the processor's cache. vxp_array_copy() will not do
 * here: it needs a context, and reading runs on the threads of the search's. */
#ifndef VXP_IO_ELEMENTS_H
#define VXP_IO_ELEMENTS_H

#include <stddef.h>
#include <stdint.h>

/* Steps count elements. */
typedef struct element_grid {
    char *data;
    int64_t row_step, column_step;
} element_grid;

void copy_elements(element_grid to, element_grid from, int64_t rows, int64_t columns, size_t size);

/* Reverses the bytes of each. */
void swap_elements(void *elements, int64_t count, size_t size);

#endif
