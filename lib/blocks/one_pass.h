/* The search of one item on the CPU, which filters each block once. */
#ifndef VXP_BLOCKS_ONE_PASS_H
#define VXP_BLOCKS_ONE_PASS_H

#include "blocks/pass.h"

/* For a request of which vxp_may_gain_in_place() holds. It may give up, with VXP_OK and the list as
 * it was, where the whole array's driver would be faster. Otherwise it is like vxp_stream(). */
vxp_status vxp_search_in_one_pass(vxp_context *context, const vxp_request *whole, vxp_peaks *peaks,
                                  bool *gave_up);

/* The same through a reader and within the memory limit, for any request. It gives up where the
 * passes of vxp_stream() are needed, and sets *shown to the progress that it has reported. */
vxp_status vxp_read_in_one_pass(vxp_context *context, const vxp_request *whole,
                                const vxp_reader *reader, vxp_peaks *peaks, bool *gave_up,
                                double *shown);

#endif
