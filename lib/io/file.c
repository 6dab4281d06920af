/* The public face of a reader. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <voxpeak/file.h>

#include "call.h"
#include "chunks.h"
#include "open.h"
#include "os/files.h"
#include "regroup.h"
#include "text.h"

/* With the program itself, a search then stays within one and a half times its limit. */
#define CHUNK_SIXTEENTHS 7

typedef struct open_file {
    vxp_file shown;
    image_reader reader;
    char *path;
    char *container; /* the path, less the name of any dataset at its end */
    line_list warnings;
    pthread_mutex_t reading; /* unless the reader is cached or has chunks */
    pthread_mutex_t failing; /* for `fault` */
    char fault[LONGEST_REPORT];
} open_file;

static outcome take_raw_format(const vxp_array *form, bool is_big_endian, raw_format *raw)
{
    const int y = form->axes - 2;
    if ((y != 0 && y != 1) || vxp_type_size(form->type) == 0 || form->shape[0] < 1 ||
        form->shape[y] < 1 || form->shape[y + 1] < 1)
        return MISUSE(NULL, "a raw file needs a type, and a shape of z,y,x or y,x, each 1 or more");
    raw->axes = form->axes;
    raw->shape = vxp_int3_of(y > 0 ? form->shape[0] : 1, form->shape[y], form->shape[y + 1]);
    raw->type = form->type;
    raw->big_endian = is_big_endian;
    return DONE;
}

static outcome take_options(const vxp_open_options *given, reader_options *options)
{
    TRY(call_check_size("options", given->size, sizeof *given));
    if (given->level < 0 || given->series < -1)
        return MISUSE(NULL, "levels and series count from 0");
    options->choice = (image_choice){.level = given->level,
                                     .series = larger(given->series, 0),
                                     .has_series = given->series >= 0,
                                     .is_map = given->image != NULL,
                                     .dataset = given->dataset};
    if (given->axes != NULL && !axes_parse(given->axes, &options->axes))
        return MISUSE(NULL,
                      "--axes takes Y, X and any of T, C and Z, slowest first, as TYX or with "
                      "lengths as TZ5C2YX, not \"%.100s\"",
                      given->axes);
    options->raw.is_ruled_out = given->image != NULL;
    return given->raw != NULL ? take_raw_format(given->raw, given->is_big_endian, &options->raw)
                              : DONE;
}

static outcome follow_image(open_file *file, reader_options *options, const vxp_file *image)
{
    image_reader *map = &file->reader;
    if (options->choice.level == 0 && image->level > 0 && image->level < map->levels &&
        (map->shape.x > image->shape.x || map->shape.y > image->shape.y)) {
        reader_close(map);
        lines_release(&file->warnings);
        options->choice.level = image->level;
        TRY(reader_open(file->container, options, map));
    }
    /* What --axes or an extension says of the image's one long axis holds for its mask too. */
    if (map->channels == 1 && (map->frames == 1 || map->shape.z == 1) &&
        map->frames * map->shape.z == image->frames * image->shape.z &&
        (image->frames == 1 || image->shape.z == 1) && map->frames != image->frames)
        return regroup(map, &(axis_list){2, "TZ", {image->frames, image->shape.z}});
    return DONE;
}

static void show(open_file *file)
{
    const image_reader *reader = &file->reader;
    file->shown = (vxp_file){.path = file->path,
                             .format = reader->format,
                             .type = reader->type,
                             .is_y_inverted = reader->is_y_inverted,
                             .frames = reader->frames,
                             .channels = reader->channels,
                             .shape = reader->shape,
                             .axes = reader->axes,
                             .spacing = reader->spacing,
                             .spacing_source = reader->spacing_source,
                             .world = reader->world,
                             .cell = reader->cell,
                             .level = reader->choice.level,
                             .levels = reader->levels,
                             .series = reader->series,
                             .dataset = reader->dataset,
                             .grain = reader->grain,
                             .is_cached = reader->is_cached,
                             .parts = reader->files.files,
                             .part_count = reader->files.count,
                             .warnings = (const char *const *)file->warnings.lines,
                             .warning_count = file->warnings.count,
                             .has_separate_frames = reader->has_separate_frames};
}

