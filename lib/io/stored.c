#include "stored.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static outcome cannot_read(const char *path)
{
    return FAIL(path, "cannot read: %s", strerror(errno));
}

static file_version version_of(const struct stat *status)
{
    return (file_version){{status->st_dev, status->st_ino},
                          status->st_size,
                          status->st_mtim.tv_sec,
                          status->st_mtim.tv_nsec};
}

outcome bytes_open(const char *path, byte_source *source)
{
    /* Without O_NONBLOCK, a named pipe would wait for a writer before it could be refused. */
    *source = (byte_source){.descriptor = open(path, O_RDONLY | O_NONBLOCK)};
    if (source->descriptor < 0)
        return cannot_read(path);
    source->path = path;
    struct stat status;
    if (fstat(source->descriptor, &status) != 0)
        return cannot_read(path);
    if (!S_ISREG(status.st_mode))
        return FAIL(path, "this is a %s, not a file",
                    S_ISDIR(status.st_mode) ? "folder" : "pipe or device");
    source->size = status.st_size;
    source->version = version_of(&status);
    return DONE;
}

outcome bytes_read_stored(const byte_source *source, int64_t offset, int64_t count, void *bytes)
{
    for (int64_t done = 0; done < count;) {
        const ssize_t got =
            pread(source->descriptor, (char *)bytes + done, (size_t)(count - done), offset + done);
        if (got <= 0)
            return got < 0 ? cannot_read(source->path)
                           : FAIL(source->path, "the file is truncated");
        done += got;
    }
    return DONE;
}

outcome bytes_check_version(const byte_source *source)
{
    struct stat status;
    if (fstat(source->descriptor, &status) != 0)
        return cannot_read(source->path);
    const file_version now = version_of(&status);
    if (memcmp(&now, &source->version, sizeof now) != 0)
        return FAIL(source->path, "the file was %s while it was read",
                    now.size < source->version.size ? "truncated" : "changed");
    return DONE;
}
