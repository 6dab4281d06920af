/* Searches through a reader and within a memory limit, on the test's context. One that succeeds is
 * compared with the search of the whole array. */
#ifndef TESTS_STREAMED_H
#define TESTS_STREAMED_H

#include "model/pieces.h"

/* `input` and `options` hold the voxels and the mask, even those that `reader` is to supply. */
vxp_status search_streamed(int64_t limit, const vxp_array *input, const vxp_find_options *options,
                           const vxp_reader *reader);

vxp_status read_from(source *from, int64_t limit, const vxp_find_options *options);
vxp_status read_in_parallel(source *from, int64_t limit, const vxp_find_options *options);

/* VXP_U16 or VXP_U64 from 1 to 1000, with a 0 first. The voxels' data is for free(). */
source noise_source(vxp_type type, int64_t nz, int64_t ny, int64_t nx);

vxp_find_options top_ten(void);

#endif