/* A path that goes on past a file, as in embryo.h5/masks/nuclei, ends in the name of a dataset.
 * Returns that name, which it cuts off; or NULL. */
static const char *cut_off_dataset(char *path)
{
    char *slash = path + os_root_length(path);
    for (; (slash = strchr(slash, '/')) != NULL && slash[1] != '\0'; slash++) {
        *slash = '\0';
        if (os_is(OS_FILE, path))
            return slash + 1;
        *slash = '/';
    }
    return NULL;
}

static outcome open_path(public_call *call, const char *path, const vxp_open_options *given,
                         vxp_file **made)
{
    if (path == NULL || made == NULL)
        return MISUSE(NULL, "%s is NULL", path == NULL ? "path" : "file");
    reader_options options = {0};
    TRY(take_options(given, &options));
    open_file *file = allocate(1, sizeof *file);
    if (file == NULL)
        return FAILED;
    *made = &file->shown;
    pthread_mutex_init(&file->reading, NULL);
    pthread_mutex_init(&file->failing, NULL);
    call->warnings = &file->warnings;
    file->path = copy_text(path);
    file->container = copy_text(path);
    if (file->path == NULL || file->container == NULL)
        return FAILED;
    os_use_slashes(file->container);
    if (options.choice.dataset == NULL)
        options.choice.dataset = cut_off_dataset(file->container);
    TRY(given->is_footprint ? reader_open_footprint(file->path, &file->reader)
                            : reader_open(file->container, &options, &file->reader));
    if (given->image != NULL)
        TRY(follow_image(file, &options, given->image));
    show(file);
    return DONE;
}

vxp_status vxp_file_open(const char *path, const vxp_open_options *options, vxp_file **file)
{
    const vxp_open_options defaults = VXP_OPEN_OPTIONS_INIT;
    if (file != NULL)
        *file = NULL;
    public_call call;
    call_begin(&call, NULL);
    const vxp_status status =
        call_end(&call, open_path(&call, path, options != NULL ? options : &defaults, file));
    if (status != VXP_OK && file != NULL) {
        vxp_file_close(*file);
        *file = NULL;
    }
    return status;
}

void vxp_file_close(vxp_file *file)
{
    open_file *own = (open_file *)file;
    if (own == NULL)
        return;
    reader_close(&own->reader);
    lines_release(&own->warnings);
    pthread_mutex_destroy(&own->reading);
    pthread_mutex_destroy(&own->failing);
    free(own->path);
    free(own->container);
    free(own);
}

static void copy_fault(open_file *file, char *to, const char *from)
{
    pthread_mutex_lock(&file->failing);
    memcpy(to, from, LONGEST_REPORT);
    pthread_mutex_unlock(&file->failing);
}

const char *vxp_file_error(vxp_file *file)
{
    open_file *own = (open_file *)file;
    if (own != NULL)
        copy_fault(own, call_last_fault(), own->fault);
    return call_last_fault();
}

void vxp_file_set_limits(vxp_file *file, int threads, int64_t memory)
{
    const open_file *own = (open_file *)file;
    if (own != NULL)
        chunks_limit(own->reader.chunks, threads,
                     memory > 0 ? memory / 16 * CHUNK_SIXTEENTHS + 1 : 0);
}

static bool lies_within(int64_t first, int64_t count, int64_t length)
{
    return first >= 0 && count >= 1 && count <= length && first <= length - count;
}

