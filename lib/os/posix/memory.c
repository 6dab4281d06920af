#include "os/memory.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>
#ifdef HAVE_MALLOC_TRIM
#include <malloc.h>
#endif

#include "os/cgroup.h"
#include "shared/integer.h"

#define HUGE_PAGE ((size_t)2 << 20)

void *vxp_allocate_aligned(size_t size)
{
    const bool large = size >= 2 * HUGE_PAGE;
    void *memory = NULL;
    if (posix_memalign(&memory, large ? HUGE_PAGE : VXP_CACHE_LINE, size) != 0)
        return NULL;
#ifdef MADV_HUGEPAGE
    /* Fewer page faults and TLB misses. It is only a hint, so a refusal does not matter. */
    if (large)
        (void)madvise(memory, size, MADV_HUGEPAGE);
#endif
    return memory;
}

void vxp_free_aligned(void *memory)
{
    free(memory);
}

void vxp_return_freed_pages(void)
{
#ifdef HAVE_MALLOC_TRIM
    (void)malloc_trim(0);
#endif
}

int64_t vxp_system_memory_limit(void)
{
    const int64_t least = vxp_min((int64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE),
                                  vxp_cgroup_memory_limit(VXP_CGROUP_MEMBERSHIP, VXP_CGROUP_ROOT));
    struct rlimit space;
    const bool is_lower = getrlimit(RLIMIT_AS, &space) == 0 && space.rlim_cur < (rlim_t)least;
    return is_lower ? (int64_t)space.rlim_cur : least;
}
