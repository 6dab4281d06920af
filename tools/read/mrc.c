/* MRC and CCP4 maps: MRC2014, and the older files that bend it. */
#include <math.h>
#include <string.h>

#include "../text.h"
#include "formats.h"
#include "raw.h"

#define HEADER_SIZE 1024
#define IMOD_STAMP 1146047817
#define IMOD_SIGNED_BYTES 1
#define DELTAVISION_ID 0xC0A0

/* The header's fields, as numbers of 32-bit words. */
enum {
    COUNTS = 0, /* columns, rows, sections */
    MODE = 3,
    GRID = 7,  /* intervals along x, y, z */
    CELL = 10, /* their total lengths, in angstroms */
    AXES = 16, /* which of x, y, z (1, 2, 3) the columns, rows and sections run along */
    MINIMUM = 19,
    MAXIMUM = 20,
    SPACE_GROUP = 22,
    EXTENSION_SIZE = 23,
    CREATOR = 24,
    STAMP_OF_IMOD = 38,
    FLAGS_OF_IMOD = 39,
    MARK = 52
};

typedef struct mrc_header {
    const uint8_t *bytes;
    bool big_endian;
} mrc_header;

static int32_t integer_at(mrc_header header, int word)
{
    uint32_t bits = 0;
    memcpy(&bits, header.bytes + word * sizeof bits, sizeof bits);
    return (int32_t)(header.big_endian != MACHINE_IS_BIG_ENDIAN ? __builtin_bswap32(bits) : bits);
}

static double real_at(mrc_header header, int word)
{
    const int32_t bits = integer_at(header, word);
    float real = 0;
    memcpy(&real, &bits, sizeof real);
    return real;
}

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
        const int32_t axis = integer_at(header, AXES + i);
        zeros += axis == 0;
        seen |= axis >= 1 && axis <= 3 ? 1 << axis : 0;
        order[i] = axis >= 1 && axis <= 3 ? axis - 1 : i;
    }
    return zeros == 3 || seen == (2 | 4 | 8);
}

bool mrc_recognise(const uint8_t *head)
{
    const mrc_header header = choose_byte_order(head);
    int order[3];
    return memcmp(head + MARK * sizeof(int32_t), "MAP", 3) == 0 ||
           (isfinite(claimed_voxels(header)) && read_axis_order(header, order));
}

/* Bytes are signed in MRC2014. IMOD says which it wrote, and other old software gives itself away
 * by the range in the header. */
static bool has_unsigned_bytes(mrc_header header)
{
    if (integer_at(header, STAMP_OF_IMOD) == IMOD_STAMP)
        return (integer_at(header, FLAGS_OF_IMOD) & IMOD_SIGNED_BYTES) == 0;
    return real_at(header, MINIMUM) >= 0 && real_at(header, MAXIMUM) > INT8_MAX;
}

static outcome read_type(image_reader *reader, mrc_header header)
{
    static const vxp_type types[] = {
        [0] = VXP_I8, [1] = VXP_I16, [2] = VXP_F32, [6] = VXP_U16, [12] = VXP_F16};
    const uint32_t mode = (uint32_t)integer_at(header, MODE);
    if (mode >= sizeof types / sizeof *types || types[mode] == 0)
        return FAIL(reader->path, "cannot read MRC mode %u%s, only modes 0, 1, 2, 6 and 12", mode,
                    mode == 3 || mode == 4 ? " (complex numbers)" : "");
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

static double read_spacing(mrc_header header, int axis)
{
    const int32_t intervals = integer_at(header, GRID + axis);
    return intervals > 0 ? to_micrometres(real_at(header, CELL + axis) / intervals, "A") : 0;
}

static outcome attach_voxels(image_reader *reader, mrc_header header, const int *order)
{
    int64_t counts[3] = {0};
    for (int i = 0; i < 3; i++)
        counts[order[i]] = integer_at(header, COUNTS + i) / (i == 2 ? reader->frames : 1);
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
    return raw_attach(reader, &(raw_layout){.offset = offset,
                                            .frame_step = step,
                                            .steps = {steps[2], steps[1], steps[0]},
                                            .big_endian = header.big_endian});
}

outcome mrc_open(image_reader *reader, const uint8_t *head)
{
    const mrc_header header = choose_byte_order(head);
    int order[3];
    if (!isfinite(claimed_voxels(header)))
        return FAIL(reader->path, "the MRC header is corrupt: its sizes or mode make no sense");
    if (!read_axis_order(header, order))
        return FAIL(reader->path, "the MRC header's axes are %d,%d,%d, which is no order of 1,2,3",
                    integer_at(header, AXES), integer_at(header, AXES + 1),
                    integer_at(header, AXES + 2));
    if (((uint32_t)integer_at(header, CREATOR) >> (header.big_endian ? 16 : 0) & 0xFFFF) ==
        DELTAVISION_ID)
        return FAIL(reader->path, "cannot tell channels from planes in a DeltaVision file: save it "
                                  "as OME-TIFF");
    reader->format = "MRC";
    reader->spacing =
        vxp_double3_of(read_spacing(header, 2), read_spacing(header, 1), read_spacing(header, 0));
    reader->spacing_source = "the MRC header";
    TRY(read_type(reader, header));
    TRY(count_frames(reader, header));
    return attach_voxels(reader, header, order);
}
