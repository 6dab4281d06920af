/* The Gaussian fit's kernel, once for each instruction set. */
#ifndef VXP_CPU_LIST_FIT_H
#define VXP_CPU_LIST_FIT_H

#include "cpu/instruction_sets.h"
#include "shared/fit.h"

/* Fits the peaks from `first` to before `end`. Each is a multiple of the kernel's lanes, or the
 * list's length. `scratch` is aligned, and has the job's layout for every lane. */
typedef void vxp_fit_kernel(const vxp_fitting *job, int64_t first, int64_t end, void *scratch);

vxp_fit_kernel VXP_ISA_NAMES(vxp_fit);

#endif
