/* The limits of the Linux control groups that a container or a batch job is in. */
#ifndef VXP_OS_CGROUP_H
#define VXP_OS_CGROUP_H

#include <stdint.h>

/* For the two below: the file that lists this process's groups, and where they are mounted. */
#define VXP_CGROUP_MEMBERSHIP "/proc/self/cgroup"
#define VXP_CGROUP_ROOT "/sys/fs/cgroup"

/* In bytes, or INT64_MAX if there is none. */
int64_t vxp_cgroup_memory_limit(const char *membership, const char *root);

/* The quota of CPU time, rounded up to whole cores, or INT64_MAX if there is none. */
int64_t vxp_cgroup_cpu_limit(const char *membership, const char *root);

#endif
