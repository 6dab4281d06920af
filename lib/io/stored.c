#include "stored.h"

#include <string.h>

#include "os/files.h"

static file_version version_of(const os_file_status *status)
{
    return (file_version){status->identity, status->size, status->seconds, status->nanoseconds};
}

outcome bytes_open(const char *path, byte_source *source)
{
    *source = (byte_source){.descriptor = os_open_to_read(path)};
    if (source->descriptor < 0)
        return cannot_read(path);
    source->path = path;
    os_file_status status;
    if (!os_stat_descriptor(source->descriptor, &status))
        return cannot_read(path);
    if (status.kind != OS_FILE)
        return FAIL(path, "this is a %s, not a file",
                    status.kind == OS_FOLDER ? "folder" : "pipe or device");
    source->size = status.size;
    source->version = version_of(&status);
    return DONE;
}

outcome bytes_read_stored(const byte_source *source, int64_t offset, int64_t count, void *bytes)
{
    for (int64_t done = 0; done < count;) {
        const int64_t got =
            os_read_at(source->descriptor, (char *)bytes + done, count - done, offset + done);
        if (got <= 0)
            return got < 0 ? cannot_read(source->path)
                           : FAIL(source->path, "the file is truncated");
        done += got;
    }
    return DONE;
}

outcome bytes_check_version(const byte_source *source)
{
    os_file_status status;
    if (!os_stat_descriptor(source->descriptor, &status))
        return cannot_read(source->path);
    const file_version now = version_of(&status);
    if (memcmp(&now, &source->version, sizeof now) != 0)
        return FAIL(source->path, "the file was %s while it was read",
                    now.size < source->version.size ? "truncated" : "changed");
    return DONE;
}
