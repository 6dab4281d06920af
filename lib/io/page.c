#include "page.h"

#include <stdio.h>
#include <string.h>

#include "directory.h"
#include "formats.h"

/* In bytes. A tile, or a row of a strip, can only be decoded whole. */
#define LARGEST_PIECE (1 << 30)

/* Not a file's own, since libtiff's handlers are global before its version 4.5. */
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
 * tag, such as the description of its axes, and when a decoder makes up or drops pixels. */
__attribute__((format(printf, 2, 0))) static void on_warning(const char *module, const char *format,
                                                             va_list arguments)
{
    const char *source = module != NULL ? module : "";
    if (strstr(format, "IO error") != NULL || strcmp(source, "JPEGLib") == 0 ||
        strcmp(source, "PackBitsDecode") == 0 || starts_with(source, "Fax")) {
        complaint.lost_data = true;
        on_error(module, format, arguments);
    }
}

#if LIBTIFF_HAS_OPEN_OPTIONS

/* Returning 1 keeps the complaint from the program's own handlers. */
__attribute__((format(printf, 4, 0))) static int
on_files_error(TIFF *tiff, void *user, const char *module, const char *format, va_list arguments)
{
    (void)tiff;
    (void)user;
    on_error(module, format, arguments);
    return 1;
}

__attribute__((format(printf, 4, 0))) static int
on_files_warning(TIFF *tiff, void *user, const char *module, const char *format, va_list arguments)
{
    (void)tiff;
    (void)user;
    on_warning(module, format, arguments);
    return 1;
}

TIFF *libtiff_open(file_window *window)
{
    TIFFOpenOptions *options = TIFFOpenOptionsAlloc();
    if (options == NULL)
        return NULL;
    TIFFOpenOptionsSetErrorHandlerExtR(options, on_files_error, NULL);
    TIFFOpenOptionsSetWarningHandlerExtR(options, on_files_warning, NULL);
    TIFF *tiff = window_open_tiff(window, options);
    TIFFOpenOptionsFree(options);
    return tiff;
}

#else

TIFF *libtiff_open(file_window *window)
{
    TIFFSetErrorHandler(on_error);
    TIFFSetWarningHandler(on_warning);
    return window_open_tiff(window, NULL);
}

#endif

outcome libtiff_outcome(const char *path, bool succeeded)
{
    outcome result = DONE;
    if (!succeeded && strstr(complaint.text, "supported") != NULL)
        result = FAIL(path, "libtiff cannot decode this TIFF file: %s", complaint.text);
    else if (!succeeded || complaint.lost_data)
        result = FAIL(path, "the TIFF file is truncated or corrupt%s%s",
                      complaint.text[0] != '\0' ? ": " : "", complaint.text);
    memset(&complaint, 0, sizeof complaint);
    return result;
}

