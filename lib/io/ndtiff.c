/* Micro-Manager's NDTiff, versions 2 and 3: TIFF files of up to 4 GB, and an index beside them that
 * alone knows the axes. It also says where the pixels lie, so the directories are never read. */
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#include "formats.h"
#include "json.h"
#include "ndtiff_index.h"
#include "os/files.h"
#include "raw.h"
#include "regroup.h"
#include "text.h"

#define INDEX_NAME "NDTiff.index"
#define LARGEST_INDEX (1 << 30)
#define LONGEST_SUMMARY (1 << 20)
#define MARK 483729
#define SUMMARY_MARK 2355492

/* In bytes. Version 3 has a minor version too, ahead of the summary's mark and length. */
#define MARK_AT 8
#define SUMMARY_AT 16
#define HEADER_SIZE 28

typedef struct stack_file {
    char *path;
    file_version version;
} stack_file;

typedef struct stored_plane {
    const stack_file *file;
    int64_t offset;
} stored_plane;

typedef struct ndtiff_set {
    char index_path[PATH_MAX];
    stack_file *files;
    int64_t file_count;
    stored_plane *planes; /* along the axes */
} ndtiff_set;

/* The axes that vary, slowest first. */
typedef struct set_axes {
    axis_list list;
    int places[MOST_NDTIFF_AXES]; /* in the index */
} set_axes;

static void release(void *state)
{
    ndtiff_set *set = state;
    for (int64_t i = 0; i < set->file_count; i++)
        free(set->files[i].path);
    free(set->files);
    free(set->planes);
    free(set);
}

static outcome read_region(image_reader *reader, const vxp_file_region *region, void *voxels)
{
    const ndtiff_set *set = reader->state;
    const size_t size = vxp_type_size(reader->type);
    raw_layout layout = {.channel_step = 1,
                         .steps = {reader->shape.y * reader->shape.x * reader->channels,
                                   reader->shape.x * reader->channels, reader->channels}};
    vxp_file_region part = *region;
    part.origin.z = 0;
    part.shape.z = 1;
    for (int64_t z = 0; z < region->shape.z; z++) {
        const stored_plane *plane = &set->planes[region->origin.z + z];
        layout.offset = plane->offset;
        TRY(raw_read_file(plane->file->path, plane->file->version, &layout, size, &part,
                          (char *)voxels + z * region_voxels(&part) * size));
    }
    return DONE;
}

bool ndtiff_recognise(const image_reader *reader, const uint8_t *head)
{
    (void)reader;
    return memcmp(head, "II*", 4) == 0 && little_word(head + MARK_AT) == MARK;
}

static double length_in(const char *summary, const char *key)
{
    double length = 0;
    return scan_real(&(const char *){json_value(summary, key)}, &length) ? fabs(length) : 0;
}

static outcome read_header(image_reader *reader, byte_source *source)
{
    uint8_t head[HEADER_SIZE];
    TRY(bytes_read(source, 0, sizeof head, head));
    const int at = SUMMARY_AT + (little_word(head + SUMMARY_AT) == SUMMARY_MARK ? 0 : 4);
    if (!ndtiff_recognise(NULL, head) || little_word(head + at) != SUMMARY_MARK)
        return FAIL(source->path, INDEX_NAME " lists this, but it is no NDTiff of version 2 or 3");
    const int64_t length = smaller(little_word(head + at + 4), LONGEST_SUMMARY);
    char *summary = allocate(length + 1, 1);
    const outcome result = summary != NULL ? bytes_read(source, at + 8, length, summary) : FAILED;
    if (result == DONE) {
        const double pixel = length_in(summary, "\"PixelSize_um\"");
        reader->spacing = vxp_double3_of(length_in(summary, "\"z-step_um\""), pixel, pixel);
        reader->spacing_source = "Micro-Manager's summary";
    }
    free(summary);
    return result;
}

