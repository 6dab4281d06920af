#include "os/cgroup.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "shared/integer.h"

#define LONGEST_PATH 4096

/* A group's own limit, from the files in its folder. Each version has files of its own. */
typedef int64_t limit_in(const char *folder);

/* A file's first or second number. INT64_MAX if the file is missing, or says "max" or -1 there. */
static int64_t read_number(const char *folder, const char *name, bool second)
{
    char path[LONGEST_PATH];
    FILE *file = snprintf(path, sizeof path, "%s/%s", folder, name) < LONGEST_PATH
                     ? fopen(path, "re")
                     : NULL;
    if (file == NULL)
        return INT64_MAX;
    char text[64];
    int64_t number = 0;
    if (fgets(text, sizeof text, file) != NULL)
        number = strtoll(text + (second ? strcspn(text, " ") : 0), NULL, 10);
    (void)fclose(file);
    return number > 0 ? number : INT64_MAX;
}

static int64_t memory_in_version_1(const char *folder)
{
    return read_number(folder, "memory.limit_in_bytes", false);
}

static int64_t memory_in_version_2(const char *folder)
{
    return vxp_min(read_number(folder, "memory.max", false),
                   read_number(folder, "memory.high", false));
}

/* A group may run for `quota` microseconds in each `period`. */
static int64_t cores_of(int64_t quota, int64_t period)
{
    return quota == INT64_MAX || period == INT64_MAX ? INT64_MAX : vxp_divide_up(quota, period);
}

static int64_t cores_in_version_1(const char *folder)
{
    return cores_of(read_number(folder, "cpu.cfs_quota_us", false),
                    read_number(folder, "cpu.cfs_period_us", false));
}

static int64_t cores_in_version_2(const char *folder)
{
    return cores_of(read_number(folder, "cpu.max", false), read_number(folder, "cpu.max", true));
}

/* The limits of a group's ancestors hold too. In a container, only the root may be there. */
static int64_t least_limit(const char *root, const char *mount, const char *group, limit_in *limit)
{
    int64_t least = INT64_MAX;
    for (int length = (int)strlen(group); length >= 0; length--) {
        char folder[LONGEST_PATH];
        if ((group[length] == '\0' || group[length] == '/') &&
            snprintf(folder, sizeof folder, "%s/%s%.*s", root, mount, length, group) < LONGEST_PATH)
            least = vxp_min(least, limit(folder));
    }
    return least;
}

static bool is_listed(const char *name, const char *list)
{
    for (size_t length = 0; *list != '\0'; list += length + (list[length] == ',')) {
        length = strcspn(list, ",");
        if (length == strlen(name) && strncmp(list, name, length) == 0)
            return true;
    }
    return false;
}

/* A line is "number:controllers:group". Version 2 names no controllers. Version 1 mounts each list
 * of them, such as "cpu,cpuacct", and by custom links each one's name to that folder. */
static int64_t limit_of(const char *membership, const char *root, const char *controller,
                        limit_in *version_1, limit_in *version_2)
{
    FILE *file = fopen(membership, "re");
    if (file == NULL)
        return INT64_MAX;
    int64_t least = INT64_MAX;
    for (char line[LONGEST_PATH]; fgets(line, sizeof line, file) != NULL;) {
        line[strcspn(line, "\n")] = '\0';
        char *controllers = strchr(line, ':');
        char *group = controllers != NULL ? strchr(++controllers, ':') : NULL;
        if (group == NULL)
            continue;
        *group++ = '\0';
        if (controllers[0] == '\0')
            least = vxp_min(least, least_limit(root, "", group, version_2));
        else if (is_listed(controller, controllers))
            least = vxp_min(least, least_limit(root, controller, group, version_1));
    }
    (void)fclose(file);
    return least;
}

int64_t vxp_cgroup_memory_limit(const char *membership, const char *root)
{
    return limit_of(membership, root, "memory", memory_in_version_1, memory_in_version_2);
}

int64_t vxp_cgroup_cpu_limit(const char *membership, const char *root)
{
    return limit_of(membership, root, "cpu", cores_in_version_1, cores_in_version_2);
}
