#include <dlfcn.h>
#include <fnmatch.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "harness/runner.h"
#include "harness/system.h"

#define CHILD_SECONDS 120

void put_variable(const char *name, const char *value)
{
    if (value != NULL)
        setenv(name, value, 1);
    else
        unsetenv(name);
}

bool fits_pattern(const char *pattern, const char *name)
{
    return fnmatch(pattern, name, FNM_LEADING_DIR) == 0;
}

static void *map(size_t size, int flags)
{
    void *zeros = mmap(NULL, size, PROT_READ | PROT_WRITE, flags | MAP_ANONYMOUS, -1, 0);
    return zeros != MAP_FAILED ? zeros : NULL;
}

void *map_shared_zeros(size_t size)
{
    return map(size, MAP_SHARED);
}

void *map_zeros(size_t size)
{
    void *zeros = map(size, MAP_PRIVATE | MAP_NORESERVE);
#ifdef MADV_HUGEPAGE
    if (zeros != NULL)
        (void)madvise(zeros, size, MADV_HUGEPAGE);
#endif
    return zeros;
}

void unmap_zeros(void *zeros, size_t size)
{
    munmap(zeros, size);
}

void *allocate_at_edge(size_t size)
{
    const int64_t page = sysconf(_SC_PAGESIZE), room = vxp_round_up((int64_t)size, page);
    char *pages = map((size_t)(room + page), MAP_PRIVATE);
    ck_assert(pages != NULL && mprotect(pages + room, (size_t)page, PROT_NONE) == 0);
    return pages + room - size;
}

void *function_of_cuda_driver(const char *name)
{
    void *library = dlopen("libcuda.so.1", RTLD_NOW);
    ck_assert_msg(library != NULL, "%s", dlerror());
    void *function = dlsym(library, name);
    ck_assert_msg(function != NULL, "the driver has no %s", name);
    return function;
}

pid_t start_child(void (*run)(void *argument), void *argument)
{
    const pid_t child = fork();
    if (child == 0) {
        (void)signal(SIGALRM, SIG_DFL);
        alarm(CHILD_SECONDS);
        _exit(goes_well(run, argument) ? EXIT_SUCCESS : EXIT_FAILURE);
    }
    ck_assert_int_gt(child, 0);
    return child;
}

bool child_succeeded(pid_t child)
{
    int status = -1;
    ck_assert_int_eq(waitpid(child, &status, 0), child);
    if (WIFSIGNALED(status))
        report_failure("a child ended with signal %d", WTERMSIG(status));
    return status == 0;
}
