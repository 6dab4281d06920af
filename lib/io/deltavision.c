/* DeltaVision and Priism files. Their header is MRC's, with other types and units, and with counts
 * of wavelengths and time points among which the sections are shared out. */
#include "formats.h"
#include "mrc_header.h"

#define HEADER_SIZE 1024
#define MARK_VALUE (-16224)

/* In bytes, of 16-bit integers. */
enum {
    MARK_AT = 96,
    IMAGE_TYPE_AT = 160,
    FRAMES_AT = 180,
    SEQUENCE_AT = 182,
    CHANNELS_AT = 196
};

/* From this image type on, a word in place of the later labels counts the stage positions. */
#define FIRST_TYPE_WITH_PANELS 100
#define PANELS 220

static int short_at(mrc_header header, int offset)
{
    return (int16_t)stored_number(header.bytes + offset, sizeof(int16_t), header.big_endian);
}

static mrc_header header_of(const uint8_t *head)
{
    return (mrc_header){head, short_at((mrc_header){head, true}, MARK_AT) == MARK_VALUE};
}

/* Two bytes are too few for a mark by themselves. */
bool deltavision_recognise(const image_reader *reader, const uint8_t *head)
{
    (void)reader;
    const mrc_header header = header_of(head);
    return short_at(header, MARK_AT) == MARK_VALUE && (uint32_t)integer_at(header, MODE) < 256;
}

static outcome read_type(image_reader *reader, mrc_header header)
{
    static const vxp_type types[] = {
        [0] = VXP_U8, [1] = VXP_I16, [2] = VXP_F32, [5] = VXP_I16, [6] = VXP_U16, [7] = VXP_I32};
    const uint32_t mode = (uint32_t)integer_at(header, MODE);
    if (mode >= sizeof types / sizeof *types || types[mode] == 0)
        return FAIL(reader->path, "cannot read DeltaVision's pixel type %u%s", mode,
                    mode == 3 || mode == 4 ? " (complex numbers)" : "");
    reader->type = types[mode];
    return DONE;
}

static outcome share_out_sections(const image_reader *reader, mrc_header header, axis_list *axes)
{
    static const char *const sequences[] = {"CTZ", "TZC", "TCZ"};
    const int sequence = short_at(header, SEQUENCE_AT);
    const int64_t sections = integer_at(header, COUNTS + 2);
    const int64_t panels = integer_at(header, PANELS);
    plane_index counts = {.channel = larger(short_at(header, CHANNELS_AT), 1),
                          .frame = larger(short_at(header, FRAMES_AT), 1)};
    counts.z = sections / (counts.channel * counts.frame);
    const char *problem = NULL;
    if (short_at(header, IMAGE_TYPE_AT) >= FIRST_TYPE_WITH_PANELS && panels > 1 &&
        panels <= sections)
        problem = "are of several stage positions";
    else if (sequence < 0 || sequence > 2)
        problem = "are in another sequence than ZTW, WZT or ZWT";
    else if (counts.z * counts.channel * counts.frame != sections)
        problem = "do not divide among its wavelengths and time points";
    if (problem != NULL && reader->given_axes == NULL)
        return FAIL(reader->path,
                    "the %lld sections of this DeltaVision file %s: say what they are with --axes",
                    (long long)sections, problem);
    if (problem != NULL)
        axes_append(axes, 'Z', sections);
    else
        for (const char *letter = sequences[sequence]; *letter != '\0'; letter++)
            axes_append(axes, *letter, *along(&counts, *letter));
    return DONE;
}

/* Copies at lower resolutions may follow the sections, so more data is no cause for a warning. */
outcome deltavision_open(image_reader *reader, const uint8_t *head)
{
    const mrc_header header = header_of(head);
    reader->format = "DeltaVision";
    for (int i = 0; i < 3; i++)
        if (integer_at(header, COUNTS + i) <= 0)
            return FAIL(reader->path, "the DeltaVision header is corrupt: its sizes make no sense");
    TRY(read_type(reader, header));
    axis_list stored = {0};
    TRY(share_out_sections(reader, header, &stored));
    axes_append(&stored, 'Y', integer_at(header, COUNTS + 1));
    axes_append(&stored, 'X', integer_at(header, COUNTS));
    axis_list axes = stored;
    if (reader->given_axes != NULL)
        TRY(axes_fit(reader->path, reader->given_axes, &stored, &axes));
    raw_take_lengths(reader, &axes);
    const int64_t offset = HEADER_SIZE + (int64_t)(uint32_t)integer_at(header, EXTENSION_SIZE);
    TRY(raw_check_size(reader, offset));
    reader->spacing =
        vxp_double3_of(fabs(real_at(header, CELL + AXIS_Z)), real_at(header, CELL + AXIS_Y),
                       real_at(header, CELL + AXIS_X));
    reader->spacing_source = "the DeltaVision header";
    return raw_attach_array(reader, &axes, false,
                            (raw_layout){.offset = offset, .big_endian = header.big_endian});
}
