/* An entry is two texts, each after a word with its length, and then eight words. The first text is
 * a flat JSON object such as {"channel":"DAPI","time":3}, and the second is a file's name. */
#include "ndtiff_index.h"

#include <stdlib.h>
#include <string.h>

#include "json.h"
#include "numbers.h"

#define WORD 4
#define LONGEST_TEXT 4096

enum {
    OFFSET,
    WIDTH,
    HEIGHT,
    PIXEL_TYPE,
    COMPRESSION,
    ENTRY_WORDS = 8
};

/* The others are of 10 to 16 bits, in two bytes. */
enum {
    GREY_BYTES = 0,
    COLOUR_BYTES = 2,
    LAST_PIXEL_TYPE = 6
};

static outcome corrupt(const ndtiff_index *index)
{
    return FAIL(index->path, "the index is truncated or corrupt, at image %lld",
                (long long)index->count);
}

bool index_texts_agree(index_text a, index_text b)
{
    return a.length == b.length && memcmp(a.start, b.start, (size_t)a.length) == 0;
}

static bool take_text(const char **at, const char *end, index_text *text)
{
    if (end - *at < WORD || little_word(*at) > smaller(end - *at - WORD, LONGEST_TEXT))
        return false;
    *text = (index_text){*at + WORD, (int)little_word(*at)};
    *at += WORD + text->length;
    return true;
}

static bool take_sign(const char **at, char sign)
{
    *at += strspn(*at, JSON_SPACES);
    if (**at != sign)
        return false;
    ++*at;
    return true;
}

static bool take_string(const char **at, index_text *text)
{
    if (!take_sign(at, '"'))
        return false;
    const char *end = json_end_of_string(*at - 1);
    if (end < *at || end - *at > LONGEST_TEXT || *end != '"')
        return false;
    *text = (index_text){*at, (int)(end - *at)};
    *at = end + 1;
    return true;
}

/* The first image brings in the axes. */
static outcome find_axis(ndtiff_index *index, index_text name, int *axis)
{
    for (*axis = 0; *axis < index->axis_count; ++*axis)
        if (index_texts_agree(index->axes[*axis].name, name))
            return DONE;
    if (index->count > 0)
        return FAIL(index->path, "only some of its images have the axis \"%.*s\"", name.length,
                    name.start);
    if (*axis == MOST_NDTIFF_AXES)
        return FAIL(index->path, "its images have more than %d axes", MOST_NDTIFF_AXES);
    index->axes[index->axis_count++].name = name;
    return DONE;
}

static outcome take_value(const ndtiff_index *index, const char **at, ndtiff_axis *axis,
                          int32_t *value)
{
    index_text label;
    const bool is_label = take_string(at, &label);
    if (index->count > 0 && is_label != (axis->label_count > 0))
        return corrupt(index);
    if (!is_label) {
        char *end = NULL;
        const long long number = strtoll(*at, &end, 10);
        if (end == *at || number < INT32_MIN || number > INT32_MAX)
            return corrupt(index);
        *at = end;
        *value = (int32_t)number;
        return DONE;
    }
    for (*value = 0; *value < axis->label_count; ++*value)
        if (index_texts_agree(axis->labels[*value], label))
            return DONE;
    if (*value == MOST_NDTIFF_LABELS)
        return FAIL(index->path, "the axis \"%.*s\" has more than %d names", axis->name.length,
                    axis->name.start, MOST_NDTIFF_LABELS);
    axis->labels[axis->label_count++] = label;
    return DONE;
}

static outcome read_values(ndtiff_index *index, index_text json, ndtiff_image *image)
{
    const char *at = json.start;
    unsigned seen = 0;
    if (!take_sign(&at, '{'))
        return corrupt(index);
    while (!take_sign(&at, '}')) {
        index_text name;
        int axis = 0;
        if ((seen != 0 && !take_sign(&at, ',')) || !take_string(&at, &name) || !take_sign(&at, ':'))
            return corrupt(index);
        TRY(find_axis(index, name, &axis));
        if ((seen & 1U << axis) != 0)
            return corrupt(index);
        seen |= 1U << axis;
        TRY(take_value(index, &at, &index->axes[axis], &image->values[axis]));
    }
    if (at != json.start + json.length)
        return corrupt(index);
    if (seen + 1 != 1U << index->axis_count)
        return FAIL(index->path, "image %lld lacks an axis that the first has",
                    (long long)index->count);
    return DONE;
}

static outcome read_form(ndtiff_index *index, const uint32_t *words)
{
    if (words[PIXEL_TYPE] > LAST_PIXEL_TYPE || words[COMPRESSION] != 0)
        return FAIL(index->path, "cannot read NDTiff's pixel type %u with compression %u",
                    words[PIXEL_TYPE], words[COMPRESSION]);
    const int64_t samples = words[PIXEL_TYPE] == COLOUR_BYTES ? 3 : 1;
    const vxp_type type = words[PIXEL_TYPE] == GREY_BYTES || samples > 1 ? VXP_U8 : VXP_U16;
    if (words[WIDTH] == 0 || words[HEIGHT] == 0)
        return corrupt(index);
    if (index->count > 0 && (words[WIDTH] != index->width || words[HEIGHT] != index->height ||
                             samples != index->samples || type != index->type))
        return FAIL(index->path,
                    "the planes differ in size or type: image %lld is unlike the first",
                    (long long)index->count);
    index->width = words[WIDTH];
    index->height = words[HEIGHT];
    index->samples = samples;
    index->type = type;
    return DONE;
}

static outcome add_image(ndtiff_index *index, const ndtiff_image *image)
{
    ndtiff_image *images = make_room(index->images, index->count, &index->room, sizeof *image);
    if (images == NULL)
        return FAILED;
    index->images = images;
    images[index->count] = *image;
    for (int i = 0; i < index->axis_count; i++) {
        ndtiff_axis *axis = &index->axes[i];
        const int32_t value = image->values[i];
        axis->lowest = index->count == 0 ? value : smaller(axis->lowest, value);
        axis->highest = index->count == 0 ? value : larger(axis->highest, value);
        if (axis->first_change == 0 && value != images->values[i])
            axis->first_change = index->count;
    }
    index->count++;
    return DONE;
}

outcome ndtiff_index_parse(ndtiff_index *index, const char *bytes, int64_t size)
{
    const char *end = bytes + size;
    /* Until a recording is closed, its index is padded with zeros. */
    for (const char *at = bytes; at < end && (end - at < WORD || little_word(at) != 0);) {
        index_text json;
        ndtiff_image image = {0};
        uint32_t words[ENTRY_WORDS];
        if (!take_text(&at, end, &json) || !take_text(&at, end, &image.file) ||
            end - at < (int64_t)sizeof words)
            return corrupt(index);
        for (int i = 0; i < ENTRY_WORDS; i++, at += WORD)
            words[i] = little_word(at);
        if (memchr(image.file.start, '/', (size_t)image.file.length) != NULL)
            return FAIL(index->path, "it names a file outside its folder");
        image.offset = words[OFFSET];
        TRY(read_values(index, json, &image));
        TRY(read_form(index, words));
        TRY(add_image(index, &image));
    }
    return index->count > 0 ? DONE : FAIL(index->path, "the index lists no images");
}
