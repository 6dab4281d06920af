/* A folder of numbered files, each of them one plane. Their names and descriptions tell whether
 * they make a volume, frames or channels. */
#include <stdlib.h>

#include "chunks.h"
#include "formats.h"
#include "raw.h"
#include "regroup.h"
#include "series.h"
#include "text.h"

typedef struct plane_file {
    file_version version;
    bool has_layout;
    raw_layout layout;
} plane_file;

typedef struct plane_folder {
    raw_format raw;
    plane_opener *open_file;
    file_series series;
    plane_file *planes; /* for each of its files */
    vxp_type type;      /* of each plane, as are the next two */
    vxp_int3 shape;
    int64_t channels;
    int64_t uncached;
    plane_set first, last; /* of the planes that describe the set; or zeros */
    plane_set referral;    /* of a plane that leaves that to another file; or zeros */
    image_reader open;     /* the plane that was read last */
} plane_folder;

static void release(void *state)
{
    plane_folder *folder = state;
    reader_close(&folder->open);
    series_release(&folder->series);
    free(folder->planes);
    free(folder);
}

static outcome check_plane(const plane_folder *folder, const image_reader *plane)
{
    const char *first = folder->series.files->name;
    if (plane->shape.z > 1 || plane->frames > 1)
        return FAIL(plane->path, "this is a stack, but each file of a folder has to be one plane");
    if (plane->shape.y != folder->shape.y || plane->shape.x != folder->shape.x)
        return FAIL(plane->path, "the planes differ in size: this has %s, but %s has %s",
                    format_shape(plane->shape, 2).text, first, format_shape(folder->shape, 2).text);
    if (plane->type != folder->type)
        return FAIL(plane->path, "the planes differ in type: this has %s, but %s has %s",
                    vxp_type_name(plane->type), first, vxp_type_name(folder->type));
    if (plane->channels != folder->channels)
        return FAIL(plane->path, "the planes differ in channels: this has %lld, but %s has %lld",
                    (long long)plane->channels, first, (long long)folder->channels);
    return DONE;
}

/* Checks a plane each time that it is opened, since the file may have been replaced. */
static outcome open_plane(const plane_folder *folder, int64_t z, image_reader *open)
{
    if (open->path == folder->series.files[z].path)
        return DONE;
    reader_close(open);
    TRY(folder->open_file(folder->series.files[z].path, &folder->raw, open));
    const outcome result = check_plane(folder, open);
    if (result != DONE)
        reader_close(open);
    return result;
}

/* Notes what it takes to read a plane without a second look at its header. */
static outcome learn_plane(image_reader *reader, plane_folder *folder, int64_t z)
{
    TRY(open_plane(folder, z, &folder->open));
    plane_file *plane = &folder->planes[z];
    const raw_layout *layout = raw_layout_of(&folder->open);
    plane->version = folder->open.bytes.version;
    plane->has_layout = layout != NULL;
    if (plane->has_layout)
        plane->layout = *layout;
    const plane_set *set = &folder->open.set;
    if (set->described_in[0] != '\0')
        folder->referral = *set;
    if (set->size.z > 0 && folder->first.size.z == 0)
        folder->first = *set;
    if (set->size.z > 0)
        folder->last = *set;
    folder->uncached += !folder->open.is_cached;
    reader->is_cached &=
        plane->has_layout && is_mostly_cached(folder->uncached, folder->series.count);
    return file_set_add(&reader->files, plane->version.identity);
}

/* `open` is the image_reader of the plane that this thread read last. */
static outcome read_plane(void *state, void *open, const vxp_file_region *region, void *voxels)
{
    const plane_folder *folder = state;
    const int64_t z = region->origin.z;
    const plane_file *plane = &folder->planes[z];
    vxp_file_region part = *region;
    part.origin.z = 0;
    if (!plane->has_layout) {
        TRY(open_plane(folder, z, open));
        ((image_reader *)open)->bytes.version = plane->version;
        return reader_read(open, &part, voxels);
    }
    return raw_read_file(folder->series.files[z].path, plane->version, &plane->layout,
                         vxp_type_size(folder->type), &part, voxels);
}

static void close_plane(void *open)
{
    reader_close(open);
}

static outcome read_region(image_reader *reader, const vxp_file_region *region, void *voxels)
{
    plane_folder *folder = reader->state;
    vxp_file_region part = *region;
    part.shape.z = 1;
    const size_t plane_size = region_voxels(&part) * vxp_type_size(reader->type);
    for (int64_t i = 0; i < region->shape.z; i++, part.origin.z++)
        TRY(read_plane(folder, &folder->open, &part, (char *)voxels + i * plane_size));
    return DONE;
}

/* The part of the set that the files can lie in. It is often less, such as one channel. */
static plane_index extent_of(plane_set first, plane_set last)
{
    if (!first.has_place || !last.has_place ||
        memcmp(&first.place, &last.place, sizeof first.place) == 0)
        return first.size;
    return (plane_index){first.place.z != last.place.z ? first.size.z : 1,
                         first.place.channel != last.place.channel ? first.size.channel : 1,
                         first.place.frame != last.place.frame ? first.size.frame : 1};
}

