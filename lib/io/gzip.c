#include "gzip.h"

#include <limits.h>
#include <stdlib.h>
#include <zlib.h>

#define BLOCK_SIZE (1 << 16)
#define GZIP_WINDOW (16 + MAX_WBITS)
#define FIRST_MARK_BYTE 0x1F

/* A bookmark takes 40 kB. When they run out, every other one goes and the interval doubles. */
#define MOST_BOOKMARKS 1024
#define FIRST_INTERVAL (1 << 20)

/* A copy of zlib's state, to go on from. It stays in place, since zlib points back to it. */
typedef struct bookmark {
    z_stream stream;
    int64_t stored_offset;
} bookmark;

struct gzip_file {
    z_stream stream;
    int64_t offset;                     /* of the next byte out */
    int64_t stored_offset, stored_size; /* in the file: the end of `input`, and of the file */
    int64_t interval, count;            /* bookmark i is at the offset i * interval */
    bookmark *bookmarks[MOST_BOOKMARKS];
    uint8_t input[BLOCK_SIZE], discarded[BLOCK_SIZE];
};

static outcome zlib_outcome(const byte_source *source, int code)
{
    if (code == Z_OK)
        return DONE;
    if (code == Z_MEM_ERROR)
        return FAIL(NULL, "out of memory");
    return FAIL(source->path, "the gzip data is %s", code == Z_BUF_ERROR ? "truncated" : "corrupt");
}

static outcome refill(const byte_source *source)
{
    gzip_file *gzip = source->gzip;
    if (gzip->stream.avail_in > 0)
        return DONE;
    const int64_t count = smaller(BLOCK_SIZE, gzip->stored_size - gzip->stored_offset);
    TRY(bytes_read_stored(source, gzip->stored_offset, count, gzip->input));
    gzip->stored_offset += count;
    gzip->stream.next_in = gzip->input;
    gzip->stream.avail_in = (uInt)count;
    return DONE;
}

/* Goes on to the offset `end`, or to the end of the data if that is sooner. Without `bytes`, what
 * comes out is discarded. */
static outcome advance(const byte_source *source, int64_t end, uint8_t *bytes)
{
    gzip_file *gzip = source->gzip;
    z_stream *stream = &gzip->stream;
    for (const int64_t start = gzip->offset; gzip->offset < end;) {
        TRY(refill(source));
        const uInt room = (uInt)smaller(end - gzip->offset, bytes != NULL ? INT_MAX : BLOCK_SIZE);
        stream->next_out = bytes != NULL ? bytes + (gzip->offset - start) : gzip->discarded;
        stream->avail_out = room;
        int code = inflate(stream, Z_NO_FLUSH);
        gzip->offset += room - stream->avail_out;
        if (code == Z_STREAM_END) {
            /* Another member may follow, as from bgzip or cat. Anything else is padding. */
            TRY(refill(source));
            if (stream->avail_in == 0 || *stream->next_in != FIRST_MARK_BYTE)
                return DONE;
            code = inflateReset(stream);
        }
        TRY(zlib_outcome(source, code));
    }
    return DONE;
}

static void drop_bookmark(bookmark *mark)
{
    inflateEnd(&mark->stream);
    free(mark);
}

static outcome add_bookmark(const byte_source *source)
{
    gzip_file *gzip = source->gzip;
    if (gzip->count == MOST_BOOKMARKS) {
        gzip->count /= 2;
        gzip->interval *= 2;
        for (int64_t i = 0; i < gzip->count; i++) {
            gzip->bookmarks[i] = gzip->bookmarks[2 * i];
            drop_bookmark(gzip->bookmarks[2 * i + 1]);
        }
    }
    bookmark *mark = allocate(1, sizeof *mark);
    if (mark == NULL)
        return FAILED;
    gzip->bookmarks[gzip->count++] = mark;
    mark->stored_offset = gzip->stored_offset - gzip->stream.avail_in;
    return zlib_outcome(source, inflateCopy(&mark->stream, &gzip->stream));
}

outcome gzip_open(byte_source *source)
{
    gzip_file *gzip = source->gzip = allocate(1, sizeof *gzip);
    if (gzip == NULL)
        return FAILED;
    gzip->stored_size = source->size;
    gzip->interval = FIRST_INTERVAL;
    TRY(zlib_outcome(source, inflateInit2(&gzip->stream, GZIP_WINDOW)));
    while (gzip->offset == gzip->count * gzip->interval) {
        TRY(add_bookmark(source));
        TRY(advance(source, gzip->count * gzip->interval, NULL));
    }
    source->size = gzip->offset;
    return DONE;
}

static outcome return_to(const byte_source *source, int64_t place)
{
    gzip_file *gzip = source->gzip;
    inflateEnd(&gzip->stream);
    TRY(zlib_outcome(source, inflateCopy(&gzip->stream, &gzip->bookmarks[place]->stream)));
    gzip->stream.avail_in = 0;
    gzip->stored_offset = gzip->bookmarks[place]->stored_offset;
    gzip->offset = place * gzip->interval;
    return DONE;
}

outcome gzip_read(const byte_source *source, int64_t offset, int64_t count, void *bytes)
{
    const gzip_file *gzip = source->gzip;
    const int64_t place = smaller(offset / gzip->interval, gzip->count - 1);
    if (gzip->offset > offset || gzip->offset < place * gzip->interval)
        TRY(return_to(source, place));
    TRY(advance(source, offset, NULL));
    TRY(advance(source, offset + count, bytes));
    return zlib_outcome(source, gzip->offset == offset + count ? Z_OK : Z_BUF_ERROR);
}

void gzip_close(gzip_file *gzip)
{
    for (int64_t i = 0; i < gzip->count; i++)
        drop_bookmark(gzip->bookmarks[i]);
    inflateEnd(&gzip->stream);
    free(gzip);
}
