#include "reader_options.h"

#include <string.h>
#include <strings.h>

#include "io/reader.h"

outcome option_raw_shape(const command_option *option, const char *text, void *field)
{
    per_axis given;
    TRY(option_counts(option, text, &given));
    int64_t lengths[] = {1, 1, 1};
    for (int i = 0; i < given.count; i++)
        lengths[3 - given.count + i] = (int64_t)given.values[i];
    if (given.count < 2 || lengths[0] == 0 || lengths[1] == 0 || lengths[2] == 0)
        return MISUSE(NULL, "--%s takes z,y,x or y,x, each 1 or more, not \"%.100s\"", option->name,
                      text);
    raw_format *raw = &((reader_options *)field)->raw;
    raw->axes = given.count;
    raw->shape = vxp_int3_of(lengths[0], lengths[1], lengths[2]);
    return DONE;
}

outcome option_raw_type(const command_option *option, const char *text, void *field)
{
    const value_word word = plain_word(text);
    raw_format *raw = &((reader_options *)field)->raw;
    for (int type = VXP_U8; type <= VXP_F64; type++) {
        const char *name = vxp_type_name((vxp_type)type);
        if (strncasecmp(word.text, name, strlen(name)) != 0)
            continue;
        const char *order = word.text + strlen(name);
        raw->type = (vxp_type)type;
        raw->big_endian = strcasecmp(order, "be") == 0;
        if (raw->big_endian || strcasecmp(order, "le") == 0 || *order == '\0')
            return DONE;
    }
    return MISUSE(NULL,
                  "--%s takes a type such as uint8, int16 or float32, or float32be if it is "
                  "big-endian, not \"%.100s\"",
                  option->name, text);
}

outcome option_axes(const command_option *option, const char *text, void *field)
{
    if (!axes_parse(text, &((reader_options *)field)->axes))
        return MISUSE(NULL,
                      "--%s takes Y, X and any of T, C and Z, slowest first, as TYX or with "
                      "lengths as TZ5C2YX, not \"%.100s\"",
                      option->name, text);
    return DONE;
}

outcome option_level(const command_option *option, const char *text, void *field)
{
    return option_count(option, text, &((reader_options *)field)->choice.level);
}

outcome option_series(const command_option *option, const char *text, void *field)
{
    image_choice *choice = &((reader_options *)field)->choice;
    choice->has_series = true;
    return option_count(option, text, &choice->series);
}

outcome option_dataset(const command_option *option, const char *text, void *field)
{
    return option_text(option, text, &((reader_options *)field)->choice.dataset);
}
