#include "open.h"

#include <string.h>

#include "formats.h"
#include "os/files.h"
#include "raw.h"
#include "text.h"

/* In micrometres: a tenth of an angstrom, and a centimetre. */
#define SMALLEST_SPACING 1e-5
#define LARGEST_SPACING 1e4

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

/* A format that has no levels, series or data sets has passed over the choice of them. */
static outcome check_choices(image_reader *reader)
{
    TRY(reader_set_levels(reader, reader->levels));
    TRY(reader_set_series(reader, reader->series));
    if (reader->choice.dataset != NULL && reader->dataset[0] == '\0')
        return MISUSE(reader->path, "--dataset was given, but this format has no named data sets");
    return DONE;
}

static plane_opener open_plane;

static outcome open_any(image_reader *reader, const raw_format *raw)
{
    if (strcmp(reader->path, "-") == 0)
        return MISUSE(NULL, "cannot read standard input: name a file");
    if (!reader->is_plane && os_is(OS_FOLDER, reader->path))
        return formats_open_folder(reader, raw, open_plane);
    return raw->type != 0 ? open_raw(reader, raw) : formats_open_file(reader, !raw->is_ruled_out);
}

/* `wanted` has the path, and what the file is for. */
static outcome open_wanted(image_reader wanted, const raw_format *raw, image_reader *reader)
{
    *reader = wanted;
    reader->channels = reader->frames = reader->levels = reader->series = 1;
    memcpy(reader->axes, "TCZYX", sizeof reader->axes);
    outcome result = open_any(reader, raw);
    if (result == DONE)
        result = check_choices(reader);
    if (result == DONE && reader->bytes.path != NULL)
        result = file_set_add(&reader->files, reader->bytes.version.identity);
    if (!is_plausible(reader->spacing.y) || !is_plausible(reader->spacing.x))
        reader->spacing = vxp_double3_all(0);
    if (!is_plausible(reader->spacing.z))
        reader->spacing.z = 0;
    world_set_spacing(&reader->world, reader->spacing);
    reader->given_axes = NULL;
    reader->choice.dataset = NULL;
    if (result != DONE)
        reader_close(reader);
    return result;
}

static outcome open_plane(const char *path, const raw_format *raw, image_reader *reader)
{
    return open_wanted((image_reader){.path = path, .is_plane = true}, raw, reader);
}

outcome reader_open(const char *path, const reader_options *options, image_reader *reader)
{
    const axis_list *axes = options->axes.count > 0 ? &options->axes : NULL;
    return open_wanted((image_reader){.path = path, .given_axes = axes, .choice = options->choice},
                       &options->raw, reader);
}

outcome reader_open_footprint(const char *path, image_reader *reader)
{
    const raw_format never_raw = {.is_ruled_out = true};
    return open_wanted((image_reader){.path = path, .is_footprint = true}, &never_raw, reader);
}
