/* FITS. CFITSIO reads the headers, and decodes images that are compressed in tiles. Other pixels
 * are read from where it says that they are. */
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "fits_driver.h"
#include "fits_tiles.h"
#include "formats.h"
#include "raw.h"
#include "regroup.h"
#include "scaling.h"

#define MOST_FITS_AXES 16
#define MOST_HDUS 100000
#define LARGEST_TILE (1 << 30) /* in bytes */
/* More than any of the methods can shrink a blank image by, with a row of the table for a tile. */
#define BEST_COMPRESSION (1 << 24)

typedef struct fits_image {
    fitsfile *file;
    int64_t position; /* the driver's */
    int axes;
    LONGLONG lengths[MOST_FITS_AXES]; /* fastest first */
    long sides[MOST_FITS_AXES];       /* of a tile */
    int datatype;                     /* CFITSIO's code for the stored type */
    bool is_quantised;                /* floats that are stored as integers, one of them for NaN */
    bool is_verified;
} fits_image;

static void release(void *state)
{
    fits_image *image = state;
    int status = 0;
    if (image->file != NULL) {
        fits_driver_enter(NULL, 0);
        fits_close_file(image->file, &status);
        fits_driver_leave();
    }
    free(image);
}

/* Leaves `value` as it is if the key is missing or has no value. */
static outcome read_key(fitsfile *file, int datatype, const char *key, void *value)
{
    int status = 0;
    fits_read_key(file, datatype, key, value, NULL, &status);
    if (status != KEY_NO_EXIST && status != VALUE_UNDEFINED)
        return fits_driver_outcome(status);
    fits_clear_errmsg();
    return DONE;
}

static bool has_key(fitsfile *file, const char *key)
{
    char card[FLEN_CARD];
    int status = 0;
    return fits_read_card(file, key, card, &status) == 0;
}

typedef struct hdu_name {
    char text[FLEN_VALUE + 24];
} hdu_name;

/* Such as SCI,2, or SCI for the first version. */
static hdu_name name_of(fitsfile *file, int number)
{
    char name[FLEN_VALUE] = "";
    long version = 1;
    int status = 0;
    fits_read_key(file, TSTRING, "EXTNAME", name, NULL, &status);
    fits_read_key(file, TLONG, "EXTVER", &version, NULL, &status);
    hdu_name found;
    if (name[0] == '\0')
        snprintf(found.text, sizeof found.text, number == 1 ? "PRIMARY" : "%d", number - 1);
    else
        snprintf(found.text, sizeof found.text, version == 1 ? "%s" : "%s,%ld", name, version);
    return found;
}

/* By its name, with or without version 1, or by its number as astropy counts. */
static bool is_named(fitsfile *file, int number, const char *wanted)
{
    const hdu_name name = name_of(file, number);
    const size_t length = strlen(name.text);
    char digits[16];
    snprintf(digits, sizeof digits, "%d", number - 1);
    return strcmp(wanted, digits) == 0 ||
           (strncasecmp(wanted, name.text, length) == 0 &&
            (wanted[length] == '\0' || strcmp(wanted + length, ",1") == 0));
}

static bool holds_image(fitsfile *file)
{
    int status = 0;
    int type = 0;
    int axes = 0;
    LONGLONG lengths[MOST_FITS_AXES];
    fits_get_hdu_type(file, &type, &status);
    if (type != IMAGE_HDU ||
        fits_get_img_paramll(file, MOST_FITS_AXES, NULL, &axes, lengths, &status))
        return false;
    for (int i = 0; i < axes && i < MOST_FITS_AXES; i++)
        if (lengths[i] < 1)
            return false;
    return axes > 0;
}

