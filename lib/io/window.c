#include "window.h"

#include <string.h>

static outcome read_through(file_window *window, uint64_t offset, uint64_t count, void *bytes)
{
    const uint64_t size = (uint64_t)window->source->size;
    if (count > WINDOW_SIZE || count > size || offset > size - count)
        return bytes_read_stored(window->source, (int64_t)offset, (int64_t)count, bytes);
    if (offset < window->start || offset + count > window->start + window->held) {
        const int64_t wanted = smaller(WINDOW_SIZE, (int64_t)(size - offset));
        window->held = 0;
        TRY(bytes_read_stored(window->source, (int64_t)offset, wanted, window->bytes));
        window->start = offset;
        window->held = (uint64_t)wanted;
    }
    memcpy(bytes, window->bytes + (offset - window->start), count);
    return DONE;
}

outcome window_read(TIFF *tiff, int64_t offset, int64_t count, void *bytes)
{
    return read_through(TIFFClientdata(tiff), (uint64_t)offset, (uint64_t)count, bytes);
}

static toff_t size_of(thandle_t handle)
{
    return (toff_t)((const file_window *)handle)->source->size;
}

/* At the end of the file it comes up short, as read() does, and libtiff says what was cut off. */
static tmsize_t read_next(thandle_t handle, void *bytes, tmsize_t wanted)
{
    file_window *window = handle;
    if (window->position >= size_of(window) || wanted <= 0)
        return 0;
    const int64_t count = smaller(wanted, (int64_t)(size_of(window) - window->position));
    if (read_through(window, window->position, (uint64_t)count, bytes) != DONE)
        return -1;
    window->position += (uint64_t)count;
    return (tmsize_t)count;
}

static toff_t seek(thandle_t handle, toff_t offset, int whence)
{
    file_window *window = handle;
    if (whence != SEEK_SET)
        offset += whence == SEEK_CUR ? window->position : size_of(window);
    return window->position = offset;
}

static int leave_open(thandle_t handle)
{
    (void)handle;
    return 0;
}

/* Not mapped: a mapped file counts as resident memory, and a read error in it is a crash. libtiff
 * wants a function to write with, which it never calls in this mode. */
TIFF *window_open_tiff(file_window *window)
{
    return TIFFClientOpen(window->source->path, "rm", window, read_next, read_next, seek,
                          leave_open, size_of, NULL, NULL);
}
