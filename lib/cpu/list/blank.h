/* The kernels for blank voxels, which are compiled for each instruction set. */
#ifndef VXP_CPU_LIST_BLANK_H
#define VXP_CPU_LIST_BLANK_H

#include "cpu/engine.h"

/* These go from `first` up to `end`: rows of an item's core, and for the last, indices. */
typedef struct vxp_blank_kernels {
    bool (*screen_rows)(const vxp_padding_survey *job, int64_t item, int64_t first, int64_t end);
    vxp_padding (*survey_rows)(const vxp_padding_survey *job, int64_t item, int64_t first,
                               int64_t end);
    void (*blank_out)(const vxp_blanking *job, int64_t first, int64_t end);
} vxp_blank_kernels;

extern const vxp_blank_kernels VXP_ISA_NAMES(vxp_blank_kernels);

#endif
