/* What thresholds are drawn from. The results are one for each item, in new host memory for free().
 */
#ifndef VXP_LIB_STATISTICS_H
#define VXP_LIB_STATISTICS_H

#include "context.h"

/* The lowest and highest key present `within` a range; an empty range where there is none. */
vxp_status vxp_find_extremes(vxp_worker *worker, const vxp_volume *volume, vxp_key_range within,
                             vxp_key_range **extremes);

/* The spread of a sample of each item. It overwrites the worker's candidates. */
vxp_status vxp_find_spreads(vxp_worker *worker, const vxp_volume *volume, vxp_sense sense,
                            vxp_spread **spreads);

#endif
