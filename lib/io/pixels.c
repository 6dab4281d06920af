#include "pixels.h"

#include <stdlib.h>

#include "elements.h"
#include "raw.h"

/* A chunk is a strip or a tile. */
typedef struct chunk_place {
    uint32_t number;
    int64_t top;
    uint16_t plane; /* of chunks, where samples are stored apart */
} chunk_place;

static int samples_in_chunk(const tiff_page *page)
{
    return page->is_planar ? 1 : page->samples;
}

static outcome turn_to(pixel_decoder *decoder, const tiff_page *page)
{
    if (decoder->page == page)
        return DONE;
    TIFF *tiff = decoder->tiff;
    const int64_t old_size = decoder->room * decoder->row_size;
    decoder->page = NULL;
    decoder->decoded = 0;
    TRY(page_select_anew(tiff, page));
    decoder->room = page->chunk_height;
    decoder->row_size =
        vxp_divide_up((int64_t)page->chunk_width * samples_in_chunk(page) * page->bits, 8);
    if (!page->is_tiled)
        decoder->room =
            smaller(decoder->room, vxp_divide_up(LARGEST_WHOLE_STRIP, decoder->row_size));
    if (decoder->rows == NULL || decoder->room * decoder->row_size > old_size) {
        free(decoder->rows);
        decoder->rows = allocate(decoder->room, (size_t)decoder->row_size);
        if (decoder->rows == NULL)
            return FAILED;
    }
    TRY(checksum_turn_to(&decoder->checksum, tiff, page, decoder->row_size));
    decoder->page = page;
    return DONE;
}

static uint8_t *row_at(const pixel_decoder *decoder, int64_t y)
{
    return decoder->rows + y % decoder->room * decoder->row_size;
}

/* Decodes all of the chunk if there is room, and otherwise its next row. */
static outcome decode_more(pixel_decoder *decoder, chunk_place place)
{
    TIFF *tiff = decoder->tiff;
    const int64_t height = decoder->page->chunk_height;
    const int64_t all =
        TIFFIsTiled(tiff) ? height : smaller(height, decoder->page->height - place.top);
    int64_t rows = all;
    bool succeeded = false;
    if (TIFFIsTiled(tiff)) {
        const tmsize_t size = rows * decoder->row_size;
        succeeded = TIFFReadEncodedTile(tiff, decoder->chunk, decoder->rows, size) == size;
    } else if (decoder->room == height) {
        const tmsize_t size = rows * decoder->row_size;
        succeeded = TIFFReadEncodedStrip(tiff, decoder->chunk, decoder->rows, size) == size;
    } else {
        rows = 1;
        succeeded = TIFFReadScanline(tiff, row_at(decoder, decoder->decoded),
                                     (uint32_t)(place.top + decoder->decoded), place.plane) > 0;
    }
    /* The decoder of LZMA reports a bad checksum, and then claims success. */
    TRY(libtiff_outcome(TIFFFileName(tiff), succeeded && !libtiff_has_complained()));
    checksum_add(&decoder->checksum, row_at(decoder, decoder->decoded), rows,
                 decoder->decoded == 0);
    if (decoder->decoded + rows == all)
        TRY(checksum_verify(&decoder->checksum, decoder->chunk));
    decoder->decoded += rows;
    return DONE;
}

static chunk_place find_chunk(const pixel_decoder *decoder, int64_t top, int64_t left, int sample)
{
    const uint16_t plane = decoder->page->is_planar ? (uint16_t)sample : 0;
    const uint32_t number =
        decoder->page->is_tiled
            ? TIFFComputeTile(decoder->tiff, (uint32_t)left, (uint32_t)top, 0, plane)
            : TIFFComputeStrip(decoder->tiff, (uint32_t)top, plane);
    return (chunk_place){number, top, plane};
}

/* Makes row y of a chunk ready for row_at(). */
static outcome decode_row(pixel_decoder *decoder, chunk_place place, int64_t y)
{
    if (place.number != decoder->chunk || y < decoder->decoded - decoder->room)
        decoder->decoded = 0;
    decoder->chunk = place.number;
    while (decoder->decoded <= y)
        TRY(decode_more(decoder, place));
    return DONE;
}

/* Packed samples run from each byte's highest bit, in either byte order. */
static uint16_t unpack(const uint8_t *row, int64_t place, int bits)
{
    const int64_t end = (place + 1) * bits;
    uint32_t window = 0;
    for (int64_t byte = place * bits / 8; byte * 8 < end; byte++)
        window = window << 8 | row[byte];
    return (uint16_t)(window >> (-end & 7) & ((1U << bits) - 1));
}

static void copy_row(const tiff_page *page, uint8_t *row, int sample, int64_t left, int64_t count,
                     void *pixels)
{
    const int bits = page->bits;
    const int step = samples_in_chunk(page);
    const int64_t first = left * step + sample % step;
    if (bits % 8 == 0) {
        copy_elements((element_grid){pixels, 0, 1},
                      (element_grid){(char *)row + first * bits / 8, 0, step}, 1, count,
                      (size_t)bits / 8);
        return;
    }
    for (int64_t x = 0; x < count; x++) {
        const uint16_t value = unpack(row, first + x * step, bits);
        if (bits < 8)
            ((uint8_t *)pixels)[x] = (uint8_t)value;
        else
            ((uint16_t *)pixels)[x] = value;
    }
}

static outcome read_chunks(pixel_decoder *decoder, int sample, const vxp_file_region *region,
                           char *pixels)
{
    const tiff_page *page = decoder->page;
    const size_t size = vxp_type_size(page_type(page));
    const int64_t height = page->chunk_height;
    const int64_t width = page->chunk_width;
    const vxp_int3 first = region->origin;
    const vxp_int3 end = {0, first.y + region->shape.y, first.x + region->shape.x};
    for (int64_t top = first.y - first.y % height; top < end.y; top += height)
        for (int64_t left = first.x - first.x % width; left < end.x; left += width) {
            const chunk_place place = find_chunk(decoder, top, left, sample);
            const int64_t x = larger(left, first.x);
            for (int64_t y = larger(top, first.y); y < smaller(top + height, end.y); y++) {
                TRY(decode_row(decoder, place, y - top));
                copy_row(page, row_at(decoder, y - top), sample, x - left,
                         smaller(left + width, end.x) - x,
                         pixels + ((y - first.y) * region->shape.x + x - first.x) * size);
            }
        }
    return DONE;
}

void pixels_release(pixel_decoder *decoder)
{
    free(decoder->rows);
    free(decoder->checksum.row);
}

outcome pixels_read(pixel_decoder *decoder, byte_source *source, const tiff_page *page, int sample,
                    const vxp_file_region *region, void *pixels)
{
    if (page->plain_offset != 0) {
        const raw_layout layout = page_layout(page);
        const vxp_file_region plane = page_region(sample, region);
        return raw_read(source, &layout, page->bits / 8, &plane, pixels);
    }
    TRY(turn_to(decoder, page));
    return read_chunks(decoder, sample, region, pixels);
}
