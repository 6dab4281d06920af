/* How much memory this process may use. */
#ifndef VXP_OS_MEMORY_LIMIT_H
#define VXP_OS_MEMORY_LIMIT_H

#include <stdint.h>

/* In bytes: the least of the machine's memory, the limit on the address space, and the limits of
 * the control groups that a container or a batch job is in. */
int64_t vxp_system_memory_limit(void);

#endif
