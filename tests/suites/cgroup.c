/* The limits of control groups, in made-up trees. The library does not export this part. */
#include "os/cgroup.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "harness/harness.h"

#define PATH_SIZE 256
#define NO_LIMIT_1 "9223372036854771712\n"

/* Without a text, a folder. */
typedef struct entry {
    const char *name, *text;
} entry;

static const char *path_of(const char *root, const char *name, char *path)
{
    ck_assert_int_lt(snprintf(path, PATH_SIZE, "%s/%s", root, name), PATH_SIZE);
    return path;
}

/* The list ends with an entry that has no name. The one named "self" says where the process is. */
static int64_t limit_in(const entry *tree, int64_t (*read)(const char *, const char *))
{
    char root[PATH_SIZE];
    char path[PATH_SIZE];
    path_of(setting("TMPDIR", "/tmp"), "voxpeak-groups-XXXXXX", root);
    ck_assert_ptr_nonnull(mkdtemp(root));
    int count = 0;
    for (; tree[count].name != NULL; count++) {
        path_of(root, tree[count].name, path);
        if (tree[count].text == NULL) {
            ck_assert_int_eq(mkdir(path, S_IRWXU), 0);
            continue;
        }
        FILE *file = fopen(path, "w");
        ck_assert(file != NULL && fputs(tree[count].text, file) >= 0 && fclose(file) == 0);
    }
    const int64_t limit = read(path_of(root, "self", path), root);
    while (count-- > 0)
        ck_assert_int_eq(remove(path_of(root, tree[count].name, path)), 0);
    ck_assert_int_eq(remove(root), 0);
    return limit;
}

static void a_jobs_limit_holds_for_its_steps(void)
{
    const entry version_2[] = {{"self", "0::/job:7/step\n"},         {"job:7", NULL},
                               {"job:7/memory.max", "8589934592\n"}, {"job:7/step", NULL},
                               {"job:7/step/memory.max", "max\n"},   {"job", NULL},
                               {"job/memory.max", "4096\n"},         {0}};
    ck_assert_int_eq(limit_in(version_2, vxp_cgroup_memory_limit), INT64_C(8) << 30);
    const entry version_1[] = {{"self", "5:cpu,cpuacct:/other\n4:memory:/job/step\n0::/\n"},
                               {"memory", NULL},
                               {"memory/memory.limit_in_bytes", NO_LIMIT_1},
                               {"memory/other", NULL},
                               {"memory/other/memory.limit_in_bytes", "4096\n"},
                               {"memory/job", NULL},
                               {"memory/job/memory.limit_in_bytes", "2147483648\n"},
                               {"memory/job/step", NULL},
                               {"memory/job/step/memory.limit_in_bytes", NO_LIMIT_1},
                               {0}};
    ck_assert_int_eq(limit_in(version_1, vxp_cgroup_memory_limit), INT64_C(2) << 30);
}

static void a_container_sees_its_group_as_the_root(void)
{
    const entry version_2[] = {
        {"self", "0::/\n"}, {"memory.max", "2097152\n"}, {"memory.high", "1048576\n"}, {0}};
    ck_assert_int_eq(limit_in(version_2, vxp_cgroup_memory_limit), 1 << 20);
    const entry version_1[] = {{"self", "4:memory:/docker/3f2a\n"},
                               {"memory", NULL},
                               {"memory/memory.limit_in_bytes", "1048576\n"},
                               {0}};
    ck_assert_int_eq(limit_in(version_1, vxp_cgroup_memory_limit), 1 << 20);
}

static void a_cpu_quota_counts_in_whole_cores(void)
{
    const entry version_2[] = {{"self", "0::/pod/box\n"},           {"pod", NULL},
                               {"pod/cpu.max", "125000 50000\n"},   {"pod/box", NULL},
                               {"pod/box/cpu.max", "max 100000\n"}, {0}};
    ck_assert_int_eq(limit_in(version_2, vxp_cgroup_cpu_limit), 3);
    const entry version_1[] = {{"self", "6:cpuset:/other\n5:cpuacct,cpu:/job\n0::/\n"},
                               {"cpu", NULL},
                               {"cpu/cpu.cfs_quota_us", "-1\n"},
                               {"cpu/cpu.cfs_period_us", "100000\n"},
                               {"cpu/other", NULL},
                               {"cpu/other/cpu.cfs_quota_us", "1000\n"},
                               {"cpu/other/cpu.cfs_period_us", "100000\n"},
                               {"cpu/job", NULL},
                               {"cpu/job/cpu.cfs_quota_us", "400000\n"},
                               {"cpu/job/cpu.cfs_period_us", "100000\n"},
                               {0}};
    ck_assert_int_eq(limit_in(version_1, vxp_cgroup_cpu_limit), 4);
    const entry half[] = {{"self", "0::/\n"}, {"cpu.max", "50000 100000\n"}, {0}};
    ck_assert_int_eq(limit_in(half, vxp_cgroup_cpu_limit), 1);
    const entry none[] = {{"self", "0::/\n"}, {"cpu.max", "max 100000\n"}, {0}};
    ck_assert_int_eq(limit_in(none, vxp_cgroup_cpu_limit), INT64_MAX);
}

static void without_a_limit_there_is_none(void)
{
    ck_assert_int_eq(limit_in((const entry[]){{0}}, vxp_cgroup_memory_limit), INT64_MAX);
    const entry tree[] = {{"self", "odd\n\n0::/\n"}, {"memory.max", "max\n"}, {0}};
    ck_assert_int_eq(limit_in(tree, vxp_cgroup_memory_limit), INT64_MAX);
}

const test cgroup_suite[] = {
    TEST(a_jobs_limit_holds_for_its_steps, ON_PORTABLE),
    TEST(a_container_sees_its_group_as_the_root, ON_PORTABLE),
    TEST(a_cpu_quota_counts_in_whole_cores, ON_PORTABLE),
    TEST(without_a_limit_there_is_none, ON_PORTABLE),
    END_OF_SUITE,
};
