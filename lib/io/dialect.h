/* Programs that keep a stack's axes in metadata of their own. Their files would pass for plain
 * stacks. */
#ifndef VXP_IO_DIALECT_H
#define VXP_IO_DIALECT_H

#include "directory.h"
#include "page.h"
#include "stack.h"

/* What shows that the pages may be more than planes, such as a program's name; or NULL. `first` is
 * the current directory, and the stack has been described. */
const char *dialect_of(TIFF *tiff, const page_stack *stack, const tiff_page *first);

/* Reads the metadata of those that voxpeak knows, for the spacing and, unless axes were given, to
 * settle the stack. Where that is in doubt, the stack's axes are left as they are. */
outcome dialect_describe(TIFF *tiff, page_stack *stack);

outcome stk_describe(page_stack *stack, TIFF *tiff, const directory_facts *facts);
outcome metaseries_describe(page_stack *stack, TIFF *tiff);

/* Whichever of the two texts has ScanImage's settings, or NULL. */
const char *scanimage_settings(const char *software, const char *description);
outcome scanimage_describe(page_stack *stack, const char *settings, const char *description);

#endif
