/* BigDataViewer. A setup is one channel of one view, such as a tile or an angle, and has a dataset
 * for each time point and level. Only an XML file beside it tells which setups belong to one view,
 * and their spacing. Views are the series. */
#include <stdio.h>
#include <stdlib.h>

#include "../formats.h"
#include "../link.h"
#include "../xml.h"
#include "bdv_xml.h"
#include "kinds.h"
#include "os/paths.h"
#include "text.h"
#include "voxels.h"

#define MOST_LEVELS 64

/* Sorted. */
typedef struct number_list {
    char letter; /* ahead of each, in the names of the root's groups */
    int64_t *numbers;
    int64_t count, room;
} number_list;

typedef struct bdv_image {
    bdv_sequence sequence; /* in the end, only the setups of the chosen view */
    number_list times;
    int64_t level;
} bdv_image;

static herr_t on_link(hid_t group, const char *name, const H5L_info_t *link, void *state)
{
    (void)group, (void)link;
    number_list *list = state;
    int64_t number = 0;
    if (name[0] != list->letter || !parse_count(name + 1, &number) || number > INT32_MAX)
        return 0;
    int64_t *numbers = make_room(list->numbers, list->count, &list->room, sizeof number);
    if (numbers == NULL)
        return -1;
    list->numbers = numbers;
    numbers[list->count++] = number;
    return 0;
}

static int compare_numbers(const void *a, const void *b)
{
    return (*(const int64_t *)a > *(const int64_t *)b) -
           (*(const int64_t *)a < *(const int64_t *)b);
}

static herr_t list_numbers(const hdf5_object *root, number_list *list)
{
    const herr_t status = H5Literate(root->id, H5_INDEX_NAME, H5_ITER_NATIVE, NULL, on_link, list);
    if (list->count > 0)
        qsort(list->numbers, (size_t)list->count, sizeof *list->numbers, compare_numbers);
    return status;
}

static volume_name name_in_setup(int64_t setup, const char *member)
{
    volume_name name;
    snprintf(name.text, sizeof name.text, "s%02d/%s", (int)setup, member);
    return name;
}

bool bdv_recognise_root(const hdf5_object *root)
{
    number_list setups = {.letter = 's'};
    hdf5_object group = {0};
    const bool is_bdv =
        list_numbers(root, &setups) >= 0 && setups.count > 0 &&
        object_find(root, name_in_setup(*setups.numbers, "").text, &group) == DONE &&
        object_has(&group, "resolutions") && object_has(&group, "subdivisions");
    object_close(&group);
    free(setups.numbers);
    return is_bdv;
}

static volume_name name_volume(const void *state, int64_t frame, int64_t channel)
{
    const bdv_image *image = state;
    volume_name name;
    snprintf(name.text, sizeof name.text, "t%05d/s%02d/%d/cells", (int)image->times.numbers[frame],
             (int)image->sequence.setups[channel].id, (int)image->level);
    return name;
}

static outcome read_shape(const hdf5_object *root, const char *name, axis_list *shape)
{
    hdf5_dataset dataset = {0};
    const outcome result = dataset_open(root, name, &dataset);
    *shape = dataset.axes;
    dataset_close(&dataset);
    return result;
}

/* Without the XML, setups of one shape are taken for channels. */
static outcome list_setups(const hdf5_object *root, bdv_image *image)
{
    number_list ids = {.letter = 's'};
    outcome result = hdf5_outcome(root->path, list_numbers(root, &ids));
    for (int64_t i = 0; result == DONE && i < ids.count; i++) {
        bdv_setup *setup = bdv_add_setup(root->path, &image->sequence);
        axis_list shape;
        if (setup != NULL)
            setup->id = ids.numbers[i];
        result = setup != NULL ? read_shape(root, name_volume(image, 0, i).text, &shape) : FAILED;
        if (result == DONE)
            snprintf(setup->view, sizeof setup->view, "%s", axes_shape(&shape).text);
    }
    free(ids.numbers);
    return result;
}

/* Keeps the setups of the chosen view, in their order. */
static outcome choose_view(image_reader *reader, bdv_sequence *sequence)
{
    bdv_setup *setups = sequence->setups;
    bdv_setup chosen = {0};
    int64_t views = 0;
    for (int64_t i = 0; i < sequence->count; i++) {
        int64_t first = 0;
        while (strcmp(setups[first].view, setups[i].view) != 0)
            first++;
        if (first == i && views++ == reader->choice.series)
            chosen = setups[i];
    }
    TRY(reader_choose_series(reader, views, 0, views));
    int64_t kept = 0;
    for (int64_t i = 0; i < sequence->count; i++)
        if (strcmp(setups[i].view, chosen.view) == 0)
            setups[kept++] = setups[i];
    sequence->count = kept;
    return DONE;
}

