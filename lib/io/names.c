#include "names.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "formats.h"
#include "numbers.h"

#define DIGITS "0123456789"
#define GUID "xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx"
/* ImageJ's export puts a plane's number against the title, which may end in one: cell_ch1. */
#define IMAGEJ_DIGITS 4
#define TIME_UNITS "ms msec s sec min h hr"
/* Micro-Manager 1.4 writes img_000000012_DAPI_003 for frame 12 and plane 3. */
#define MICRO_MANAGER_START "img_"
#define MICRO_MANAGER_DIGITS 9
#define STEP_DIGITS 18
#define STEP_MODULUS INT64_C(1000000000000000000)

static bool is_digit(char character)
{
    return isdigit((unsigned char)character) != 0;
}

static bool is_letter(char character)
{
    return isalpha((unsigned char)character) != 0;
}

static bool is_guid(const char *text)
{
    for (const char *form = GUID; *form != '\0'; form++, text++)
        if (*form == '-' ? *text != '-' : !isxdigit((unsigned char)*text))
            return false;
    return true;
}

void name_trim(char *name)
{
    char *dot = strrchr(name, '.');
    if (dot != NULL && strcasecmp(dot, ".gz") == 0) {
        *dot = '\0';
        dot = strrchr(name, '.');
    }
    if (dot != NULL)
        *dot = '\0';
    for (char *at = name; *at != '\0'; at++)
        if (is_guid(at)) {
            memmove(at, at + strlen(GUID), strlen(at + strlen(GUID)) + 1);
            return;
        }
}

static size_t word_length(const char *word)
{
    return is_digit(*word) ? strspn(word, DIGITS) : strcspn(word, DIGITS);
}

int name_compare_words(const char *left, const char *right)
{
    if (is_digit(*left) != is_digit(*right))
        return is_digit(*left) ? -1 : 1;
    if (is_digit(*left)) {
        left += strspn(left, "0");
        right += strspn(right, "0");
        const size_t digits = strspn(left, DIGITS);
        if (digits != strspn(right, DIGITS))
            return digits < strspn(right, DIGITS) ? -1 : 1;
        return strncmp(left, right, digits);
    }
    const int64_t lengths[] = {(int64_t)word_length(left), (int64_t)word_length(right)};
    const int order = strncasecmp(left, right, (size_t)smaller(lengths[0], lengths[1]));
    return order != 0 ? order : (int)(lengths[0] - lengths[1]);
}

static bool is_listed(const char *word, size_t length, const char *list)
{
    for (const char *at = list; *at != '\0'; at += strspn(at, " ")) {
        if (strcspn(at, " ") == length && strncasecmp(at, word, length) == 0)
            return true;
        at += strcspn(at, " ");
    }
    return false;
}

static char axis_of_label(const char *label, size_t length)
{
    static const struct {
        char axis;
        const char *labels;
    } axes[] = {
        {'C', "c ch chn chan channel w wl wv wave wavelength"},
        {'T', "t tp tm time timepoint timelapse frame frames movie day sk"},
        {'Z', "z zs zpos slice plane section"},
        {OTHER_AXIS, "s site pos position xy well f fld field fov tile series scene view angle "
                     "cam camera round cycle"},
    };
    for (size_t i = 0; i < sizeof axes / sizeof *axes; i++)
        if (is_listed(label, length, axes[i].labels))
            return axes[i].axis;
    return UNNAMED;
}

typedef struct label_text {
    const char *start;
    size_t length;
} label_text;

/* The letters ahead of `place` and its separator, from a capital that follows a small letter on. */
static label_text label_of(const char *name, const char *place)
{
    const char *end = place - (place > name && strchr("_- =", place[-1]) != NULL);
    const char *start = end;
    while (start > name && is_letter(start[-1]) &&
           !(start < end && isupper((unsigned char)*start) && islower((unsigned char)start[-1])))
        start--;
    return (label_text){start, (size_t)(end - start)};
}

/* As in HEK293T, but not in Z01T. */
static bool follows_a_bare_number(const char *name, const char *letter)
{
    const char *number = letter;
    while (number > name && is_digit(number[-1]))
        number--;
    const label_text label = label_of(name, number);
    return number < letter && axis_of_label(label.start, label.length) == UNNAMED;
}

