#include "os/cancel.h"

#include <time.h>

#include "os/threads.h"

/* The function may be slow to call: Python's has to wait for the interpreter's lock. */
#define SECONDS_BETWEEN_ASKING 0.1

void vxp_set_cancel(vxp_engine *engine, vxp_cancel_function *cancel, void *user)
{
    engine->cancel = (vxp_cancel){cancel, user, -SECONDS_BETWEEN_ASKING, false};
}

static void ask_if_due(vxp_cancel *cancel)
{
    struct timespec clock;
    if (cancel->function == NULL || cancel->stopping || clock_gettime(CLOCK_MONOTONIC, &clock) != 0)
        return;
    const double now = (double)clock.tv_sec + 1e-9 * (double)clock.tv_nsec;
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
