/* The names that users may give to columns. */
#ifndef VXP_SEARCH_COLUMN_NAMES_H
#define VXP_SEARCH_COLUMN_NAMES_H

#include "runtime/context.h"

/* That it is plain text, and none that every list, or a table made from one, may have. */
vxp_status vxp_check_column_name(vxp_context *context, const char *name);

vxp_status vxp_refuse_taken_name(vxp_context *context, const char *name);

#endif
