#include "bytes.h"

#include <string.h>
#include <unistd.h>

#include "gzip.h"
#include "os/files.h"

#define MOST_PROBES 64
#define BYTES_A_PROBE (4 << 20)
#define PROBE_SCATTER INT64_C(2654435761)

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

/* Judges by a few bytes. */
bool bytes_are_cached(const byte_source *source)
{
    if (source->gzip != NULL)
        return false;
    const int64_t probes = smaller(source->size / BYTES_A_PROBE + 1, MOST_PROBES);
    const int64_t step = larger(source->size / probes, 1);
    /* A probe that misses fetches its page, so the next run must look elsewhere. */
    const int64_t first = getpid() * PROBE_SCATTER % step;
    int64_t misses = 0;
    for (int64_t i = 0; i < probes && is_mostly_cached(misses, probes); i++)
        misses += !os_is_cached_at(source->descriptor, first + i * step);
    return is_mostly_cached(misses, probes) || os_is_in_memory(source->descriptor);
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
