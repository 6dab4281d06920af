/* A folder of numbered files, each of them one plane of a volume. */
#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "../text.h"
#include "formats.h"
#include "raw.h"

#define DIGITS "0123456789"

typedef struct plane_file {
    char *path;
    const char *name;   /* in `path` */
    const char *number; /* in `name`: its digits, without leading zeros */
    file_version version;
    bool has_layout;
    raw_layout layout;
} plane_file;

typedef struct plane_folder {
    raw_format raw;
    plane_file *planes;
    int64_t count, uncached;
    char unnumbered[256]; /* an image that was left out, or "" */
    image_reader open;    /* the plane that was read last */
} plane_folder;

static void release(void *state)
{
    plane_folder *folder = state;
    reader_close(&folder->open);
    for (int64_t i = 0; i < folder->count; i++)
        free(folder->planes[i].path);
    free(folder->planes);
    free(folder);
}

/* By name, not by content, so that a damaged plane is an error and not a stray file. */
static bool is_image(const plane_folder *folder, const char *name)
{
    if (name[0] == '.')
        return false;
    if (folder->raw.type != 0)
        return has_extension(name, RAW_EXTENSIONS);
    return has_extension(name, ".tif .tiff .btf .tf8 .mrc .mrcs .map .ccp4 .rec .st .npy");
}

static outcome add_plane(const char *path, plane_folder *folder, const char *name)
{
    if (name[strcspn(name, DIGITS)] == '\0') {
        snprintf(folder->unnumbered, sizeof folder->unnumbered, "%s", name);
        return DONE;
    }
    const char *slash = path[strlen(path) - 1] == '/' ? "" : "/";
    const size_t size = strlen(path) + strlen(slash) + strlen(name) + 1;
    char *joined = allocate((int64_t)size, 1);
    if (joined == NULL)
        return FAILED;
    snprintf(joined, size, "%s%s%s", path, slash, name);
    folder->planes[folder->count++] =
        (plane_file){.path = joined, .name = joined + size - 1 - strlen(name)};
    return DONE;
}

static outcome list_planes(const char *path, plane_folder *folder)
{
    struct dirent **entries = NULL;
    const int count = scandir(path, &entries, NULL, alphasort);
    if (count < 0)
        return FAIL(path, "cannot read: %s", strerror(errno));
    folder->planes = allocate(count, sizeof *folder->planes);
    outcome result = folder->planes != NULL ? DONE : FAILED;
    for (int i = 0; i < count; i++) {
        if (result == DONE && is_image(folder, entries[i]->d_name))
            result = add_plane(path, folder, entries[i]->d_name);
        free(entries[i]);
    }
    free(entries);
    if (result == DONE && folder->count == 0)
        return FAIL(path, "this is a folder with no numbered %s files in it",
                    folder->raw.type != 0 ? "raw" : "TIFF, MRC or NumPy");
    return result;
}

/* The length of the start that two names share, without a number that they differ in. */
static size_t shared_start(const char *a, const char *b, size_t most)
{
    size_t length = 0;
    while (length < most && a[length] != '\0' && strncasecmp(a + length, b + length, 1) == 0)
        length++;
    while (length > 0 && isdigit((unsigned char)a[length - 1]))
        length--;
    return length;
}

static int compare_numbers(const void *a, const void *b)
{
    const char *left = ((const plane_file *)a)->number;
    const char *right = ((const plane_file *)b)->number;
    const size_t digits = strspn(left, DIGITS);
    if (digits != strspn(right, DIGITS))
        return digits < strspn(right, DIGITS) ? -1 : 1;
    return strncmp(left, right, digits);
}

static outcome not_one_series(const char *path, const plane_file *a, const plane_file *b)
{
    return FAIL(path,
                "%s and %s are not planes of one numbered series: give each channel, time point "
                "or stack a folder of its own",
                a->name, b->name);
}

/* Names must first differ in a number that each has to itself. Otherwise channels or time points
 * would be dealt into one volume. */
