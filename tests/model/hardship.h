/* A GPU that is out of reach, or full. */
#ifndef TESTS_HARDSHIP_H
#define TESTS_HARDSHIP_H

#include "harness/harness.h"

/* A host array whose default search "auto" gives to a GPU at the first call, if it has one thread.
 * That is for the peaks that noise would have. This has two, so the CPU is done at once. */
vxp_array tempting_input(void);

/* Leaves the context with one thread, and expects this back end to find those peaks. */
void expect_tempting_search(vxp_context *context, const char *backend);

/* Whatever needs CUDA says why it cannot run, in these words. "auto" works on the CPU. */
void expect_cuda_unavailable(const char *words);

typedef struct hoard {
    vxp_array arrays[64];
    int count;
} hoard;

/* Takes all but a few MiB of the GPU's memory. */
hoard fill_gpu(vxp_context *context);
void release_hoard(hoard *held);

#endif
