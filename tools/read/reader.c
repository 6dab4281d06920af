#include "reader.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

#include "../text.h"
#include "formats.h"
#include "raw.h"
#include "regroup.h"

/* In micrometres: a tenth of an angstrom, and a centimetre. */
#define SMALLEST_SPACING 1e-5
#define LARGEST_SPACING 1e4

/* Formats that users will try, and must not be told to take for raw. */
#define FOREIGN_EXTENSIONS                                                                         \
    ".png .jpg .jpeg .bmp .gif .czi .nd2 .lif .oib .oir .vsi .ims .h5 .hdf .hdf5 .mat .nii .nrrd " \
    ".dm3 .dm4 .emd .fits"

static bool tiff_recognise(const uint8_t *head)
{
    static const char marks[][4] = {"II*", "II+", {'M', 'M', 0, '*'}, {'M', 'M', 0, '+'}};
    for (size_t i = 0; i < sizeof marks / sizeof *marks; i++)
        if (memcmp(head, marks[i], sizeof *marks) == 0)
            return true;
    return false;
}

#ifndef HAVE_TIFF
outcome tiff_open(image_reader *reader, const uint8_t *head)
{
    (void)head;
    return FAIL(reader->path, "this is a TIFF file, but voxpeak was built without libtiff");
}
#endif

static outcome open_sections(image_reader *reader, const uint8_t *head)
{
    TRY(mrc_open(reader, head));
    const bool are_frames = reader->frames == 1 && has_extension(reader->path, FRAME_EXTENSIONS);
    axis_list sections = {0};
    if (reader->frames > 1)
        axes_append(&sections, 'T', reader->frames);
    axes_append(&sections, are_frames ? 'T' : 'Z', reader->shape.z);
    if (reader->given_axes != NULL)
        return regroup_as_given(reader, &sections);
    return are_frames ? regroup(reader, &sections) : DONE;
}

/* MRC is last, because old files have no mark and are known only by a header that makes sense. */
static const struct {
    bool (*recognise)(const uint8_t *head);
    outcome (*open)(image_reader *reader, const uint8_t *head);
} formats[] = {{ndtiff_recognise, ndtiff_open},
               {tiff_recognise, tiff_open},
               {npy_recognise, npy_open},
               {mrc_recognise, open_sections}};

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
    if (has_extension(path, ".npz"))
        return FAIL(path, "this is an archive of arrays: save one of them with numpy.save");
    if (has_extension(path, ".bz2 .xz .zst .zip"))
        return FAIL(path, "cannot read this kind of compression, only gzip: unpack it first");
    if (has_extension(path, FOREIGN_EXTENSIONS))
        return FAIL(path, "cannot read this format: save the image as TIFF, MRC or NumPy");
    return FAIL(path, "this is not a TIFF, MRC or NumPy file%s",
                may_be_raw ? "; if it is raw, give --shape and --type" : "");
}

static outcome open_by_content(image_reader *reader, bool may_be_raw)
{
    TRY(bytes_open(reader->path, &reader->bytes));
    TRY(bytes_unzip(&reader->bytes));
    const int64_t size = reader->bytes.size;
    if (size == 0)
        return FAIL(reader->path, "the file is empty");
    uint8_t head[HEAD_SIZE] = {0};
    TRY(bytes_read(&reader->bytes, 0, smaller(size, HEAD_SIZE), head));
    for (size_t i = 0; i < sizeof formats / sizeof *formats; i++)
        if (formats[i].recognise(head))
            return formats[i].open(reader, head);
    return refuse_unknown(reader->path, may_be_raw);
}

/* The size is the only check on what the user said, so it has to be exact. */
static outcome open_raw(image_reader *reader, const raw_format *raw)
{
    const vxp_int3 shape = raw->shape;
    reader->format = "raw";
    reader->type = raw->type;
    reader->shape = shape;
    TRY(bytes_open(reader->path, &reader->bytes));
    /* Voxels can start like a gzipped file. */
    if (raw_size(reader) != (double)reader->bytes.size)
        TRY(bytes_unzip(&reader->bytes));
    if (raw_size(reader) != (double)reader->bytes.size)
        return FAIL(reader->path, "--shape %s and --type %s make %.0f bytes, but the file has %lld",
                    format_shape(shape, raw->axes).text, vxp_type_name(raw->type), raw_size(reader),
                    (long long)reader->bytes.size);
    axis_list axes = {3, "ZYX", {shape.z, shape.y, shape.x}};
    if (reader->given_axes != NULL)
        TRY(axes_fit(reader->path, reader->given_axes,
                     &(axis_list){3, "", {shape.z, shape.y, shape.x}}, &axes));
    raw_take_lengths(reader, &axes);
    return raw_attach_array(reader, &axes, false, (raw_layout){.big_endian = raw->big_endian});
}

