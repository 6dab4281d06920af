/* The CPU back end, as the core sees it. */
#ifndef VXP_CPU_CPU_H
#define VXP_CPU_CPU_H

#include "shared/backend.h"

extern const vxp_backend vxp_cpu_backend;

void vxp_cpu_set_cancel(vxp_engine *engine, vxp_cancel_function *cancel, void *user);

/* For the caller's thread, outside parallel loops: VXP_ERROR_CANCELLED if the caller asks to stop,
 * or did so during the last loop. */
vxp_status vxp_cpu_check_cancel(vxp_engine *engine);

#endif
