/* Where plateaus are merged, a stored candidate may be no peak yet. One internal column says what
 * it is. */
#ifndef VXP_BLOCKS_MEMBER_H
#define VXP_BLOCKS_MEMBER_H

#include "table/table.h"

typedef enum vxp_member_kind {
    VXP_MEMBER_NONE,    /* a peak like any other */
    VXP_MEMBER_RUN,     /* of a plateau that left its tile; its other columns hold for each voxel */
    VXP_MEMBER_LEAKING, /* a run that shows that its plateau has no peak */
    VXP_MEMBER_HELD,    /* a peak that may share a window with an equal one of another tile */
    VXP_MEMBER_BEATEN   /* the same, but dropped, and there only to drop others */
} vxp_member_kind;

typedef struct vxp_member {
    vxp_member_kind kind;
    uint8_t failed;   /* the test that drops it if it becomes a peak: 1 + its counter, or 0 */
    int32_t length;   /* of a run, and otherwise 0 */
    int32_t contacts; /* of a run, as in shared/runs.h, with voxels that are candidates */
} vxp_member;

/* A stored run ends at each multiple of this in x, which keeps both counts within their bits. */
#define VXP_LONGEST_STORED_RUN (1 << 22)

/* Of uint64_t. It is 0 for a peak like any other. */
extern const vxp_column_kind vxp_member_column;

static inline uint64_t vxp_member_word(vxp_member member)
{
    return (uint64_t)member.kind | (uint64_t)member.failed << 3 | (uint64_t)member.length << 11 |
           (uint64_t)member.contacts << 34;
}

static inline vxp_member vxp_member_of(uint64_t word)
{
    return (vxp_member){(vxp_member_kind)(word & 7), (uint8_t)(word >> 3),
                        (int32_t)(word >> 11 & vxp_low_bits(23)), (int32_t)(word >> 34)};
}

/* `members` is that column, or NULL. */
static inline bool vxp_is_member(const uint64_t *members, int64_t at)
{
    return members != NULL && members[at] != 0;
}

#endif
