/* An array that tifffile has cut into pages whose rows and columns are not its y and x. It does so
 * for axes such as YXZ, and for a last side of 1, 3 or 4, which it takes for colours. */
#ifndef VXP_IO_LOOSE_H
#define VXP_IO_LOOSE_H

#include "page.h"
#include "stack.h"

/* Reads the pages, which are all alike, as one run of elements with the stack's `loose` axes. */
outcome loose_attach(image_reader *reader, TIFF *tiff, const page_stack *stack,
                     const tiff_page *pages);

#endif
