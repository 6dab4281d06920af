#include "model/driver.h"

#include <dlfcn.h>

#include "harness/harness.h"

static void *function_of(void *library, const char *name)
{
    void *function = dlsym(library, name);
    ck_assert_msg(function != NULL, "the driver has no %s", name);
    return function;
}

driver open_driver(void)
{
    void *library = dlopen("libcuda.so.1", RTLD_NOW);
    ck_assert_msg(library != NULL, "%s", dlerror());
    driver opened;
    *(void **)&opened.start = function_of(library, "cuInit");
    *(void **)&opened.get_current = function_of(library, "cuCtxGetCurrent");
    *(void **)&opened.set_current = function_of(library, "cuCtxSetCurrent");
    *(void **)&opened.create = function_of(library, "cuCtxCreate_v2");
    *(void **)&opened.destroy = function_of(library, "cuCtxDestroy_v2");
    *(void **)&opened.retain_primary = function_of(library, "cuDevicePrimaryCtxRetain");
    *(void **)&opened.memory = function_of(library, "cuMemGetInfo_v2");
    return opened;
}