static outcome add_file(image_reader *reader, ndtiff_set *set, index_text name)
{
    stack_file *file = &set->files[set->file_count++];
    const int folder = (int)os_folder_length(set->index_path);
    const size_t size = (size_t)folder + name.length + 1;
    file->path = allocate((int64_t)size, 1);
    if (file->path == NULL)
        return FAILED;
    snprintf(file->path, size, "%.*s%.*s", folder, set->index_path, name.length, name.start);
    byte_source source;
    outcome result = bytes_open(file->path, &source);
    if (result == DONE)
        result = read_header(reader, &source);
    file->version = source.version;
    reader->is_cached &= result == DONE && bytes_are_cached(&source);
    bytes_close(&source);
    return result == DONE ? file_set_add(&reader->files, file->version.identity) : result;
}

static bool starts_a_file(const ndtiff_index *index, int64_t i)
{
    return i == 0 || !index_texts_agree(index->images[i].file, index->images[i - 1].file);
}

static char letter_of(index_text name)
{
    static const char *const names[] = {"time", "channel", "z"};
    for (int i = 0; i < 3; i++)
        if (index_texts_agree(name, (index_text){names[i], (int)strlen(names[i])}))
            return "TCZ"[i];
    return UNNAMED;
}

/* The later that an axis first changes, the slower it is. */
static set_axes order_axes(const ndtiff_index *index)
{
    set_axes axes = {0};
    for (int i = 0; i < index->axis_count; i++) {
        if (index->axes[i].first_change == 0)
            continue;
        int place = axes.list.count++;
        for (; place > 0 &&
               index->axes[axes.places[place - 1]].first_change < index->axes[i].first_change;
             place--)
            axes.places[place] = axes.places[place - 1];
        axes.places[place] = i;
    }
    for (int i = 0; i < axes.list.count; i++) {
        const ndtiff_axis *axis = &index->axes[axes.places[i]];
        axes.list.letters[i] = letter_of(axis->name);
        axes.list.lengths[i] = axis->highest - axis->lowest + 1;
    }
    return axes;
}

/* A double, since an index can claim anything. */
static double place_of(const ndtiff_index *index, const set_axes *axes, const ndtiff_image *image)
{
    double place = 0;
    for (int i = 0; i < axes->list.count; i++)
        place = place * (double)axes->list.lengths[i] +
                (double)(image->values[axes->places[i]] - index->axes[axes->places[i]].lowest);
    return place;
}

/* An image that was written again replaces the earlier one. Where the images do not fill their
 * axes, the first place to lack one is no further than their count. */
static outcome place_planes(image_reader *reader, ndtiff_set *set, const ndtiff_index *index,
                            const set_axes *axes)
{
    int64_t files = 0;
    for (int64_t i = 0; i < index->count; i++)
        files += starts_a_file(index, i);
    set->files = allocate(files, sizeof *set->files);
    set->planes = allocate(index->count + 1, sizeof *set->planes);
    if (set->files == NULL || set->planes == NULL)
        return FAILED;
    const double size = (double)index->width * (double)index->height * (double)index->samples *
                        (double)vxp_type_size(index->type);
    for (int64_t i = 0; i < index->count; i++) {
        const ndtiff_image *image = &index->images[i];
        if (starts_a_file(index, i))
            TRY(add_file(reader, set, image->file));
        const stack_file *file = &set->files[set->file_count - 1];
        if ((double)image->offset + size > (double)file->version.size)
            return FAIL(file->path, "the file is truncated: image %lld of the index is not in it",
                        (long long)i);
        const double place = place_of(index, axes, image);
        if (place < (double)index->count)
            set->planes[(int64_t)place] = (stored_plane){file, image->offset};
    }
    return DONE;
}

static outcome refuse_gap(const ndtiff_index *index, const set_axes *axes, int64_t place)
{
    char text[400] = "";
    for (int i = axes->list.count - 1; i >= 0; place /= axes->list.lengths[i--]) {
        const ndtiff_axis *axis = &index->axes[axes->places[i]];
        snprintf(text + strlen(text), sizeof text - strlen(text), "%s%.*s %lld",
                 text[0] != '\0' ? ", " : "", axis->name.length, axis->name.start,
                 (long long)axis->lowest + place % axes->list.lengths[i]);
    }
    return FAIL(index->path, "there is no image for %s", text);
}

