#include "page.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "raw.h"

/* libtiff's handlers are global before its version 4.5. */
static _Thread_local struct {
    char text[256];
    bool lost_data;
} complaint;

__attribute__((format(printf, 2, 0))) static void on_error(const char *module, const char *format,
                                                           va_list arguments)
{
    (void)module;
    if (complaint.text[0] == '\0')
        vsnprintf(complaint.text, sizeof complaint.text, format, arguments);
}

/* Most warnings are about private tags. But libtiff also merely warns when the file ends inside a
 * tag, such as the description of its axes, and when libjpeg makes up pixels. */
__attribute__((format(printf, 2, 0))) static void on_warning(const char *module, const char *format,
                                                             va_list arguments)
{
    if (strstr(format, "IO error") != NULL || (module != NULL && strcmp(module, "JPEGLib") == 0)) {
        complaint.lost_data = true;
        on_error(module, format, arguments);
    }
}

void libtiff_listen(void)
{
    TIFFSetErrorHandler(on_error);
    TIFFSetWarningHandler(on_warning);
}

outcome libtiff_outcome(const char *path, bool succeeded)
{
    outcome result = DONE;
    if (!succeeded || complaint.lost_data)
        result = FAIL(path, "the TIFF file is truncated or corrupt%s%s",
                      complaint.text[0] != '\0' ? ": " : "", complaint.text);
    memset(&complaint, 0, sizeof complaint);
    return result;
}

static uint16_t short_field(TIFF *tiff, uint32_t tag)
{
    uint16_t value = 0;
    TIFFGetFieldDefaulted(tiff, tag, &value);
    return value;
}

static uint32_t long_field(TIFF *tiff, uint32_t tag)
{
    uint32_t value = 0;
    TIFFGetFieldDefaulted(tiff, tag, &value);
    return value;
}

/* Colour JPEG is stored as YCbCr, which libtiff can undo. Each new directory resets the request. */
static bool has_plain_samples(TIFF *tiff)
{
    if (short_field(tiff, TIFFTAG_PHOTOMETRIC) != PHOTOMETRIC_YCBCR)
        return true;
    return short_field(tiff, TIFFTAG_COMPRESSION) == COMPRESSION_JPEG &&
           short_field(tiff, TIFFTAG_PLANARCONFIG) == PLANARCONFIG_CONTIG &&
           TIFFSetField(tiff, TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB);
}

/* More than each method can shrink a blank image by. */
static double best_compression(uint16_t method)
{
    switch (method) {
    case COMPRESSION_NONE:
        return 1;
    case COMPRESSION_PACKBITS:
    case COMPRESSION_LZW:
    case COMPRESSION_DEFLATE:
    case COMPRESSION_ADOBE_DEFLATE:
        return 1 << 12;
    default:
        return 1 << 20;
    }
}

static const char *find_problem(TIFF *tiff, const tiff_page *page, uint64_t file_size)
{
    const uint16_t method = short_field(tiff, TIFFTAG_COMPRESSION);
    if (!TIFFIsCODECConfigured(method))
        return "has a compression that this libtiff cannot decode";
    if (!has_plain_samples(tiff))
        return "has YCbCr colours, which voxpeak reads only from JPEG";
    if (long_field(tiff, TIFFTAG_IMAGEDEPTH) > 1)
        return "is a volume (ImageDepth), which voxpeak cannot read";
    const uint32_t chunks = TIFFIsTiled(tiff) ? TIFFNumberOfTiles(tiff) : TIFFNumberOfStrips(tiff);
    double stored = 0;
    for (uint32_t i = 0; i < chunks; i++) {
        const uint64_t size = TIFFGetStrileByteCount(tiff, i);
        if (size == 0 || size > file_size || TIFFGetStrileOffset(tiff, i) > file_size - size)
            return "has pixels that are not in the file, which is truncated or corrupt";
        stored += (double)size;
    }
    const double needed = TIFFIsTiled(tiff)
                              ? (double)chunks * (double)TIFFTileSize64(tiff)
                              : (double)page->width * page->height * page->samples * page->bits / 8;
    if (needed == 0 || needed > stored * best_compression(method))
        return "claims more pixels than the file holds, which is truncated or corrupt";
    return NULL;
}

tiff_page page_inspect(TIFF *tiff, int64_t file_size)
{
    const uint16_t format = short_field(tiff, TIFFTAG_SAMPLEFORMAT);
    const uint32_t kind = long_field(tiff, TIFFTAG_SUBFILETYPE);
    tiff_page page = {.offset = TIFFCurrentDirOffset(tiff),
                      .width = long_field(tiff, TIFFTAG_IMAGEWIDTH),
                      .height = long_field(tiff, TIFFTAG_IMAGELENGTH),
                      .samples = short_field(tiff, TIFFTAG_SAMPLESPERPIXEL),
                      .bits = short_field(tiff, TIFFTAG_BITSPERSAMPLE),
                      .sample_format = format == SAMPLEFORMAT_VOID ? SAMPLEFORMAT_UINT : format,
                      .is_thumbnail = (kind & (FILETYPE_REDUCEDIMAGE | FILETYPE_MASK)) != 0};
    page.problem = find_problem(tiff, &page, (uint64_t)file_size);
    return page;
}

