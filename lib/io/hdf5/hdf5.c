/* HDF5: which dataset is the image, and what its axes are. */
#include <stdio.h>

#include "../formats.h"
#include "../json.h"
#include "kinds.h"
#include "voxels.h"

#define MOST_OBJECTS 100000
#define LONGEST_NAME 1024

typedef struct image_search {
    const hdf5_object *group;
    outcome result;
    int64_t objects, images;
    char first[LONGEST_NAME];
    char list[400];
} image_search;

/* An external link is counted without being followed. Soft links lead to what is seen anyway. */
static outcome look_at(image_search *search, const char *name, H5L_type_t link)
{
    if (++search->objects > MOST_OBJECTS || strlen(name) >= LONGEST_NAME)
        return MISUSE(search->group->path,
                      "it has more than %d objects, or names of %d letters: give --dataset",
                      MOST_OBJECTS, LONGEST_NAME);
    axis_list shape = {0};
    bool is_image = link == H5L_TYPE_EXTERNAL;
    if (link == H5L_TYPE_HARD) {
        hdf5_object object = {0};
        const outcome result = object_follow(search->group, name, &object);
        is_image = result == DONE && dataset_is_image(&object, &shape);
        object_close(&object);
        TRY(result);
    }
    if (!is_image)
        return DONE;
    if (search->images++ == 0)
        snprintf(search->first, sizeof search->first, "%s", name);
    const size_t used = strlen(search->list);
    snprintf(search->list + used, sizeof search->list - used, "%s%s (%s)", used > 0 ? ", " : "",
             name, shape.count > 0 ? axes_shape(&shape).text : "a link");
    return DONE;
}

static herr_t on_link(hid_t group, const char *name, const H5L_info_t *link, void *state)
{
    (void)group;
    image_search *search = state;
    search->result = look_at(search, name, link->type);
    return search->result != DONE;
}

typedef struct dataset_name {
    char text[2 * LONGEST_NAME];
} dataset_name;

/* Extends the name of a group to that of the only image in or under it. */
static outcome find_only_image(const image_reader *reader, const hdf5_object *group,
                               dataset_name *name)
{
    image_search search = {.group = group};
    TRY(hdf5_outcome(group->path,
                     H5Lvisit(group->id, H5_INDEX_NAME, H5_ITER_INC, on_link, &search)));
    TRY(search.result);
    if (search.images == 0)
        return FAIL(reader->path, "it has no image: no dataset has numbers along two axes");
    if (search.images > 1)
        return MISUSE(reader->path, "it has %lld images, so choose one %s: %s%s",
                      (long long)search.images, how_to_name_a_dataset(reader), search.list,
                      strlen(search.list) + 1 == sizeof search.list ? "..." : "");
    const size_t used = strlen(name->text);
    snprintf(name->text + used, sizeof name->text - used, "%s%s",
             used > 0 && name->text[used - 1] != '/' ? "/" : "", search.first);
    return DONE;
}

static outcome choose_dataset(const image_reader *reader, const hdf5_object *root,
                              dataset_name *name)
{
    const char *wanted = reader->choice.dataset != NULL ? reader->choice.dataset : "";
    snprintf(name->text, LONGEST_NAME, "%s", wanted);
    hdf5_object object = {0};
    outcome result = object_find(root, wanted, &object);
    if (result == DONE && (object.id == 0 || strlen(wanted) >= LONGEST_NAME))
        result = MISUSE(reader->path, "it has no dataset named %.200s", wanted);
    if (result == DONE && H5Iget_type(object.id) == H5I_GROUP)
        result = find_only_image(reader, &object, name);
    object_close(&object);
    return result;
}

/* ilastik's axis tags: {"axes": [{"key": "z", ...}, ...]}. Returns how many axes they are for. */
static int take_tags(const char *tags, axis_list *axes)
{
    static const char key[] = "\"key\"";
    int count = 0;
    for (const char *at = tags; (at = strstr(at, key)) != NULL; count++) {
        at += strlen(key);
        at += strspn(at, JSON_SPACES ":\"");
        if (count < axes->count)
            axes->letters[count] = axes_letter_of(at, strcspn(at, "\""));
    }
    return count;
}

/* The same for a name on each line. */
static int take_lines(const char *lines, axis_list *axes)
{
    int count = 0;
    for (const char *at = *lines != '\0' ? lines : NULL; at != NULL; count++) {
        if (count < axes->count)
            axes->letters[count] = axes_letter_of(at, strcspn(at, "\n"));
        at = strchr(at, '\n');
        at = at != NULL ? at + 1 : NULL;
    }
    return count;
}

