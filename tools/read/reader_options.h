/* The parsers of --shape, --type and --axes. Each sets its part of one reader_options. */
#ifndef TOOLS_READ_READER_OPTIONS_H
#define TOOLS_READ_READER_OPTIONS_H

#include "../values.h"

option_parser option_raw_shape;
option_parser option_raw_type;
option_parser option_axes;

#endif
