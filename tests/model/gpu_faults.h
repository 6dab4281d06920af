/* A GPU that is out of reach, or full. */
#ifndef TESTS_GPU_FAULTS_H
#define TESTS_GPU_FAULTS_H

#include "harness/harness.h"

/* A search of host memory that "auto" gives to a GPU at the first call, if it has one thread. The
 * array looks like noise, but all its bumps tie except two, so the CPU is soon done. */
vxp_array offloaded_input(void);
const vxp_find_options *offloaded_options(void);

/* Leaves the context with one thread, and expects this back end to find those peaks. */
void expect_search_on(vxp_context *context, const char *backend);

/* Whatever needs CUDA says why it cannot run, in these words. "auto" works on the CPU. */
void expect_cuda_unavailable(const char *words);

typedef struct gpu_filler {
    vxp_array arrays[64];
    int count;
} gpu_filler;

/* Takes all but a few MiB of the GPU's memory. */
gpu_filler fill_gpu(vxp_context *context);
void release_gpu_filler(gpu_filler *held);

#endif
