#include "filters.h"

#include <limits.h>
#include <string.h>
#ifdef HAVE_LZ4
#include <lz4.h>
#endif
#ifdef HAVE_LZF
#include <lzf.h>
#endif

#include "../byte_order.h"
#include "numbers.h"

typedef bool unpacker(const char *stored, int64_t stored_size, char *bytes, int64_t size);

#ifdef HAVE_LZF
static bool unpack_lzf(const char *stored, int64_t stored_size, char *bytes, int64_t size)
{
    return larger(stored_size, size) <= UINT_MAX &&
           lzf_decompress(stored, (unsigned)stored_size, bytes, (unsigned)size) == size;
}
#else
#define unpack_lzf NULL
#endif

#ifdef HAVE_LZ4
/* A big-endian number, or -1 if the bytes end first. */
static int64_t take_number(const char **next, const char *end, int size)
{
    if (end - *next < size)
        return -1;
    *next += size;
    return (int64_t)stored_number(*next - size, (size_t)size, true);
}

/* The sizes of the whole and of a block, and then each block after its own stored size. One that
 * would not shrink is stored as it is. */
static bool unpack_lz4(const char *stored, int64_t stored_size, char *bytes, int64_t size)
{
    const char *end = stored + stored_size;
    const bool has_size = take_number(&stored, end, 8) == size;
    const int64_t block = smaller(take_number(&stored, end, 4), size);
    if (!has_size || block < 1 || block > LZ4_MAX_INPUT_SIZE)
        return false;
    for (int64_t done = 0; done < size; done += block) {
        const int wanted = (int)smaller(block, size - done);
        const int64_t length = take_number(&stored, end, 4);
        if (length < 0 || length > smaller(end - stored, INT_MAX))
            return false;
        if (length == wanted)
            memcpy(bytes + done, stored, (size_t)length);
        else if (LZ4_decompress_safe(stored, bytes + done, (int)length, wanted) != wanted)
            return false;
        stored += length;
    }
    return true;
}
#else
#define unpack_lz4 NULL
#endif

/* Each has a `method` or a `library` of its own, or is only named in a refusal. */
static const struct filter_row {
    const char *name;
    int id;
    compression method;
    const char *library;
    unpacker *unpack;
} rows[] = {{"gzip", 1, .method = ZLIB_STREAM},
            {"Blosc", 32001, .method = BLOSC_BUFFER},
            {"Zstandard", 32015, .method = ZSTD_FRAMES},
            {"LZF", 32000, .library = "liblzf", unpack_lzf},
            {"LZ4", 32004, .library = "liblz4", unpack_lz4},
            {"bzip2", .id = 307},
            {"bitshuffle", .id = 32008},
            {"ZFP", .id = 32013},
            {"Blosc2", .id = 32026}};

static struct filter_row row_of(int id)
{
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++)
        if (rows[i].id == id)
            return rows[i];
    return (struct filter_row){.method = UNCOMPRESSED};
}

known_filter filter_look_up(int id)
{
    const struct filter_row row = row_of(id);
    if (row.method != UNCOMPRESSED)
        return (known_filter){row.name, compression_lacks(row.method),
                              compression_lacks(row.method) == NULL};
    return (known_filter){row.name, row.unpack == NULL ? row.library : NULL, row.unpack != NULL};
}

bool filter_undo(decompressor *state, int id, const char *stored, int64_t stored_size, char *bytes,
                 int64_t size)
{
    const struct filter_row row = row_of(id);
    return row.unpack != NULL ? row.unpack(stored, stored_size, bytes, size)
                              : decompress(state, row.method, stored, stored_size, bytes, size);
}
