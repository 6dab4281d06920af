#include "os/files.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>
#ifdef HAVE_LINUX_MAGIC_H
#include <linux/magic.h>
#include <sys/vfs.h>
#endif

#define LONGEST_READ (1 << 30) /* macOS refuses one of 2 GiB */

static os_file_status status_of(const struct stat *found)
{
#ifdef HAVE_STRUCT_STAT_ST_MTIMESPEC
    const struct timespec written = found->st_mtimespec;
#else
    const struct timespec written = found->st_mtim;
#endif
    const os_file_kind other = S_ISDIR(found->st_mode) ? OS_FOLDER : OS_DEVICE;
    return (os_file_status){S_ISREG(found->st_mode) ? OS_FILE : other,
                            {(uint64_t)found->st_dev, found->st_ino},
                            found->st_size,
                            written.tv_sec,
                            written.tv_nsec};
}

bool os_stat(const char *path, os_file_status *status)
{
    struct stat found;
    if (stat(path, &found) != 0)
        return false;
    *status = status_of(&found);
    return true;
}

bool os_stat_descriptor(int descriptor, os_file_status *status)
{
    struct stat found;
    if (fstat(descriptor, &found) != 0)
        return false;
    *status = status_of(&found);
    return true;
}

bool os_is_link(const char *path)
{
    struct stat found;
    return lstat(path, &found) == 0 && S_ISLNK(found.st_mode);
}

bool os_may_write(const char *path)
{
    return access(path, W_OK) == 0;
}

bool os_real_path(const char *path, char real[PATH_MAX])
{
    return realpath(path, real) != NULL;
}

bool os_absolute_path(const char *path, char absolute[PATH_MAX])
{
    char folder[PATH_MAX] = "";
    const bool is_relative = path[0] != '/';
    if (is_relative && getcwd(folder, sizeof folder) == NULL)
        return false;
    errno = ENAMETOOLONG;
    return snprintf(absolute, PATH_MAX, "%s%s%s", folder, is_relative ? "/" : "", path) < PATH_MAX;
}

int os_open_to_read(const char *path)
{
    return open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
}

int64_t os_read_at(int descriptor, void *bytes, int64_t count, int64_t offset)
{
    return pread(descriptor, bytes, (size_t)(count < LONGEST_READ ? count : LONGEST_READ), offset);
}

/* mincore() would not tell of other people's files. */
bool os_is_cached_at(int descriptor, int64_t offset)
{
#if defined(HAVE_PREADV2) && defined(RWF_NOWAIT)
    char byte = 0;
    return preadv2(descriptor, &(struct iovec){&byte, 1}, 1, offset, RWF_NOWAIT) == 1;
#else
    (void)descriptor;
    (void)offset;
    return false;
#endif
}

bool os_is_in_memory(int descriptor)
{
#ifdef HAVE_LINUX_MAGIC_H
    struct statfs system;
    return fstatfs(descriptor, &system) == 0 && system.f_type == TMPFS_MAGIC;
#else
    (void)descriptor;
    return false;
#endif
}

int os_open_to_append(const char *path)
{
    return open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
}

int os_duplicate(int descriptor)
{
    return fcntl(descriptor, F_DUPFD_CLOEXEC, 0);
}

int os_open_temporary(const char *folder)
{
    if (folder == NULL)
        folder = getenv("TMPDIR");
    if (folder == NULL || folder[0] == '\0')
        folder = "/tmp";
    char path[PATH_MAX + sizeof OS_DRAFT_NAME];
    (void)snprintf(path, sizeof path, "%s/" OS_DRAFT_NAME, folder);
    const int descriptor = mkostemp(path, O_CLOEXEC);
    if (descriptor >= 0)
        (void)unlink(path);
    return descriptor;
}

static mode_t mode_for(const char *target)
{
    struct stat existing;
    if (stat(target, &existing) == 0)
        return existing.st_mode & 0777;
    const mode_t mask = umask(0);
    umask(mask);
    return 0666 & ~mask;
}

int os_open_draft(char *draft, const char *target)
{
    const int descriptor = mkostemp(draft, O_CLOEXEC);
    /* Some file systems have no modes, and are good places to write all the same. */
    if (descriptor >= 0)
        (void)fchmod(descriptor, mode_for(target));
    return descriptor;
}

bool os_sync(int descriptor)
{
    return fsync(descriptor) == 0;
}

bool os_replace(const char *draft, const char *target)
{
    return rename(draft, target) == 0;
}

bool os_remove(const char *path)
{
    return unlink(path) == 0;
}

bool os_make_folder(const char *path)
{
    return mkdir(path, 0777) == 0;
}

os_folder *os_open_folder(const char *path)
{
    return (os_folder *)opendir(path);
}

const char *os_next_name(os_folder *folder)
{
    errno = 0;
    const struct dirent *entry = readdir((DIR *)folder);
    return entry != NULL ? entry->d_name : NULL;
}

void os_close_folder(os_folder *folder)
{
    (void)closedir((DIR *)folder);
}

const char *os_error_text(void)
{
    return strerror(errno);
}
