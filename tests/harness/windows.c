/* Windows has no fork, so all tests share one process, and it has no module for a GPU. */
#include <stdlib.h>

#include "harness/harness.h"
#include "harness/modules.h"
#include "harness/system.h"

/* Last, since it makes macros of words such as `near`. */
#include <windows.h>

#define PAGE 4096

void put_variable(const char *name, const char *value)
{
    _putenv_s(name, value != NULL ? value : "");
}

/* Of the shell's marks, it knows the star. */
bool fits_pattern(const char *pattern, const char *name)
{
    if (*pattern == '*')
        return fits_pattern(pattern + 1, name) ||
               (*name != '\0' && fits_pattern(pattern, name + 1));
    if (*pattern == '\0')
        return *name == '\0' || *name == '/';
    return *pattern == *name && fits_pattern(pattern + 1, name + 1);
}

void *map_zeros(size_t size)
{
    return VirtualAlloc(NULL, size, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE);
}

void *map_shared_zeros(size_t size)
{
    return map_zeros(size);
}

void unmap_zeros(void *zeros, size_t size)
{
    (void)size;
    VirtualFree(zeros, 0, MEM_RELEASE);
}

void *allocate_at_edge(size_t size)
{
    const size_t room = (size_t)vxp_round_up((int64_t)size, PAGE);
    char *pages = map_zeros(room + PAGE);
    DWORD before = 0;
    ck_assert(pages != NULL && VirtualProtect(pages + room, PAGE, PAGE_NOACCESS, &before));
    return pages + room - size;
}

void *function_of_cuda_driver(const char *name)
{
    (void)name;
    skip_test("there is no CUDA module for Windows");
}

pid_t start_child(void (*run)(void *argument), void *argument)
{
    (void)run;
    (void)argument;
    skip_test("Windows does not fork");
}

bool child_succeeded(pid_t child)
{
    (void)child;
    return false;
}

mock_state *use_mock(void)
{
    skip_test("Windows loads no module");
}

void forget_module(void) {}
