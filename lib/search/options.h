/* The table of a search's options, and what is done for each of them. */
#ifndef VXP_SEARCH_OPTIONS_H
#define VXP_SEARCH_OPTIONS_H

#include "runtime/context.h"

/* The calls that take a search's options, but heed only some. Each option's row must say which. */
typedef enum vxp_option_use {
    VXP_FOR_SEARCH_ONLY = 0,
    VXP_FOR_FIT = 1,      /* vxp_fit() */
    VXP_FOR_SELECTION = 2 /* vxp_select_peaks() */
} vxp_option_use;

/* The given options that have this use, and the defaults of the others. */
vxp_find_options vxp_options_for(vxp_option_use use, const vxp_find_options *given);

/* Checks each option by itself, and makes it neutral on the axes that an item lacks. */
vxp_status vxp_check_options(vxp_context *context, int axes, vxp_find_options *options);

/* Adds checked options to a hash. Of an array, only whether there is one counts. */
uint64_t vxp_hash_options(uint64_t hash, const vxp_find_options *options);

#endif
