/* vxp_local_max3() as the plainest of CUDA kernels, written from the public device headers alone.
 * The tests check the tuned kernels against it, and the benchmark has it as a baseline. */
#ifndef EXAMPLES_PLAIN_MAX3_H
#define EXAMPLES_PLAIN_MAX3_H

#include <voxpeak/sample.h>

VXP_BEGIN_DECLS

/* The texture is on the current GPU and has type VXP_U8, VXP_U16 or VXP_F32. `output` is packed
 * device memory, and is complete on return. The window and a block's 4 x 8 x 16 voxels must fit in
 * shared memory. Returns NULL, or a message. */
const char *plain_local_max3(const vxp_texture *texture, vxp_int3 radius, double threshold,
                             void *output);

VXP_END_DECLS

#endif
