/* The table of a search's options, and what is done for each of them. */
#ifndef VXP_SEARCH_OPTIONS_H
#define VXP_SEARCH_OPTIONS_H

#include "runtime/context.h"

/* Checks each option by itself, and makes it neutral on the axes that an item lacks. */
vxp_status vxp_check_options(vxp_context *context, int axes, vxp_find_options *options);

/* Adds checked options to a hash. Of an array, only whether there is one counts. */
uint64_t vxp_hash_options(uint64_t hash, const vxp_find_options *options);

#endif