static outcome check_region(const vxp_file *file, const vxp_file_region *region)
{
    if (!lies_within(region->frame, 1, file->frames) ||
        !lies_within(region->channel, 1, file->channels))
        return MISUSE(file->path,
                      "there is no channel %lld in frame %lld, of %lld and %lld counted from 0",
                      (long long)region->channel, (long long)region->frame,
                      (long long)file->channels, (long long)file->frames);
    if (!lies_within(region->origin.z, region->shape.z, file->shape.z) ||
        !lies_within(region->origin.y, region->shape.y, file->shape.y) ||
        !lies_within(region->origin.x, region->shape.x, file->shape.x))
        return MISUSE(file->path, "the region of %s at %s is empty, or leaves the image of %s",
                      format_shape(region->shape, 3).text, format_shape(region->origin, 3).text,
                      format_shape(file->shape, 3).text);
    return DONE;
}

static outcome read_region(open_file *file, const vxp_file_region *region, void *voxels)
{
    if (file == NULL || region == NULL || voxels == NULL)
        return MISUSE(NULL, "the file, the region or the voxels are NULL");
    TRY(check_region(&file->shown, region));
    if (file->reader.is_cached || file->reader.chunks != NULL)
        return reader_read(&file->reader, region, voxels);
    pthread_mutex_lock(&file->reading);
    const outcome result = reader_read(&file->reader, region, voxels);
    pthread_mutex_unlock(&file->reading);
    return result;
}

vxp_status vxp_file_read(vxp_file *file, const vxp_file_region *region, void *voxels)
{
    open_file *own = (open_file *)file;
    public_call call;
    call_begin(&call, NULL);
    const vxp_status status = call_end(&call, read_region(own, region, voxels));
    if (status != VXP_OK && own != NULL)
        copy_fault(own, own->fault, call_last_fault());
    return status;
}

static int read_block(void *user, const int64_t *origin, const vxp_array *block)
{
    const vxp_file_channel *channel = user;
    const int framed = channel->frame == VXP_ALL_FRAMES;
    vxp_file_region region =
        region_at(block->axes - framed, origin + framed, block->shape + framed);
    region.frame = framed ? origin[0] : channel->frame;
    region.channel = channel->channel;
    const size_t size = region_voxels(&region) * vxp_type_size(block->type);
    for (int64_t i = 0; i < (framed ? block->shape[0] : 1); i++, region.frame++)
        if (vxp_file_read(channel->file, &region, (char *)block->data + i * size) != VXP_OK)
            return 1;
    return 0;
}

static outcome fill_reader(vxp_file_channel *channel, vxp_array *whole, vxp_reader *reader)
{
    if (channel == NULL || channel->file == NULL || whole == NULL || reader == NULL)
        return MISUSE(NULL, "the channel, its file, the whole or the reader is NULL");
    if (reader->size < offsetof(vxp_reader, read_map) || reader->size > sizeof *reader)
        return call_check_size("reader", reader->size, sizeof *reader);
    const vxp_file *file = channel->file;
    const int framed = channel->frame == VXP_ALL_FRAMES;
    TRY(check_region(file, &(vxp_file_region){.frame = framed ? 0 : channel->frame,
                                              .channel = channel->channel,
                                              .shape = file->shape}));
    const int axes = axes_of(file->shape);
    int64_t sides[] = {0, file->shape.z, file->shape.y, file->shape.x};
    sides[3 - axes] = file->frames;
    *whole = vxp_array_nd(NULL, file->type, axes + framed, sides + 4 - axes - framed);
    reader->user = channel;
    reader->read = read_block;
    reader->parallel = file->is_cached;
    memset(reader->grain, 0, sizeof reader->grain);
    const int64_t grain[] = {file->grain.z, file->grain.y, file->grain.x};
    /* From a disk or through gzip, whole planes come fastest, unless z runs through them. */
    const bool has_grain =
        reader->parallel || grain[0] > 1 || ((const open_file *)file)->reader.chunks != NULL;
    for (int axis = 0; has_grain && axis < axes; axis++)
        reader->grain[framed + axis] = grain[3 - axes + axis];
    return DONE;
}

vxp_status vxp_file_reader(vxp_file_channel *channel, vxp_array *whole, vxp_reader *reader)
{
    public_call call;
    call_begin(&call, NULL);
    return call_end(&call, fill_reader(channel, whole, reader));
}
