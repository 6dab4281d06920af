/* The values that ImageJ shows for those that it stores. */
#ifndef VXP_IO_CALIBRATION_H
#define VXP_IO_CALIBRATION_H

#include "reader.h"

#define MOST_COEFFICIENTS 5

/* As ImageJ's description has it; zeroed if it has none. */
typedef struct value_calibration {
    bool is_set;
    double function; /* by ImageJ's number */
    double coefficients[MOST_COEFFICIENTS];
    bool clips_at_zero;
} value_calibration;

/* Makes an open reader give calibrated values, which may change its type. */
outcome calibration_apply(image_reader *reader, const value_calibration *calibration);

#endif
