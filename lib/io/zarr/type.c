/* An array's data type and fill value. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include "../reader.h"
#include "array.h"
#include "numbers.h"
#include "shared/convert.h"

static vxp_type type_named(const char *name)
{
    for (vxp_type type = VXP_U8; type <= VXP_F64; type++)
        if (strcmp(name, vxp_type_name(type)) == 0)
            return type;
    return strcmp(name, "bool") == 0 ? VXP_U8 : 0;
}

/* NumPy's codes, such as "<u2". */
static vxp_type type_coded(const char *code)
{
    if (strlen(code) != 3 || strchr("<>|", code[0]) == NULL || strchr("uif", code[1]) == NULL)
        return strcmp(code, "|b1") == 0 ? VXP_U8 : 0;
    char name[32];
    snprintf(name, sizeof name, "%s%d",
             code[1] == 'u'   ? "uint"
             : code[1] == 'i' ? "int"
                              : "float",
             8 * (code[2] - '0'));
    return type_named(name);
}

static bool parse_bits(const char *text, int base, uint64_t *bits)
{
    char *end = NULL;
    errno = 0;
    *bits = strtoull(text, &end, base);
    return end != text && *end == '\0' && errno == 0;
}

static bool take_float(const json_t *fill, vxp_type type, uint64_t *bits)
{
    const char *text = text_of(fill);
    if (strncmp(text, "0x", 2) == 0)
        return strlen(text) == 2 + 2 * vxp_type_size(type) && parse_bits(text, 16, bits);
    char *end = NULL;
    const double value = json_is_number(fill) ? json_number_value(fill) : strtod(text, &end);
    if (type == VXP_F64)
        memcpy(bits, &value, sizeof value);
    else
        *bits = vxp_element_from_float(type, (float)value);
    return json_is_number(fill) || (end != text && *end == '\0');
}

/* Some programs write a whole number as 0.0, or as "0". */
static bool take_integer(const json_t *fill, vxp_type type, uint64_t *bits)
{
    const vxp_format format = vxp_format_of(type);
    const double real = json_number_value(fill);
    const bool is_negative = real < 0 || *text_of(fill) == '-';
    if (json_is_integer(fill))
        *bits = (uint64_t)json_integer_value(fill);
    else if (json_is_real(fill) && real == floor(real) && fabs(real) < 0x1p63)
        *bits = (uint64_t)(int64_t)real;
    else if (!parse_bits(text_of(fill), 10, bits))
        return false;
    const uint64_t highest = UINT64_MAX >> (64 - 8 * format.size + format.is_signed);
    return is_negative ? format.is_signed && *bits >= ~highest : *bits <= highest;
}

static outcome take_fill(const char *subject, const json_t *fill, zarr_array *array)
{
    const size_t size = vxp_type_size(array->type);
    uint64_t bits = json_is_true(fill);
    if (!is_absent(fill) && !(json_is_boolean(fill) && size == 1) &&
        !(is_float_type(array->type) ? take_float : take_integer)(fill, array->type, &bits))
        return MALFORMED(subject, "fill_value");
    memcpy(array->fill, (char *)&bits + (MACHINE_IS_BIG_ENDIAN ? sizeof bits - size : 0), size);
    return DONE;
}

outcome array_take_type(const char *subject, const zarr_node *node, zarr_array *array)
{
    const char *key = node->version == 2 ? "dtype" : "data_type";
    const json_t *type = json_object_get(node->metadata, key);
    const char *name = json_is_array(type) ? "structured" : extension_name(type);
    if (*name == '\0')
        return MALFORMED(subject, key);
    array->type = type_named(name) != 0 ? type_named(name) : type_coded(name);
    array->codecs.big_endian = *name == '>';
    if (array->type == 0)
        return FAIL(
            subject,
            "cannot read the type \"%.60s\", only booleans, integers and floats of up to 64 bits",
            name);
    return take_fill(subject, json_object_get(node->metadata, "fill_value"), array);
}
