#include "bytes.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "gzip.h"

static outcome cannot_read(const char *path)
{
    return FAIL(path, "cannot read: %s", strerror(errno));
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
    return DONE;
}

outcome bytes_unzip(byte_source *source)
{
    /* With its method byte, since an MRC file's width could spell the first two. */
    static const char gzip_mark[] = {'\x1F', '\x8B', 8};
    char mark[sizeof gzip_mark] = {0};
    TRY(bytes_read(source, 0, smaller(sizeof mark, source->size), mark));
    if (memcmp(mark, gzip_mark, sizeof mark) != 0)
        return DONE;
#ifdef HAVE_ZLIB
    return gzip_open(source);
#else
    return FAIL(source->path, "the file is gzipped, but voxpeak was built without zlib");
#endif
}

outcome bytes_read(byte_source *source, int64_t offset, int64_t count, void *bytes)
{
#ifdef HAVE_ZLIB
    if (source->gzip != NULL)
        return gzip_read(source, offset, count, bytes);
#endif
    return bytes_read_stored(source, offset, count, bytes);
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

void bytes_close(byte_source *source)
{
#ifdef HAVE_ZLIB
    if (source->gzip != NULL)
        gzip_close(source->gzip);
#endif
    if (source->path != NULL)
        close(source->descriptor);
    *source = (byte_source){0};
}
