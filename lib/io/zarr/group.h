/* Finding the image in a group that holds other nodes. */
#ifndef VXP_IO_ZARR_GROUP_H
#define VXP_IO_ZARR_GROUP_H

#include "../reader.h"
#include "node.h"

/* The member to go on to: the chosen series of a plate, a well, a set of labels or what
 * bioformats2raw has written; or else the only one that there is. */
outcome group_choose(image_reader *reader, const zarr_store *store, const zarr_node *group,
                     node_path *member);

#endif
