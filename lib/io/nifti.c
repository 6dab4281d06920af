/* NIfTI-1 and NIfTI-2. nifti_clib interprets the header, which is checked first, since the library
 * prints its complaints. It is given no file name: it would look for others with like names. */
#include <ctype.h>
#include <limits.h>
#include <nifti2_io.h>

#include "formats.h"
#include "raw.h"
#include "scaling.h"

#define MOST_DIMENSIONS 7

/* What both versions have, in the machine's byte order. */
typedef struct checked_header {
    union {
        nifti_1_header one;
        nifti_2_header two;
    };
    bool is_version_2, is_swapped, is_pair;
    int64_t dim[MOST_DIMENSIONS + 1];
    int datatype;
    double offset;
} checked_header;

static void load_header(const uint8_t *head, checked_header *header)
{
    memcpy(&header->two, head, sizeof header->two);
    const uint32_t size = (uint32_t)header->one.sizeof_hdr;
    header->is_swapped = size != sizeof header->one && size != sizeof header->two;
    header->is_version_2 =
        (header->is_swapped ? __builtin_bswap32(size) : size) == sizeof header->two;
    if (header->is_swapped)
        swap_nifti_header(&header->two, header->is_version_2 ? 2 : 1);
    for (int i = 0; i <= MOST_DIMENSIONS; i++)
        header->dim[i] = header->is_version_2 ? header->two.dim[i] : header->one.dim[i];
    header->datatype = header->is_version_2 ? header->two.datatype : header->one.datatype;
    header->offset = header->is_version_2 ? (double)header->two.vox_offset : header->one.vox_offset;
    header->is_pair = (header->is_version_2 ? header->two.magic : header->one.magic)[1] == 'i';
}

/* The colours of a pixel are the fastest axis. */
static outcome read_type(image_reader *reader, int datatype, int *colours)
{
    static const struct {
        int datatype;
        vxp_type type;
        int colours;
    } types[] = {{DT_UINT8, VXP_U8, 1},    {DT_INT8, VXP_I8, 1},    {DT_UINT16, VXP_U16, 1},
                 {DT_INT16, VXP_I16, 1},   {DT_UINT32, VXP_U32, 1}, {DT_INT32, VXP_I32, 1},
                 {DT_UINT64, VXP_U64, 1},  {DT_INT64, VXP_I64, 1},  {DT_FLOAT32, VXP_F32, 1},
                 {DT_FLOAT64, VXP_F64, 1}, {DT_RGB24, VXP_U8, 3},   {DT_RGBA32, VXP_U8, 4}};
    for (size_t i = 0; i < sizeof types / sizeof *types; i++)
        if (types[i].datatype == datatype) {
            reader->type = types[i].type;
            *colours = types[i].colours;
            return DONE;
        }
    return FAIL(reader->path, "cannot read NIfTI's data type %d (%s)", datatype,
                nifti_datatype_string(datatype));
}

static outcome read_axes(const image_reader *reader, const checked_header *header, int colours,
                         axis_list *axes)
{
    static const char letters[MOST_DIMENSIONS] = {'X', 'Y', 'Z', 'T', 'C', UNNAMED, UNNAMED};
    const int64_t count = header->dim[0];
    if (count < 1 || count > MOST_DIMENSIONS)
        return FAIL(reader->path, "the NIfTI header is corrupt: it has %lld axes",
                    (long long)count);
    axis_list stored = {0};
    for (int i = MOST_DIMENSIONS; i > 0; i--) {
        const int64_t length = i <= count ? header->dim[i] : 1;
        if (length < 1)
            return FAIL(reader->path, "the NIfTI header is corrupt: an axis has the length %lld",
                        (long long)length);
        if (length > 1 || i <= 2)
            axes_append(&stored, letters[i - 1], length);
    }
    const bool is_in_doubt =
        stored.letters[0] == UNNAMED || (stored.letters[0] == 'C' && colours > 1);
    if (colours > 1)
        axes_append(&stored, 'C', colours);
    *axes = stored;
    if (reader->given_axes != NULL)
        return axes_fit(reader->path, reader->given_axes, &stored, axes);
    if (is_in_doubt)
        return FAIL(reader->path,
                    "cannot tell planes, channels and frames apart in the shape %s: name them "
                    "with --axes, slowest first",
                    axes_shape(&stored).text);
    return DONE;
}

