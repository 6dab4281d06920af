#include "directory.h"

#include <stdlib.h>

#include "window.h"

/* It has one value for each plane. */
#define METAMORPH_PLANES_TAG 33629

static uint64_t number_at(TIFF *tiff, const uint8_t *bytes, int size)
{
    const bool big_endian = TIFFIsBigEndian(tiff);
    uint64_t number = 0;
    for (int i = 0; i < size; i++)
        number = number << 8 | bytes[big_endian ? i : size - 1 - i];
    return number;
}

/* An entry is a tag and a type of two bytes each, then a count and a value of one word each. */
static void read_entry(TIFF *tiff, const uint8_t *entry, int word, directory_facts *facts)
{
    const uint64_t tag = number_at(tiff, entry, 2);
    const int value_size = number_at(tiff, entry + 2, 2) == TIFF_SHORT ? 2 : 4;
    if (tag == TIFFTAG_PREDICTOR)
        facts->has_predictor = number_at(tiff, entry + 4 + word, value_size) > PREDICTOR_NONE;
    if (tag == METAMORPH_PLANES_TAG)
        facts->stacked_planes = number_at(tiff, entry + 4, word);
    /* A text that fits in the entry itself is too short to name any axes. */
    if (tag == TIFFTAG_IMAGEDESCRIPTION && ++facts->descriptions > 1 &&
        number_at(tiff, entry + 4, word) > (uint64_t)word) {
        facts->addition_size = number_at(tiff, entry + 4, word);
        facts->addition_offset = number_at(tiff, entry + 4 + word, word);
    }
}

outcome directory_read(TIFF *tiff, directory_facts *facts)
{
    uint8_t start[8];
    const bool is_big_tiff = window_holds_big_tiff(tiff);
    const int word = is_big_tiff ? 8 : 4;
    const int count_size = is_big_tiff ? 8 : 2;
    const int64_t entry_size = 4 + 2 * word;
    const int64_t offset = (int64_t)TIFFCurrentDirOffset(tiff);
    TRY(window_read(tiff, offset, count_size, start));
    /* libtiff has refused a count that does not fit. */
    const int64_t count = (uint16_t)number_at(tiff, start, count_size);
    uint8_t *entries = allocate(count * entry_size + word, 1);
    if (entries == NULL)
        return FAILED;
    const outcome result =
        window_read(tiff, offset + count_size, count * entry_size + word, entries);
    *facts = (directory_facts){0};
    for (int64_t i = 0; i < count; i++)
        read_entry(tiff, entries + i * entry_size, word, facts);
    free(entries);
    return result;
}

outcome directory_read_addition(TIFF *tiff, byte_source *source, char **text)
{
    directory_facts facts;
    *text = NULL;
    TRY(directory_read(tiff, &facts));
    const uint64_t file_size = (uint64_t)source->size;
    if (facts.addition_size > file_size || facts.addition_offset > file_size - facts.addition_size)
        return FAIL(source->path,
                    "the TIFF file is truncated or corrupt: a description is cut off");
    *text = allocate((int64_t)facts.addition_size + 1, 1);
    if (*text == NULL)
        return FAILED;
    return window_read(tiff, (int64_t)facts.addition_offset, (int64_t)facts.addition_size, *text);
}
