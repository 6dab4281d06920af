#include "harness/modules.h"

#include <dlfcn.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "harness/harness.h"

/* A link with the module's usual name, in a temporary folder. */
static char alias[PATH_MAX];

const char *library_path(void)
{
    Dl_info library;
    if (dladdr(vxp_version(), &library) == 0 || strstr(library.dli_fname, "libvoxpeak") == NULL)
        skip_test("the library is linked statically");
    return library.dli_fname;
}

const char *use_module(const char *name)
{
    char library[PATH_MAX];
    char module[PATH_MAX + 64];
    char folder[PATH_MAX / 2];
    ck_assert_ptr_nonnull(realpath(library_path(), library));
    (void)snprintf(module, sizeof module, "%s/voxpeak-cuda-%s.so", dirname(library), name);
    ck_assert_msg(access(module, R_OK) == 0, "there is no %s", module);
    (void)snprintf(folder, sizeof folder, "%s/voxpeak-XXXXXX", setting("TMPDIR", "/tmp"));
    ck_assert_ptr_nonnull(mkdtemp(folder));
    (void)snprintf(alias, sizeof alias, "%s/" MODULE, folder);
    ck_assert_int_eq(symlink(module, alias), 0);
    set_variable("VOXPEAK_MODULE_DIR", folder);
    return alias;
}

mock_state *use_mock(void)
{
    void *module = dlopen(MOCK_MODULE_DIR "/voxpeak-cuda.so", RTLD_NOW | RTLD_LOCAL);
    if (module == NULL)
        skip_test("the mock module is not built");
    set_variable("VOXPEAK_MODULE_DIR", MOCK_MODULE_DIR);
    mock_state *mock = dlsym(module, "mock_gpu");
    ck_assert_ptr_nonnull(mock);
    *mock = (mock_state){0};
    return mock;
}

void forget_module(void)
{
    if (alias[0] != '\0' && unlink(alias) == 0)
        (void)rmdir(dirname(alias));
    alias[0] = '\0';
}
