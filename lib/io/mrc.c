/* MRC and CCP4 maps: MRC2014, and the older files that bend it. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "formats.h"
#include "mrc_header.h"
#include "regroup.h"

#define MRC_EXTENSIONS ".mrc .map .ccp4 .rec " FRAME_EXTENSIONS
#define HEADER_SIZE 1024
#define LABEL_SIZE 80
#define FOUR_BIT_MODE 101
#define INVERTED_Y_AXIS (-2)

/* Infinite for a header that makes no sense in this byte order. */
static double claimed_voxels(mrc_header header)
{
    double voxels = (uint32_t)integer_at(header, MODE) < 256 ? 1 : INFINITY;
    for (int i = 0; i < 3; i++) {
        const int32_t count = integer_at(header, COUNTS + i);
        voxels *= count > 0 ? (double)count : INFINITY;
    }
    return voxels;
}

/* The stamp for the byte order is often missing or wrong, while sizes read backwards are huge. */
static mrc_header choose_byte_order(const uint8_t *head)
{
    const mrc_header little = {head, false};
    const mrc_header big = {head, true};
    return claimed_voxels(big) < claimed_voxels(little) ? big : little;
}

/* 0, 1 or 2 for x, y or z. Some writers leave all three fields 0. */
static bool read_axis_order(mrc_header header, int *order)
{
    int seen = 0;
    int zeros = 0;
    for (int i = 0; i < 3; i++) {
        const int32_t stated = integer_at(header, AXES + i);
        const int32_t axis = i == 1 && stated == INVERTED_Y_AXIS ? 2 : stated;
        zeros += axis == 0;
        seen |= axis >= 1 && axis <= 3 ? 1 << axis : 0;
        order[i] = axis >= 1 && axis <= 3 ? axis - 1 : i;
    }
    return zeros == 3 || seen == (2 | 4 | 8);
}

/* Without the mark or an order of axes, other files have a head that makes sense too. Then the name
 * has to agree, or the mode be one of the format's and the file hold half a byte a voxel. */
bool mrc_recognise(const image_reader *reader, const uint8_t *head)
{
    const mrc_header header = choose_byte_order(head);
    int order[3];
    if (memcmp(text_at(header, MARK), "MAP", 3) == 0)
        return true;
    if (!isfinite(claimed_voxels(header)) || !read_axis_order(header, order))
        return false;
    const int32_t mode = integer_at(header, MODE);
    return integer_at(header, AXES) != 0 || has_extension(reader->path, MRC_EXTENSIONS) ||
           ((mode <= 7 || mode == 12 || mode == 16 || mode == FOUR_BIT_MODE) &&
            HEADER_SIZE + claimed_voxels(header) / 2 <= (double)reader->bytes.size);
}

/* Bytes are signed in MRC2014. IMOD says which it wrote, and other old software gives itself away
 * by the range in the header. */
static bool has_unsigned_bytes(mrc_header header)
{
    if (is_from_imod(header))
        return !has_imod_flag(header, IMOD_SIGNED_BYTES);
    return real_at(header, MINIMUM) >= 0 && real_at(header, MAXIMUM) > INT8_MAX;
}

/* The super-resolution frames of Gatan's K2 and K3, either way round, to within IMOD's margin. */
static bool is_half_a_camera_frame(int64_t columns, int64_t rows)
{
    static const int64_t sides[][2] = {{7676, 7420}, {7680, 7424}, {11520, 8184}};
    for (size_t i = 0; i < sizeof sides / sizeof *sides; i++)
        for (int x = 0; x < 2; x++)
            if (llabs(columns - sides[i][x] / 2) <= 2 && llabs(rows - sides[i][1 - x]) <= 2)
                return true;
    return false;
}

/* SerialEM packs two pixels in a byte, and counts the bytes as columns. Before IMOD had a flag for
 * that, only the label told. Other programs copy labels, so the size has to fit too. */
static bool counts_packed_bytes(mrc_header header)
{
    char label[LABEL_SIZE + 1];
    snprintf(label, sizeof label, "%.*s", LABEL_SIZE, text_at(header, LABELS));
    return integer_at(header, MODE) == 0 &&
           (has_imod_flag(header, IMOD_PACKED_BYTES) ||
            (integer_at(header, LABEL_COUNT) == 1 && strstr(label, "4 bits packed") != NULL &&
             is_half_a_camera_frame(integer_at(header, COUNTS), integer_at(header, COUNTS + 1))));
}

static bool is_packed(mrc_header header)
{
    return integer_at(header, MODE) == FOUR_BIT_MODE || counts_packed_bytes(header);
}

/* FEI's software stores the top row first. IMOD turns such a file over as it reads it, and stamps
 * what it writes, though that keeps FEI's extended header. */
