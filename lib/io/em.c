/* The EM format of the TOM toolbox, which Dynamo, PyTom and STOPGAP use too. Its first four bytes
 * code the machine and the type, and the rest of its header is in words, as MRC's is. */
#include "formats.h"
#include "mrc_header.h"
#include "text.h"

#define HEADER_SIZE 512
#define MACHINE_AT 0
#define TYPE_AT 3

/* As numbers of 32-bit words. */
enum {
    EM_SIDES = 1,       /* x, y, z */
    EM_PIXEL_SIZE = 30, /* in thousandths of an angstrom */
};

enum {
    MACHINE_OS9,
    MACHINE_VAX,
    MACHINE_CONVEX,
    MACHINE_PC = 6
};

enum {
    TYPE_COMPLEX = 8,
    TYPE_DOUBLE_COMPLEX = 10
};

static const vxp_type types[TYPE_DOUBLE_COMPLEX + 1] = {
    [1] = VXP_I8, [2] = VXP_I16, [4] = VXP_I32, [5] = VXP_F32, [9] = VXP_F64};

static mrc_header header_of(const uint8_t *head)
{
    return (mrc_header){head, head[MACHINE_AT] > MACHINE_CONVEX ? head[MACHINE_AT] != MACHINE_PC
                                                                : head[MACHINE_AT] == MACHINE_OS9};
}

static axis_list stored_axes(mrc_header header)
{
    axis_list axes = {0};
    for (int i = 2; i >= 0; i--)
        axes_append(&axes, (char)('X' + i), integer_at(header, EM_SIDES + i));
    return axes;
}

/* The format has no mark, so the name or the file's size has to bear the header out. */
bool em_recognise(const image_reader *reader, const uint8_t *head)
{
    const int code = head[TYPE_AT];
    const axis_list axes = stored_axes(header_of(head));
    if (head[MACHINE_AT] > MACHINE_PC || code == 0 || code > TYPE_DOUBLE_COMPLEX)
        return false;
    double size = (double)vxp_type_size(types[code]);
    for (int i = 0; i < axes.count; i++) {
        if (axes.lengths[i] <= 0)
            return false;
        size *= (double)axes.lengths[i];
    }
    return has_extension(reader->path, ".em") || HEADER_SIZE + size == (double)reader->bytes.size;
}

outcome em_open(image_reader *reader, const uint8_t *head)
{
    const mrc_header header = header_of(head);
    const int code = head[TYPE_AT];
    reader->format = "EM";
    reader->type = types[code];
    if (reader->type == 0)
        return FAIL(reader->path, "cannot read EM type %d%s, only types 1, 2, 4, 5 and 9", code,
                    code == TYPE_COMPLEX || code == TYPE_DOUBLE_COMPLEX ? " (complex numbers)"
                                                                        : "");
    const axis_list stored = stored_axes(header);
    axis_list axes = stored;
    if (reader->given_axes != NULL)
        TRY(axes_fit(reader->path, reader->given_axes, &stored, &axes));
    raw_take_lengths(reader, &axes);
    TRY(raw_check_size(reader, HEADER_SIZE));
    raw_warn_of_surplus(reader, HEADER_SIZE);
    reader->spacing = vxp_double3_all(to_micrometres(integer_at(header, EM_PIXEL_SIZE) / 1e3, "A"));
    reader->spacing_source = "the EM header";
    return raw_attach_array(reader, &axes, false,
                            (raw_layout){.offset = HEADER_SIZE, .big_endian = header.big_endian});
}