/* The images are the series. Bytes that are no header may follow the last of them. */
static outcome choose_image(image_reader *reader, fitsfile *file)
{
    const char *wanted = reader->choice.dataset;
    int64_t count = 0;
    int chosen = 0;
    int status = 0;
    for (int number = 1; fits_movabs_hdu(file, number, NULL, &status) == 0; number++) {
        if (number > MOST_HDUS)
            return FAIL(reader->path, "cannot read more than %d FITS extensions", MOST_HDUS);
        if (!holds_image(file))
            continue;
        if (chosen == 0 &&
            (wanted != NULL ? is_named(file, number, wanted) : count == reader->choice.series)) {
            chosen = number;
            reader->choice.series = count;
        }
        count++;
    }
    if (chosen == 0 && status != END_OF_FILE && status != UNKNOWN_REC)
        return fits_driver_outcome(status);
    if (count == 0)
        return FAIL(reader->path, "the FITS file has no image, only tables or empty headers");
    if (chosen == 0 && wanted != NULL)
        return MISUSE(reader->path, "it has no image named %.100s", wanted);
    TRY(reader_choose_series(reader, count, reader->choice.series, wanted != NULL ? 1 : count));
    fits_clear_errmsg();
    status = 0;
    TRY(fits_driver_outcome(fits_movabs_hdu(file, chosen, NULL, &status)));
    snprintf(reader->dataset, sizeof reader->dataset, "%s", name_of(file, chosen).text);
    return DONE;
}

static outcome read_shape(image_reader *reader, fits_image *image)
{
    static const struct {
        int bitpix, datatype;
        vxp_type type;
    } types[] = {{BYTE_IMG, TBYTE, VXP_U8},    {SHORT_IMG, TSHORT, VXP_I16},
                 {LONG_IMG, TINT, VXP_I32},    {LONGLONG_IMG, TLONGLONG, VXP_I64},
                 {FLOAT_IMG, TFLOAT, VXP_F32}, {DOUBLE_IMG, TDOUBLE, VXP_F64}};
    int bitpix = 0;
    int status = 0;
    image->lengths[1] = 1;
    TRY(fits_driver_outcome(fits_get_img_paramll(image->file, MOST_FITS_AXES, &bitpix, &image->axes,
                                                 image->lengths, &status)));
    for (size_t i = 0; i < sizeof types / sizeof *types; i++)
        if (types[i].bitpix == bitpix) {
            reader->type = types[i].type;
            image->datatype = types[i].datatype;
        }
    if (reader->type == 0 || image->axes > MOST_FITS_AXES)
        return FAIL(reader->path, "cannot read a FITS image with BITPIX %d and %d axes", bitpix,
                    image->axes);
    double planes = 1;
    for (int i = 2; i < image->axes; i++)
        planes *= (double)image->lengths[i];
    reader->shape =
        vxp_int3_of((int64_t)fmin(planes, 0x1p62), image->lengths[1], image->lengths[0]);
    return DONE;
}

/* The axes beyond the first two that are longer than 1. Only time and polarisation are told by
 * their types. Any other, such as frequency, is z. */
static outcome name_outer_axes(const image_reader *reader, const fits_image *image,
                               axis_list *outer)
{
    bool is_in_doubt = false;
    for (int i = image->axes - 1; i >= 2; i--) {
        char key[FLEN_KEYWORD];
        char type[FLEN_VALUE] = "";
        snprintf(key, sizeof key, "CTYPE%d", i + 1);
        TRY(read_key(image->file, TSTRING, key, type));
        char letter = strcmp(type, "STOKES") == 0 ? 'C' : 'Z';
        if (strcmp(type, "TIME") == 0 || strcmp(type, "UTC") == 0)
            letter = 'T';
        if (image->lengths[i] == 1)
            continue;
        is_in_doubt |= strchr(outer->letters, letter) != NULL;
        axes_append(outer, letter, image->lengths[i]);
    }
    if (!is_in_doubt || reader->given_axes != NULL)
        return DONE;
    axis_list all = *outer;
    axes_append(&all, 'Y', image->lengths[1]);
    axes_append(&all, 'X', image->lengths[0]);
    return axes_are_in_doubt(reader->path, &all);
}

