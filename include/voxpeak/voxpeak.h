/* voxpeak: local maxima in images and volumes, with the same bits on the CPU and on CUDA.
 *
 * Names that start with vxp_, VXP_ or vxp:: are the library's. Those in vxp::detail are no part of
 * the API. */
#ifndef VOXPEAK_VOXPEAK_H
#define VOXPEAK_VOXPEAK_H

#include <voxpeak/array.h>
#include <voxpeak/base.h>
#include <voxpeak/blocks.h>
#include <voxpeak/context.h>
#include <voxpeak/cursor.h>
#include <voxpeak/edge.h>
#include <voxpeak/export.h>
#include <voxpeak/filter.h>
#include <voxpeak/find.h>
#include <voxpeak/layout.h>
#include <voxpeak/operations.h>
#include <voxpeak/peaks.h>
#include <voxpeak/reader.h>
#include <voxpeak/sample.h>
#include <voxpeak/sweep.h>
#include <voxpeak/top.h>

#endif
