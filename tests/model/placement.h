/* Putting an array's elements in any layout and memory, with junk in every byte between and round
 * them, and checking afterwards that each byte is what it should be. */
#ifndef TESTS_PLACEMENT_H
#define TESTS_PLACEMENT_H

#include "harness/harness.h"

VXP_BEGIN_DECLS

/* Where elements lie within a block of bytes. */
typedef struct layout {
    vxp_memory memory;
    int64_t size;   /* of the block */
    int64_t offset; /* of the first element */
    int64_t strides[VXP_MAX_AXES];
} layout;

typedef enum role {
    AS_INPUT, /* may have a stride of 0, and may fill its block, so that sanitizers see overruns */
    AS_OUTPUT /* has guard bytes on both sides */
} role;

/* Packed, padded, transposed, reversed, stepped, broadcast, a field of records, unaligned, or
 * several of these. A broadcast changes `packed` to what the layout can hold. */
layout draw_layout(generator *random, const vxp_array *packed, role use);

layout packed_layout(const vxp_array *packed, vxp_memory memory);

typedef struct placement {
    vxp_array view;  /* for the library */
    vxp_array block; /* the allocation that it lies in */
    uint8_t *mirror; /* what the block should hold */
    layout where;
} placement;

/* Adds the layout to the case's description, under `name`. */
placement place(const char *name, const vxp_array *packed, layout where);
void release_placement(placement *placed);

/* Whether no byte of the block has changed. */
bool expect_unchanged(const char *name, const placement *placed);

/* Whether the view now holds `packed`, and no other byte has changed. */
bool expect_contents(const char *name, placement *placed, const vxp_array *packed);

/* Adds "(1,2,3)" to the case's description. */
void describe_numbers(const int64_t *numbers, int count);

VXP_END_DECLS

#endif
