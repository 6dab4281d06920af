/* Usage: write_tiff FILE [KEY=VALUE...]
 *
 * Writes a TIFF file for the command's tests, with pages of 19 rows of 21 pixels. A sample holds
 * (1000 page + 400 sample + 21 y + x) modulo 2^bits; less 100 if it is signed, and an eighth of
 * that if it is a float. The keys are those that setting() is asked for below. */
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <tiffio.h>

#define WIDTH 21
#define HEIGHT 19
#define STRIP_ROWS 4

typedef struct page_format {
    int number, width, height, bits, format, samples, tile;
    bool planar;
} page_format;

static const char *setting(char **settings, const char *key, const char *otherwise)
{
    for (; *settings != NULL; settings++)
        if (strncmp(*settings, key, strlen(key)) == 0 && (*settings)[strlen(key)] == '=')
            return *settings + strlen(key) + 1;
    return otherwise;
}

static int number(char **settings, const char *key, const char *otherwise)
{
    return (int)strtol(setting(settings, key, otherwise), NULL, 10);
}

static void put_sample(const page_format *page, uint8_t *row, int place, int value)
{
    const int64_t integer = page->format == SAMPLEFORMAT_UINT ? value : value - 100;
    const bool real = page->format == SAMPLEFORMAT_IEEEFP;
    if (real && page->bits == 32)
        ((float *)row)[place] = (float)integer / 8;
    else if (real && page->bits == 64)
        ((double *)row)[place] = (double)integer / 8;
    else if (page->bits == 16)
        ((uint16_t *)row)[place] = (uint16_t)integer;
    else if (page->bits == 32)
        ((uint32_t *)row)[place] = (uint32_t)integer;
    else if (page->bits == 64)
        ((int64_t *)row)[place] = integer;
    else
        for (int bit = 0, at = place * page->bits; bit < page->bits; bit++, at++)
            row[at / 8] |= ((uint64_t)integer >> (page->bits - 1 - bit) & 1) << (7 - at % 8);
}

static bool write_chunk(TIFF *tiff, const page_format *page, int plane, int top, int left)
{
    const int samples = page->planar ? 1 : page->samples;
    const int width = page->tile ? page->tile : page->width;
    const int strip_rows = page->height - top < STRIP_ROWS ? page->height - top : STRIP_ROWS;
    const int rows = page->tile ? page->tile : strip_rows;
    const tmsize_t row_size = (width * samples * page->bits + 7) / 8;
    uint8_t *bytes = calloc(rows, row_size);
    if (bytes == NULL)
        return false;
    for (int y = 0; y < rows; y++)
        for (int i = 0; i < width * samples; i++)
            put_sample(page, bytes + y * row_size, i,
                       1000 * page->number + 400 * (plane + i % samples) + WIDTH * (top + y) +
                           left + i / samples);
    const tmsize_t written = page->tile
                                 ? TIFFWriteTile(tiff, bytes, left, top, 0, plane)
                                 : TIFFWriteEncodedStrip(tiff, TIFFComputeStrip(tiff, top, plane),
                                                         bytes, rows * row_size);
    free(bytes);
    return written > 0;
}

static void set_format(TIFF *tiff, const page_format *page, char **settings)
{
    TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, page->width);
    TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, page->height);
    TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, page->bits);
    TIFFSetField(tiff, TIFFTAG_SAMPLEFORMAT, page->format);
    TIFFSetField(tiff, TIFFTAG_SAMPLESPERPIXEL, page->samples);
    TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC,
                 page->samples == 3 ? PHOTOMETRIC_RGB : PHOTOMETRIC_MINISBLACK);
    TIFFSetField(tiff, TIFFTAG_PLANARCONFIG,
                 page->planar ? PLANARCONFIG_SEPARATE : PLANARCONFIG_CONTIG);
    TIFFSetField(tiff, TIFFTAG_COMPRESSION, number(settings, "compression", "1"));
    if (number(settings, "predictor", "0") != 0)
        TIFFSetField(tiff, TIFFTAG_PREDICTOR, number(settings, "predictor", "0"));
    if (page->tile) {
        TIFFSetField(tiff, TIFFTAG_TILEWIDTH, page->tile);
        TIFFSetField(tiff, TIFFTAG_TILELENGTH, page->tile);
    } else {
        TIFFSetField(tiff, TIFFTAG_ROWSPERSTRIP, STRIP_ROWS);
    }
}

static void set_metadata(TIFF *tiff, char **settings)
{
    TIFFSetField(tiff, TIFFTAG_IMAGEDESCRIPTION, setting(settings, "description", ""));
    TIFFSetField(tiff, TIFFTAG_XRESOLUTION, (double)number(settings, "x_resolution", "72"));
    TIFFSetField(tiff, TIFFTAG_YRESOLUTION, (double)number(settings, "y_resolution", "72"));
    TIFFSetField(tiff, TIFFTAG_RESOLUTIONUNIT, number(settings, "unit", "2"));
    const uint32_t tag = number(settings, "private_tag", "65000");
    const TIFFFieldInfo field = {tag, 1, 1, TIFF_LONG, FIELD_CUSTOM, 1, 0, "Private"};
    TIFFMergeFieldInfo(tiff, &field, 1);
    TIFFSetField(tiff, tag, 1);
}

static bool write_page(TIFF *tiff, const page_format *page, char **settings)
{
    set_format(tiff, page, settings);
    set_metadata(tiff, settings);
    for (int plane = 0; plane < (page->planar ? page->samples : 1); plane++)
        for (int top = 0; top < page->height; top += page->tile ? page->tile : STRIP_ROWS)
            for (int left = 0; left < page->width; left += page->tile ? page->tile : page->width)
                if (!write_chunk(tiff, page, plane, top, left))
                    return false;
    return TIFFWriteDirectory(tiff);
}

/* With small=1 each page follows a small one, which small_type=1 marks as a thumbnail. */
static bool write_pages(TIFF *tiff, char **settings)
{
    page_format page = {.width = WIDTH,
                        .height = HEIGHT,
                        .bits = number(settings, "bits", "16"),
                        .format = number(settings, "format", "1"),
                        .samples = number(settings, "samples", "1"),
                        .tile = number(settings, "tile", "0"),
                        .planar = number(settings, "planar", "0")};
    for (; page.number < number(settings, "pages", "1"); page.number++) {
        if (number(settings, "small", "0")) {
            page_format small = page;
            small.width = small.height = 5;
            TIFFSetField(tiff, TIFFTAG_SUBFILETYPE, number(settings, "small_type", "0"));
            if (!write_page(tiff, &small, settings))
                return false;
        }
        if (!write_page(tiff, &page, settings))
            return false;
    }
    return true;
}

int main(int argc, char **argv)
{
    TIFF *tiff = argc > 1 ? TIFFOpen(argv[1], setting(argv + 2, "mode", "w")) : NULL;
    if (tiff == NULL)
        return EXIT_FAILURE;
    const bool written = write_pages(tiff, argv + 2);
    TIFFClose(tiff);
    return written ? EXIT_SUCCESS : EXIT_FAILURE;
}
