/* A folder of numbered files, each of them one plane of a volume. Their descriptions may make them
 * frames or channels. */
#include <stdlib.h>

#include "../text.h"
#include "formats.h"
#include "raw.h"
#include "series.h"

typedef struct plane_file {
    file_version version;
    bool has_layout;
    raw_layout layout;
} plane_file;

typedef struct plane_folder {
    raw_format raw;
    file_series series;
    plane_file *planes; /* for each of its files */
    int64_t uncached;
    int64_t channels;  /* in each file */
    image_reader open; /* the plane that was read last */
} plane_folder;

static void release(void *state)
{
    plane_folder *folder = state;
    reader_close(&folder->open);
    series_release(&folder->series);
    free(folder->planes);
    free(folder);
}

static outcome check_plane(const plane_folder *folder, const image_reader *whole)
{
    const image_reader *plane = &folder->open;
    const char *first = folder->series.files->name;
    if (plane->shape.z > 1 || plane->frames > 1)
        return FAIL(plane->path, "this is a stack, but each file of a folder has to be one plane");
    if (plane->shape.y != whole->shape.y || plane->shape.x != whole->shape.x)
        return FAIL(plane->path, "the planes differ in size: this has %s, but %s has %s",
                    format_shape(plane->shape, 2).text, first, format_shape(whole->shape, 2).text);
    if (plane->type != whole->type)
        return FAIL(plane->path, "the planes differ in type: this has %s, but %s has %s",
                    vxp_type_name(plane->type), first, vxp_type_name(whole->type));
    if (plane->channels != folder->channels)
        return FAIL(plane->path, "the planes differ in channels: this has %lld, but %s has %lld",
                    (long long)plane->channels, first, (long long)folder->channels);
    return DONE;
}

/* Checks a plane each time that it is opened, since the file may have been replaced. */
static outcome open_plane(const image_reader *reader, plane_folder *folder, int64_t z)
{
    if (folder->open.path == folder->series.files[z].path)
        return DONE;
    reader_close(&folder->open);
    TRY(reader_open_plane(folder->series.files[z].path, &folder->raw, &folder->open));
    const outcome result = check_plane(folder, reader);
    if (result != DONE)
        reader_close(&folder->open);
    return result;
}

/* Notes what it takes to read a plane without a second look at its header. */
static outcome learn_plane(image_reader *reader, plane_folder *folder, int64_t z)
{
    TRY(open_plane(reader, folder, z));
    plane_file *plane = &folder->planes[z];
    const raw_layout *layout = raw_layout_of(&folder->open);
    plane->version = folder->open.bytes.version;
    plane->has_layout = layout != NULL;
    if (plane->has_layout)
        plane->layout = *layout;
    folder->uncached += !folder->open.is_cached;
    reader->is_cached &=
        plane->has_layout && is_mostly_cached(folder->uncached, folder->series.count);
    return file_set_add(&reader->files, plane->version.identity);
}

static outcome read_plane(const image_reader *reader, plane_folder *folder, int64_t z,
                          const image_region *part, void *voxels)
{
    const plane_file *plane = &folder->planes[z];
    if (!plane->has_layout) {
        TRY(open_plane(reader, folder, z));
        folder->open.bytes.version = plane->version;
        return reader_read(&folder->open, part, voxels);
    }
    byte_source bytes;
    outcome result = bytes_open(folder->series.files[z].path, &bytes);
    bytes.version = plane->version;
    if (result == DONE)
        result = raw_read(&bytes, &plane->layout, vxp_type_size(reader->type), part, voxels);
    if (result == DONE)
        result = bytes_check_version(&bytes);
    bytes_close(&bytes);
    return result;
}

static outcome read_region(image_reader *reader, const image_region *region, void *voxels)
{
    plane_folder *folder = reader->state;
    /* The files run along only one of these. */
    const int64_t first = region->origin.z + region->frame + region->channel / folder->channels;
    image_region part = {0, region->channel % folder->channels, region->origin, region->shape};
    part.origin.z = 0;
    part.shape.z = 1;
    const size_t plane_size = region_voxels(&part) * vxp_type_size(reader->type);
    for (int64_t i = 0; i < region->shape.z; i++)
        TRY(read_plane(reader, folder, first + i, &part, (char *)voxels + i * plane_size));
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

static outcome choose_axis(image_reader *reader, plane_index extent, int64_t count)
{
    const bool fit_frames = extent.frame >= count;
    const bool fit_channels = extent.channel >= count * reader->channels;
    if (count == 1 || extent.z >= count ||
        (extent.frame <= 1 && extent.channel <= reader->channels))
        reader->shape.z = count;
    else if (fit_frames && !fit_channels)
        reader->frames = count;
    else if (fit_channels && !fit_frames)
        reader->channels *= count;
    else
        return FAIL(reader->path,
                    "these %lld files are not one volume, but described as Z=%lld, C=%lld, T=%lld: "
                    "give the planes of each volume a folder of their own",
                    (long long)count, (long long)extent.z, (long long)extent.channel,
                    (long long)extent.frame);
    return DONE;
}

outcome folder_open(image_reader *reader, const raw_format *raw)
{
    plane_folder *folder = allocate(1, sizeof *folder);
    if (folder == NULL)
        return FAILED;
    reader->state = folder;
    reader->release = release;
    reader->read = read_region;
    folder->raw = *raw;
    const file_series *series = &folder->series;
    TRY(series_list(reader->path, raw->type != 0, &folder->series));
    folder->planes = allocate(series->count, sizeof *folder->planes);
    if (folder->planes == NULL)
        return FAILED;

    const image_reader *first = &folder->open;
    TRY(reader_open_plane(series->files->path, raw, &folder->open));
    reader->format = "folder of planes";
    reader->type = first->type;
    reader->shape = vxp_int3_of(1, first->shape.y, first->shape.x);
    reader->channels = folder->channels = first->channels;
    const plane_set set = first->set;
    /* A plane's own thickness says nothing of the distance to the next. */
    reader->spacing = vxp_double3_of(0, first->spacing.y, first->spacing.x);
    reader->spacing_source = first->spacing_source;
    if (first->channels > 1)
        memcpy(reader->axes, strstr(first->axes, "XC") != NULL ? "TZYXC" : "TZCYX",
               sizeof reader->axes);
    reader->is_y_inverted = first->is_y_inverted;
    reader->grain = first->grain;
    reader->is_cached = true;
    reader_close(&folder->open);
    for (int64_t z = 0; z < series->count; z++)
        TRY(learn_plane(reader, folder, z));
    TRY(choose_axis(reader, extent_of(set, folder->open.set), series->count));
    series_warn(reader->path, series);
    return DONE;
}
