#include "image.h"

outcome file_outcome(vxp_status status)
{
    if (status == VXP_OK)
        return DONE;
    report_fault(NULL, "%s", vxp_file_error(NULL));
    return status == VXP_ERROR_ARGUMENT ? MISUSED : FAILED;
}

outcome image_open(const char *path, const vxp_open_options *options, vxp_file **image)
{
    TRY(file_outcome(vxp_file_open(path, options, image)));
    for (int64_t i = 0; i < (*image)->warning_count; i++)
        report(NULL, "%s", (*image)->warnings[i]);
    return DONE;
}

outcome image_read(vxp_file *image, const vxp_file_region *region, void *voxels)
{
    return file_outcome(vxp_file_read(image, region, voxels));
}
