/* The parsers of the options that describe an input. Each sets its part of one reader_options. */
#ifndef TOOLS_READER_OPTIONS_H
#define TOOLS_READER_OPTIONS_H

#include "values.h"

option_parser option_raw_shape;
option_parser option_raw_type;
option_parser option_axes;
option_parser option_level;
option_parser option_series;
option_parser option_dataset;

#endif
