/* Opening any image file or folder. */
#ifndef VXP_IO_OPEN_H
#define VXP_IO_OPEN_H

#include "reader.h"

/* Takes a file or a folder of planes. Tells the format from the content, and checks that the file
 * can hold what its header claims. After a failure there is nothing to close. */
outcome reader_open(const char *path, image_reader *reader);
outcome reader_open_footprint(const char *path, image_reader *reader);

/* As reader_open(), but with the axes given, and as a raw file if a type is. */
outcome reader_open_as(const char *path, const reader_options *options, image_reader *reader);

#endif
