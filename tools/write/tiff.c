/* TIFF files with a page for each plane. Their axes and spacing are described as ImageJ does it, or
 * as OME does if ImageJ could not open the file, or as tifffile does if OME lacks the type. */
#include "volume.h"

#ifdef HAVE_TIFF

#include <errno.h>
#include <stdarg.h>
#include <string.h>
#include <tiffio.h>
#include <unistd.h>

#include "os/files.h"
#include "text.h"

#define STRIP_BYTES (1 << 18)
#define LONGEST_ROW (1 << 22) /* libtiff takes a row whole */

/* Offsets in a classic file have 32 bits. This leaves room for data that compresses badly. */
#define MOST_CLASSIC_BYTES 4e9
#define BYTES_OF_A_DIRECTORY 512

/* libtiff's handlers are global before its version 4.5, and the readers need their own back. */
typedef struct tiff_handlers {
    TIFFErrorHandler error, warning;
} tiff_handlers;

static tiff_handlers swap_handlers(tiff_handlers handlers)
{
    return (tiff_handlers){TIFFSetErrorHandler(handlers.error),
                           TIFFSetWarningHandler(handlers.warning)};
}

static int sample_format(vxp_type type)
{
    const char kind = vxp_type_name(type)[0];
    if (kind == 'f')
        return SAMPLEFORMAT_IEEEFP;
    return kind == 'i' ? SAMPLEFORMAT_INT : SAMPLEFORMAT_UINT;
}

/* ImageJ refuses BigTIFF and 64 bits, takes int8 and float16 for unsigned integers, and rounds
 * 32-bit integers to floats. */
static bool suits_imagej(TIFF *tiff, vxp_type type)
{
    return !TIFFIsBigTIFF(tiff) &&
           (type == VXP_U8 || type == VXP_U16 || type == VXP_I16 || type == VXP_F32);
}

/* NULL for a type that OME does not have. */
static const char *ome_type_of(vxp_type type)
{
    if (type == VXP_F32 || type == VXP_F64)
        return type == VXP_F32 ? "float" : "double";
    return type == VXP_F16 || vxp_type_size(type) == 8 ? NULL : vxp_type_name(type);
}

/* A TIFF file's axes are at right angles, so a spacing would misplace the voxels of any other. */
static vxp_double3 spacing_of(const volume_writer *writer)
{
    return world_is_rectangular(&writer->world, axes_of(writer->shape)) ? writer->spacing
                                                                        : vxp_double3_all(0);
}

typedef struct description {
    char text[1024];
} description;

