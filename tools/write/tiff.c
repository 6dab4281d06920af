/* TIFF files with a page for each plane, and their axes and spacing as ImageJ describes them. */
#include "volume.h"

#ifdef HAVE_TIFF

#include <errno.h>
#include <tiffio.h>

#include "../read/page.h"
#include "../text.h"

#define STRIP_BYTES (1 << 18)
#define LONGEST_ROW (1 << 22) /* libtiff takes a row whole */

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

static bool describe_stack(TIFF *tiff, const volume_writer *writer)
{
    const long long planes = writer->shape.z;
    const long long frames = writer->frames;
    char depth[64] = "";
    if (writer->spacing.z > 0)
        snprintf(depth, sizeof depth, "spacing=%s\n", format_number(writer->spacing.z).text);
    char description[256];
    snprintf(description, sizeof description,
             "ImageJ=1.11a\nimages=%lld\nslices=%lld\nframes=%lld\nhyperstack=true\n%s%s",
             planes * frames, planes, frames, writer->spacing.x > 0 ? "unit=micron\n" : "", depth);
    return TIFFSetField(tiff, TIFFTAG_IMAGEDESCRIPTION, description);
}

/* In the description's unit. */
static bool describe_pixels(TIFF *tiff, vxp_double3 spacing)
{
    return TIFFSetField(tiff, TIFFTAG_RESOLUTIONUNIT, RESUNIT_NONE) &&
           TIFFSetField(tiff, TIFFTAG_XRESOLUTION, 1 / spacing.x) &&
           TIFFSetField(tiff, TIFFTAG_YRESOLUTION, 1 / spacing.y);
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
           (writer->written > 0 || describe_stack(tiff, writer));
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
