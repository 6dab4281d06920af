#include "window.h"

#include <string.h>

#define ENTRY_SIZE 12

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

bool window_holds(TIFF *tiff, uint64_t offset, uint64_t count)
{
    const uint64_t size = size_of(TIFFClientdata(tiff));
    return count <= size && offset <= size - count;
}

/* Zeiss stores the bits of two samples elsewhere, though they would fit in their entry, and libtiff
 * would take the offset for the values. */
static outcome mend_lsm_entries(file_window *window, uint8_t *entries)
{
    uint8_t *const end = entries + window->entries * ENTRY_SIZE;
    for (const uint8_t *entry = entries; entry < end; entry += ENTRY_SIZE)
        window->is_lsm |= little_endian(entry, 2) == LSM_TAG;
    for (uint8_t *entry = entries; window->is_lsm && entry < end; entry += ENTRY_SIZE) {
        uint8_t *value = entry + 8;
        const bool holds_bits = memcmp(value, value + 2, 2) == 0 && little_endian(value, 2) <= 32;
        if (little_endian(entry, 2) == TIFFTAG_BITSPERSAMPLE && little_endian(entry + 4, 4) == 2 &&
            !holds_bits)
            TRY(read_through(window, little_endian(value, 4), 4, value));
    }
    return DONE;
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
    /* libtiff reads a directory's count, and then all its entries. */
    if ((uint64_t)count == window->entries * ENTRY_SIZE && mend_lsm_entries(window, bytes) != DONE)
        return -1;
    window->entries = count == 2 ? little_endian(bytes, 2) : 0;
    return (tmsize_t)count;
}

static toff_t seek(thandle_t handle, toff_t offset, int whence)
{
    file_window *window = handle;
    window->entries = 0;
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
TIFF *window_open_tiff(file_window *window, struct TIFFOpenOptions *options)
{
#if LIBTIFF_HAS_OPEN_OPTIONS
    return TIFFClientOpenExt(window->source->path, "rm", window, read_next, read_next, seek,
                             leave_open, size_of, NULL, NULL, options);
#else
    (void)options;
    return TIFFClientOpen(window->source->path, "rm", window, read_next, read_next, seek,
                          leave_open, size_of, NULL, NULL);
#endif
}
