/* How much two balls have in common, with the same bits on every machine. */
#ifndef VXP_SEARCH_BLOBS_SHARE_H
#define VXP_SEARCH_BLOBS_SHARE_H

/* The part of a ball of radius 1 that lies in one of radius `large`, which is at least 1, if their
 * centres are `apart`. They have 1 to 3 axes. */
double vxp_shared_part(int axes, double large, double apart);

#endif
