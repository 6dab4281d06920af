#include "directory.h"

#include <stdlib.h>
#include <string.h>

#include "window.h"

enum {
    METAMORPH_KEYS_TAG = 33628,
    METAMORPH_PLANES_TAG,
    METAMORPH_WAVELENGTHS_TAG
};

/* A count, the entries, and a word that links to the next. An entry is a tag and a type of two
 * bytes each, then a count and a value of one word each. */
typedef struct stored_directory {
    TIFF *tiff;
    int word, count_size, entry_size;
    int64_t size;
    uint8_t *bytes;
} stored_directory;

static uint64_t number_at(TIFF *tiff, const uint8_t *bytes, int size)
{
    return stored_number(bytes, (size_t)size, TIFFIsBigEndian(tiff));
}

/* The current directory. Its bytes are for free(), after a failure too. */
static outcome load(TIFF *tiff, stored_directory *stored)
{
    const bool is_big_tiff = window_holds_big_tiff(tiff);
    const int word = is_big_tiff ? 8 : 4;
    *stored = (stored_directory){tiff, word, is_big_tiff ? 8 : 2, 4 + 2 * word, 0, NULL};
    const int64_t offset = (int64_t)TIFFCurrentDirOffset(tiff);
    uint8_t start[8];
    TRY(window_read(tiff, offset, stored->count_size, start));
    /* libtiff has refused a count that does not fit. */
    const int64_t count = (uint16_t)number_at(tiff, start, stored->count_size);
    stored->size = stored->count_size + count * stored->entry_size + word;
    stored->bytes = allocate(stored->size, 1);
    return stored->bytes != NULL ? window_read(tiff, offset, stored->size, stored->bytes) : FAILED;
}

static int64_t link_place(const stored_directory *stored)
{
    return stored->size - stored->word;
}

/* The first of an entry's integers, if they lie in the entry itself. */
static uint64_t value_of(TIFF *tiff, const uint8_t *entry, int word)
{
    const uint64_t type = number_at(tiff, entry + 2, 2);
    return number_at(tiff, entry + 4 + word, type == TIFF_SHORT ? 2 : type == TIFF_LONG ? 4 : word);
}

static void read_entry(TIFF *tiff, const uint8_t *entry, int word, directory_facts *facts)
{
    const uint64_t tag = number_at(tiff, entry, 2);
    if (tag == TIFFTAG_PREDICTOR)
        facts->has_predictor = value_of(tiff, entry, word) > PREDICTOR_NONE;
    const tag_place place = {number_at(tiff, entry + 4, word),
                             number_at(tiff, entry + 4 + word, word)};
    if (tag == METAMORPH_KEYS_TAG && number_at(tiff, entry + 2, 2) == TIFF_LONG)
        facts->metamorph_keys = place;
    if (tag == METAMORPH_PLANES_TAG)
        facts->metamorph_planes = place;
    if (tag == METAMORPH_WAVELENGTHS_TAG)
        facts->metamorph_wavelengths = place;
    if (tag == LSM_TAG)
        facts->lsm_record = place;
    /* A text that fits in the entry itself is too short to name any axes. */
    if (tag == TIFFTAG_IMAGEDESCRIPTION && ++facts->descriptions > 1 &&
        place.count > (uint64_t)word) {
        facts->addition_size = place.count;
        facts->addition_offset = place.offset;
    }
}

outcome directory_read(TIFF *tiff, directory_facts *facts)
{
    stored_directory own;
    const outcome result = load(tiff, &own);
    *facts = (directory_facts){0};
    for (int64_t at = own.count_size; result == DONE && at < link_place(&own); at += own.entry_size)
        read_entry(tiff, own.bytes + at, own.word, facts);
    if (result == DONE)
        facts->link = number_at(tiff, own.bytes + link_place(&own), own.word);
    free(own.bytes);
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

static bool locates_one_strip(TIFF *tiff, const uint8_t *entry, int word)
{
    const uint64_t type = number_at(tiff, entry + 2, 2);
    return number_at(tiff, entry, 2) == TIFFTAG_STRIPOFFSETS &&
           number_at(tiff, entry + 4, word) == 1 &&
           (type == TIFF_LONG || (type == TIFF_LONG8 && word == 8));
}

/* Where the strip of `other` starts, if that is all that differs from the model but for texts and
 * fractions, on which no uncompressed pixel depends. Otherwise 0. */
static uint64_t strip_of_repeat(const stored_directory *model, const uint8_t *other)
{
    if (memcmp(model->bytes, other, (size_t)model->count_size) != 0)
        return 0;
    uint64_t strip = 0;
    for (int64_t at = model->count_size; at < link_place(model); at += model->entry_size) {
        const uint64_t type = number_at(model->tiff, other + at + 2, 2);
        int alike = type == TIFF_ASCII || type == TIFF_RATIONAL ? 4 : model->entry_size;
        if (strip == 0 && locates_one_strip(model->tiff, other + at, model->word)) {
            strip = value_of(model->tiff, other + at, model->word);
            alike -= model->word;
        }
        if (memcmp(model->bytes + at, other + at, (size_t)alike) != 0)
            return 0;
    }
    return strip;
}

static outcome walk_repeats(const stored_directory *model, uint8_t *other, repeat_walk *walk)
{
    TIFF *tiff = model->tiff;
    if (strip_of_repeat(model, model->bytes) != walk->strip_offset)
        return DONE;
    walk->next = number_at(tiff, model->bytes + link_place(model), model->word);
    while (walk->next > TIFFCurrentDirOffset(tiff) &&
           walk->next <= walk->file_size - (uint64_t)model->size) {
        TRY(window_read(tiff, (int64_t)walk->next, model->size, other));
        const uint64_t strip = strip_of_repeat(model, other);
        const uint64_t link = number_at(tiff, other + link_place(model), model->word);
        if (strip == 0 || strip > walk->file_size - walk->strip_size || link <= walk->next ||
            link >= walk->file_size)
            break;
        TRY(walk->take(walk->state, walk->next, strip));
        walk->next = link;
    }
    return DONE;
}

outcome directory_walk_repeats(TIFF *tiff, repeat_walk *walk)
{
    stored_directory model;
    uint8_t *other = NULL;
    outcome result = load(tiff, &model);
    if (result == DONE) {
        other = allocate(model.size, 1);
        result = other != NULL ? walk_repeats(&model, other, walk) : FAILED;
    }
    free(other);
    free(model.bytes);
    return result;
}
