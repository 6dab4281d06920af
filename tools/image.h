/* The library's files, with their faults and warnings reported. */
#ifndef TOOLS_IMAGE_H
#define TOOLS_IMAGE_H

#include "region.h"
#include "report.h"

/* The outcome of this thread's last call to the library of files. */
outcome file_outcome(vxp_status status);

outcome image_open(const char *path, const vxp_open_options *options, vxp_file **image);

outcome image_read(vxp_file *image, const vxp_file_region *region, void *voxels);

/* Programs save planes as channels unless they are told. */
static inline bool channels_may_be_planes(const vxp_file *image)
{
    return image->shape.z == 1 && image->channels > 2;
}

/* The end of a message about the channels of a file that no option describes. */
static inline const char *hint_of_planes(const vxp_file *image)
{
    return channels_may_be_planes(image) ? " (if they are planes, save the file with the axes ZYX)"
                                         : "";
}

#endif