/* The sform comes before the qform, as in nibabel. With neither, the library makes the qform of
 * the voxel's size alone. */
static void read_affine(image_reader *reader, const nifti_image *image)
{
    static const char *const units[] = {
        [NIFTI_UNITS_METER] = "m", [NIFTI_UNITS_MM] = "mm", [NIFTI_UNITS_MICRON] = "um"};
    const nifti_dmat44 *affine = image->sform_code > 0 ? &image->sto_xyz : &image->qto_xyz;
    const bool has_unit = image->xyz_units > 0 && image->xyz_units <= NIFTI_UNITS_MICRON;
    vxp_world world = {.name = image->sform_code > 0 ? "the sform" : "the qform",
                       .unit = has_unit ? units[image->xyz_units] : "units"};
    for (int i = 0; i < 3; i++) {
        world.origin[i] = affine->m[i][3];
        world.steps[i] = hypot(affine->m[0][i], hypot(affine->m[1][i], affine->m[2][i]));
        if (!isfinite(world.origin[i]) || !isfinite(world.steps[i]))
            return;
        for (int axis = 0; axis < 3 && world.steps[i] > 0; axis++)
            world.directions[i][axis] = affine->m[axis][i] / world.steps[i];
    }
    reader->world = world;
    reader->spacing = world_spacing(&world);
    reader->spacing_source = "the NIfTI header";
}

static outcome interpret(image_reader *reader, const checked_header *header, value_scaling *scaling)
{
    nifti_image *image = header->is_version_2 ? nifti_convert_n2hdr2nim(header->two, NULL)
                                              : nifti_convert_n1hdr2nim(header->one, NULL);
    if (image == NULL)
        return FAIL(reader->path, "the NIfTI header is corrupt");
    read_affine(reader, image);
    const bool is_scaled = image->scl_slope != 0;
    *scaling = (value_scaling){.slope = is_scaled ? image->scl_slope : 1,
                               .offset = is_scaled ? image->scl_inter : 0,
                               .type = VXP_F64};
    nifti_image_free(image);
    return DONE;
}

/* From NAME.hdr to NAME.img, or from NAME.hdr.gz to NAME.img.gz. */
static outcome turn_to_image_file(image_reader *reader)
{
    if (!has_extension(reader->path, ".hdr"))
        return FAIL(reader->path, "this is the header of a NIfTI pair, so it has to be named .hdr");
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s", reader->path);
    char *extension = strrchr(path, '.');
    extension -= strlen(extension) == strlen(".gz") ? strlen(".hdr") : 0;
    for (int i = 1; i <= 3; i++)
        extension[i] = (isupper((unsigned char)extension[i]) ? ".IMG" : ".img")[i];
    TRY(reader_turn_to_file(reader, path));
    return bytes_unzip(&reader->bytes);
}

static outcome attach_voxels(image_reader *reader, const checked_header *header,
                             const axis_list *axes)
{
    /* Four bytes after the header tell of extensions. */
    const size_t first = (header->is_version_2 ? sizeof header->two : sizeof header->one) + 4;
    const double offset = header->is_pair || header->offset != 0 ? header->offset : (double)first;
    if (header->is_pair)
        TRY(turn_to_image_file(reader));
    if (!(offset >= (header->is_pair ? 0 : (double)first - 4) &&
          offset <= (double)reader->bytes.size))
        return FAIL(reader->path, "the NIfTI file is truncated or corrupt: its voxels start at %g",
                    offset);
    raw_take_lengths(reader, axes);
    TRY(raw_check_size(reader, (int64_t)offset));
    raw_warn_of_surplus(reader, (int64_t)offset);
    const raw_layout layout = {.offset = (int64_t)offset,
                               .big_endian = header->is_swapped != MACHINE_IS_BIG_ENDIAN};
    return raw_attach_array(reader, axes, false, layout);
}

outcome nifti_open(image_reader *reader, const uint8_t *head)
{
    checked_header header = {0};
    load_header(head, &header);
    reader->format = header.is_version_2 ? "NIfTI-2" : "NIfTI-1";
    int colours = 1;
    axis_list axes;
    value_scaling scaling;
    TRY(read_type(reader, header.datatype, &colours));
    TRY(read_axes(reader, &header, colours, &axes));
    TRY(attach_voxels(reader, &header, &axes));
    TRY(interpret(reader, &header, &scaling));
    return colours > 1 ? DONE : scaling_apply(reader, &scaling);
}
