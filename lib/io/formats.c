#include "formats.h"

#include <stdio.h>
#include <strings.h>

/* Formats that users will try, and must not be told to take for raw. */
#define FOREIGN_EXTENSIONS                                                                         \
    ".jpg .jpeg .bmp .gif .czi .nd2 .lif .oib .oir .vsi .hdf .mat .nrrd .dm3 .dm4"

/* An opener, or NULL if the library that it needs is left out. */
#ifdef HAVE_TIFF
#define IF_TIFF(open) open
#else
#define IF_TIFF(open) NULL
#endif
#ifdef HAVE_EXPAT
#define IF_EXPAT(open) open
#else
#define IF_EXPAT(open) NULL
#endif
#ifdef HAVE_JANSSON
#define IF_JANSSON(open) open
#else
#define IF_JANSSON(open) NULL
#endif
#ifdef HAVE_HDF5
#define IF_HDF5(open) open
#else
#define IF_HDF5(open) NULL
#endif
#ifdef HAVE_CFITSIO
#define IF_CFITSIO(open) open
#else
#define IF_CFITSIO(open) NULL
#endif
#ifdef HAVE_NIFTI
#define IF_NIFTI(open) open
#else
#define IF_NIFTI(open) NULL
#endif
#ifdef HAVE_PNG
#define IF_PNG(open) open
#else
#define IF_PNG(open) NULL
#endif

typedef struct demuxer {
    const char *name;
    bool (*recognise)(const image_reader *reader, const uint8_t *head);
    bool (*recognise_folder)(const char *path);
    outcome (*open)(image_reader *reader, const uint8_t *head);
    const char *library;
} demuxer;

static bool tiff_recognise(const image_reader *reader, const uint8_t *head)
{
    (void)reader;
    static const char marks[][4] = {"II*", "II+", {'M', 'M', 0, '*'}, {'M', 'M', 0, '+'}};
    for (size_t i = 0; i < sizeof marks / sizeof *marks; i++)
        if (memcmp(head, marks[i], sizeof *marks) == 0)
            return true;
    return false;
}

/* The first that recognises an input opens it. MRC is last, because old files have no mark and are
 * known only by a header that makes sense. */
static const demuxer demuxers[] = {
    {"NDTiff", ndtiff_recognise, ndtiff_recognise_folder, ndtiff_open, NULL},
    {"TIFF", tiff_recognise, NULL, IF_TIFF(tiff_open), "libtiff"},
    {"Zarr", NULL, zarr_recognise_folder, IF_JANSSON(zarr_open), "Jansson"},
    {"NumPy", npy_recognise, NULL, npy_open, NULL},
    {"HDF5", hdf5_recognise, NULL, IF_HDF5(hdf5_open), "libhdf5"},
    {"FITS", fits_recognise, NULL, IF_CFITSIO(fits_open), "CFITSIO"},
    {"NIfTI", nifti_recognise, NULL, IF_NIFTI(nifti_open), "nifti_clib"},
    {"PNG", png_recognise, NULL, IF_PNG(png_open), "libpng"},
    {"OME-XML", companion_recognise, NULL, IF_TIFF(IF_EXPAT(companion_open)), "libtiff or Expat"},
    {"BigDataViewer", bdv_recognise, NULL, IF_HDF5(IF_EXPAT(bdv_open)), "libhdf5 or Expat"},
    {"EM", em_recognise, NULL, em_open, NULL},
    {"DeltaVision", deltavision_recognise, NULL, deltavision_open, NULL},
    {"MRC", mrc_recognise, NULL, mrc_open, NULL},
};

#define DEMUXER_COUNT (sizeof demuxers / sizeof *demuxers)

static outcome open_with(const demuxer *format, image_reader *reader, const uint8_t *head)
{
    if (format->open == NULL)
        return FAIL(reader->path, "this is in the %s format, but voxpeak was built without %s",
                    format->name, format->library);
    return format->open(reader, head);
}

#ifndef HAVE_TIFF
outcome tiff_open(image_reader *reader, const uint8_t *head)
{
    return open_with(&(demuxer){.name = "TIFF", .library = "libtiff"}, reader, head);
}
#endif

static bool ends_with(const char *text, size_t length, const char *end, size_t end_length)
{
    return length >= end_length && strncasecmp(text + length - end_length, end, end_length) == 0;
}

bool has_extension(const char *name, const char *extensions)
{
    const size_t length = strlen(name) - (ends_with(name, strlen(name), ".gz", 3) ? 3 : 0);
    for (const char *next = extensions; next != NULL; next = strchr(next + 1, '.'))
        if (ends_with(name, length, next, strcspn(next, " ")))
            return true;
    return false;
}

static outcome refuse_unknown(const char *path, bool may_be_raw)
{
    if (has_extension(path, RAW_EXTENSIONS))
        return MISUSE(
            path, may_be_raw ? "a raw file needs --shape and --type"
                             : "a mask or footprint cannot be raw: save it as TIFF, MRC or NumPy");
    if (has_extension(path, ".img"))
        return FAIL(path, "this has no header: of a NIfTI pair, name its .hdr file%s",
                    may_be_raw ? "; if it is raw, give --shape and --type" : "");
    if (has_extension(path, ".hdr"))
        return FAIL(path, "cannot read Analyze or ENVI headers: save the image as NIfTI or TIFF");
    if (has_extension(path, ".npz"))
        return FAIL(path, "this is an archive of arrays: save one of them with numpy.save");
    if (has_extension(path, ".bz2 .xz .zst .zip"))
        return FAIL(path, "cannot read this kind of compression, only gzip: unpack it first");
    if (has_extension(path, FOREIGN_EXTENSIONS))
        return FAIL(path, "cannot read this format: save the image as TIFF, MRC or NumPy");
    char names[256] = "";
    for (size_t i = 0; i < DEMUXER_COUNT; i++)
        snprintf(names + strlen(names), sizeof names - strlen(names), "%s%s", i > 0 ? ", " : "",
                 demuxers[i].name);
    return FAIL(path, "the file's format is unknown (voxpeak knows %s)%s", names,
                may_be_raw ? "; if it is raw, give --shape and --type" : "");
}

outcome formats_open_file(image_reader *reader, bool may_be_raw)
{
    TRY(bytes_open(reader->path, &reader->bytes));
    TRY(bytes_unzip(&reader->bytes));
    const int64_t size = reader->bytes.size;
    if (size == 0)
        return FAIL(reader->path, "the file is empty");
    uint8_t head[HEAD_SIZE] = {0};
    TRY(bytes_read(&reader->bytes, 0, smaller(size, HEAD_SIZE), head));
    for (size_t i = 0; i < DEMUXER_COUNT; i++)
        if (demuxers[i].recognise != NULL && demuxers[i].recognise(reader, head))
            return open_with(&demuxers[i], reader, head);
    return refuse_unknown(reader->path, may_be_raw);
}

outcome formats_open_folder(image_reader *reader, const raw_format *raw, plane_opener *open_file)
{
    for (size_t i = 0; raw->type == 0 && i < DEMUXER_COUNT; i++)
        if (demuxers[i].recognise_folder != NULL && demuxers[i].recognise_folder(reader->path))
            return open_with(&demuxers[i], reader, NULL);
    return folder_open(reader, raw, open_file);
}
