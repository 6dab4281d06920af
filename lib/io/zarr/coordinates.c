#include "coordinates.h"

#include "text.h"

#define FIRST_VERSIONS_AXES "TCZYX" /* before 0.3, an image lists none */

/* An axis is a name, or from OME-Zarr 0.4 on an object. */
static char letter_of(const json_t *axis)
{
    const json_t *type = json_object_get(axis, "type");
    const char *name = is_text(type, "time") || is_text(type, "channel") ? text_of(type)
                       : json_is_object(axis) ? text_of(json_object_get(axis, "name"))
                                              : text_of(axis);
    return axes_letter_of(name, strlen(name));
}

static bool has_letter(const axis_list *axes, char letter)
{
    return strchr(axes->letters, letter) != NULL;
}

/* Where no axis is called z, y or x, the last that may lie in space are those. */
static void name_space(const json_t *names, axis_list *axes)
{
    if (strpbrk(axes->letters, "ZYX") != NULL)
        return;
    const char *next = "XYZ";
    for (int i = axes->count - 1; i >= 0 && *next != '\0'; i--) {
        const json_t *type = json_object_get(json_array_get(names, (size_t)i), "type");
        if (axes->letters[i] == UNNAMED && (is_absent(type) || is_text(type, "space")))
            axes->letters[i] = *next++;
    }
}

static outcome take_names(const char *subject, const json_t *names, axis_list *axes)
{
    if (!is_absent(names) && json_array_size(names) != (size_t)axes->count)
        return FAIL(subject, "its metadata names %zu axes, but the shape is %s: give --axes",
                    json_array_size(names), axes_shape(axes).text);
    bool is_clear = true;
    for (int i = 0; i < axes->count; i++) {
        const char letter = letter_of(json_array_get(names, (size_t)i));
        if (!has_letter(axes, letter))
            axes->letters[i] = letter;
    }
    name_space(names, axes);
    for (int i = 0; i < axes->count; i++)
        is_clear &= axes->letters[i] != UNNAMED || axes->lengths[i] == 1;
    if (!is_clear)
        return axes_are_in_doubt(subject, axes);
    return DONE;
}

outcome coordinates_name_axes(const image_reader *reader, const zarr_node *array, ome_level level,
                              axis_list *axes)
{
    if (reader->given_axes != NULL)
        return axes_rename(reader->path, reader->given_axes, axes);
    const json_t *names = json_object_get(level.image, "axes");
    if (names == NULL)
        names = json_object_get(array->metadata, "dimension_names");
    if (is_absent(names))
        names = json_object_get(array->attributes, "_ARRAY_DIMENSIONS"); /* xarray's */
    if (names != NULL || level.image == NULL || axes->count != (int)strlen(FIRST_VERSIONS_AXES))
        return take_names(reader->path, names, axes);
    memcpy(axes->letters, FIRST_VERSIONS_AXES, sizeof FIRST_VERSIONS_AXES);
    return DONE;
}

/* place = index * scale + translation, on each of the array's axes. */
typedef struct axis_maps {
    double scale[MOST_AXES], translation[MOST_AXES];
} axis_maps;

static outcome transform(const char *subject, const json_t *transformation, int axes,
                         axis_maps *maps)
{
    const char *type = text_of(json_object_get(transformation, "type"));
    const bool scales = strcmp(type, "scale") == 0;
    if (strcmp(type, "identity") == 0)
        return DONE;
    if (!scales && strcmp(type, "translation") != 0)
        return FAIL(subject, "cannot read the coordinate transformation \"%.60s\"", type);
    const json_t *numbers = json_object_get(transformation, type);
    if (numbers == NULL && json_object_get(transformation, "path") != NULL)
        return FAIL(subject, "cannot read a %s that is kept at a \"path\"", type);
    if (json_array_size(numbers) != (size_t)axes)
        return FAIL(subject, "its %s has %zu numbers, but the array has %d axes", type,
                    json_array_size(numbers), axes);
    for (int i = 0; i < axes; i++) {
        const json_t *number = json_array_get(numbers, (size_t)i);
        const double value = json_number_value(number);
        maps->scale[i] *= scales ? value : 1;
        maps->translation[i] = scales ? maps->translation[i] * value : maps->translation[i] + value;
        if (!json_is_number(number) || !isfinite(maps->scale[i] + maps->translation[i]))
            return MALFORMED(subject, type);
    }
    return DONE;
}

static outcome transform_all(const char *subject, const json_t *owner, int axes, axis_maps *maps)
{
    const json_t *list = json_object_get(owner, "coordinateTransformations");
    for (size_t i = 0; i < json_array_size(list); i++)
        TRY(transform(subject, json_array_get(list, i), axes, maps));
    return DONE;
}

static const char *unit_of(ome_level level, const axis_list *axes, char letter)
{
    const char *place = strchr(axes->letters, letter);
    const json_t *list = json_object_get(level.image, "axes");
    return place == NULL || json_array_size(list) != (size_t)axes->count
               ? ""
               : text_of(json_object_get(json_array_get(list, (size_t)(place - axes->letters)),
                                         "unit"));
}

/* A name for the unit that outlives the metadata. */
static const char *lasting_name(const char *unit)
{
    static const char *const names[] = {"picometer",  "angstrom",   "nanometer", "micrometer",
                                        "millimeter", "centimeter", "meter"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (to_micrometres(1, names[i]) == to_micrometres(1, unit))
            return names[i];
    return "units";
}

/* The world has the unit of x. An axis whose own cannot be put into that has no known step. */
outcome coordinates_place(image_reader *reader, ome_level level, const axis_list *axes)
{
    if (json_object_get(level.dataset, "coordinateTransformations") == NULL)
        return DONE;
    axis_maps maps = {0};
    for (int i = 0; i < axes->count; i++)
        maps.scale[i] = 1;
    TRY(transform_all(reader->path, level.dataset, axes->count, &maps));
    TRY(transform_all(reader->path, level.image, axes->count, &maps));
    vxp_world *world = &reader->world;
    world->name = "the OME-Zarr image";
    world->unit = lasting_name(unit_of(level, axes, 'X'));
    const double world_unit = to_micrometres(1, world->unit);
    for (int axis = AXIS_X; axis <= AXIS_Z; axis++) {
        const char *place = strchr(axes->letters, "XYZ"[axis]);
        const double unit = to_micrometres(1, unit_of(level, axes, "XYZ"[axis]));
        world->directions[axis][axis] = 1;
        if (place == NULL || (unit == 0) != (world_unit == 0))
            continue;
        const double factor = unit == world_unit ? 1 : unit / world_unit;
        const double scale = maps.scale[place - axes->letters] * factor;
        world->directions[axis][axis] = copysign(1, scale);
        world->steps[axis] = fabs(scale);
        world->origin[axis] = maps.translation[place - axes->letters] * factor;
    }
    reader->spacing = world_spacing(world);
    reader->spacing_source = "the OME-Zarr scale";
    return DONE;
}
