/* Zeiss LSM files, which are TIFF but for a few liberties. */
#ifndef VXP_IO_LSM_H
#define VXP_IO_LSM_H

#include "directory.h"
#include "stack.h"

/* Takes the axes and the spacing from the record at `offset`, if that is one. */
outcome lsm_describe(page_stack *stack, TIFF *tiff, uint64_t offset);

#endif