static bool has_inverted_rows(mrc_header header)
{
    return integer_at(header, AXES + 1) == INVERTED_Y_AXIS ||
           (!is_from_imod(header) && starts_with(text_at(header, EXTENSION_TYPE), "FEI") &&
            integer_at(header, FORMAT_VERSION) == FIRST_VERSION);
}

static outcome read_type(image_reader *reader, mrc_header header)
{
    static const vxp_type types[] = {
        [0] = VXP_I8, [1] = VXP_I16, [2] = VXP_F32, [6] = VXP_U16, [12] = VXP_F16};
    const uint32_t mode = (uint32_t)integer_at(header, MODE);
    if (counts_packed_bytes(header) && has_imod_flag(header, IMOD_SIGNED_BYTES))
        return FAIL(reader->path, "the MRC header is corrupt: 4-bit pixels cannot be signed");
    if (is_packed(header)) {
        reader->type = VXP_U8;
        return DONE;
    }
    if (mode >= sizeof types / sizeof *types || types[mode] == 0)
        return FAIL(reader->path, "cannot read MRC mode %u%s, only modes 0, 1, 2, 6, 12 and 101",
                    mode, mode == 3 || mode == 4 ? " (complex numbers)" : "");
    reader->type = mode == 0 && has_unsigned_bytes(header) ? VXP_U8 : types[mode];
    return DONE;
}

/* Space groups 401 to 630 mark a stack of volumes, each as deep as the grid. */
static outcome count_frames(image_reader *reader, mrc_header header)
{
    const int32_t group = integer_at(header, SPACE_GROUP);
    const int32_t sections = integer_at(header, COUNTS + 2);
    const int32_t depth = integer_at(header, GRID + 2);
    if (group < 401 || group > 630)
        return DONE;
    if (depth <= 0 || sections % depth != 0)
        return FAIL(reader->path,
                    "the MRC header is corrupt: %d sections are no stack of volumes "
                    "%d deep",
                    sections, depth);
    reader->frames = sections / depth;
    return DONE;
}

static outcome attach_voxels(image_reader *reader, mrc_header header, const int *order)
{
    int64_t counts[3] = {0};
    for (int i = 0; i < 3; i++)
        counts[order[i]] = integer_at(header, COUNTS + i) / (i == 2 ? reader->frames : 1);
    const bool packed = is_packed(header);
    if (packed && order[0] != AXIS_X)
        return FAIL(reader->path, "cannot read 4-bit pixels whose columns do not run along x");
    const int64_t width = counts[AXIS_X] * (counts_packed_bytes(header) ? 2 : 1);
    if (packed)
        counts[AXIS_X] = vxp_divide_up(width, 2);
    reader->shape = vxp_int3_of(counts[2], counts[1], counts[0]);
    const int64_t offset = HEADER_SIZE + (int64_t)(uint32_t)integer_at(header, EXTENSION_SIZE);
    TRY(raw_check_size(reader, offset));
    raw_warn_of_surplus(reader, offset);
    int64_t steps[3] = {0};
    int64_t step = 1;
    for (int i = 0; i < 3; i++) {
        steps[order[i]] = step;
        step *= counts[order[i]];
    }
    const raw_layout layout = {.offset = offset,
                               .frame_step = step,
                               .steps = {steps[2], steps[1], steps[0]},
                               .big_endian = header.big_endian};
    return mrc_attach_rows(reader, &layout, packed, width);
}

static outcome open_sections(image_reader *reader, const uint8_t *head)
{
    const mrc_header header = choose_byte_order(head);
    int order[3];
    if (!isfinite(claimed_voxels(header)))
        return FAIL(reader->path, "the MRC header is corrupt: its sizes or mode make no sense");
    if (!read_axis_order(header, order))
        return FAIL(reader->path, "the MRC header's axes are %d,%d,%d, which is no order of 1,2,3",
                    integer_at(header, AXES), integer_at(header, AXES + 1),
                    integer_at(header, AXES + 2));
    reader->format = "MRC";
    snprintf(reader->axes, sizeof reader->axes, "T%c%c%c", 'X' + order[2], 'X' + order[1],
             'X' + order[0]);
    reader->is_y_inverted = order[1] == AXIS_Y && has_inverted_rows(header);
    mrc_read_cell(reader, header, order);
    TRY(read_type(reader, header));
    TRY(count_frames(reader, header));
    return attach_voxels(reader, header, order);
}

outcome mrc_open(image_reader *reader, const uint8_t *head)
{
    TRY(open_sections(reader, head));
    const bool are_frames = reader->frames == 1 && has_extension(reader->path, FRAME_EXTENSIONS);
    axis_list sections = {0};
    if (reader->frames > 1)
        axes_append(&sections, 'T', reader->frames);
    axes_append(&sections, are_frames ? 'T' : 'Z', reader->shape.z);
    if (reader->given_axes != NULL)
        return regroup_as_given(reader, &sections);
    return are_frames ? regroup(reader, &sections) : DONE;
}
