/* Asking the caller whether to stop. */
#ifndef VXP_OS_CANCEL_H
#define VXP_OS_CANCEL_H

#include "shared/backend.h"

void vxp_set_cancel(vxp_engine *engine, vxp_cancel_function *cancel, void *user);

/* For the caller's thread, outside parallel loops: VXP_ERROR_CANCELLED if the caller asks to stop,
 * or did so during the last loop. */
vxp_status vxp_check_cancel(vxp_engine *engine);

/* Whether a parallel loop should skip its next piece. vxp_check_cancel() must follow it. */
bool vxp_is_cancelled(vxp_engine *engine);

#endif
