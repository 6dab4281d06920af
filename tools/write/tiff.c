/* TIFF files with a page for each plane, and the axes named as tifffile names them. */
#include "volume.h"

#ifdef HAVE_TIFF

#include <errno.h>
#include <tiffio.h>

#include "../read/page.h"
#include "../text.h"

#define STRIP_BYTES (1 << 18)
#define LONGEST_ROW (1 << 22) /* libtiff takes a row whole */
#define MICROMETRES_IN_A_CENTIMETRE 1e4

/* Offsets in a classic file have 32 bits. This leaves room for data that compresses badly. */
#define MOST_CLASSIC_BYTES 4e9
#define BYTES_OF_A_DIRECTORY 512

static int sample_format(vxp_type type)
{
    const char kind = vxp_type_name(type)[0];
    if (kind == 'f')
        return SAMPLEFORMAT_IEEEFP;
    return kind == 'i' ? SAMPLEFORMAT_INT : SAMPLEFORMAT_UINT;
}

static bool describe_array(TIFF *tiff, const volume_writer *writer)
{
    const volume_axes axes = volume_axes_of(writer);
    char description[160];
    snprintf(description, sizeof description, "{\"shape\": [%s], \"axes\": \"%s\"}",
             format_sides(axes.sides, axes.count).text, axes.letters);
    return TIFFSetField(tiff, TIFFTAG_IMAGEDESCRIPTION, description);
}

static bool describe_pixels(TIFF *tiff, vxp_double3 spacing)
{
    return TIFFSetField(tiff, TIFFTAG_RESOLUTIONUNIT, RESUNIT_CENTIMETER) &&
           TIFFSetField(tiff, TIFFTAG_XRESOLUTION, MICROMETRES_IN_A_CENTIMETRE / spacing.x) &&
           TIFFSetField(tiff, TIFFTAG_YRESOLUTION, MICROMETRES_IN_A_CENTIMETRE / spacing.y);
}

static bool begin_page(TIFF *tiff, const volume_writer *writer)
{
    const int size = (int)vxp_type_size(writer->type);
    const int64_t strip_rows = 1 + STRIP_BYTES / (writer->shape.x * size);
    return TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, (uint32_t)writer->shape.x) &&
           TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, (uint32_t)writer->shape.y) &&
           TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, 8 * size) &&
           TIFFSetField(tiff, TIFFTAG_SAMPLEFORMAT, sample_format(writer->type)) &&
           TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK) &&
           TIFFSetField(tiff, TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG) &&
           TIFFSetField(tiff, TIFFTAG_COMPRESSION, COMPRESSION_ADOBE_DEFLATE) &&
           TIFFSetField(tiff, TIFFTAG_ZIPQUALITY, 1) &&
           TIFFSetField(tiff, TIFFTAG_ROWSPERSTRIP, (uint32_t)strip_rows) &&
           (writer->spacing.x == 0 || describe_pixels(tiff, writer->spacing)) &&
           (writer->written > 0 || describe_array(tiff, writer));
}

static outcome write_row(volume_writer *writer, void *voxels, size_t count)
{
    TIFF *tiff = writer->state;
    const int64_t y = writer->written / (int64_t)count % writer->shape.y;
    errno = EIO; /* unless the system gives a cause */
    if ((y > 0 || begin_page(tiff, writer)) &&
        TIFFWriteScanline(tiff, voxels, (uint32_t)y, 0) > 0 &&
        (y + 1 < writer->shape.y || TIFFWriteDirectory(tiff)))
        return DONE;
    return cannot_write(writer->output->name);
}

/* The descriptor stays the output's to close. */
static void release(void *tiff)
{
    TIFFCleanup(tiff);
}

outcome tiff_begin(volume_writer *writer)
{
    const output_file *output = writer->output;
    const vxp_int3 shape = writer->shape;
    if (output->target[0] == '\0')
        return MISUSE(output->name, "TIFF cannot go to a pipe or a device: give --dense a file");
    if (shape.x > LONGEST_ROW || shape.y > UINT32_MAX)
        return MISUSE(output->name, "TIFF cannot hold this shape: give --dense a .npy name");
    const double page_bytes =
        (double)(shape.y * shape.x) * (double)vxp_type_size(writer->type) + BYTES_OF_A_DIRECTORY;
    const bool big = page_bytes * (double)(writer->frames * shape.z) > MOST_CLASSIC_BYTES;
    libtiff_listen();
    writer->state = TIFFFdOpen(fileno(output->stream), output->name, big ? "w8" : "w");
    if (writer->state == NULL)
        return cannot_write(output->name);
    writer->takes_rows = true;
    writer->write = write_row;
    writer->release = release;
    return DONE;
}

#else

outcome tiff_begin(volume_writer *writer)
{
    return FAIL(writer->output->name, "cannot write TIFF: voxpeak was built without libtiff");
}

#endif