/* As in astropy, integers of up to 16 bits give float32. */
static outcome read_scaling(const image_reader *reader, fitsfile *file, value_scaling *scaling)
{
    const bool is_short = vxp_type_size(reader->type) <= 2 || reader->type == VXP_F32;
    *scaling = (value_scaling){.slope = 1, .type = is_short ? VXP_F32 : VXP_F64};
    TRY(read_key(file, TDOUBLE, "BSCALE", &scaling->slope));
    TRY(read_key(file, TDOUBLE, "BZERO", &scaling->offset));
    if (scaling->slope == 0)
        return FAIL(reader->path, "the FITS header is corrupt: BSCALE is 0");
    const char *key = has_key(file, "ZBLANK") ? "ZBLANK" : "BLANK";
    LONGLONG blank = 0;
    int status = 0;
    scaling->has_blank = !is_float_type(reader->type) &&
                         fits_read_key(file, TLONGLONG, key, &blank, NULL, &status) == 0;
    scaling->blank = blank;
    fits_clear_errmsg();
    return DONE;
}

/* Rice's method and some others have no checksum of their own. */
static outcome verify(const image_reader *reader, fits_image *image)
{
    int data = 0;
    int header = 0;
    int status = 0;
    if (image->is_verified)
        return DONE;
    if (has_key(image->file, "DATASUM"))
        TRY(fits_driver_outcome(fits_verify_chksum(image->file, &data, &header, &status)));
    if (data < 0)
        return FAIL(reader->path, "the FITS file is corrupt: its tiles do not match DATASUM");
    TRY(fits_check_tiles(
        reader->path, image->file,
        &(tile_grid){image->axes, image->lengths, image->sides, reader->bytes.size}));
    image->is_verified = true;
    return DONE;
}

/* The reader has all planes in one row. A call takes those that are neighbours on the third axis.
 */
static outcome decode_region(const image_reader *reader, fits_image *image,
                             const vxp_file_region *region, char *voxels)
{
    TRY(verify(reader, image));
    const vxp_int3 origin = region->origin;
    const vxp_int3 shape = region->shape;
    long first[MOST_FITS_AXES] = {origin.x + 1, origin.y + 1};
    long last[MOST_FITS_AXES] = {origin.x + shape.x, origin.y + shape.y};
    long steps[MOST_FITS_AXES] = {1, 1};
    const size_t plane_size = shape.y * shape.x * vxp_type_size(reader->type);
    for (int64_t z = 0, planes = 1; z < shape.z; z += planes) {
        for (int64_t i = 2, rest = origin.z + z; i < image->axes; rest /= image->lengths[i++]) {
            first[i] = last[i] = rest % image->lengths[i] + 1;
            steps[i] = 1;
        }
        if (image->axes > 2) {
            planes = smaller(shape.z - z, image->lengths[2] - first[2] + 1);
            last[2] += planes - 1;
        }
        void *nan = image->datatype == TFLOAT ? (void *)&(float){NAN} : (void *)&(double){NAN};
        int has_nan = 0;
        int status = 0;
        TRY(fits_driver_outcome(fits_read_subset(image->file, image->datatype, first, last, steps,
                                                 image->is_quantised ? nan : NULL,
                                                 voxels + z * plane_size, &has_nan, &status)));
    }
    return DONE;
}

static outcome read_tiles(image_reader *reader, const vxp_file_region *region, void *voxels)
{
    fits_image *image = reader->state;
    fits_driver_enter(&reader->bytes, image->position);
    const outcome result = decode_region(reader, image, region, voxels);
    image->position = fits_driver_leave();
    return result;
}

/* CFITSIO would take these for damage. */
static outcome check_method(const image_reader *reader, fitsfile *file)
{
    char method[FLEN_VALUE] = "";
    TRY(read_key(file, TSTRING, "ZCMPTYPE", method));
    if (strcmp(method, "NOCOMPRESS") == 0 || reader->type == VXP_I64)
        return FAIL(reader->path, "cannot read FITS tiles of %s in %s: save it without tiles",
                    vxp_type_name(reader->type), method);
    return DONE;
}

