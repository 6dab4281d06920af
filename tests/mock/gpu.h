/* A CUDA module whose GPU is the CPU back end. As with a real one, code that reads or writes its
 * memory from the host crashes. It also fails on request. */
#ifndef TESTS_MOCK_GPU_H
#define TESTS_MOCK_GPU_H

#include <voxpeak/base.h>

/* The module exports one of these, as `mock_gpu`. */
typedef struct mock_state {
    vxp_status failure; /* what every step gives once `steps_left` are used up */
    int64_t steps_left;
    int64_t steps, opens; /* so far, failures included */
    int64_t allocations;  /* not yet released */
} mock_state;

#endif
