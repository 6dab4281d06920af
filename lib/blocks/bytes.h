/* A state's statistics or candidates as plain bytes. They are little-endian 64-bit words: a
 * header, some for each item, the entries by rising index, the sampled tiles, and a checksum. */
#ifndef VXP_BLOCKS_BYTES_H
#define VXP_BLOCKS_BYTES_H

#include <voxpeak/blocks.h>

#include "blocks/hash.h"
#include "blocks/item_bytes.h"

typedef struct vxp_bytes_tag {
    uint64_t search; /* from vxp_fingerprint() */
    vxp_content content;
    vxp_coverage coverage;
} vxp_bytes_tag;

vxp_status vxp_write_bytes(vxp_block_state *state, const vxp_bytes_tag *tag, vxp_bytes *bytes);

/* Checks a caller's bytes, and adds them to the state and to the tag. If that covers nothing
 * yet, it takes their content; otherwise they must have its content, or cover nothing. */
vxp_status vxp_read_bytes(vxp_block_state *state, const char *name, const vxp_bytes *bytes,
                          vxp_bytes_tag *tag);

#endif