bool libtiff_has_complained(void)
{
    return complaint.text[0] != '\0';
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

/* Zeiss gives the size that a strip has before it is compressed, which may reach past the file's
 * end or, for noise, fall short. libtiff has no call to correct it, but hands out its own table. */
static void mend_lsm_strips(TIFF *tiff)
{
    uint64_t *sizes = NULL;
    if (!window_holds_lsm(tiff) || short_field(tiff, TIFFTAG_COMPRESSION) != COMPRESSION_LZW ||
        TIFFIsTiled(tiff) || !TIFFGetField(tiff, TIFFTAG_STRIPBYTECOUNTS, &sizes) || sizes == NULL)
        return;
    const int64_t file_size = (int64_t)TIFFGetSizeProc(tiff)(TIFFClientdata(tiff));
    for (uint32_t i = 0; i < TIFFNumberOfStrips(tiff); i++)
        if (window_holds(tiff, TIFFGetStrileOffset(tiff, i), 1) && sizes[i] <= UINT32_MAX)
            sizes[i] = (uint64_t)smaller(2 * (int64_t)sizes[i] + 8,
                                         file_size - (int64_t)TIFFGetStrileOffset(tiff, i));
}

static bool takes_predictor(uint16_t method)
{
    return method == COMPRESSION_LZW || method == COMPRESSION_DEFLATE ||
           method == COMPRESSION_ADOBE_DEFLATE || method == COMPRESSION_LZMA ||
           method == COMPRESSION_ZSTD;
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

static const char *find_problem(TIFF *tiff, const tiff_page *page, const directory_facts *facts,
                                uint64_t file_size)
{
    const uint16_t method = short_field(tiff, TIFFTAG_COMPRESSION);
    if (!TIFFIsCODECConfigured(method))
        return "has a compression that this libtiff cannot decode";
    /* Zeiss leaves the tag in uncompressed files. */
    if (facts->has_predictor && !takes_predictor(method) && !window_holds_lsm(tiff))
        return "has a predictor that libtiff cannot undo with this compression";
    if (!has_plain_samples(tiff))
        return "has YCbCr colours, which voxpeak reads only from JPEG";
    if (method == COMPRESSION_SGILOG || method == COMPRESSION_SGILOG24)
        return "has logarithmic colours (SGILOG), which voxpeak cannot read: save it uncompressed";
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
    if ((page->is_tiled ? TIFFTileSize64(tiff) : TIFFScanlineSize64(tiff)) > LARGEST_PIECE)
        return "has tiles or rows of more than 1 GiB";
    return NULL;
}

static bool has_plain_elements(TIFF *tiff, const tiff_page *page)
{
    return short_field(tiff, TIFFTAG_COMPRESSION) == COMPRESSION_NONE && page_type(page) != 0 &&
           page->bits % 8 == 0 && short_field(tiff, TIFFTAG_FILLORDER) == FILLORDER_MSB2LSB;
}

static void locate_tiles(TIFF *tiff, tiff_page *page)
{
    const uint64_t start = TIFFGetStrileOffset(tiff, 0);
    const uint64_t size = TIFFTileSize64(tiff);
    const uint32_t count = TIFFNumberOfTiles(tiff);
    const uint64_t second = count > 1 ? TIFFGetStrileOffset(tiff, 1) : start + size;
    if (second < start + size || (second - start) % (page->bits / 8) != 0)
        return;
    uint64_t next = start;
    for (uint32_t i = 0; i < count; i++, next += second - start)
        if (TIFFGetStrileOffset(tiff, i) != next || TIFFGetStrileByteCount(tiff, i) < size)
            return;
    page->plain_offset = start;
    page->tile_step = second - start;
}

static void locate_strips(TIFF *tiff, tiff_page *page)
{
    const uint64_t start = TIFFGetStrileOffset(tiff, 0);
    const int64_t rows = page->chunk_height;
    const uint64_t row_size = TIFFScanlineSize64(tiff);
    uint64_t next = start;
    for (uint32_t i = 0; i < TIFFNumberOfStrips(tiff); i++) {
        const int64_t top = i % vxp_divide_up(page->height, rows) * rows;
        const uint64_t size = smaller(rows, page->height - top) * row_size;
        if (TIFFGetStrileOffset(tiff, i) != next || TIFFGetStrileByteCount(tiff, i) < size)
            return;
        next += size;
    }
    page->plain_offset = start;
}

const char *page_text(TIFF *tiff, uint32_t tag)
{
    const char *text = NULL;
    return TIFFGetField(tiff, tag, &text) && text != NULL ? text : "";
}

/* Bio-Formats leaves such a link in each file of a series. Its description counts the pages, so a
 * stack that is cut off there is still noticed. */
static bool links_to_the_end(TIFF *tiff, const directory_facts *facts, const byte_source *source)
{
    return facts->link == (uint64_t)source->size &&
           starts_with(page_text(tiff, TIFFTAG_SOFTWARE), "OME Bio-Formats");
}

outcome page_inspect(TIFF *tiff, byte_source *source, tiff_page *page)
{
    directory_facts facts;
    TRY(directory_read(tiff, &facts));
    mend_lsm_strips(tiff);
    const uint16_t format = short_field(tiff, TIFFTAG_SAMPLEFORMAT);
    const uint32_t kind = long_field(tiff, TIFFTAG_SUBFILETYPE);
    *page =
        (tiff_page){.offset = TIFFCurrentDirOffset(tiff),
                    .width = long_field(tiff, TIFFTAG_IMAGEWIDTH),
                    .height = long_field(tiff, TIFFTAG_IMAGELENGTH),
                    .samples = short_field(tiff, TIFFTAG_SAMPLESPERPIXEL),
                    .bits = short_field(tiff, TIFFTAG_BITSPERSAMPLE),
                    .sample_format = format == SAMPLEFORMAT_VOID ? SAMPLEFORMAT_UINT : format,
                    .is_planar = short_field(tiff, TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE,
                    .is_tiled = TIFFIsTiled(tiff),
                    .is_big_endian = TIFFIsBigEndian(tiff),
                    .is_last = TIFFLastDirectory(tiff) || links_to_the_end(tiff, &facts, source),
                    .stacked_planes = (uint32_t)facts.metamorph_planes.count,
                    .is_thumbnail = (kind & (FILETYPE_REDUCEDIMAGE | FILETYPE_MASK)) != 0};
    page->chunk_width = page->is_tiled ? long_field(tiff, TIFFTAG_TILEWIDTH) : page->width;
    page->chunk_height =
        page->is_tiled ? long_field(tiff, TIFFTAG_TILELENGTH)
                       : (uint32_t)smaller(long_field(tiff, TIFFTAG_ROWSPERSTRIP), page->height);
    page->problem = find_problem(tiff, page, &facts, (uint64_t)source->size);
    if (page->problem == NULL && has_plain_elements(tiff, page))
        (page->is_tiled ? locate_tiles : locate_strips)(tiff, page);
    return DONE;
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

outcome page_select(TIFF *tiff, const tiff_page *page)
{
    return TIFFCurrentDirOffset(tiff) == page->offset ? DONE : page_select_anew(tiff, page);
}

outcome page_select_anew(TIFF *tiff, const tiff_page *page)
{
    TRY(libtiff_outcome(TIFFFileName(tiff),
                        TIFFSetSubDirectory(tiff, page->offset) && has_plain_samples(tiff)));
    mend_lsm_strips(tiff);
    return DONE;
}

raw_layout page_layout(const tiff_page *page)
{
    const int64_t pixels = (int64_t)page->width * page->height;
    const int64_t step = page->is_planar ? 1 : page->samples;
    raw_layout layout = {.offset = (int64_t)page->plain_offset,
                         .channel_step = page->is_planar ? pixels : 1,
                         .steps = {pixels * page->samples, page->chunk_width * step, step},
                         .big_endian = page->is_big_endian};
    if (!page->is_tiled)
        return layout;
    layout.tile = vxp_int3_of(1, page->chunk_height, page->chunk_width);
    layout.tile_steps.x = (int64_t)page->tile_step / (page->bits / 8);
    layout.tile_steps.y = vxp_divide_up(page->width, layout.tile.x) * layout.tile_steps.x;
    if (page->is_planar)
        layout.channel_step = vxp_divide_up(page->height, layout.tile.y) * layout.tile_steps.y;
    return layout;
}
