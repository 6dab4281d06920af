/* The chain of a TIFF file's directories. */
#ifndef VXP_IO_CHAIN_H
#define VXP_IO_CHAIN_H

#include "page.h"

/* Describes every directory from the current one on. `pages` is for free(), after a failure too. */
outcome chain_list(TIFF *tiff, byte_source *source, tiff_page **pages, int64_t *count);

#endif