static outcome attach_tiles(image_reader *reader, fits_image *image, LONGLONG start, LONGLONG end)
{
    TRY(check_method(reader, image->file));
    long *sides = image->sides;
    for (int i = 0; i < MOST_FITS_AXES; i++)
        sides[i] = i == 0 ? (long)image->lengths[0] : 1;
    double tile_size = (double)vxp_type_size(reader->type);
    for (int i = 0; i < image->axes; i++) {
        char key[FLEN_KEYWORD];
        snprintf(key, sizeof key, "ZTILE%d", i + 1);
        TRY(read_key(image->file, TLONG, key, &sides[i]));
        tile_size *= (double)larger(sides[i], 1);
    }
    LONGLONG row_size = 0;
    LONGLONG rows = 0;
    LONGLONG heap = 0;
    TRY(read_key(image->file, TLONGLONG, "NAXIS1", &row_size));
    TRY(read_key(image->file, TLONGLONG, "NAXIS2", &rows));
    TRY(read_key(image->file, TLONGLONG, "PCOUNT", &heap));
    const double stored = (double)row_size * (double)rows + (double)heap;
    if ((double)start + stored > (double)reader->bytes.size ||
        raw_size(reader) > (double)(end - start) * BEST_COMPRESSION)
        return FAIL(reader->path,
                    "the FITS file is truncated or corrupt: it cannot hold its tiles");
    if (tile_size > LARGEST_TILE)
        return FAIL(reader->path, "cannot read FITS tiles of more than 1 GiB");
    int column = 0;
    int status = 0;
    image->is_quantised =
        is_float_type(reader->type) &&
        (has_key(image->file, "ZSCALE") ||
         fits_get_colnum(image->file, CASEINSEN, (char[]){"ZSCALE"}, &column, &status) == 0);
    fits_clear_errmsg();
    status = 0;
    reader->read = read_tiles;
    reader->grain =
        vxp_int3_of(smaller(sides[2], reader->shape.z), smaller(sides[1], reader->shape.y),
                    smaller(sides[0], reader->shape.x));
    return fits_driver_outcome(fits_set_bscale(image->file, 1, 0, &status));
}

/* Sets `offset` if the pixels are not compressed. */
static outcome read_header(image_reader *reader, fits_image *image, axis_list *outer,
                           value_scaling *scaling, int64_t *offset)
{
    TRY(fits_driver_open(&image->file));
    TRY(choose_image(reader, image->file));
    TRY(read_shape(reader, image));
    TRY(name_outer_axes(reader, image, outer));
    TRY(read_scaling(reader, image->file, scaling));
    LONGLONG start = 0;
    LONGLONG end = 0;
    int status = 0;
    TRY(fits_driver_outcome(fits_get_hduaddrll(image->file, NULL, &start, &end, &status)));
    if (fits_is_compressed_image(image->file, &status))
        return attach_tiles(reader, image, start, end);
    *offset = start;
    return raw_check_size(reader, start);
}

outcome fits_open(image_reader *reader, const uint8_t *head)
{
    (void)head;
    fits_image *image = allocate(1, sizeof *image);
    if (image == NULL)
        return FAILED;
    reader->state = image;
    reader->release = release;
    reader->format = "FITS";
    axis_list outer = {0};
    value_scaling scaling;
    int64_t offset = 0;
    fits_driver_enter(&reader->bytes, 0);
    const outcome result = read_header(reader, image, &outer, &scaling, &offset);
    image->position = fits_driver_leave();
    TRY(result);
    const vxp_int3 shape = reader->shape;
    if (offset > 0)
        TRY(raw_attach(reader, &(raw_layout){.offset = offset,
                                             .steps = {shape.y * shape.x, shape.x, 1},
                                             .big_endian = true}));
    TRY(scaling_apply(reader, &scaling));
    return reader->given_axes != NULL ? regroup_as_given(reader, &outer) : regroup(reader, &outer);
}
