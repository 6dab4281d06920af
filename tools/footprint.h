/* Windows of any form: a ball, or an image file. */
#ifndef TOOLS_FOOTPRINT_H
#define TOOLS_FOOTPRINT_H

#include "identity.h"
#include "settings.h"

/* Makes the footprint for a search over `axes` axes. Its data stays NULL if none was asked for, and
 * is the caller's to free, after a failure too. So are the `files` that it was read from. */
outcome footprint_make(const footprint_setting *setting, int axes, vxp_double3 spacing,
                       const vxp_world *world, vxp_array *footprint, file_set *files);

/* Whether it has a member besides its centre. */
bool footprint_has_neighbours(const vxp_array *footprint);

#endif
