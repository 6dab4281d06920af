/* The kernel for selecting a median, which is compiled for each instruction set. */
#ifndef VXP_CPU_LIST_MEDIAN_H
#define VXP_CPU_LIST_MEDIAN_H

#include "cpu/engine.h"

/* Writes the keys of the numbers from `low` to `high`, and counts them and those under. */
typedef int64_t vxp_range_copier(const double *numbers, int64_t count, double low, double high,
                                 uint64_t *keys, int64_t *under);

vxp_range_copier VXP_ISA_NAMES(vxp_copy_within);

#endif
