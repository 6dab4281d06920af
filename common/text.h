/* Numbers to and from text. The command never calls setlocale(), so no locale has a say. */
#ifndef COMMON_TEXT_H
#define COMMON_TEXT_H

#include <voxpeak/voxpeak.h>

#include "decimal.h"

/* Each reads a decimal number at *text and moves *text past it. A count is 0 to 2^53, so that a
 * double holds it, and a real may be infinite but not NaN. */
bool scan_count(const char **text, int64_t *count);
bool scan_real(const char **text, double *real);

/* The same, for text that is the number and nothing else. */
bool parse_count(const char *text, int64_t *count);
bool parse_real(const char *text, double *real);

/* The length in micrometres, or 0 if `unit` is not a known unit of length. */
double to_micrometres(double length, const char *unit);

/* The same in either letter case, for what people type. In a file, Mm is a megametre. */
double typed_to_micrometres(double length, const char *unit);

typedef struct number_text {
    char text[NUMBER_ROOM];
} number_text;

/* Text that reads back as the same double, without the digits that it does not need for that. */
number_text format_number(double number);

typedef struct axes_text {
    char text[200];
} axes_text;

/* The numbers with commas between them, as far as they fit. */
axes_text format_sides(const int64_t *sides, int axes);

/* "z,y,x" for 3 axes and "y,x" for 2. */
axes_text format_shape(vxp_int3 shape, int axes);

#endif
