#include "os/cancel.h"

#include "os/clock.h"
#include "os/threads.h"

/* The function may be slow to call: Python's has to wait for the interpreter's lock. */
#define SECONDS_BETWEEN_ASKING 0.1

void vxp_set_cancel(vxp_engine *engine, vxp_cancel_function *cancel, void *user)
{
    engine->cancel = (vxp_cancel){cancel, user, -SECONDS_BETWEEN_ASKING, false};
}

static void ask_if_due(vxp_cancel *cancel)
{
    if (cancel->function == NULL || cancel->stopping)
        return;
    const double now = vxp_seconds_now();
    if (now - cancel->asked_at < SECONDS_BETWEEN_ASKING)
        return;
    cancel->asked_at = now;
    __atomic_store_n(&cancel->stopping, cancel->function(cancel->user) != 0, __ATOMIC_RELAXED);
}

bool vxp_is_cancelled(vxp_engine *engine)
{
    vxp_cancel *cancel = &engine->cancel;
    if (vxp_thread_number() == 0)
        ask_if_due(cancel);
    return __atomic_load_n(&cancel->stopping, __ATOMIC_RELAXED);
}

vxp_status vxp_check_cancel(vxp_engine *engine)
{
    vxp_cancel *cancel = &engine->cancel;
    ask_if_due(cancel);
    if (!cancel->stopping)
        return VXP_OK;
    vxp_set_cancel(engine, cancel->function, cancel->user);
    return VXP_FAIL(engine->error, VXP_ERROR_CANCELLED, "the call was cancelled");
}
