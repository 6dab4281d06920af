/* NumPy's .npy files. The header is a Python dictionary:
 * {'descr': '<u2', 'fortran_order': False, 'shape': (5, 64, 64), } */
#include <ctype.h>
#include <string.h>

#include "formats.h"
#include "raw.h"
#include "text.h"

#define MARK "\x93NUMPY"
#define VERSION_AT 6
#define LENGTH_AT 8
/* Only the type of a record makes a header longer. */
#define LONGEST_HEADER 65535

bool npy_recognise(const image_reader *reader, const uint8_t *head)
{
    (void)reader;
    return memcmp(head, MARK, strlen(MARK)) == 0;
}

static outcome corrupt(const image_reader *reader, const char *key)
{
    return FAIL(reader->path, "the NumPy header is corrupt: cannot read its %s", key);
}

static const char *skip_spaces(const char *text)
{
    while (isspace((unsigned char)*text))
        text++;
    return text;
}

static bool is_quote(char letter)
{
    return letter == '\'' || letter == '"';
}

/* The text from a key's value on, or "". */
static const char *value_of(const char *header, const char *key)
{
    const char *found = strstr(header, key);
    if (found == NULL || !is_quote(found[strlen(key)]))
        return "";
    const char *colon = skip_spaces(found + strlen(key) + 1);
    return *colon == ':' ? skip_spaces(colon + 1) : "";
}

static outcome read_type(image_reader *reader, const char *text, raw_layout *layout)
{
    static const struct {
        char code[3];
        vxp_type type;
    } types[] = {{"b1", VXP_U8},  {"u1", VXP_U8},  {"u2", VXP_U16}, {"u4", VXP_U32},
                 {"u8", VXP_U64}, {"i1", VXP_I8},  {"i2", VXP_I16}, {"i4", VXP_I32},
                 {"i8", VXP_I64}, {"f2", VXP_F16}, {"f4", VXP_F32}, {"f8", VXP_F64}};
    if (*text == '[')
        return FAIL(reader->path, "the array holds records: save one field of them");
    if (!is_quote(*text++))
        return corrupt(reader, "descr");
    const char *code = text + (*text != '\0' && strchr("<>|=", *text) != NULL);
    layout->big_endian = *text == '>' || (*text != '<' && MACHINE_IS_BIG_ENDIAN);
    for (size_t i = 0; i < sizeof types / sizeof *types; i++)
        if (strncmp(code, types[i].code, 2) == 0 && is_quote(code[2])) {
            reader->type = types[i].type;
            return DONE;
        }
    return FAIL(
        reader->path,
        "cannot read NumPy's type %.*s, only booleans, integers and floats of up to 64 bits",
        (int)smaller((int64_t)strcspn(text, "'\""), 20), text);
}

static outcome read_shape(const image_reader *reader, const char *text, axis_list *shape)
{
    if (*text != '(')
        return corrupt(reader, "shape");
    for (text = skip_spaces(text + 1); *text != ')';) {
        int64_t length = 0;
        if (shape->count == MOST_AXES || !scan_count(&text, &length))
            return corrupt(reader, "shape");
        if (length == 0)
            return FAIL(reader->path, "the array is empty");
        axes_append(shape, UNNAMED, length);
        text = skip_spaces(text + (*text == 'L')); /* as Python 2 wrote long integers */
        if (*text != ',' && *text != ')')
            return corrupt(reader, "shape");
        text = skip_spaces(text + (*text == ','));
    }
    if (shape->count == 0)
        return FAIL(reader->path, "the array is a single number, with no axes");
    return DONE;
}

static outcome name_last_axes(const image_reader *reader, const axis_list *shape, axis_list *axes)
{
    *axes = (axis_list){3, "ZYX", {1, 1, 1}};
    for (int i = 0; i < shape->count; i++) {
        const int place = i + 3 - shape->count;
        if (place >= 0)
            axes->lengths[place] = shape->lengths[i];
        else if (shape->lengths[i] > 1)
            return axes_are_in_doubt(reader->path, shape);
    }
    return DONE;
}

static outcome read_header(image_reader *reader, const char *header, int64_t end)
{
    raw_layout layout = {.offset = end};
    axis_list shape = {0};
    axis_list axes;
    TRY(read_type(reader, value_of(header, "descr"), &layout));
    TRY(read_shape(reader, value_of(header, "shape"), &shape));
    TRY(reader->given_axes != NULL ? axes_fit(reader->path, reader->given_axes, &shape, &axes)
                                   : name_last_axes(reader, &shape, &axes));
    raw_take_lengths(reader, &axes);
    TRY(raw_check_size(reader, end));
    const char *order = value_of(header, "fortran_order");
    const bool is_fortran_order = starts_with(order, "True");
    if (!is_fortran_order && !starts_with(order, "False"))
        return corrupt(reader, "fortran_order");
    const axis_list named = axes_squeezed(&axes);
    const axis_list stored = axes_squeezed(&shape);
    if (is_fortran_order && memcmp(named.lengths, stored.lengths, sizeof named.lengths) != 0)
        return MISUSE(reader->path,
                      "--axes cannot share out the planes of an array in Fortran order");
    raw_warn_of_surplus(reader, end);
    return raw_attach_array(reader, &axes, is_fortran_order, layout);
}

outcome npy_open(image_reader *reader, const uint8_t *head)
{
    const int version = head[VERSION_AT];
    if (version < 1 || version > 3)
        return FAIL(reader->path, "cannot read version %d of NumPy's format, only 1 to 3", version);
    const int start = LENGTH_AT + (version == 1 ? 2 : 4);
    const int64_t length = (int64_t)little_endian(head + LENGTH_AT, start - LENGTH_AT);
    char header[LONGEST_HEADER + 1] = "";
    reader->format = "NumPy";
    TRY(bytes_read(&reader->bytes, start, smaller(length, LONGEST_HEADER), header));
    return read_header(reader, header, start + length);
}
