/* Blobs in blocks. Each scale has a state of its own, which is that of an ordinary search, and a
 * block visits them all in turn. These functions take the first of the states. */
#ifndef VXP_BLOCKS_SCALES_H
#define VXP_BLOCKS_SCALES_H

#include "blocks/bytes.h"

/* Each does for all scales what the function of a single state does. */
vxp_status vxp_scales_open(vxp_context *context, const vxp_request *whole, vxp_block_state *first);
void vxp_scales_close(vxp_block_state *first);
vxp_status vxp_scales_settle(vxp_block_state *first, int64_t first_item, int64_t items);
vxp_status vxp_scales_write(vxp_block_state *first, const vxp_bytes_tag *tag, vxp_bytes *bytes);
vxp_status vxp_scales_read(vxp_block_state *first, const char *name, const vxp_bytes *bytes,
                           vxp_bytes_tag *tag);

#endif
