#include "os/memory_limit.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "shared/integer.h"

#define LONGEST_PATH 4096

/* INT64_MAX if the file is missing, or says "max". */
static int64_t read_limit(const char *path)
{
    FILE *file = fopen(path, "re");
    if (file == NULL)
        return INT64_MAX;
    char text[32];
    const int64_t limit = fgets(text, sizeof text, file) != NULL ? strtoll(text, NULL, 10) : 0;
    (void)fclose(file);
    return limit > 0 ? limit : INT64_MAX;
}

/* The limits of a group's ancestors hold too. In a container, only the root may be there. */
static int64_t least_limit(const char *root, const char *mount, const char *group, const char *name)
{
    int64_t least = INT64_MAX;
    for (int length = (int)strlen(group); length >= 0; length--) {
        char path[LONGEST_PATH];
        if ((group[length] == '\0' || group[length] == '/') &&
            snprintf(path, sizeof path, "%s%s%.*s/%s", root, mount, length, group, name) <
                LONGEST_PATH)
            least = vxp_min(least, read_limit(path));
    }
    return least;
}

/* A line is "number:controllers:group". Version 2 names no controllers. */
static int64_t limit_of_line(const char *root, char *line)
{
    line[strcspn(line, "\n")] = '\0';
    const char *rest = line + strcspn(line, ":");
    if (strncmp(rest, "::", strlen("::")) == 0)
        return vxp_min(least_limit(root, "", rest + strlen("::"), "memory.max"),
                       least_limit(root, "", rest + strlen("::"), "memory.high"));
    if (strncmp(rest, ":memory:", strlen(":memory:")) == 0)
        return least_limit(root, "/memory", rest + strlen(":memory:"), "memory.limit_in_bytes");
    return INT64_MAX;
}

int64_t vxp_cgroup_memory_limit(const char *membership, const char *root)
{
    FILE *file = fopen(membership, "re");
    if (file == NULL)
        return INT64_MAX;
    int64_t least = INT64_MAX;
    for (char line[LONGEST_PATH]; fgets(line, sizeof line, file) != NULL;)
        least = vxp_min(least, limit_of_line(root, line));
    (void)fclose(file);
    return least;
}

int64_t vxp_system_memory_limit(void)
{
    const int64_t least = vxp_min((int64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE),
                                  vxp_cgroup_memory_limit("/proc/self/cgroup", "/sys/fs/cgroup"));
    struct rlimit space;
    const bool is_lower = getrlimit(RLIMIT_AS, &space) == 0 && space.rlim_cur < (rlim_t)least;
    return is_lower ? (int64_t)space.rlim_cur : least;
}
