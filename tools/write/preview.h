/* A picture of a frame with its peaks ringed: from above and, for a volume, from two sides. */
#ifndef TOOLS_WRITE_PREVIEW_H
#define TOOLS_WRITE_PREVIEW_H

#include "../request.h"
#include "output.h"

/* Shows the request's first frame, whose peaks these are. */
outcome preview_write(const output_file *output, vxp_file *image, const search_request *request,
                      vxp_context *context, const vxp_peaks *peaks);

#endif