/* How many axes the first source that names any is for, or -1 if one cannot be read. */
static int read_letters(const hdf5_object *dataset, axis_list *axes)
{
    attribute_text names = object_text(dataset, "axistags");
    int count = take_tags(names.text, axes);
    if (count == 0 && !names.is_unread) {
        names = object_text(dataset, "DIMENSION_LABELS");
        count = take_lines(names.text, axes);
    }
    if (count == 0 && !names.is_unread) {
        names = object_scales(dataset);
        count = take_lines(names.text, axes);
    }
    /* A colour picture, by HDF5's own specification of images. */
    if (count == 0 && !names.is_unread && axes->count == 3) {
        names = object_text(dataset, "INTERLACE_MODE");
        count = take_lines(strcmp(names.text, "INTERLACE_PIXEL") == 0   ? "y\nx\nc"
                           : strcmp(names.text, "INTERLACE_PLANE") == 0 ? "c\ny\nx"
                                                                        : "",
                           axes);
    }
    return names.is_unread ? -1 : count;
}

static outcome name_axes(const image_reader *reader, const hdf5_dataset *dataset, axis_list *axes)
{
    *axes = dataset->axes;
    if (reader->given_axes != NULL)
        return axes_rename(reader->path, reader->given_axes, axes);
    const int count = read_letters(&dataset->object, axes);
    if (count < 0)
        return FAIL(reader->path, "the names of its axes are corrupt or too long: give --axes");
    if (count > 0 && count != axes->count)
        return FAIL(reader->path, "its axis tags name %d axes, but the shape is %s: give --axes",
                    count, axes_shape(axes).text);
    /* Where no axis is called z, y or x, the last that have no name are those. */
    const char *next = strpbrk(axes->letters, "ZYX") == NULL ? "XYZ" : "";
    for (int i = axes->count - 1; i >= 0; i--) {
        if (axes->letters[i] == UNNAMED && *next != '\0')
            axes->letters[i] = *next++;
        if (strchr(axes->letters + i + 1, axes->letters[i]) != NULL)
            axes->letters[i] = UNNAMED;
        if (axes->letters[i] == UNNAMED && axes->lengths[i] > 1)
            return axes_are_in_doubt(reader->path, axes);
    }
    return DONE;
}

/* As Fiji's HDF5 plug-in, ilastik and PlantSeg write it. */
static void read_spacing(image_reader *reader, const hdf5_dataset *dataset)
{
    double sizes[3];
    const int count = object_numbers(&dataset->object, "element_size_um", sizes, 3);
    if (count < 2)
        return;
    reader->spacing = vxp_double3_of(count == 3 ? sizes[0] : 0, sizes[count - 2], sizes[count - 1]);
    reader->spacing_source = "the attribute element_size_um";
}

static outcome open_dataset(image_reader *reader, const hdf5_object *root, hdf5_dataset *dataset)
{
    dataset_name name;
    axis_list axes;
    TRY(choose_dataset(reader, root, &name));
    TRY(dataset_open(root, name.text, dataset));
    TRY(name_axes(reader, dataset, &axes));
    reader->format = "HDF5";
    snprintf(reader->dataset, sizeof reader->dataset, "%.*s", (int)sizeof reader->dataset - 1,
             name.text);
    read_spacing(reader, dataset);
    return hdf5_attach_dataset(reader, root, name.text, dataset, &axes);
}

static outcome open_root(image_reader *reader, hdf5_object *root)
{
    TRY(object_open_root(reader->path, root));
    bool is_imaris = false;
    if (reader->choice.dataset == NULL)
        TRY(imaris_recognise(root, &is_imaris));
    if (is_imaris)
        return imaris_open(reader, root);
    if (reader->choice.dataset == NULL && bdv_recognise_root(root))
        return bdv_open_root(reader, root);
    hdf5_dataset dataset = {0};
    const outcome result = open_dataset(reader, root, &dataset);
    dataset_close(&dataset);
    return result;
}

outcome hdf5_open(image_reader *reader, const uint8_t *head)
{
    (void)head;
    if (reader->bytes.gzip != NULL)
        return FAIL(reader->path, "cannot read a gzipped HDF5 file: unpack it first");
    hdf5_object root = {0};
    hdf5_enter();
    const outcome result = open_root(reader, &root);
    object_close(&root);
    hdf5_leave();
    return result;
}
