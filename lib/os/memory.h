/* The host's memory. */
#ifndef VXP_OS_MEMORY_H
#define VXP_OS_MEMORY_H

#include <stddef.h>
#include <stdint.h>

#define VXP_CACHE_LINE 64

/* How many bytes this process may use: the least of the machine's memory, the limit on the address
 * space, and the limits of the control groups that a container or a batch job is in. */
int64_t vxp_system_memory_limit(void);

/* It starts at a cache line, and is in huge pages where that helps. NULL if there is none. */
void *vxp_allocate_aligned(size_t size);

/* On Windows, free() will not do. */
void vxp_free_aligned(void *memory);

/* Gives the system the pages that the allocator keeps resident after they are freed. */
void vxp_return_freed_pages(void);

#endif