/* A recording that was stopped by hand ends inside a frame. */
static outcome count_planes(image_reader *reader, const ndtiff_index *index, set_axes *axes)
{
    const ndtiff_set *set = reader->state;
    int64_t count = 0;
    while (set->planes[count].file != NULL)
        count++;
    double all = 1;
    for (int i = 0; i < axes->list.count; i++)
        all *= (double)axes->list.lengths[i];
    reader->shape = vxp_int3_of(count, index->height, index->width);
    if ((double)count == all)
        return DONE;
    const double whole_frames = all - all / (double)axes->list.lengths[0];
    if (axes->list.letters[0] != 'T' || (double)count < whole_frames)
        return refuse_gap(index, axes, count);
    reader->shape.z = (int64_t)whole_frames;
    report(reader->path, "leaving out frame %lld, the last, which is incomplete",
           (long long)--axes->list.lengths[0]);
    return DONE;
}

static outcome attach_images(image_reader *reader, ndtiff_set *set, const ndtiff_index *index)
{
    set_axes axes = order_axes(index);
    const char *other = strchr(axes.list.letters, UNNAMED);
    if (other != NULL && reader->given_axes == NULL) {
        const index_text name = index->axes[axes.places[other - axes.list.letters]].name;
        return FAIL(reader->path,
                    "this NDTiff set has the axis \"%.*s\", which is not time, channel or z: say "
                    "with --axes what to take its axes for, which are %sYX with Q for any other",
                    name.length, name.start, axes.list.letters);
    }
    reader->format = "Micro-Manager NDTiff";
    reader->type = index->type;
    reader->channels = index->samples;
    reader->is_cached = true;
    TRY(place_planes(reader, set, index, &axes));
    if (reader->bytes.path != NULL && !file_set_holds(&reader->files, reader->path))
        return FAIL(reader->path, "the " INDEX_NAME " beside it does not list this file");
    TRY(count_planes(reader, index, &axes));
    return (reader->given_axes != NULL ? regroup_as_given : regroup)(reader, &axes.list);
}

static outcome read_index(image_reader *reader, ndtiff_set *set, byte_source *source)
{
    TRY(bytes_open(set->index_path, source));
    TRY(file_set_add(&reader->files, source->version.identity));
    if (source->size > LARGEST_INDEX)
        return FAIL(source->path, "cannot read an index of more than 1 GiB");
    ndtiff_index *index = allocate(1, sizeof *index);
    if (index == NULL)
        return FAILED;
    index->path = set->index_path;
    char *bytes = allocate(source->size + 1, 1);
    outcome result = bytes != NULL ? bytes_read(source, 0, source->size, bytes) : FAILED;
    if (result == DONE)
        result = ndtiff_index_parse(index, bytes, source->size);
    if (result == DONE)
        result = attach_images(reader, set, index);
    free(bytes);
    free(index->images);
    free(index);
    return result;
}

static outcome open_set(image_reader *reader, const char *index_path)
{
    ndtiff_set *set = allocate(1, sizeof *set);
    if (set == NULL)
        return FAILED;
    reader->state = set;
    reader->release = release;
    reader->read = read_region;
    snprintf(set->index_path, sizeof set->index_path, "%s", index_path);
    byte_source source;
    const outcome result = read_index(reader, set, &source);
    bytes_close(&source);
    return result;
}

static bool find_index(const char *folder, char index[PATH_MAX])
{
    static const char *const folders[] = {"", "Full resolution/"};
    for (size_t i = 0; i < sizeof folders / sizeof *folders; i++) {
        snprintf(index, PATH_MAX, "%s/%s" INDEX_NAME, folder, folders[i]);
        if (os_exists(index))
            return true;
    }
    return false;
}

bool ndtiff_recognise_folder(const char *path)
{
    char index[PATH_MAX];
    return find_index(path, index);
}

outcome ndtiff_open(image_reader *reader, const uint8_t *head)
{
    char index[PATH_MAX];
    if (head == NULL) {
        find_index(reader->path, index);
        return open_set(reader, index);
    }
    snprintf(index, sizeof index, "%.*s" INDEX_NAME, (int)os_folder_length(reader->path),
             reader->path);
    if (reader->is_plane || reader->bytes.gzip != NULL)
        return tiff_open(reader, head);
    if (os_exists(index))
        return open_set(reader, index);
    if (reader->given_axes != NULL)
        return tiff_open(reader, head);
    return FAIL(reader->path, "the axes of an NDTiff file are in " INDEX_NAME
                              ", which is not beside it: restore that, or give them with --axes");
}
