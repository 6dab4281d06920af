/* Checks of callers' schemas and records. `name` is the argument's, for the message. */
#ifndef VXP_TOOLKIT_SCHEMA_H
#define VXP_TOOLKIT_SCHEMA_H

#include "runtime/context.h"

int vxp_field_count(const vxp_schema *schema);

/* The schema, layout and count alone. */
vxp_status vxp_check_records_form(vxp_context *context, const char *name,
                                  const vxp_records *records);

vxp_status vxp_check_records(vxp_context *context, const char *name, const vxp_records *records);

vxp_status vxp_check_same_schema(vxp_context *context, const char *name, const vxp_schema *schema,
                                 const char *model_name, const vxp_schema *model);

/* That `count` things from number `first` on are among the `length` of `name`, such as "a list". */
vxp_status vxp_check_range(vxp_context *context, const char *name, int64_t first, int64_t count,
                           int64_t length);

/* All the bytes of records whose form is checked. */
vxp_array vxp_records_bytes(const vxp_records *records);

#endif