static outcome sort_planes(const char *path, plane_folder *folder)
{
    plane_file *planes = folder->planes;
    size_t start = strlen(planes[0].name);
    for (int64_t i = 1; i < folder->count; i++) {
        start = shared_start(planes[0].name, planes[i].name, start);
        if (!isdigit((unsigned char)planes[0].name[start]) ||
            !isdigit((unsigned char)planes[i].name[start]))
            return not_one_series(path, planes, planes + i);
    }
    for (int64_t i = 0; i < folder->count; i++)
        planes[i].number = planes[i].name + start + strspn(planes[i].name + start, "0");
    qsort(planes, (size_t)folder->count, sizeof *planes, compare_numbers);
    for (int64_t i = 1; i < folder->count; i++)
        if (compare_numbers(planes + i - 1, planes + i) == 0)
            return not_one_series(path, planes + i - 1, planes + i);
    return DONE;
}

static int64_t step_before(const plane_file *plane)
{
    int64_t numbers[2] = {0};
    for (int i = 0; i < 2; i++)
        scan_count(&(const char *){plane[i - 1].number}, &numbers[i]);
    return numbers[1] - numbers[0];
}

static void warn_of_gap(const char *path, const plane_folder *folder)
{
    const plane_file *planes = folder->planes;
    int64_t widest = 1;
    bool even = true;
    for (int64_t i = 2; i < folder->count; i++) {
        even &= step_before(planes + i) == step_before(planes + 1);
        widest = step_before(planes + i) > step_before(planes + widest) ? i : widest;
    }
    if (!even)
        report(path, "planes may be missing between %s and %s; z counts those that are there",
               planes[widest - 1].name, planes[widest].name);
}

static outcome check_plane(const image_reader *plane, const image_reader *whole, const char *first)
{
    if (plane->shape.z > 1 || plane->frames > 1)
        return FAIL(plane->path, "this is a stack, but each file of a folder has to be one plane");
    if (plane->shape.y != whole->shape.y || plane->shape.x != whole->shape.x)
        return FAIL(plane->path, "the planes differ in size: this has %s, but %s has %s",
                    format_shape(plane->shape, 2).text, first, format_shape(whole->shape, 2).text);
    if (plane->type != whole->type)
        return FAIL(plane->path, "the planes differ in type: this has %s, but %s has %s",
                    vxp_type_name(plane->type), first, vxp_type_name(whole->type));
    if (plane->channels != whole->channels)
        return FAIL(plane->path, "the planes differ in channels: this has %lld, but %s has %lld",
                    (long long)plane->channels, first, (long long)whole->channels);
    return DONE;
}

/* Checks a plane each time that it is opened, since the file may have been replaced. */
static outcome open_plane(const image_reader *reader, plane_folder *folder, int64_t z)
{
    if (folder->open.path == folder->planes[z].path)
        return DONE;
    reader_close(&folder->open);
    TRY(reader_open_plane(folder->planes[z].path, &folder->raw, &folder->open));
    const outcome result = check_plane(&folder->open, reader, folder->planes[0].name);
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
    reader->is_cached &= plane->has_layout && is_mostly_cached(folder->uncached, folder->count);
    return DONE;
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
    outcome result = bytes_open(plane->path, &bytes);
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
    image_region part = *region;
    part.origin.z = 0;
    part.shape.z = 1;
    const size_t plane_size = region_voxels(&part) * vxp_type_size(reader->type);
    for (int64_t i = 0; i < region->shape.z; i++)
        TRY(read_plane(reader, reader->state, region->origin.z + i, &part,
                       (char *)voxels + i * plane_size));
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
    TRY(list_planes(reader->path, folder));
    TRY(sort_planes(reader->path, folder));

    const image_reader *first = &folder->open;
    TRY(reader_open_plane(folder->planes[0].path, raw, &folder->open));
    reader->format = "folder of planes";
    reader->type = first->type;
    reader->shape = vxp_int3_of(folder->count, first->shape.y, first->shape.x);
    reader->channels = first->channels;
    /* A plane's own thickness says nothing of the distance to the next. */
    reader->spacing = vxp_double3_of(0, first->spacing.y, first->spacing.x);
    reader->spacing_source = first->spacing_source;
    reader->grain = first->grain;
    reader->is_cached = true;
    reader_close(&folder->open);
    for (int64_t z = 0; z < folder->count; z++)
        TRY(learn_plane(reader, folder, z));
    if (folder->unnumbered[0] != '\0')
        report(reader->path, "leaving out images with no number, such as %s", folder->unnumbered);
    warn_of_gap(reader->path, folder);
    return DONE;
}
