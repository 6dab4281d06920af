/* Frames, channels and planes out of a reader that has its planes in one row. */
#ifndef VXP_IO_REGROUP_H
#define VXP_IO_REGROUP_H

#include "reader.h"

/* Deals the reader's planes, frame after frame, out along the axes `outer`, which have different
 * letters of T, C and Z. The channels that each plane has itself stay channels. */
outcome regroup(image_reader *reader, const axis_list *outer);

/* The same along the axes that the user gave, for planes that are stored along `outer`. */
outcome regroup_as_given(image_reader *reader, const axis_list *outer);

#endif