/* A level's voxel is the mean of so many of the finest, along x, y and z. */
static outcome choose_level(image_reader *reader, const hdf5_object *root, const bdv_setup *setup)
{
    hdf5_dataset dataset = {0};
    double factors[MOST_LEVELS][3];
    outcome result = dataset_open(root, name_in_setup(setup->id, "resolutions").text, &dataset);
    const axis_list shape = dataset.axes;
    if (result == DONE &&
        (shape.count != 2 || shape.lengths[0] > MOST_LEVELS || shape.lengths[1] != 3))
        result = FAIL(reader->path, "its resolutions have the shape %s", axes_shape(&shape).text);
    if (result == DONE)
        result = dataset_read(&dataset, H5T_NATIVE_DOUBLE, (hsize_t[]){0, 0},
                              (hsize_t[]){MOST_LEVELS, 3}, factors);
    dataset_close(&dataset);
    TRY(result);
    TRY(reader_set_levels(reader, shape.lengths[0]));
    const double *factor = factors[reader->choice.level];
    const double sizes[] = {setup->spacing.x, setup->spacing.y, setup->spacing.z};
    vxp_world *world = &reader->world;
    *world = (vxp_world){.name = "the finest level", .unit = "um"};
    for (int axis = 0; axis < 3; axis++) {
        world->directions[axis][axis] = 1;
        world->steps[axis] = sizes[axis] * factor[axis];
        world->start[axis] = factor[axis] > 1 ? (1 - 1 / factor[axis]) / 2 : 0;
    }
    reader->spacing = world_spacing(world);
    reader->spacing_source = "BigDataViewer's XML";
    return DONE;
}

/* Java has no unsigned types, so 16 bits are stored as signed, unless the setup says otherwise. */
static outcome correct_type(image_reader *reader, const hdf5_object *root, const bdv_setup *setup)
{
    hdf5_object group = {0};
    const outcome result = object_follow(root, name_in_setup(setup->id, "").text, &group);
    if (reader->type == VXP_I16 && strcmp(object_text(&group, "dataType").text, "int16") != 0)
        reader->type = VXP_U16;
    object_close(&group);
    return result;
}

static outcome open_image(image_reader *reader, const hdf5_object *root, bdv_image *image)
{
    reader->format = "BigDataViewer";
    image->times.letter = 't';
    TRY(hdf5_outcome(root->path, list_numbers(root, &image->times)));
    if (image->times.count > 0 && image->sequence.count == 0)
        TRY(list_setups(root, image));
    if (image->times.count == 0 || image->sequence.count == 0)
        return FAIL(root->path, "it has none of BigDataViewer's time points and setups");
    TRY(choose_view(reader, &image->sequence));
    TRY(choose_level(reader, root, image->sequence.setups));
    image->level = reader->choice.level;
    axis_list shape;
    TRY(read_shape(root, name_volume(image, 0, 0).text, &shape));
    const volume_list volumes = {.frames = image->times.count,
                                 .channels = image->sequence.count,
                                 .shape = {shape.lengths[0], shape.lengths[1], shape.lengths[2]},
                                 .name = name_volume,
                                 .state = image};
    TRY(hdf5_attach_volumes(reader, root, &volumes));
    return correct_type(reader, root, image->sequence.setups);
}

static void release(bdv_image *image)
{
    free(image->sequence.setups);
    free(image->times.numbers);
}

#ifdef HAVE_EXPAT
static outcome read_xml(byte_source *source, bdv_sequence *sequence)
{
    char *xml = NULL;
    outcome result = xml_load(source, &xml);
    if (result == DONE && strstr(xml, "<SpimData") != NULL)
        result = bdv_parse(source->path, xml, sequence);
    free(xml);
    return result;
}

/* The file of the same name that ends in .xml, if there is one. */
static outcome read_xml_beside(image_reader *reader, bdv_sequence *sequence)
{
    const char *own = os_last_name(reader->path);
    const char *dot = strrchr(own, '.');
    char name[PATH_MAX];
    snprintf(name, sizeof name, "%.*s.xml", (int)(dot != NULL ? dot - own : PATH_MAX), own);
    link_base base;
    link_target target;
    TRY(link_base_of(reader->path, &base));
    TRY(link_find(&base, name, &target));
    if (target.path[0] == '\0')
        return DONE;
    byte_source source;
    outcome result = bytes_open(target.path, &source);
    if (result == DONE)
        result = file_set_add(&reader->files, source.version.identity);
    if (result == DONE)
        result = read_xml(&source, sequence);
    bytes_close(&source);
    return result;
}

static outcome open_from_xml(image_reader *reader, hdf5_object *root, bdv_image *image)
{
    const bdv_sequence *sequence = &image->sequence;
    TRY(read_xml(&reader->bytes, &image->sequence));
    if (strcmp(sequence->loader, "bdv.hdf5") != 0 || sequence->file_name[0] == '\0')
        return FAIL(reader->path,
                    "cannot read BigDataViewer's format \"%s\", only bdv.hdf5 with "
                    "the name of its file",
                    sequence->loader);
    link_base base;
    link_target target;
    TRY(link_base_of(reader->path, &base));
    TRY(link_follow(&base, sequence->file_name, &target));
    TRY(object_open_root(target.path, root));
    TRY(file_set_add(&reader->files, root->version.identity));
    return open_image(reader, root, image);
}

outcome bdv_open(image_reader *reader, const uint8_t *head)
{
    (void)head;
    hdf5_object root = {0};
    bdv_image image = {0};
    hdf5_enter();
    const outcome result = open_from_xml(reader, &root, &image);
    object_close(&root);
    hdf5_leave();
    release(&image);
    return result;
}
#else
static outcome read_xml_beside(const image_reader *reader, const bdv_sequence *sequence)
{
    (void)sequence;
    return FAIL(reader->path, "this is BigDataViewer's file, whose XML needs Expat, but voxpeak "
                              "was built without that: give --dataset");
}
#endif

outcome bdv_open_root(image_reader *reader, const hdf5_object *root)
{
    bdv_image image = {0};
    outcome result = read_xml_beside(reader, &image.sequence);
    if (result == DONE)
        result = open_image(reader, root, &image);
    release(&image);
    return result;
}
