/* libtiff stops decoding when a strip or tile is full. A checksum comes at the end of the stream,
 * so it goes unread just when damage has made the stream longer.
 *
 * To inflate each chunk again would take several times as long as libtiff does. Instead the rows
 * that came out are put back as they were before the predictor, and their Adler-32 is compared with
 * the chunk's last four bytes. If they agree, the rows are right. Only if they do not is the stream
 * decoded to its end, since a sound one may have padding after it, or surplus rows in a last strip.
 *
 * A Zstandard frame that states the chunk's size is held to it, and so is decoded to its end. Any
 * other that has a checksum is decoded again. LZMA states the size of each of its pieces, so
 * damage within them leaves the length as it is, and libtiff comes to the checksum. */
#include "checksum.h"

#include <stdlib.h>
#include <string.h>

#include "elements.h"
#include "window.h"

#ifdef HAVE_ZLIB
#include <zlib.h>
#endif
/* libtiff inflates with libdeflate where it can, and zlib's Adler-32 would take as long as that. */
#ifdef HAVE_LIBDEFLATE
#include <libdeflate.h>
#define update_adler libdeflate_adler32
#else
#define update_adler adler32_z
#endif
#ifdef HAVE_ZSTD
#include <zstd.h>
#endif

#define BLOCK_SIZE (1 << 15)
#define ZSTD_HEADER_SIZE 18 /* at most */
#define ZSTD_FLAGS_AT 4
#define ZSTD_HAS_CHECKSUM 4
#define LANES 32 /* a fixed count is what lets compilers use vectors at -O2 */

static bool is_deflated(const chunk_checksum *sum)
{
    return sum->compression == COMPRESSION_ADOBE_DEFLATE || sum->compression == COMPRESSION_DEFLATE;
}

outcome checksum_turn_to(chunk_checksum *sum, TIFF *tiff, const tiff_page *page, int64_t row_size)
{
    free(sum->row);
    *sum = (chunk_checksum){.tiff = tiff, .page = page, .row_size = row_size};
    TIFFGetFieldDefaulted(tiff, TIFFTAG_COMPRESSION, &sum->compression);
    if (!is_deflated(sum))
        return DONE;
    TIFFGetFieldDefaulted(tiff, TIFFTAG_PREDICTOR, &sum->predictor);
    sum->row = allocate(2, (size_t)row_size);
    return sum->row != NULL ? DONE : FAILED;
}

static outcome read_stored(TIFF *tiff, int64_t offset, int64_t count, uint8_t *bytes)
{
    uint16_t order = FILLORDER_MSB2LSB;
    TRY(window_read(tiff, offset, count, bytes));
    if (TIFFGetField(tiff, TIFFTAG_FILLORDER, &order) && order != FILLORDER_MSB2LSB)
        TIFFReverseBits(bytes, count);
    return DONE;
}

#if defined(HAVE_ZLIB) || defined(HAVE_ZSTD)
static outcome corrupt(const chunk_checksum *sum, const char *reason)
{
    return FAIL(TIFFFileName(sum->tiff), "the TIFF file is truncated or corrupt: %s",
                reason != NULL ? reason : "its compressed pixels end too soon");
}
#endif

#ifdef HAVE_ZLIB
#define DEFINE_SUBTRACT(bits)                                                                      \
    static void subtract_##bits(uint##bits##_t *restrict to, const uint##bits##_t *restrict from,  \
                                int64_t count, int64_t step)                                       \
    {                                                                                              \
        int64_t i = step;                                                                          \
        memcpy(to, from, (size_t)step * sizeof *to);                                               \
        for (; i + LANES <= count; i += LANES)                                                     \
            for (int j = 0; j < LANES; j++)                                                        \
                to[i + j] = from[i + j] - from[i + j - step];                                      \
        for (; i < count; i++)                                                                     \
            to[i] = from[i] - from[i - step];                                                      \
    }
DEFINE_SUBTRACT(8)
DEFINE_SUBTRACT(16)
DEFINE_SUBTRACT(32)
DEFINE_SUBTRACT(64)

/* Takes from each element the one `step` before it. */
static void subtract(void *to, const void *from, int64_t count, int64_t step, int64_t size)
{
    if (size == 1)
        subtract_8(to, from, count, step);
    else if (size == 2)
        subtract_16(to, from, count, step);
    else if (size == 4)
        subtract_32(to, from, count, step);
    else
        subtract_64(to, from, count, step);
}

/* The row as it was deflated. The predictor for floats sorts a row's bytes by their significance,
 * highest first, and then takes differences of bytes. */
static const uint8_t *as_stored(chunk_checksum *sum, const uint8_t *row)
{
    const int64_t size = sum->page->bits % 8 == 0 ? sum->page->bits / 8 : 1;
    const int64_t count = sum->row_size / size;
    const int64_t step = sum->page->is_planar ? 1 : sum->page->samples;
    const bool is_swapped = size > 1 && TIFFIsByteSwapped(sum->tiff);
    if (sum->predictor == PREDICTOR_FLOATINGPOINT) {
        char *sorted = (char *)sum->row + sum->row_size;
        const element_grid to = {sorted + (MACHINE_IS_BIG_ENDIAN ? 0 : sum->row_size - count), 1,
                                 MACHINE_IS_BIG_ENDIAN ? count : -count};
        copy_elements(to, (element_grid){(char *)row, size, 1}, count, size, 1);
        subtract(sum->row, sorted, sum->row_size, step, 1);
        return sum->row;
    }
    if (sum->predictor == PREDICTOR_HORIZONTAL)
        subtract(sum->row, row, count, step, size);
    else if (is_swapped)
        memcpy(sum->row, row, (size_t)sum->row_size);
    else
        return row;
    if (is_swapped)
        swap_elements(sum->row, count, (size_t)size);
    return sum->row;
}