__attribute__((format(printf, 2, 3))) static void add(description *to, const char *format, ...)
{
    const size_t used = strlen(to->text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(to->text + used, sizeof to->text - used, format, arguments);
    va_end(arguments);
}

/* ImageJ's origin is where the world's lies in the image, in pixels. */
static void describe_for_imagej(description *text, const volume_writer *writer)
{
    const long long planes = writer->shape.z;
    const long long frames = writer->frames;
    const vxp_double3 spacing = spacing_of(writer);
    const vxp_world *world = &writer->world;
    const int axes = axes_of(writer->shape);
    add(text, "ImageJ=1.11a\nimages=%lld\nslices=%lld\nframes=%lld\nhyperstack=true\n%s",
        planes * frames, planes, frames, spacing.x > 0 ? "unit=micron\n" : "");
    if (spacing.z > 0)
        add(text, "spacing=%s\n", format_number(spacing.z).text);
    for (int axis = 0; axis < axes && spacing.x > 0 && world_differs(world, axes); axis++) {
        const double place = 0 - world_coordinate(world, axis, (double[3]){0}) / world->steps[axis];
        add(text, "%corigin=%s\n", 'x' + axis, format_number(place).text);
    }
}

static void describe_for_ome(description *text, const volume_writer *writer)
{
    const vxp_double3 spacing = spacing_of(writer);
    const double sizes[] = {spacing.x, spacing.y, spacing.z};
    add(text,
        "<?xml version='1.0' encoding='UTF-8'?>"
        "<OME xmlns='http://www.openmicroscopy.org/Schemas/OME/2016-06'><Image ID='Image:0'>"
        "<Pixels ID='Pixels:0' DimensionOrder='XYCZT' Type='%s' SizeX='%lld' SizeY='%lld' "
        "SizeC='1' SizeZ='%lld' SizeT='%lld'",
        ome_type_of(writer->type), (long long)writer->shape.x, (long long)writer->shape.y,
        (long long)writer->shape.z, (long long)writer->frames);
    for (int axis = 0; axis < 3; axis++)
        if (sizes[axis] > 0)
            add(text, " PhysicalSize%c='%s'", 'X' + axis, format_number(sizes[axis]).text);
    add(text,
        "><Channel ID='Channel:0:0' SamplesPerPixel='1'/><TiffData IFD='0' PlaneCount='%lld'/>"
        "</Pixels></Image></OME>",
        (long long)writer->shape.z * writer->frames);
}

static void describe_for_tifffile(description *text, const volume_writer *writer)
{
    int64_t sides[4];
    const int axes = volume_sides(writer, sides);
    add(text, "{\"shape\": [%s], \"axes\": \"%s%sYX\"", format_sides(sides, axes).text,
        writer->frames > 1 ? "T" : "", writer->shape.z > 1 ? "Z" : "");
    if (spacing_of(writer).z > 0)
        add(text, ", \"spacing\": %s, \"unit\": \"um\"", format_number(writer->spacing.z).text);
    add(text, "}");
}

static bool describe_stack(TIFF *tiff, const volume_writer *writer)
{
    description made = {""};
    if (suits_imagej(tiff, writer->type))
        describe_for_imagej(&made, writer);
    else if (ome_type_of(writer->type) != NULL)
        describe_for_ome(&made, writer);
    else
        describe_for_tifffile(&made, writer);
    return TIFFSetField(tiff, TIFFTAG_IMAGEDESCRIPTION, made.text);
}

/* ImageJ's description has its own unit. A fraction of 32-bit numbers holds a centimetre over any
 * spacing that a file may give. */
static bool describe_pixels(TIFF *tiff, const volume_writer *writer)
{
    const bool has_own_unit = suits_imagej(tiff, writer->type);
    const double unit = has_own_unit ? 1 : to_micrometres(1, "cm");
    const vxp_double3 spacing = spacing_of(writer);
    return spacing.x == 0 || (TIFFSetField(tiff, TIFFTAG_RESOLUTIONUNIT,
                                           has_own_unit ? RESUNIT_NONE : RESUNIT_CENTIMETER) &&
                              TIFFSetField(tiff, TIFFTAG_XRESOLUTION, unit / spacing.x) &&
                              TIFFSetField(tiff, TIFFTAG_YRESOLUTION, unit / spacing.y));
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
           describe_pixels(tiff, writer) && (writer->written > 0 || describe_stack(tiff, writer));
}

static outcome write_row(volume_writer *writer, void *voxels, size_t count)
{
    TIFF *tiff = writer->state;
    const int64_t y = writer->written / (int64_t)count % writer->shape.y;
    errno = EIO; /* unless the system gives a cause */
    const tiff_handlers others = swap_handlers((tiff_handlers){0});
    const bool is_written = (y > 0 || begin_page(tiff, writer)) &&
                            TIFFWriteScanline(tiff, voxels, (uint32_t)y, 0) > 0 &&
                            (y + 1 < writer->shape.y || TIFFWriteDirectory(tiff));
    swap_handlers(others);
    return is_written ? DONE : cannot_write(writer->output->name);
}

/* On Windows, TIFFFdOpen() takes a descriptor or a handle, according to how libtiff was built. So
 * these reach the descriptor of the output's stream. */
static tmsize_t read_bytes(thandle_t stream, void *bytes, tmsize_t count)
{
    return read(fileno(stream), bytes, (size_t)count);
}

static tmsize_t write_bytes(thandle_t stream, void *bytes, tmsize_t count)
{
    for (tmsize_t done = 0, more = 0; done < count; done += more) {
        more = write(fileno(stream), (char *)bytes + done, (size_t)(count - done));
        if (more <= 0)
            return -1;
    }
    return count;
}

static toff_t seek(thandle_t stream, toff_t offset, int whence)
{
    return (toff_t)lseek(fileno(stream), (off_t)offset, whence);
}

static toff_t size_of(thandle_t stream)
{
    os_file_status status;
    return os_stat_descriptor(fileno(stream), &status) ? (toff_t)status.size : 0;
}

static int leave_open(thandle_t stream)
{
    (void)stream;
    return 0;
}

static void release(void *tiff)
{
    const tiff_handlers others = swap_handlers((tiff_handlers){0});
    TIFFCleanup(tiff);
    swap_handlers(others);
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
    const tiff_handlers others = swap_handlers((tiff_handlers){0});
    writer->state = TIFFClientOpen(output->name, big ? "w8" : "w", output->stream, read_bytes,
                                   write_bytes, seek, leave_open, size_of, NULL, NULL);
    swap_handlers(others);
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
