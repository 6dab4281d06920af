/* Opening any image file or folder. */
#ifndef VXP_IO_OPEN_H
#define VXP_IO_OPEN_H

#include "reader.h"

/* Takes a file or a folder of planes. Tells the format from the content, unless the options give a
 * raw file's type, and checks that the file can hold what its header claims. After a failure there
 * is nothing to close. */
outcome reader_open(const char *path, const reader_options *options, image_reader *reader);

outcome reader_open_footprint(const char *path, image_reader *reader);

#endif
