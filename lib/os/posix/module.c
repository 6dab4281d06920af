#include "os/module.h"

#include <dlfcn.h>
#include <limits.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

static const char module_name[] = "voxpeak-cuda.so";

static bool module_is_in(const char *folder, size_t length, const char *subfolder, char *path)
{
    const int written =
        snprintf(path, PATH_MAX, "%.*s%s/%s", (int)length, folder, subfolder, module_name);
    return written < PATH_MAX && access(path, F_OK) == 0;
}

static bool module_is_beside_library(char *path)
{
    Dl_info library;
    /* A relative name would make the working directory a place to load code from. */
    if (dladdr(module_name, &library) == 0 || library.dli_fname == NULL ||
        library.dli_fname[0] != '/')
        return false;
    const size_t length = (size_t)(strrchr(library.dli_fname, '/') - library.dli_fname);
    return module_is_in(library.dli_fname, length, "/" PACKAGE, path) ||
           module_is_in(library.dli_fname, length, "", path);
}

/* A program that runs with more rights than its user has takes no code from a folder of theirs. */
static const char *chosen_folder(void)
{
#ifdef HAVE_SECURE_GETENV
    return secure_getenv("VOXPEAK_MODULE_DIR");
#else
    return issetugid() ? NULL : getenv("VOXPEAK_MODULE_DIR");
#endif
}

static bool find_module(char *path)
{
    const char *chosen = chosen_folder();
    return (chosen != NULL && chosen[0] != '\0' &&
            module_is_in(chosen, strlen(chosen), "", path)) ||
           module_is_beside_library(path) ||
           module_is_in(VXP_MODULE_DIR, strlen(VXP_MODULE_DIR), "", path);
}

static vxp_status check_table(vxp_error *error, const char *path, const vxp_backend *table)
{
    if (table == NULL)
        return VXP_FAIL(error, VXP_ERROR_UNAVAILABLE, "%s is not voxpeak's CUDA module", path);
    if (table->version != VXP_BACKEND_VERSION)
        return VXP_FAIL(error, VXP_ERROR_UNAVAILABLE,
                        "the CUDA module %s has interface version %d, but this library needs %d",
                        path, table->version, VXP_BACKEND_VERSION);
    return VXP_OK;
}

vxp_status vxp_load_cuda_module(vxp_error *error, const vxp_backend **backend)
{
    char path[PATH_MAX];
    if (!find_module(path))
        return VXP_FAIL(error, VXP_ERROR_UNAVAILABLE,
                        "the CUDA module is not installed: there is no %s in $VOXPEAK_MODULE_DIR, "
                        "beside the library or in %s",
                        module_name, VXP_MODULE_DIR);
    void *module = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (module == NULL)
        return VXP_FAIL(error, VXP_ERROR_UNAVAILABLE, "the CUDA module does not load: %s",
                        dlerror());
    *backend = dlsym(module, VXP_MODULE_SYMBOL);
    const vxp_status status = check_table(error, path, *backend);
    if (status != VXP_OK)
        dlclose(module);
    return status;
}

/* Written only in a new child, while that has one thread. */
static bool is_inherited;

static void note_fork(void)
{
    is_inherited = true;
}

static void watch_forks(void)
{
    (void)pthread_atfork(NULL, NULL, note_fork);
}

void vxp_note_cuda_started(void)
{
    static pthread_once_t watching = PTHREAD_ONCE_INIT;
    (void)pthread_once(&watching, watch_forks);
}

vxp_status vxp_check_cuda_not_inherited(vxp_error *error)
{
    if (is_inherited)
        return VXP_FAIL(error, VXP_ERROR_UNAVAILABLE,
                        "CUDA does not survive a fork, and this process was forked from one that "
                        "had started it: fork first, or spawn the process");
    return VXP_OK;
}
