/* Programs that keep a stack's axes in metadata of their own, which is not read. Their files would
 * pass for plain stacks. */
#ifndef VXP_IO_DIALECT_H
#define VXP_IO_DIALECT_H

#include "page.h"
#include "stack.h"

/* What shows that the pages may be more than planes, such as a program's name; or NULL. `first` is
 * the current directory, and the stack has been described. */
const char *dialect_of(TIFF *tiff, const page_stack *stack, const tiff_page *first);

/* Takes the pixel size from a description by MetaMorph or MetaXpress. */
void dialect_read_spacing(TIFF *tiff, page_stack *stack);

#endif
