#include "group.h"

#include <stdio.h>

#include "../formats.h"
#include "os/files.h"

#define MOST_SERIES 1000000
#define MOST_WELLS 10000
#define MOST_NAMES_SHOWN 8

/* Counts the images as they are met, and keeps the path of the chosen one. */
typedef struct series_walk {
    const zarr_store *store;
    int64_t count, chosen;
    node_path *member;
} series_walk;

static outcome add_series(series_walk *walk, const node_path *parent, const char *name)
{
    if (walk->count == MOST_SERIES)
        return FAIL(walk->store->base.subject, "it lists more than %d images", MOST_SERIES);
    return walk->count++ == walk->chosen ? node_join(walk->store, parent, name, walk->member)
                                         : DONE;
}

static const char *path_in(const json_t *list, size_t i)
{
    const json_t *entry = json_array_get(list, i);
    return text_of(json_is_object(entry) ? json_object_get(entry, "path") : entry);
}

static outcome add_listed(series_walk *walk, const node_path *parent, const json_t *list)
{
    for (size_t i = 0; i < json_array_size(list); i++)
        TRY(add_series(walk, parent, path_in(list, i)));
    return DONE;
}

static const json_t *fields_of(const zarr_node *well)
{
    return json_object_get(node_ome_attribute(well, "well"), "images");
}

static outcome read_member(const zarr_store *store, const zarr_node *group, const char *name,
                           zarr_node *member)
{
    node_path path;
    *member = (zarr_node){0};
    TRY(node_join(store, &group->path, name, &path));
    return node_read(store, &path, member);
}

/* A well that is missing would give the fields after it other numbers. */
static outcome add_wells(series_walk *walk, const zarr_node *plate, const json_t *wells)
{
    const char *subject = walk->store->base.subject;
    outcome result = json_array_size(wells) <= MOST_WELLS
                         ? DONE
                         : FAIL(subject, "it lists more than %d wells", MOST_WELLS);
    for (size_t i = 0; result == DONE && i < json_array_size(wells); i++) {
        zarr_node well;
        result = read_member(walk->store, plate, path_in(wells, i), &well);
        if (result == DONE && fields_of(&well) == NULL)
            result = FAIL(subject, "the well \"%.100s\" is missing: name an image with --dataset",
                          path_in(wells, i));
        if (result == DONE)
            result = add_listed(walk, &well.path, fields_of(&well));
        node_release(&well);
    }
    return result;
}

static outcome add_numbered(series_walk *walk, const node_path *parent)
{
    for (;;) {
        char name[32];
        node_path path;
        link_target target;
        snprintf(name, sizeof name, "%lld", (long long)walk->count);
        TRY(node_join(walk->store, parent, name, &path));
        TRY(link_find(&walk->store->base, path.text, &target));
        if (target.path[0] == '\0')
            return DONE;
        TRY(add_series(walk, parent, name));
    }
}

/* bioformats2raw lists its series in a group "OME", or only numbers them. */
static outcome add_converted(series_walk *walk, const zarr_node *group)
{
    zarr_node ome;
    outcome result = read_member(walk->store, group, "OME", &ome);
    const json_t *list = node_ome_attribute(&ome, "series");
    if (result == DONE)
        result =
            list != NULL ? add_listed(walk, &group->path, list) : add_numbered(walk, &group->path);
    node_release(&ome);
    return result;
}

static outcome add_all_series(series_walk *walk, const zarr_node *group)
{
    const json_t *plate = node_ome_attribute(group, "plate");
    if (plate != NULL)
        return add_wells(walk, group, json_object_get(plate, "wells"));
    if (node_ome_attribute(group, "bioformats2raw.layout") != NULL)
        return add_converted(walk, group);
    return add_listed(walk, &group->path,
                      fields_of(group) != NULL ? fields_of(group)
                                               : node_ome_attribute(group, "labels"));
}

/* xarray keeps coordinates beside an image, as arrays with one axis. */
static outcome may_hold_image(const zarr_store *store, const zarr_node *group, const char *folder,
                              const char *name, bool *may)
{
    char path[PATH_MAX];
    *may = *name != '.' && snprintf(path, sizeof path, "%s/%s", folder, name) < PATH_MAX &&
           zarr_recognise_folder(path);
    if (!*may)
        return DONE;
    zarr_node member;
    const outcome result = read_member(store, group, name, &member);
    *may = member.version != 0 &&
           (!member.is_array || json_array_size(json_object_get(member.metadata, "shape")) > 1);
    node_release(&member);
    return result;
}

static outcome find_only_member(const image_reader *reader, const zarr_store *store,
                                const zarr_node *group, node_path *member)
{
    const char *subject = store->base.subject;
    link_target target;
    TRY(link_follow(&store->base, group->path.text, &target));
    os_folder *folder = os_open_folder(target.path);
    if (folder == NULL)
        return cannot_read(subject);
    char names[1024] = "";
    int count = 0;
    outcome result = DONE;
    for (const char *name = NULL;
         result == DONE && count <= MOST_NAMES_SHOWN && (name = os_next_name(folder)) != NULL;) {
        bool may = false;
        result = may_hold_image(store, group, target.path, name, &may);
        if (result != DONE || !may)
            continue;
        result = node_join(store, &group->path, name, member);
        snprintf(names + strlen(names), sizeof names - strlen(names), "%s%.50s%.50s",
                 count > 0 ? ", " : "", count < MOST_NAMES_SHOWN ? group->path.text : "",
                 count < MOST_NAMES_SHOWN ? name : "...");
        count++;
    }
    os_close_folder(folder);
    TRY(result);
    if (count > 1)
        return MISUSE(subject, "choose one of its members %s: %s", how_to_name_a_dataset(reader),
                      names);
    return count == 1 ? DONE : FAIL(subject, "the Zarr group holds no image");
}

outcome group_choose(image_reader *reader, const zarr_store *store, const zarr_node *group,
                     node_path *member)
{
    series_walk walk = {store, 0, reader->choice.series, member};
    if (reader->series == 1)
        TRY(add_all_series(&walk, group));
    if (walk.count == 0)
        return find_only_member(reader, store, group, member);
    return reader_set_series(reader, walk.count);
}
