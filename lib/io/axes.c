#include "axes.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#define SEPARATORS " ,="
#define MOST_PLANES 0x1p53

void axes_append(axis_list *axes, char letter, int64_t length)
{
    axes->lengths[axes->count] = length;
    axes->letters[axes->count++] = letter;
    axes->letters[axes->count] = '\0';
}

char axes_letter_of(const char *name, size_t length)
{
    static const struct {
        char letter;
        const char *names[9];
    } known[] = {{'T', {"t", "time", "timepoint", "frame", "frames"}},
                 {'C', {"c", "channel", "channels", "ch", "color", "colour", "rgb", "rgba"}},
                 {'Z', {"z", "plane", "slice", "depth"}},
                 {'Y', {"y"}},
                 {'X', {"x"}}};
    for (size_t i = 0; i < sizeof known / sizeof *known; i++)
        for (const char *const *each = known[i].names; *each != NULL; each++)
            if (strlen(*each) == length && strncasecmp(name, *each, length) == 0)
                return known[i].letter;
    return UNNAMED;
}

axis_list axes_squeezed(const axis_list *axes)
{
    axis_list squeezed = {0};
    for (int i = 0; i < axes->count; i++)
        if (axes->lengths[i] > 1)
            axes_append(&squeezed, axes->letters[i], axes->lengths[i]);
    return squeezed;
}

axis_list axes_named(const axis_list *axes)
{
    axis_list named = {0};
    for (int i = 0; i < axes->count; i++)
        if (axes->letters[i] != UNNAMED)
            axes_append(&named, axes->letters[i], axes->lengths[i]);
    return named;
}

axes_text axes_shape(const axis_list *axes)
{
    return format_sides(axes->lengths, axes->count);
}

outcome axes_are_in_doubt(const char *path, const axis_list *axes)
{
    return FAIL(path,
                "cannot tell planes, channels and frames apart in the shape %s: name them with "
                "--axes, as TZYX or ZCYX",
                axes_shape(axes).text);
}

bool axes_parse(const char *text, axis_list *axes)
{
    *axes = (axis_list){0};
    while (*(text += strspn(text, SEPARATORS)) != '\0') {
        const int typed = toupper((unsigned char)*text++);
        const char letter = (char)(typed == 'S' ? 'C' : typed); /* tifffile's name for colours */
        text += strspn(text, SEPARATORS);
        int64_t length = 0;
        if (strchr("TCZYX", letter) == NULL || strchr(axes->letters, letter) != NULL ||
            (isdigit((unsigned char)*text) && (!scan_count(&text, &length) || length == 0)))
            return false;
        axes_append(axes, letter, length);
    }
    return strchr(axes->letters, 'Y') != NULL && strchr(axes->letters, 'X') != NULL;
}

/* Gives the last `count` axes the lengths of the last stored ones, if they have no others. */
static bool take_lengths(axis_list *fitted, const axis_list *stored, int count)
{
    if (count > stored->count)
        return false;
    int64_t *lengths = fitted->lengths + fitted->count - count;
    const int64_t *theirs = stored->lengths + stored->count - count;
    for (int i = 0; i < count; i++)
        if (lengths[i] != 0 && lengths[i] != theirs[i])
            return false;
    memcpy(lengths, theirs, (size_t)count * sizeof *lengths);
    return true;
}

static bool match_one_to_one(axis_list *fitted, const axis_list *stored)
{
    return fitted->count == stored->count && take_lengths(fitted, stored, fitted->count);
}

static bool share_out_planes(axis_list *fitted, const axis_list *stored)
{
    const char *plane = strstr(fitted->letters, "YX");
    if (plane == NULL || !take_lengths(fitted, stored, (int)strlen(plane)))
        return false;
    const int outer = (int)(plane - fitted->letters);
    double planes = 1;
    int long_axes = 0;
    for (int i = 0; i < stored->count - (int)strlen(plane); i++) {
        planes *= (double)stored->lengths[i];
        long_axes += stored->lengths[i] > 1;
    }
    double stated = 1;
    int open = 0;
    for (int i = 0; i < outer; i++) {
        stated *= fitted->lengths[i] > 0 ? (double)fitted->lengths[i] : 1;
        open += fitted->lengths[i] == 0;
    }
    /* Too few letters are more likely a slip than a wish to deal channels into one series. */
    if (planes > MOST_PLANES || stated > planes || (long_axes > 1 && open == outer))
        return false;
    const int64_t rest = (int64_t)planes / (int64_t)stated;
    for (int i = 0; i < outer; i++)
        if (fitted->lengths[i] == 0)
            fitted->lengths[i] = rest;
    return stated * (double)rest == planes && (open == 1 || rest == 1);
}

outcome axes_fit(const char *path, const axis_list *given, const axis_list *stored,
                 axis_list *fitted)
{
    *fitted = *given;
    const axis_list squeezed = axes_squeezed(stored);
    if (match_one_to_one(fitted, stored) || match_one_to_one(fitted, &squeezed) ||
        share_out_planes(fitted, stored))
        return DONE;
    return MISUSE(path,
                  "--axes does not fit the shape %s: give a letter for each axis, or lengths that "
                  "share out the planes, as in TZ5C2YX",
                  axes_shape(stored).text);
}

outcome axes_rename(const char *path, const axis_list *given, axis_list *axes)
{
    axis_list fitted;
    TRY(axes_fit(path, given, axes, &fitted));
    const axis_list named = axes_squeezed(&fitted);
    const axis_list stored = axes_squeezed(axes);
    if (memcmp(named.lengths, stored.lengths, sizeof named.lengths) != 0)
        return MISUSE(path,
                      "--axes cannot share out the planes of this format: give a letter for "
                      "each axis of %s",
                      axes_shape(&stored).text);
    if (fitted.count == axes->count &&
        memcmp(fitted.lengths, axes->lengths, (size_t)axes->count * sizeof *axes->lengths) == 0)
        *axes = fitted;
    else
        for (int i = 0, next = 0; i < axes->count; i++)
            axes->letters[i] = (char)(axes->lengths[i] > 1 ? named.letters[next++] : UNNAMED);
    return DONE;
}
