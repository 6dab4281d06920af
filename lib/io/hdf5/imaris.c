/* Imaris 5.5 and later. Each level, time point and channel has a group, whose dataset is padded to
 * whole chunks. Its attributes are all text. */
#include <stdio.h>

#include "../formats.h"
#include "kinds.h"
#include "text.h"
#include "voxels.h"

#define LEVEL "%s/ResolutionLevel %lld"

typedef struct image_group {
    char name[48];
} image_group;

/* The images of a file are in DataSet, DataSet1 and so on. */
static image_group group_of(const char *stem, int64_t series, const char *end)
{
    image_group group;
    snprintf(group.name, sizeof group.name, "%s%.0lld%s", stem, (long long)series, end);
    return group;
}

outcome imaris_recognise(const hdf5_object *root, bool *is_imaris)
{
    hdf5_object level = {0};
    const outcome result = object_has(root, "DataSetInfo")
                               ? object_find(root, "DataSet/ResolutionLevel 0", &level)
                               : DONE;
    *is_imaris = level.id > 0;
    object_close(&level);
    return result;
}

/* Enters a group, and counts its members that are named `stem` 0, 1 and so on. */
static outcome count_members(const hdf5_object *root, const char *group_name, const char *stem,
                             int64_t *count)
{
    hdf5_object group = {0};
    const outcome result = object_follow(root, group_name, &group);
    for (*count = 0; result == DONE && *count <= MOST_VOLUMES; ++*count) {
        char name[64];
        snprintf(name, sizeof name, "%s %lld", stem, (long long)*count);
        if (!object_has(&group, name))
            break;
    }
    object_close(&group);
    TRY(result);
    return *count > 0 ? DONE : FAIL(root->path, "it has no %s/%s 0", group_name, stem);
}

/* The attribute that is named `stem` and a letter; or NaN. */
static double number_of(const hdf5_object *object, const char *stem, int letter)
{
    char name[32];
    snprintf(name, sizeof name, "%s%c", stem, letter);
    const attribute_text value = object_text(object, name);
    const char *text = value.text;
    double number = 0;
    return scan_real(&text, &number) ? number : NAN;
}

static outcome read_sides(const image_reader *reader, const hdf5_object *channel,
                          const hdf5_object *info, int64_t *sides)
{
    for (int axis = 0; axis < 3; axis++) {
        double side = number_of(channel, "ImageSize", 'X' + axis);
        if (isnan(side) && reader->choice.level == 0)
            side = number_of(info, "", 'X' + axis);
        if (!(side >= 1 && side <= UINT32_MAX))
            return FAIL(reader->path, "the Imaris file is corrupt: it states no size along %c",
                        'x' + axis);
        sides[axis] = (int64_t)side;
    }
    return DONE;
}

/* The extents are those of the voxels' outer faces, at every level. */
static void read_extents(image_reader *reader, const hdf5_object *info, const int64_t *sides)
{
    const attribute_text stated = object_text(info, "Unit");
    const double unit = stated.text[0] != '\0' ? to_micrometres(1, stated.text) : 1;
    vxp_world world = {.name = "Imaris's extents", .unit = "um"};
    for (int axis = 0; axis < 3; axis++) {
        const double least = number_of(info, "ExtMin", '0' + axis) * unit;
        const double step =
            (number_of(info, "ExtMax", '0' + axis) * unit - least) / (double)sides[axis];
        if (!isfinite(step))
            continue;
        world.steps[axis] = fabs(step);
        world.directions[axis][axis] = step < 0 ? -1 : 1;
        world.origin[axis] = least + step / 2;
    }
    reader->world = world;
    reader->spacing = world_spacing(&world);
    reader->spacing_source = world.name;
}

static volume_name name_volume(const void *state, int64_t frame, int64_t channel)
{
    const image_choice *choice = state;
    volume_name name;
    snprintf(name.text, sizeof name.text, LEVEL "/TimePoint %d/Channel %d/Data",
             group_of("DataSet", choice->series, "").name, (long long)choice->level, (int)frame,
             (int)channel);
    return name;
}

outcome imaris_open(image_reader *reader, const hdf5_object *root)
{
    reader->format = "Imaris";
    int64_t images = 1;
    while (images < MOST_VOLUMES && object_has(root, group_of("DataSet", images, "").name))
        images++;
    TRY(reader_choose_series(reader, images, 0, images));
    const image_group image = group_of("DataSet", reader->choice.series, "");
    int64_t levels = 0;
    TRY(count_members(root, image.name, "ResolutionLevel", &levels));
    TRY(reader_set_levels(reader, levels));
    const long long level = reader->choice.level;
    volume_list volumes = {.is_padded = true, .name = name_volume, .state = &reader->choice};
    volume_name name;
    snprintf(name.text, sizeof name.text, LEVEL, image.name, level);
    TRY(count_members(root, name.text, "TimePoint", &volumes.frames));
    snprintf(name.text, sizeof name.text, LEVEL "/TimePoint 0", image.name, level);
    TRY(count_members(root, name.text, "Channel", &volumes.channels));
    snprintf(name.text, sizeof name.text, LEVEL "/TimePoint 0/Channel 0", image.name, level);
    hdf5_object channel = {0};
    hdf5_object info = {0};
    int64_t sides[3] = {0};
    outcome result = object_follow(root, name.text, &channel);
    if (result == DONE)
        result =
            object_find(root, group_of("DataSetInfo", reader->choice.series, "/Image").name, &info);
    if (result == DONE)
        result = read_sides(reader, &channel, &info, sides);
    if (result == DONE)
        read_extents(reader, &info, sides);
    object_close(&info);
    object_close(&channel);
    TRY(result);
    volumes.shape = vxp_int3_of(sides[AXIS_Z], sides[AXIS_Y], sides[AXIS_X]);
    return hdf5_attach_volumes(reader, root, &volumes);
}
