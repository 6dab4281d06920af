#include "values.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "numbers.h"
#include "text.h"

#define MOST_PARTS 256

/* A value in plain characters, cut at its commas. */
typedef struct value_parts {
    char text[2048];
    int count; /* 0 if there is too much text, or too many parts */
    const char *parts[MOST_PARTS];
} value_parts;

static outcome refuse(const command_option *option, const char *text, const char *expected)
{
    return MISUSE(NULL, "--%s takes %s, not \"%.100s\"", option->name, expected, text);
}

/* Documents have minus signs and spaces of their own, which get pasted. */
static char take_plain_character(const char **text)
{
    static const struct {
        const char *typeset;
        char plain;
    } twins[] = {{"\u2212", '-'}, {"\u00A0", ' '}, {"\u2009", ' '}, {"\u202F", ' '}};
    for (size_t i = 0; i < sizeof twins / sizeof *twins; i++)
        if (strncmp(*text, twins[i].typeset, strlen(twins[i].typeset)) == 0) {
            *text += strlen(twins[i].typeset);
            return twins[i].plain;
        }
    return *(*text)++;
}

static char *trim(char *text)
{
    while (isspace((unsigned char)*text))
        text++;
    for (size_t end = strlen(text); end > 0 && isspace((unsigned char)text[end - 1]); end--)
        text[end - 1] = '\0';
    return text;
}

/* As Python prints a tuple or a list. */
static char *strip_brackets(char *text)
{
    if (text[0] != '(' && text[0] != '[')
        return text;
    char *last = text + strlen(text) - 1;
    if (*last != (text[0] == '(' ? ')' : ']'))
        return text;
    *last = '\0';
    return text + 1;
}

static void split_into(const char *text, int most, value_parts *value)
{
    *value = (value_parts){0};
    if (strlen(text) >= sizeof value->text)
        return;
    for (char *end = value->text; *text != '\0'; end++)
        *end = take_plain_character(&text);
    char *rest = strip_brackets(trim(value->text));
    while (rest != NULL && value->count < smaller(most, MOST_PARTS))
        value->parts[value->count++] = trim(strsep(&rest, ","));
    if (rest != NULL)
        value->count = 0;
}

static void split(const char *text, value_parts *value)
{
    split_into(text, 3, value);
}

int parse_count_list(const char *text, int64_t *counts, int most)
{
    value_parts value;
    split_into(text, most, &value);
    for (int i = 0; i < value.count; i++)
        if (!parse_count(value.parts[i], &counts[i]))
            return 0;
    return value.count;
}

value_word plain_word(const char *text)
{
    value_parts value;
    split(text, &value);
    value_word word;
    snprintf(word.text, sizeof word.text, "%s", value.count == 1 ? value.parts[0] : "");
    return word;
}

outcome option_flag(const command_option *option, const char *text, void *field)
{
    (void)option;
    (void)text;
    *(bool *)field = true;
    return DONE;
}

outcome option_text(const command_option *option, const char *text, void *field)
{
    *(const char **)field = text;
    /* Where the name was left out, the next option is in its place. */
    if (text[0] == '-' && text[1] != '\0')
        return refuse(option, text, "a name (with ./ ahead of a dash)");
    return text[0] != '\0' ? DONE : refuse(option, text, "a name");
}

int find_choice(const char *choices, const char *word)
{
    for (int place = 0; *choices != '\0'; place++) {
        const size_t length = strcspn(choices, "|");
        if (strlen(word) == length && strncasecmp(choices, word, length) == 0)
            return place;
        choices += length + (choices[length] == '|');
    }
    return -1;
}

outcome option_choice(const command_option *option, const char *text, void *field)
{
    *(int *)field = find_choice(option->argument, plain_word(text).text);
    return *(int *)field >= 0 ? DONE : refuse(option, text, option->argument);
}

outcome option_count(const command_option *option, const char *text, void *field)
{
    value_parts value;
    split(text, &value);
    if (value.count != 1 || !parse_count(value.parts[0], field))
        return refuse(option, text, "a whole number, 0 or more");
    return DONE;
}

outcome option_size(const command_option *option, const char *text, void *field)
{
    static const char *const units[] = {"K|KB|KiB", "M|MB|MiB", "G|GB|GiB", "T|TB|TiB"};
    value_parts value;
    split(text, &value);
    const char *rest = value.parts[0];
    double number = 0;
    const bool has_number = value.count == 1 && scan_real(&rest, &number);
    for (int unit = 0; has_number && unit < (int)(sizeof units / sizeof *units); unit++) {
        const double bytes = ldexp(number, 10 * (unit + 1));
        if (find_choice(units[unit], rest + strspn(rest, " ")) >= 0 && bytes >= 1 &&
            bytes < 0x1p63) {
            *(int64_t *)field = (int64_t)bytes;
            return DONE;
        }
    }
    return refuse(option, text, "a size with its unit, such as 512M or 2G");
}

outcome option_real(const command_option *option, const char *text, void *field)
{
    value_parts value;
    split(text, &value);
    if (value.count != 1 || !parse_real(value.parts[0], field))
        return refuse(option, text, "a number such as 5 or 0.5");
    return DONE;
}

