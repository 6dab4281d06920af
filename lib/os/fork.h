/* OpenMP's threads across a fork. */
#ifndef VXP_OS_FORK_H
#define VXP_OS_FORK_H

#include <stdbool.h>

/* Whether the calling thread would hang in a team of more than one. */
bool vxp_is_pool_lost(void);

/* A function of the OpenMP runtime in use, or NULL. That is whichever was loaded first, such as the
 * old one in PyTorch's wheels, so even a weak reference would have the loader demand its version.
 */
void *vxp_openmp_function(const char *name);

#endif
