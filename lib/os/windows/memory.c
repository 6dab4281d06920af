#include "os/memory.h"

#include <malloc.h>
#include <windows.h>

void *vxp_allocate_aligned(size_t size)
{
    return _aligned_malloc(size, VXP_CACHE_LINE);
}

void vxp_free_aligned(void *memory)
{
    _aligned_free(memory);
}

/* Windows takes a large block back as it is freed. */
void vxp_return_freed_pages(void) {}

int64_t vxp_system_memory_limit(void)
{
    MEMORYSTATUSEX memory = {.dwLength = sizeof memory};
    (void)GlobalMemoryStatusEx(&memory);
    return (int64_t)memory.ullTotalPhys;
}
