#include "reader_options.h"

#include <string.h>
#include <strings.h>

outcome option_raw_shape(const command_option *option, const char *text, void *field)
{
    per_axis *shape = &((input_settings *)field)->shape;
    TRY(option_counts(option, text, shape));
    const double *lengths = shape->values;
    if (shape->count < 2 || lengths[0] == 0 || lengths[1] == 0 || lengths[shape->count - 1] == 0)
        return MISUSE(NULL, "--%s takes z,y,x or y,x, each 1 or more, not \"%.100s\"", option->name,
                      text);
    return DONE;
}

outcome option_raw_type(const command_option *option, const char *text, void *field)
{
    const value_word word = plain_word(text);
    input_settings *raw = field;
    for (int type = VXP_U8; type <= VXP_F64; type++) {
        const char *name = vxp_type_name((vxp_type)type);
        if (strncasecmp(word.text, name, strlen(name)) != 0)
            continue;
        const char *order = word.text + strlen(name);
        raw->type = (vxp_type)type;
        raw->is_big_endian = strcasecmp(order, "be") == 0;
        if (raw->is_big_endian || strcasecmp(order, "le") == 0 || *order == '\0')
            return DONE;
    }
    return MISUSE(NULL,
                  "--%s takes a type such as uint8, int16 or float32, or float32be if it is "
                  "big-endian, not \"%.100s\"",
                  option->name, text);
}

/* The library judges them. */
outcome option_axes(const command_option *option, const char *text, void *field)
{
    (void)option;
    ((input_settings *)field)->axes = text;
    return DONE;
}

outcome option_level(const command_option *option, const char *text, void *field)
{
    return option_count(option, text, &((input_settings *)field)->level);
}

outcome option_series(const command_option *option, const char *text, void *field)
{
    input_settings *settings = field;
    settings->has_series = true;
    return option_count(option, text, &settings->series);
}

outcome option_dataset(const command_option *option, const char *text, void *field)
{
    return option_text(option, text, &((input_settings *)field)->dataset);
}

outcome input_open(const char *path, const input_settings *settings, vxp_file **image)
{
    const per_axis *shape = &settings->shape;
    if ((shape->count != 0) != (settings->type != 0))
        return MISUSE(path, "a raw file needs both --shape and --type");
    vxp_array raw = {.type = settings->type, .axes = shape->count};
    for (int axis = 0; axis < shape->count; axis++)
        raw.shape[axis] = (int64_t)shape->values[axis];
    vxp_open_options options = VXP_OPEN_OPTIONS_INIT;
    options.level = settings->level;
    options.series = settings->has_series ? settings->series : -1;
    options.dataset = settings->dataset;
    options.axes = settings->axes;
    options.raw = settings->type != 0 ? &raw : NULL;
    options.is_big_endian = settings->is_big_endian;
    return image_open(path, &options, image);
}
