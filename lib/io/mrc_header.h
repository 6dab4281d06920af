/* The fields of an MRC header, and the parts of the reader that share them. */
#ifndef VXP_IO_MRC_HEADER_H
#define VXP_IO_MRC_HEADER_H

#include <string.h>

#include "raw.h"

#define IMOD_STAMP 1146047817
#define FIRST_VERSION 20140

/* As numbers of 32-bit words. */
enum {
    COUNTS = 0, /* columns, rows, sections */
    MODE = 3,
    START = 4,   /* the grid point of the first column, row and section */
    GRID = 7,    /* intervals along x, y, z */
    CELL = 10,   /* their total lengths, in angstroms */
    ANGLES = 13, /* in degrees: between y and z, x and z, x and y */
    AXES = 16,   /* which of x, y, z (1, 2, 3) the columns, rows and sections run along */
    MINIMUM = 19,
    MAXIMUM = 20,
    SPACE_GROUP = 22,
    EXTENSION_SIZE = 23,
    EXTENSION_TYPE = 26,
    FORMAT_VERSION = 27,
    STAMP_OF_IMOD = 38,
    FLAGS_OF_IMOD = 39,
    ORIGIN = 49, /* x, y, z, in angstroms */
    MARK = 52,
    LABEL_COUNT = 55,
    LABELS = 56
};

/* IMOD's flags. */
enum {
    IMOD_SIGNED_BYTES = 1,
    IMOD_STANDARD_ORIGIN = 4,
    IMOD_PACKED_BYTES = 16
};

typedef struct mrc_header {
    const uint8_t *bytes;
    bool big_endian;
} mrc_header;

static inline const char *text_at(mrc_header header, int word)
{
    return (const char *)header.bytes + word * sizeof(int32_t);
}

static inline int32_t integer_at(mrc_header header, int word)
{
    return (int32_t)stored_number(text_at(header, word), sizeof(int32_t), header.big_endian);
}

static inline double real_at(mrc_header header, int word)
{
    const int32_t bits = integer_at(header, word);
    float real = 0;
    memcpy(&real, &bits, sizeof real);
    return real;
}

static inline bool is_from_imod(mrc_header header)
{
    return integer_at(header, STAMP_OF_IMOD) == IMOD_STAMP;
}

static inline bool has_imod_flag(mrc_header header, int flag)
{
    return is_from_imod(header) && (integer_at(header, FLAGS_OF_IMOD) & flag) != 0;
}

/* Sets the reader's spacing, cell and world. `order` has the axes of the columns, rows and
 * sections. */
void mrc_read_cell(image_reader *reader, mrc_header header, const int *order);

/* As raw_attach(), for rows that are packed or inverted. The reader's shape counts stored elements
 * before the call. If each packs two pixels, it is `width` wide after it. */
outcome mrc_attach_rows(image_reader *reader, const raw_layout *layout, bool packed, int64_t width);

#endif
