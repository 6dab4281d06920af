#include "bytes.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#ifdef HAVE_ZLIB
#include <zlib.h>
#endif

static outcome cannot_read(const char *path)
{
    return FAIL(path, "cannot read: %s", strerror(errno));
}

#ifdef HAVE_ZLIB
static outcome check_gzip(const byte_source *source)
{
    int code = Z_OK;
    gzerror(source->gzip, &code);
    if (code == Z_ERRNO)
        return cannot_read(source->path);
    if (code != Z_OK)
        return FAIL(source->path, "the gzip data is %s",
                    code == Z_BUF_ERROR ? "truncated" : "corrupt");
    return DONE;
}

/* Only a pass over the whole file gives its true size, and checks its checksum. */
static outcome open_gzip(byte_source *source)
{
    source->gzip = gzopen(source->path, "rb");
    if (source->gzip == NULL)
        return cannot_read(source->path);
    char block[1 << 16];
    source->size = 0;
    for (int count = 0; (count = gzread(source->gzip, block, sizeof block)) > 0;)
        source->size += count;
    return check_gzip(source);
}
#else
static outcome open_gzip(byte_source *source)
{
    return FAIL(source->path, "the file is gzipped, but voxpeak was built without zlib");
}
#endif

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
    /* With its method byte, since an MRC file's width could spell the first two. */
    static const char gzip_mark[] = {'\x1F', '\x8B', 8};
    char mark[sizeof gzip_mark] = {0};
    if (source->size >= (int64_t)sizeof mark)
        TRY(bytes_read(source, 0, sizeof mark, mark));
    return memcmp(mark, gzip_mark, sizeof mark) == 0 ? open_gzip(source) : DONE;
}

static outcome ends_early(const byte_source *source)
{
    return FAIL(source->path, "the file is truncated");
}

outcome bytes_read(byte_source *source, int64_t offset, int64_t count, void *bytes)
{
#ifdef HAVE_ZLIB
    if (source->gzip != NULL) {
        const bool whole = gzseek(source->gzip, offset, SEEK_SET) == offset &&
                           gzfread(bytes, 1, (size_t)count, source->gzip) == (size_t)count;
        TRY(check_gzip(source));
        return whole ? DONE : ends_early(source);
    }
#endif
    for (int64_t done = 0; done < count;) {
        const ssize_t got =
            pread(source->descriptor, (char *)bytes + done, (size_t)(count - done), offset + done);
        if (got <= 0)
            return got < 0 ? cannot_read(source->path) : ends_early(source);
        done += got;
    }
    return DONE;
}

void bytes_close(byte_source *source)
{
#ifdef HAVE_ZLIB
    if (source->gzip != NULL)
        gzclose(source->gzip);
#endif
    if (source->path != NULL)
        close(source->descriptor);
    *source = (byte_source){0};
}