/* Whether files that count so far along an axis agree with what is described. */
static bool fits(const image_reader *reader, plane_index extent, char axis, int64_t count)
{
    const bool has_other_axes = extent.frame > 1 || extent.channel > reader->channels;
    if (!has_other_axes && (axis == 'Z' || extent.z <= 1))
        return true;
    return *along(&extent, axis) >= count * (axis == 'C' ? reader->channels : 1);
}

/* For numbers with no label. It may not fit, and does not where frames and channels both would. */
static char described_axis(const image_reader *reader, plane_index extent, int64_t count)
{
    const bool fit_frames = fits(reader, extent, 'T', count);
    if (fits(reader, extent, 'Z', count) || fit_frames == fits(reader, extent, 'C', count))
        return 'Z';
    return fit_frames ? 'T' : 'C';
}

/* Where no plane has the OME-XML, only labels can stand in for it. If the file that has it is a
 * plane, the series has lost that one. */
static outcome check_referral(const image_reader *reader, const plane_folder *folder)
{
    const char *name = folder->referral.described_in;
    if (name[0] == '\0' || folder->first.size.z > 0)
        return DONE;
    const bool is_companion = has_extension(name, ".ome .xml");
    if (is_companion && strchr(folder->series.axes.letters, UNNAMED) == NULL)
        return DONE;
    return FAIL(reader->path,
                "the planes' OME-XML is in %s%s say what they are with --axes, as ZYX, TYX or CYX",
                name, is_companion ? ": name that file, or" : ", which is not among them:");
}

static outcome choose_axes(image_reader *reader, const plane_folder *folder)
{
    TRY(check_referral(reader, folder));
    const plane_index extent = extent_of(folder->first, folder->last);
    axis_list axes = folder->series.axes;
    if (axes.letters[0] == UNNAMED && folder->first.images > 1 && extent.z < axes.lengths[0] &&
        described_axis(reader, extent, axes.lengths[0]) == 'Z')
        return FAIL(reader->path,
                    "the OME-XML lists several images, such as stage positions: give "
                    "each a folder of its own, or take them for frames with --axes TYX");
    if (axes.letters[0] == UNNAMED)
        axes.letters[0] = described_axis(reader, extent, axes.lengths[0]);
    for (int i = 0; i < axes.count; i++)
        if (!fits(reader, extent, axes.letters[i], axes.lengths[i]))
            return FAIL(reader->path,
                        "these %lld files are not one %s, but described as Z=%lld, C=%lld, T=%lld: "
                        "give the planes of each volume a folder of their own, or give --axes",
                        (long long)folder->series.count,
                        axes.letters[i] == 'Z' ? "volume" : "series as their names have it",
                        (long long)extent.z, (long long)extent.channel, (long long)extent.frame);
    return regroup(reader, &axes);
}

outcome folder_open(image_reader *reader, const raw_format *raw, plane_opener *open_file)
{
    plane_folder *folder = allocate(1, sizeof *folder);
    if (folder == NULL)
        return FAILED;
    reader->state = folder;
    reader->release = release;
    reader->read = read_region;
    folder->raw = *raw;
    folder->open_file = open_file;
    file_series *series = &folder->series;
    *series = (file_series){.path = reader->path,
                            .is_raw = raw->type != 0,
                            .has_given_axes = reader->given_axes != NULL};
    TRY(series_list(series));
    folder->planes = allocate(series->count, sizeof *folder->planes);
    if (folder->planes == NULL)
        return FAILED;

    const image_reader *first = &folder->open;
    TRY(folder->open_file(series->files->path, raw, &folder->open));
    reader->format = "folder of planes";
    reader->type = folder->type = first->type;
    folder->shape = first->shape;
    reader->shape = vxp_int3_of(series->count, first->shape.y, first->shape.x);
    reader->channels = folder->channels = first->channels;
    /* A plane's own thickness says nothing of the distance to the next. */
    reader->spacing = vxp_double3_of(0, first->spacing.y, first->spacing.x);
    reader->spacing_source = first->spacing_source;
    if (first->channels > 1)
        memcpy(reader->axes, strstr(first->axes, "XC") != NULL ? "TZYXC" : "TZCYX",
               sizeof reader->axes);
    reader->is_y_inverted = first->is_y_inverted;
    reader->grain = first->grain;
    reader->is_cached = true;
    /* Such planes are compressed in parts, and leave the threads to the folder. */
    const bool has_chunks = first->grain.x > 0 && first->chunks == NULL &&
                            first->bytes.gzip == NULL && raw_layout_of(first) == NULL;
    reader_close(&folder->open);
    for (int64_t z = 0; z < series->count; z++)
        TRY(learn_plane(reader, folder, z));
    if (has_chunks)
        TRY(chunks_attach_parts(reader, (chunk_format){.read_part = read_plane,
                                                       .source = folder,
                                                       .decoder_size = sizeof(image_reader),
                                                       .release_decoder = close_plane}));
    TRY(reader->given_axes != NULL ? regroup_as_given(reader, &series->axes)
                                   : choose_axes(reader, folder));
    series_warn(series);
    return DONE;
}
