/* Uploading from ordinary host memory, which a GPU cannot read by itself. */
#ifndef VXP_LIB_STAGING_H
#define VXP_LIB_STAGING_H

#include "context.h"

/* Copies bytes to the GPU's memory, and returns when they are there. */
vxp_status vxp_upload_pageable(const vxp_worker *cpu, vxp_worker *gpu, const void *source,
                               size_t size, void *destination);

#endif