/* What comes out goes to a block after that of the `input`, and is discarded. */
static outcome inflate_to_the_end(const chunk_checksum *sum, z_stream *stream, uint8_t *input,
                                  int64_t offset, int64_t end)
{
    int code = Z_OK;
    while (code == Z_OK) {
        if (stream->avail_in == 0) {
            stream->avail_in = (uInt)smaller(end - offset, BLOCK_SIZE);
            stream->next_in = input;
            TRY(read_stored(sum->tiff, offset, stream->avail_in, input));
            offset += stream->avail_in;
        }
        stream->next_out = input + BLOCK_SIZE;
        stream->avail_out = BLOCK_SIZE;
        code = inflate(stream, Z_NO_FLUSH);
    }
    return code == Z_STREAM_END ? DONE : corrupt(sum, stream->msg);
}

static outcome verify_deflate(const chunk_checksum *sum, int64_t offset, int64_t end)
{
    uint8_t last[4] = {0};
    TRY(read_stored(sum->tiff, larger(end - 4, offset), smaller(end - offset, 4), last));
    if (stored_number(last, sizeof last, true) == sum->adler)
        return DONE;
    uint8_t blocks[2 * BLOCK_SIZE];
    z_stream stream = {0};
    if (inflateInit(&stream) != Z_OK)
        return FAIL(NULL, "out of memory");
    const outcome result = inflate_to_the_end(sum, &stream, blocks, offset, end);
    inflateEnd(&stream);
    return result;
}
#endif

#ifdef HAVE_ZSTD
static outcome decompress_to_the_end(const chunk_checksum *sum, ZSTD_DStream *stream,
                                     int64_t offset, int64_t end)
{
    uint8_t input[BLOCK_SIZE];
    uint8_t discarded[BLOCK_SIZE];
    ZSTD_inBuffer in = {input, 0, 0};
    for (size_t code = 1; code != 0;) {
        if (in.pos == in.size) {
            in = (ZSTD_inBuffer){input, (size_t)smaller(end - offset, BLOCK_SIZE), 0};
            TRY(read_stored(sum->tiff, offset, (int64_t)in.size, input));
            offset += (int64_t)in.size;
        }
        ZSTD_outBuffer out = {discarded, BLOCK_SIZE, 0};
        code = ZSTD_decompressStream(stream, &out, &in);
        if (ZSTD_isError(code) || (code != 0 && in.size == 0 && out.pos == 0))
            return corrupt(sum, ZSTD_isError(code) ? ZSTD_getErrorName(code) : NULL);
    }
    return DONE;
}
#endif

static outcome verify_zstd(const chunk_checksum *sum, int64_t offset, int64_t end)
{
    uint8_t header[ZSTD_HEADER_SIZE] = {0};
    TRY(read_stored(sum->tiff, offset, smaller(end - offset, sizeof header), header));
    if ((header[ZSTD_FLAGS_AT] & ZSTD_HAS_CHECKSUM) == 0)
        return DONE;
#ifdef HAVE_ZSTD
    if (ZSTD_getFrameContentSize(header, sizeof header) == (uint64_t)sum->size)
        return DONE;
    ZSTD_DStream *stream = ZSTD_createDStream();
    if (stream == NULL)
        return FAIL(NULL, "out of memory");
    const outcome result = decompress_to_the_end(sum, stream, offset, end);
    ZSTD_freeDStream(stream);
    return result;
#else
    return FAIL(TIFFFileName(sum->tiff),
                "its pixels have checksums, but voxpeak was built without libzstd to check them");
#endif
}

void checksum_add(chunk_checksum *sum, const uint8_t *rows, int64_t count, bool are_first)
{
    sum->size = (are_first ? 0 : sum->size) + count * sum->row_size;
    sum->adler = are_first ? 1 : sum->adler;
#ifdef HAVE_ZLIB
    const bool is_as_stored =
        is_deflated(sum) && sum->predictor == PREDICTOR_NONE && !TIFFIsByteSwapped(sum->tiff);
    if (is_as_stored)
        sum->adler = (uint32_t)update_adler(sum->adler, rows, (size_t)(count * sum->row_size));
    for (int64_t y = 0; is_deflated(sum) && !is_as_stored && y < count; y++)
        sum->adler = (uint32_t)update_adler(sum->adler, as_stored(sum, rows + y * sum->row_size),
                                            (size_t)sum->row_size);
#else
    (void)rows;
#endif
}

outcome checksum_verify(const chunk_checksum *sum, uint32_t chunk)
{
    const int64_t offset = (int64_t)TIFFGetStrileOffset(sum->tiff, chunk);
    const int64_t end = offset + (int64_t)TIFFGetStrileByteCount(sum->tiff, chunk);
    if (!is_deflated(sum))
        return sum->compression == COMPRESSION_ZSTD ? verify_zstd(sum, offset, end) : DONE;
#ifdef HAVE_ZLIB
    return verify_deflate(sum, offset, end);
#else
    return FAIL(TIFFFileName(sum->tiff),
                "its pixels have checksums, but voxpeak was built without zlib to check them");
#endif
}
