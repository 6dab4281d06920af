/* Windows does not fork, and binds a DLL to the OpenMP runtime that it was linked with. */
#include "os/fork.h"

#include <stddef.h>

bool vxp_is_pool_lost(void)
{
    return false;
}

void *vxp_openmp_function(const char *name)
{
    (void)name;
    return NULL;
}