vxp_type page_type(const tiff_page *page)
{
    static const struct {
        uint16_t format, fewest_bits, most_bits;
        vxp_type type;
    } types[] = {
        {SAMPLEFORMAT_UINT, 1, 8, VXP_U8},      {SAMPLEFORMAT_UINT, 9, 16, VXP_U16},
        {SAMPLEFORMAT_UINT, 32, 32, VXP_U32},   {SAMPLEFORMAT_UINT, 64, 64, VXP_U64},
        {SAMPLEFORMAT_INT, 8, 8, VXP_I8},       {SAMPLEFORMAT_INT, 16, 16, VXP_I16},
        {SAMPLEFORMAT_INT, 32, 32, VXP_I32},    {SAMPLEFORMAT_INT, 64, 64, VXP_I64},
        {SAMPLEFORMAT_IEEEFP, 16, 16, VXP_F16}, {SAMPLEFORMAT_IEEEFP, 32, 32, VXP_F32},
        {SAMPLEFORMAT_IEEEFP, 64, 64, VXP_F64},
    };
    for (size_t i = 0; i < sizeof types / sizeof *types; i++)
        if (types[i].format == page->sample_format && types[i].fewest_bits <= page->bits &&
            page->bits <= types[i].most_bits)
            return types[i].type;
    return 0;
}

/* A strip or a tile, once decoded. */
typedef struct chunk {
    int64_t width, height;
    int64_t row_size; /* in bytes */
    int plane;        /* which of the page's planes of chunks holds the sample */
    int first, step;  /* where the sample is in a row, counted in samples */
    uint8_t *bytes;
} chunk;

static chunk describe_chunks(TIFF *tiff, const tiff_page *page, int sample)
{
    const bool planar = short_field(tiff, TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE;
    chunk made = {.plane = planar ? sample : 0,
                  .first = planar ? 0 : sample,
                  .step = planar ? 1 : page->samples};
    if (TIFFIsTiled(tiff)) {
        made.width = long_field(tiff, TIFFTAG_TILEWIDTH);
        made.height = long_field(tiff, TIFFTAG_TILELENGTH);
    } else {
        const uint32_t rows = long_field(tiff, TIFFTAG_ROWSPERSTRIP);
        made.width = page->width;
        made.height = rows < page->height ? rows : page->height;
    }
    made.row_size = vxp_divide_up(made.width * made.step * page->bits, 8);
    return made;
}

static outcome decode_chunk(TIFF *tiff, const chunk *part, int64_t top, int64_t left, int64_t rows)
{
    const uint16_t plane = (uint16_t)part->plane;
    const tmsize_t size = (TIFFIsTiled(tiff) ? part->height : rows) * part->row_size;
    const tmsize_t decoded =
        TIFFIsTiled(tiff)
            ? TIFFReadEncodedTile(tiff,
                                  TIFFComputeTile(tiff, (uint32_t)left, (uint32_t)top, 0, plane),
                                  part->bytes, size)
            : TIFFReadEncodedStrip(tiff, TIFFComputeStrip(tiff, (uint32_t)top, plane), part->bytes,
                                   size);
    return libtiff_outcome(TIFFFileName(tiff), decoded == size);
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

static void copy_row(const chunk *part, int64_t y, int64_t left, int64_t count, int bits,
                     void *pixels)
{
    const uint8_t *row = part->bytes + y * part->row_size;
    const int64_t first = part->first + left * part->step;
    if (bits % 8 == 0) {
        copy_elements(pixels, 1, row + first * bits / 8, part->step, count, (size_t)bits / 8);
        return;
    }
    for (int64_t x = 0; x < count; x++) {
        const uint16_t value = unpack(row, first + x * part->step, bits);
        if (bits < 8)
            ((uint8_t *)pixels)[x] = (uint8_t)value;
        else
            ((uint16_t *)pixels)[x] = value;
    }
}

static outcome read_chunks(TIFF *tiff, const tiff_page *page, const chunk *part,
                           const image_region *region, char *pixels)
{
    const size_t size = vxp_type_size(page_type(page));
    const vxp_int3 first = region->origin;
    const vxp_int3 end = {0, first.y + region->shape.y, first.x + region->shape.x};
    for (int64_t top = first.y - first.y % part->height; top < end.y; top += part->height)
        for (int64_t left = first.x - first.x % part->width; left < end.x; left += part->width) {
            TRY(decode_chunk(tiff, part, top, left, smaller(part->height, page->height - top)));
            const int64_t x = larger(left, first.x);
            for (int64_t y = larger(top, first.y); y < smaller(top + part->height, end.y); y++)
                copy_row(part, y - top, x - left, smaller(left + part->width, end.x) - x,
                         page->bits,
                         pixels + ((y - first.y) * region->shape.x + x - first.x) * size);
        }
    return DONE;
}

outcome page_read(TIFF *tiff, const tiff_page *page, int sample, const image_region *region,
                  void *pixels)
{
    TRY(libtiff_outcome(TIFFFileName(tiff),
                        TIFFSetSubDirectory(tiff, page->offset) && has_plain_samples(tiff)));
    chunk part = describe_chunks(tiff, page, sample);
    part.bytes = allocate(part.height, (size_t)part.row_size);
    if (part.bytes == NULL)
        return FAILED;
    const outcome result = read_chunks(tiff, page, &part, region, pixels);
    free(part.bytes);
    return result;
}
