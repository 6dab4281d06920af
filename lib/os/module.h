/* Loading the CUDA back end, so that the core needs no part of CUDA. */
#ifndef VXP_OS_MODULE_H
#define VXP_OS_MODULE_H

#include "shared/backend.h"

/* A module that loads is never unloaded: buffers point into it, and may outlive any context. */
vxp_status vxp_load_cuda_module(vxp_error *error, const vxp_backend **backend);

/* CUDA does not survive a fork, and a child lacks its parent's pinned memory. So once it has
 * started, the check fails in all children. */
void vxp_note_cuda_started(void);
vxp_status vxp_check_cuda_not_inherited(vxp_error *error);

#endif
