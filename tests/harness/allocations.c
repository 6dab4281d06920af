/* The host's functions are replaced in the library's own table of imports. That leaves OpenMP, CUDA
 * and the sanitizers with the allocator that they had. */
#include "harness/allocations.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "harness/harness.h"
#include "harness/modules.h"
#include "modules/watcher.h"

static shortage plan;
static _Atomic int64_t requests, held;
static const char *_Atomic refused;

void begin_shortage(shortage planned)
{
    plan = planned;
    requests = 0;
    refused = NULL;
}

const char *end_shortage(void)
{
    plan = (shortage){0};
    return refused;
}

int64_t allocations_held(void)
{
    return held;
}

static bool refuses(const char *function)
{
    if (plan.first == 0)
        return false;
    const int64_t number = ++requests;
    if (number == plan.first)
        refused = function;
    return number == plan.first || (plan.lasting && number > plan.first);
}

static bool host_refuses(const char *function)
{
    return !plan.only_gpu && refuses(function);
}

static void count(int change)
{
    held += change;
}

static void *watched_calloc(size_t elements, size_t size)
{
    void *memory = host_refuses("calloc") ? NULL : calloc(elements, size);
    count(memory != NULL);
    return memory;
}

static int watched_memalign(void **memory, size_t alignment, size_t size)
{
    const int error =
        host_refuses("posix_memalign") ? ENOMEM : posix_memalign(memory, alignment, size);
    count(error == 0);
    return error;
}

static void watched_free(void *memory)
{
    count(-(memory != NULL));
    free(memory);
}

static int watched_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *),
                          void *argument)
{
    const int error =
        host_refuses("pthread_create") ? EAGAIN : pthread_create(thread, attributes, run, argument);
    count(error == 0);
    return error;
}

static int watched_join(pthread_t thread, void **outcome)
{
    count(-1);
    return pthread_join(thread, outcome);
}

typedef void any_function(void);

static const struct {
    const char *name;
    any_function *replacement;
} replaced[] = {{"calloc", (any_function *)watched_calloc},
                {"posix_memalign", (any_function *)watched_memalign},
                {"free", (any_function *)watched_free},
                {"pthread_create", (any_function *)watched_create},
                {"pthread_join", (any_function *)watched_join}};

/* If the library takes to one of these, it needs a replacement. */
static const char *const unwatched[] = {"malloc", "realloc", "reallocarray", "aligned_alloc",
                                        "mmap",   "mmap64",  "strdup",       "asprintf"};

/* NOLINTBEGIN(performance-no-int-to-ptr): ELF gives addresses as numbers */

static uintptr_t dynamic_entry(const struct link_map *library, int tag)
{
    for (const ElfW(Dyn) *entry = library->l_ld; entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == tag)
            return entry->d_un.d_ptr;
    return 0;
}

/* Some loaders relocate these entries, and some do not. */
static const void *dynamic_table(const struct link_map *library, int tag)
{
    const uintptr_t address = dynamic_entry(library, tag);
    return (const void *)(address < library->l_addr ? library->l_addr + address : address);
}

static int replace_import(const char *name, uintptr_t slot)
{
    for (int i = 0; i < COUNT_OF(unwatched); i++)
        if (strcmp(name, unwatched[i]) == 0)
            report_failure("the library calls %s, which " __FILE__ " does not watch", name);
    for (int i = 0; i < COUNT_OF(replaced); i++) {
        if (strcmp(name, replaced[i].name) != 0)
            continue;
        const uintptr_t page = (uintptr_t)sysconf(_SC_PAGESIZE);
        ck_assert_int_eq(mprotect((void *)(slot - slot % page), page, PROT_READ | PROT_WRITE), 0);
        *(any_function **)slot = replaced[i].replacement;
        return 1;
    }
    return 0;
}

/* NOLINTEND(performance-no-int-to-ptr) */

static int replace_imports(const struct link_map *library, int table_tag, int size_tag)
{
    const Elf64_Rela *relocations = dynamic_table(library, table_tag);
    const Elf64_Sym *symbols = dynamic_table(library, DT_SYMTAB);
    const char *names = dynamic_table(library, DT_STRTAB);
    int done = 0;
    for (size_t i = 0; i < dynamic_entry(library, size_tag) / sizeof *relocations; i++)
        done += replace_import(names + symbols[ELF64_R_SYM(relocations[i].r_info)].st_name,
                               library->l_addr + relocations[i].r_offset);
    return done;
}

static void watch_host(void)
{
    void *handle = dlopen(library_path(), RTLD_NOW | RTLD_NOLOAD);
    struct link_map *library = NULL;
    ck_assert(handle != NULL && dlinfo(handle, RTLD_DI_LINKMAP, (void *)&library) == 0);
    if (dynamic_entry(library, DT_RELAENT) != sizeof(Elf64_Rela))
        skip_test("the library's imports are in a form that the test does not know");
    ck_assert_int_ge(replace_imports(library, DT_JMPREL, DT_PLTRELSZ) +
                         replace_imports(library, DT_RELA, DT_RELASZ),
                     COUNT_OF(replaced));
}

static void watch_gpu(void)
{
    void *module = dlopen(use_module("watched"), RTLD_NOW | RTLD_LOCAL);
    ck_assert_msg(module != NULL, "%s", dlerror());
    watcher *hooks = dlsym(module, "cuda_watcher");
    ck_assert_ptr_nonnull(hooks);
    *hooks = (watcher){refuses, count, watched_calloc, watched_free};
}

void watch_allocations(void)
{
    watch_host();
    if (on_cuda())
        watch_gpu();
}
