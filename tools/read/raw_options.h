/* The parsers of --shape and --type. Each sets its part of one raw_format. */
#ifndef TOOLS_READ_RAW_OPTIONS_H
#define TOOLS_READ_RAW_OPTIONS_H

#include "../values.h"

option_parser option_raw_shape;
option_parser option_raw_type;

#endif
