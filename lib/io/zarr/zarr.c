/* Zarr stores: from the folder that the user names to one array. */
#include <stdio.h>

#include "../formats.h"
#include "coordinates.h"
#include "group.h"
#include "os/paths.h"
#include "voxels.h"

#define MOST_GROUPS 16 /* on the way to an image */

static outcome open_array(image_reader *reader, const zarr_store *store, const zarr_node *node,
                          ome_level level)
{
    zarr_array array;
    TRY(array_describe(reader->path, node, &array));
    TRY(coordinates_name_axes(reader, node, level, &array.axes));
    TRY(coordinates_place(reader, level, &array.axes));
    reader->format = level.image != NULL ? "OME-Zarr" : "Zarr";
    const char *path = node->path.text;
    if (*path != '\0' || reader->choice.dataset != NULL)
        snprintf(reader->dataset, sizeof reader->dataset, "%.*s",
                 (int)larger(smaller((int64_t)strlen(path), sizeof reader->dataset) - 1, 1),
                 *path != '\0' ? path : "/");
    return voxels_attach(reader, store, &node->path, &array);
}

static outcome check_version(const char *subject, const zarr_node *group, const json_t *image)
{
    const json_t *own = json_object_get(image, "version");
    const json_t *all = json_object_get(json_object_get(group->attributes, "ome"), "version");
    const char *version = text_of(all != NULL ? all : own);
    const bool is_known =
        starts_with(version, "0.") && strspn(version + 2, "0123456789") == 1 && version[2] <= '5';
    if (*version != '\0' && !is_known)
        return FAIL(subject, "cannot read version %.20s of OME-Zarr, only those up to 0.5",
                    version);
    return DONE;
}

static outcome open_level(image_reader *reader, const zarr_store *store, const zarr_node *group,
                          const json_t *images, zarr_node *array)
{
    const bool are_series = reader->series == 1 && json_array_size(images) > 1;
    if (are_series)
        TRY(reader_set_series(reader, (int64_t)json_array_size(images)));
    else if (json_array_size(images) > 1)
        report(reader->path,
               "reading the first of the %zu images in %.200s: for another, name that with "
               "--dataset and give --series",
               json_array_size(images), group->path.text);
    ome_level level = {.image =
                           json_array_get(images, are_series ? (size_t)reader->choice.series : 0)};
    TRY(check_version(reader->path, group, level.image));
    const json_t *datasets = json_object_get(level.image, "datasets");
    if (json_array_size(datasets) == 0)
        return MALFORMED(reader->path, "datasets");
    TRY(reader_set_levels(reader, (int64_t)json_array_size(datasets)));
    level.dataset = json_array_get(datasets, (size_t)reader->choice.level);
    const char *name = text_of(json_object_get(level.dataset, "path"));
    node_path path;
    TRY(node_join(store, &group->path, name, &path));
    TRY(node_read(store, &path, array));
    if (!array->is_array)
        return FAIL(reader->path, "level %lld is missing: there is no array \"%.200s\"",
                    (long long)reader->choice.level, name);
    return open_array(reader, store, array, level);
}

static ome_level find_level(const zarr_node *group, const char *name)
{
    const json_t *images = node_ome_attribute(group, "multiscales");
    for (size_t i = 0; i < json_array_size(images); i++) {
        const json_t *datasets = json_object_get(json_array_get(images, i), "datasets");
        for (size_t j = 0; j < json_array_size(datasets); j++)
            if (is_text(json_object_get(json_array_get(datasets, j), "path"), name))
                return (ome_level){json_array_get(images, i), json_array_get(datasets, j)};
    }
    return (ome_level){0};
}

/* An array that the user names may be a level of an image, whose axes and scale are in the folder
 * above. A fault there is none of the array's. */
static outcome open_named_array(image_reader *reader, const zarr_store *store,
                                const zarr_node *array, zarr_node *group)
{
    link_target folder;
    TRY(link_follow(&store->base, array->path.text, &folder));
    char parent[PATH_MAX];
    snprintf(parent, sizeof parent, "%.*s", (int)os_folder_length(folder.path), folder.path);
    zarr_store above = {.files = store->files, .size = store->size};
    report_log *log = report_to(NULL);
    if (link_base_of(parent, &above.base) != DONE ||
        node_read(&above, &(node_path){""}, group) != DONE)
        node_release(group);
    report_to(log);
    const ome_level level = find_level(group, os_last_name(folder.path));
    if (level.image != NULL)
        TRY(check_version(reader->path, group, level.image));
    return open_array(reader, store, array, level);
}

static outcome open_image(image_reader *reader, zarr_node *node, zarr_node *other)
{
    zarr_store store = {.files = &reader->files, .size = &(int64_t){0}};
    node_path path = {""};
    TRY(link_base_of(reader->path, &store.base));
    if (reader->choice.dataset != NULL)
        TRY(node_join(&store, &path, reader->choice.dataset, &path));
    for (int i = 0; i < MOST_GROUPS; i++) {
        node_release(node);
        TRY(node_read(&store, &path, node));
        if (node->version == 0)
            return FAIL(reader->path, "there is no Zarr metadata in %s",
                        *path.text != '\0' ? path.text : "this folder");
        if (node->is_array)
            return open_named_array(reader, &store, node, other);
        const json_t *images = node_ome_attribute(node, "multiscales");
        if (json_array_size(images) > 0)
            return open_level(reader, &store, node, images, other);
        TRY(group_choose(reader, &store, node, &path));
    }
    return FAIL(reader->path, "its groups are nested more than %d deep", MOST_GROUPS);
}

outcome zarr_open(image_reader *reader, const uint8_t *head)
{
    (void)head;
    zarr_node node = {0};
    zarr_node other = {0};
    const outcome result = open_image(reader, &node, &other);
    node_release(&node);
    node_release(&other);
    TRY(result);
    return reader_choose_series(reader, reader->series, 0, reader->series);
}
