/* CFITSIO allocates whatever a tile's row of the table asks for. It then writes as many pixels as
 * an HCOMPRESS stream says that it has, and reads as many words as a PLIO list says. */
#include "fits_tiles.h"

#include <strings.h>

#include "byte_order.h"

/* A mark of two bytes; the two sides and a scale; a sum; and three counts of bit planes. */
#define HCOMPRESS_HEADER 25
#define HCOMPRESS_PLANES_AT 22
#define PLIO_HEADER 7 /* in words */

static double pixels_of(const tile_grid *grid, int64_t tile)
{
    double pixels = 1;
    for (int i = 0; i < grid->axes; i++) {
        const int64_t side = larger(grid->sides[i], 1);
        const int64_t count = (grid->lengths[i] - 1) / side + 1;
        pixels *= (double)smaller(side, grid->lengths[i] - tile % count * side);
        tile /= count;
    }
    return pixels;
}

static bool is_sound_hcompress(fitsfile *file, int column, int64_t row, double pixels)
{
    uint8_t head[HCOMPRESS_HEADER];
    int status = 0;
    if (fits_read_col(file, TBYTE, column, row, 1, sizeof head, NULL, head, NULL, &status) != 0)
        return false;
    for (int i = HCOMPRESS_PLANES_AT; i < HCOMPRESS_HEADER; i++)
        if (head[i] > 64)
            return false;
    return (double)stored_number(head + 2, 4, true) * (double)stored_number(head + 6, 4, true) ==
           pixels;
}

/* The third word is the length of an old list. A newer one has it in the next two, and its
 * header's in the second. */
static bool is_sound_plio(fitsfile *file, int column, int64_t row, int64_t words)
{
    short head[PLIO_HEADER] = {0};
    int status = 0;
    if (words < 3 || fits_read_col(file, TSHORT, column, row, 1, smaller(words, PLIO_HEADER), NULL,
                                   head, NULL, &status) != 0)
        return false;
    if (head[2] > 0)
        return head[2] <= words;
    return words >= PLIO_HEADER && head[1] == PLIO_HEADER && head[3] >= 0 && head[4] >= 0 &&
           head[4] * 32768 + head[3] <= words;
}

outcome fits_check_tiles(const char *path, fitsfile *file, const tile_grid *grid)
{
    char method[FLEN_VALUE] = "";
    LONGLONG rows = 0;
    int column = 0;
    int status = 0;
    fits_read_key(file, TSTRING, "ZCMPTYPE", method, NULL, &status);
    fits_read_key(file, TLONGLONG, "NAXIS2", &rows, NULL, &status);
    fits_get_colnum(file, CASEINSEN, (char[]){"COMPRESSED_DATA"}, &column, &status);
    TRY(fits_driver_outcome(status));
    const bool is_hcompress = strcasecmp(method, "HCOMPRESS_1") == 0;
    const bool is_plio = strcasecmp(method, "PLIO_1") == 0;
    for (int64_t row = 1; row <= rows; row++) {
        LONGLONG count = 0;
        LONGLONG offset = 0;
        TRY(fits_driver_outcome(fits_read_descriptll(file, column, row, &count, &offset, &status)));
        /* A tile that this method could not compress is in another column. */
        if (count == 0)
            continue;
        if (count < 0 || offset < 0 || count > grid->stored || offset > grid->stored - count ||
            (is_hcompress && !is_sound_hcompress(file, column, row, pixels_of(grid, row - 1))) ||
            (is_plio && !is_sound_plio(file, column, row, count)))
            return FAIL(path, "the FITS file is corrupt: tile %lld claims a wrong size",
                        (long long)row);
    }
    return DONE;
}
