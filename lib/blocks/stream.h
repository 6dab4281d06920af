/* The search that schedules its own blocks. */
#ifndef VXP_BLOCKS_STREAM_H
#define VXP_BLOCKS_STREAM_H

#include <voxpeak/reader.h>

#include "search/request.h"

/* Fills a list. The floating-point mode is the default one, and vxp_finish() must follow. */
vxp_status vxp_stream(vxp_context *context, const vxp_request *whole, const vxp_reader *reader,
                      vxp_peaks *peaks);

#endif
