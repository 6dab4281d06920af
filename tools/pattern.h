/* Names with {name}, {folder} or {channel} in them, which differ from one search to the next. */
#ifndef TOOLS_PATTERN_H
#define TOOLS_PATTERN_H

#include "report.h"

/* Each takes NULL too. */
bool pattern_has_name(const char *pattern);
bool pattern_varies_by_input(const char *pattern);
bool pattern_varies_by_channel(const char *pattern);

/* The text for free(), or NULL after a report. */
char *pattern_fill(const char *pattern, const char *input, int64_t channel);

#endif
