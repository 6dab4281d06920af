#include "search/column_names.h"

#include "runtime/check.h"

/* All but the first four are those that Python and the command add. */
static const char *const taken[] = {"z",    "y",    "x",    "value",   "item",    "frame",
                                    "z_um", "y_um", "x_um", "world_z", "world_y", "world_x"};

/* The length of the UTF-8 character at `text`, or 0 for a control character or for none. */
static int character_length(const unsigned char *text)
{
    const int length = text[0] < 0x80 ? 1 : text[0] < 0xe0 ? 2 : text[0] < 0xf0 ? 3 : 4;
    static const uint32_t least[] = {0, 0x20, 0xa0, 0x800, 0x10000};
    uint32_t code = length == 1 ? text[0] : text[0] & 0xffU >> length;
    for (int i = 1; i < length; i++) {
        if (text[i] >> 6 != 2)
            return 0;
        code = code << 6 | (text[i] & 0x3f);
    }
    const bool is_surrogate = code >> 11 == 0x1b;
    return text[0] >> 6 != 2 && code >= least[length] && code != 0x7f && code <= 0x10ffff &&
                   !is_surrogate
               ? length
               : 0;
}

vxp_status vxp_check_column_name(vxp_context *context, const char *name)
{
    if (name == NULL || name[0] == '\0')
        return VXP_REFUSE(context, "a sample has no name");
    size_t size = 0;
    for (int length = 0; name[size] != '\0'; size += (size_t)length) {
        length = character_length((const unsigned char *)name + size);
        if (length == 0)
            return VXP_REFUSE(context,
                              "the name of a sample must be plain text, but has a control "
                              "character, or is not UTF-8, after \"%.*s\"",
                              (int)vxp_min((int64_t)size, VXP_MAX_NAME), name);
    }
    if (size > VXP_MAX_NAME)
        return VXP_FAIL(&context->error, VXP_ERROR_LIMIT,
                        "the name of a sample has %zu bytes, but the limit is %d", size,
                        VXP_MAX_NAME);
    if (name[0] == ' ' || name[size - 1] == ' ')
        return VXP_REFUSE(context, "the name of sample \"%s\" starts or ends with a space", name);
    if (strchr("=+-@", name[0]) != NULL)
        return VXP_REFUSE(
            context,
            "a spreadsheet would take the name of sample \"%s\" for a formula: give it another",
            name);
    for (size_t i = 0; i < sizeof taken / sizeof *taken; i++)
        if (strcmp(name, taken[i]) == 0)
            return vxp_refuse_taken_name(context, name);
    return VXP_OK;
}

vxp_status vxp_refuse_taken_name(vxp_context *context, const char *name)
{
    return VXP_REFUSE(context,
                      "the name of sample \"%s\" is that of another column: give it another", name);
}