outcome option_finite(const command_option *option, const char *text, void *field)
{
    TRY(option_real(option, text, field));
    return isfinite(*(double *)field) ? DONE : refuse(option, text, "a finite number");
}

/* What a whole number of up to 64 bits lost in becoming the double `nearest`. A long double would
 * not tell: on Apple's processors it is a double. */
static double remainder_of(const char *text, double nearest)
{
    errno = 0;
    const uint64_t size = strtoull(text + strspn(text, "+-"), NULL, 10);
    const uint64_t rounded = fabs(nearest) < 0x1p64 ? (uint64_t)fabs(nearest) : 0;
    const int64_t lost = errno == 0 ? (int64_t)(size - rounded) : 0;
    return (double)(nearest < 0 ? -lost : lost);
}

outcome option_exact(const command_option *option, const char *text, void *field)
{
    exact_number *number = field;
    *number = (exact_number){0};
    TRY(option_real(option, text, &number->nearest));
    /* With a point or an exponent, it names the double that prints so. */
    const value_word word = plain_word(text);
    if (word.text[strspn(word.text, "+-0123456789")] == '\0' && fabs(number->nearest) <= 0x1p64)
        number->remainder = remainder_of(word.text, number->nearest);
    return DONE;
}

outcome option_counts(const command_option *option, const char *text, void *field)
{
    value_parts value;
    split(text, &value);
    per_axis *counts = field;
    *counts = (per_axis){0};
    int64_t count = 0;
    while (counts->count < value.count && parse_count(value.parts[counts->count], &count))
        counts->values[counts->count++] = (double)count;
    if (counts->count == 0 || counts->count < value.count)
        return refuse(option, text, "whole numbers, 0 or more, such as 2 or 1,4,4");
    return DONE;
}

/* A number without a unit takes the next one's, as in 0.35,0.15,0.15um. So they are read from the
 * last, and a unit that a bare number follows is refused. */
static bool parse_lengths(const char *text, per_axis *lengths)
{
    value_parts value;
    split(text, &value);
    *lengths = (per_axis){.count = value.count};
    const char *unit = NULL;
    for (int i = value.count - 1; i >= 0; i--) {
        const char *rest = value.parts[i];
        double *length = &lengths->values[i];
        if (!scan_real(&rest, length))
            return false;
        rest += strspn(rest, " \t");
        if (*rest != '\0') {
            if (typed_to_micrometres(1, rest) == 0 || (unit == NULL && i < value.count - 1))
                return false;
            unit = rest;
        }
        if (unit != NULL)
            *length = typed_to_micrometres(*length, unit);
        if (!isfinite(*length) || *length < 0)
            return false;
    }
    lengths->in_micrometres = unit != NULL;
    return value.count > 0;
}

outcome option_lengths(const command_option *option, const char *text, void *field)
{
    if (!parse_lengths(text, field))
        return refuse(option, text, "lengths such as 1.5, 250A, 150nm or 0.35,0.15,0.15um");
    return DONE;
}

outcome option_length(const command_option *option, const char *text, void *field)
{
    per_axis *length = field;
    if (!parse_lengths(text, length) || length->count != 1)
        return refuse(option, text, "one length, such as 4.5, 250A, 150nm or 0.4um");
    return DONE;
}

outcome per_axis_spread(const char *name, const per_axis *given, int axes, vxp_double3 *values)
{
    if (given->count > 1 && given->count != axes)
        return MISUSE(NULL, "--%s has %d numbers, but this search has %d axes: give one, or %s",
                      name, given->count, axes, axes == 3 ? "z,y,x" : "y,x");
    double *const members[] = {&values->z, &values->y, &values->x};
    for (int axis = 0; given->count > 0 && axis < axes; axis++)
        *members[3 - axes + axis] = given->values[given->count > 1 ? axis : 0];
    return DONE;
}

static outcome divide_by_spacing(const char *name, char axis, double spacing, double *length)
{
    if (*length == 0)
        return DONE;
    if (spacing == 0)
        return MISUSE(NULL,
                      "--%s has a unit, but a voxel's size along %c is unknown: give --spacing",
                      name, axis);
    *length /= spacing;
    return DONE;
}

/* The range is rounded outwards, so its top is a distance in voxels that is never too short. */
static outcome refuse_unit(const char *name, double length, step_range steps)
{
    return MISUSE(NULL,
                  "--%s has a unit, but the file's axes are not at right angles: give it in "
                  "voxels, of which it spans %g to %g, depending on the direction",
                  name, floor(100 * length / steps.longest) / 100,
                  ceil(100 * length / steps.shortest) / 100);
}

outcome per_axis_in_voxels(const char *name, const per_axis *given, int axes, vxp_double3 spacing,
                           const vxp_world *world, vxp_double3 *voxels)
{
    *voxels = vxp_double3_all(0);
    TRY(per_axis_spread(name, given, axes, voxels));
    if (!given->in_micrometres)
        return DONE;
    const double length = longest(*voxels);
    TRY(divide_by_spacing(name, 'x', spacing.x, &voxels->x));
    TRY(divide_by_spacing(name, 'y', spacing.y, &voxels->y));
    TRY(divide_by_spacing(name, 'z', spacing.z, &voxels->z));
    if (length == 0 || world_is_rectangular(world, axes))
        return DONE;
    return refuse_unit(name, length, world_step_range(world, axes));
}
