/* OpenMP's threads across a fork. */
#ifndef VXP_OS_FORK_H
#define VXP_OS_FORK_H

#include <stdbool.h>

/* Whether the calling thread would hang in a team of more than one. */
bool vxp_is_pool_lost(void);

#endif
