/* Finding and loading the CUDA module, where that fails. */
#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "harness/modules.h"
#include "model/gpu_faults.h"

/* A temporary folder with one file in it. */
typedef struct folder {
    char path[PATH_MAX / 2];
    char file[PATH_MAX];
} folder;

static folder make_folder(const char *name)
{
    folder made;
    (void)snprintf(made.path, sizeof made.path, "%s/voxpeak-XXXXXX", setting("TMPDIR", "/tmp"));
    ck_assert_ptr_nonnull(mkdtemp(made.path));
    (void)snprintf(made.file, sizeof made.file, "%s/%s", made.path, name);
    return made;
}

static void remove_folder(const folder *made)
{
    ck_assert(unlink(made->file) == 0 && rmdir(made->path) == 0);
}

/* Writes up to `most` bytes of the shared library to the folder's file. */
static folder copy_library(const char *name, long most)
{
    const char *library = library_path();
    const folder made = make_folder(name);
    FILE *from = fopen(library, "rb");
    FILE *to = fopen(made.file, "wb");
    ck_assert(from != NULL && to != NULL);
    for (int byte; most-- > 0 && (byte = getc(from)) != EOF;)
        (void)putc(byte, to);
    ck_assert(fclose(from) == 0 && fclose(to) == 0);
    return made;
}

static void damaged(void)
{
    const folder made = copy_library(MODULE, 20);
    set_variable("VOXPEAK_MODULE_DIR", made.path);
    expect_cuda_unavailable("does not load|" MODULE);
    remove_folder(&made);
}

static void of_another_kind(void)
{
    const folder made = copy_library(MODULE, LONG_MAX);
    set_variable("VOXPEAK_MODULE_DIR", made.path);
    expect_cuda_unavailable(MODULE "|is not voxpeak's CUDA module");
    remove_folder(&made);
}

/* A copy of the library has no module beside it, and must pass over one in the working directory.
 */
static void missing(void)
{
    if (access(INSTALLED_MODULE_DIR "/" MODULE, F_OK) == 0)
        skip_test("a module is installed in " INSTALLED_MODULE_DIR);
    const folder alone = copy_library("copy.so", LONG_MAX);
    const folder working = copy_library(MODULE, 20);
    set_variable("VOXPEAK_MODULE_DIR", "");
    void *library = dlopen(alone.file, RTLD_NOW | RTLD_LOCAL);
    ck_assert_msg(library != NULL, "%s", dlerror());
    vxp_status (*create)(const char *, vxp_context **) = NULL;
    const char *(*error)(const vxp_context *) = NULL;
    *(void **)&create = dlsym(library, "vxp_context_create");
    *(void **)&error = dlsym(library, "vxp_context_error");

    char before[PATH_MAX];
    ck_assert(getcwd(before, sizeof before) != NULL && chdir(working.path) == 0);
    vxp_context *context = NULL;
    if (create("cuda", &context) != VXP_ERROR_UNAVAILABLE || !strstr(error(NULL), "not installed"))
        report_failure("the reason is \"%s\"", error(NULL));
    ck_assert_int_eq(chdir(before), 0);
    remove_folder(&alone);
    remove_folder(&working);
}

/* A module with an unresolved symbol would otherwise pass for a machine without a GPU. */
static void loads_without_a_gpu(void)
{
#ifndef HAVE_CUDA
    skip_test("built without CUDA");
#endif
    set_variable("CUDA_VISIBLE_DEVICES", "-1");
    expect_cuda_unavailable("");
    const char *reason = vxp_context_error(NULL);
    if (strstr(reason, MODULE) != NULL ||
        !(strstr(reason, "driver") || strstr(reason, "GPU") || strstr(reason, "device")))
        report_failure("the reason is not about the driver or a GPU: \"%s\"", reason);
}

const test module_suite[] = {
    TEST(damaged, ON_PORTABLE),
    TEST(of_another_kind, ON_PORTABLE),
    TEST(missing, ON_PORTABLE),
    TEST(loads_without_a_gpu, ON_PORTABLE),
    END_OF_SUITE,
};