static bool has_time_unit(const char *number)
{
    const char *unit = number + word_length(number);
    size_t length = 0;
    while (is_letter(unit[length]))
        length++;
    return islower((unsigned char)*unit) && is_listed(unit, length, TIME_UNITS);
}

/* There are never so many channels or positions, so a long number is the title's and then a
 * plane's, which starts at 0 or 1. There may be so many frames, which leaves those in doubt. */
static char axis_by_digits(const char *number, char axis)
{
    const size_t digits = word_length(number);
    const bool is_high = digits - strspn(number, "0") > IMAGEJ_DIGITS;
    const bool is_last = number[digits] == '\0';
    if (axis == 'C' && (is_high || (is_last && digits > IMAGEJ_DIGITS)))
        return UNNAMED;
    if (axis != 'Z' && is_high && is_last && strtol(number + digits - IMAGEJ_DIGITS, NULL, 10) <= 1)
        return axis == 'T' ? OTHER_AXIS : UNNAMED;
    return axis;
}

static char axis_of_number(const char *name, const char *number)
{
    if (number == name + strlen(MICRO_MANAGER_START) && starts_with(name, MICRO_MANAGER_START) &&
        word_length(number) == MICRO_MANAGER_DIGITS && number[MICRO_MANAGER_DIGITS] == '_')
        return 'T';
    const label_text label = label_of(name, number);
    const label_text ahead = label_of(name, label.start);
    const char axis = axis_of_label(label.start, label.length);
    if (axis == UNNAMED)
        return has_time_unit(number) ? 'T' : UNNAMED;
    if (is_listed(ahead.start, ahead.length, "z") &&
        is_listed(label.start, label.length, "pos position series"))
        return 'Z';
    if (label.length == 1 && *label.start == 'T' && follows_a_bare_number(name, label.start))
        return OTHER_AXIS;
    /* In sample_C_001, the letter belongs to the sample. */
    if (label.length == 1 && label.start > name && label.start + 1 < number && number[-1] != '=' &&
        axis != 'T' && axis != 'Z')
        return UNNAMED;
    return axis_by_digits(number, axis);
}

/* From the words of `at` on. `name` is the left one. */
static name_difference next_difference(const char *name, name_difference at)
{
    while (name_compare_words(at.left, at.right) == 0) {
        if (*at.left == '\0')
            return (name_difference){INT_MAX, at.left, at.right, WORD_AXIS};
        at = (name_difference){at.place + 1, at.left + word_length(at.left),
                               at.right + word_length(at.right), 0};
    }
    at.axis = WORD_AXIS;
    if (is_digit(*at.left) && is_digit(*at.right))
        at.axis = axis_of_number(name, at.left);
    return at;
}

name_difference name_first_difference(const char *left, const char *right)
{
    return next_difference(left, (name_difference){0, left, right, 0});
}

static int64_t last_digits(const char *number)
{
    return strtoll(number + larger((int64_t)word_length(number) - STEP_DIGITS, 0), NULL, 10);
}

int64_t name_step(const char *left, const char *right)
{
    return larger((last_digits(right) - last_digits(left) + STEP_MODULUS) % STEP_MODULUS, 1);
}

static bool has_letters(const char *word)
{
    for (size_t i = 0; i < word_length(word); i++)
        if (is_letter(word[i]))
            return true;
    return false;
}

/* Other numbers and signs may well change from plane to plane, as an angle or a time of day does.
 */
bool name_differs_further(const char *left, name_difference first)
{
    for (name_difference at = first;;) {
        at.left += word_length(at.left);
        at.right += word_length(at.right);
        at = next_difference(left, at);
        if (at.place == INT_MAX)
            return false;
        if (at.axis == 'C' && first.axis != 'C')
            return true;
        if (first.axis == UNNAMED &&
            (at.axis == 'T' || at.axis == OTHER_AXIS ||
             (at.axis == WORD_AXIS && (has_letters(at.left) || has_letters(at.right)))))
            return true;
    }
}
