#include "os/memory_limit.h"

#include <sys/resource.h>
#include <unistd.h>

#include "os/cgroup.h"
#include "shared/integer.h"

int64_t vxp_system_memory_limit(void)
{
    const int64_t least = vxp_min((int64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE),
                                  vxp_cgroup_memory_limit(VXP_CGROUP_MEMBERSHIP, VXP_CGROUP_ROOT));
    struct rlimit space;
    const bool is_lower = getrlimit(RLIMIT_AS, &space) == 0 && space.rlim_cur < (rlim_t)least;
    return is_lower ? (int64_t)space.rlim_cur : least;
}
