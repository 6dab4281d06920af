/* Values that a file stores through a line, as FITS and NIfTI do. */
#ifndef VXP_IO_SCALING_H
#define VXP_IO_SCALING_H

#include "reader.h"

/* value = stored * slope + offset */
typedef struct value_scaling {
    double slope, offset;
    bool has_blank;
    int64_t blank; /* the stored integer that stands for NaN */
    vxp_type type; /* float32 or float64, and no smaller than the stored type */
} value_scaling;

/* Makes an open reader give scaled values. Integers that are only moved into the range of the other
 * signedness stay integers. */
outcome scaling_apply(image_reader *reader, const value_scaling *scaling);

#endif