static bool is_plausible(double spacing)
{
    return spacing >= SMALLEST_SPACING && spacing <= LARGEST_SPACING;
}

static bool is_folder(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

static outcome open_folder(image_reader *reader, const raw_format *raw)
{
    bool is_ndtiff = false;
    if (raw->type == 0)
        TRY(ndtiff_open_folder(reader, &is_ndtiff));
    return is_ndtiff ? DONE : folder_open(reader, raw);
}

static outcome open_any(image_reader *reader, const raw_format *raw)
{
    if ((raw->axes != 0) != (raw->type != 0))
        return MISUSE(reader->path, "a raw file needs both --shape and --type");
    if (strcmp(reader->path, "-") == 0)
        return MISUSE(NULL, "cannot read standard input: name a file");
    if (!reader->is_plane && is_folder(reader->path))
        return open_folder(reader, raw);
    return raw->type != 0 ? open_raw(reader, raw) : open_by_content(reader, !raw->is_ruled_out);
}

/* `wanted` has the path, and what the file is for. */
static outcome open_wanted(image_reader wanted, const raw_format *raw, image_reader *reader)
{
    *reader = wanted;
    reader->channels = reader->frames = 1;
    memcpy(reader->axes, "TCZYX", sizeof reader->axes);
    outcome result = open_any(reader, raw);
    if (result == DONE && reader->bytes.path != NULL)
        result = file_set_add(&reader->files, reader->bytes.version.identity);
    if (!is_plausible(reader->spacing.y) || !is_plausible(reader->spacing.x))
        reader->spacing = vxp_double3_all(0);
    if (!is_plausible(reader->spacing.z))
        reader->spacing.z = 0;
    world_set_spacing(&reader->world, reader->spacing);
    reader->given_axes = NULL;
    if (result != DONE)
        reader_close(reader);
    return result;
}

outcome reader_open_plane(const char *path, const raw_format *raw, image_reader *reader)
{
    return open_wanted((image_reader){.path = path, .is_plane = true}, raw, reader);
}

outcome reader_open_as(const char *path, const reader_options *options, image_reader *reader)
{
    const axis_list *axes = options->axes.count > 0 ? &options->axes : NULL;
    return open_wanted((image_reader){.path = path, .given_axes = axes}, &options->raw, reader);
}

static const raw_format never_raw = {.is_ruled_out = true};

outcome reader_open(const char *path, image_reader *reader)
{
    return open_wanted((image_reader){.path = path}, &never_raw, reader);
}

outcome reader_open_footprint(const char *path, image_reader *reader)
{
    return open_wanted((image_reader){.path = path, .is_footprint = true}, &never_raw, reader);
}

/* The bytes and the files remain the outer reader's, which the inner one only borrows. */
static void release_wrapped(void *state)
{
    const image_reader *inner = state;
    inner->release(inner->state);
    free(state);
}

void *reader_wrap(image_reader *reader, size_t size,
                  outcome (*read)(image_reader *, const image_region *, void *))
{
    image_reader *inner = allocate(1, size);
    if (inner == NULL)
        return NULL;
    *inner = *reader;
    reader->state = inner;
    reader->release = release_wrapped;
    reader->read = read;
    return inner;
}

void reader_close(image_reader *reader)
{
    if (reader->release != NULL)
        reader->release(reader->state);
    bytes_close(&reader->bytes);
    free(reader->files.files);
    *reader = (image_reader){0};
}

outcome reader_read(image_reader *reader, const image_region *region, void *voxels)
{
    TRY(reader->read(reader, region, voxels));
    return reader->bytes.path != NULL ? bytes_check_version(&reader->bytes) : DONE;
}
