#include "text.h"

#include <ctype.h>
#include <errno.h>
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define LARGEST_COUNT (INT64_C(1) << DBL_MANT_DIG)

bool scan_count(const char **text, int64_t *count)
{
    if (!isdigit((unsigned char)**text))
        return false;
    char *end = NULL;
    *count = strtoll(*text, &end, 10);
    *text = end;
    return *count <= LARGEST_COUNT;
}

bool scan_real(const char **text, double *real)
{
    const char *start = *text;
    char *end = NULL;
    errno = 0;
    *real = strtod(start, &end);
    *text = end;
    const bool hexadecimal = strcspn(start, "xX") < (size_t)(end - start);
    const bool overflowed = errno == ERANGE && isinf(*real);
    return end != start && !hexadecimal && !overflowed && !isnan(*real);
}

bool parse_count(const char *text, int64_t *count)
{
    return scan_count(&text, count) && *text == '\0';
}

bool parse_real(const char *text, double *real)
{
    return scan_real(&text, real) && *text == '\0';
}

/* In any letter case, and in the plural too. */
static bool is_word(const char *word, const char *unit)
{
    const size_t length = strlen(word);
    return strncasecmp(word, unit, length) == 0 &&
           (unit[length] == '\0' || strcasecmp(unit + length, "s") == 0);
}

static double convert(double length, const char *unit, int (*compare)(const char *, const char *))
{
    /* Micro and angstrom each have two code points. ImageJ writes them escaped, or in Latin-1. */
    static const struct {
        double in_one_micrometre;
        const char *symbols[8];
        const char *words[4];
    } units[] = {
        {1e6, {"pm"}, {"picometer", "picometre"}},
        {1e4, {"A", "\u00C5", "\u212B", "\\u00C5", "\\u212B", "\xC5", "\u00E5"}, {"angstrom"}},
        {1e3, {"nm"}, {"nanometer", "nanometre"}},
        {1,
         {"um", "\u00B5m", "\u03BCm", "\\u00B5m", "\\u03BCm", "\xB5m"},
         {"micron", "micrometer", "micrometre"}},
        {1e-3, {"mm"}, {"millimeter", "millimetre"}},
        {1e-4, {"cm"}, {"centimeter", "centimetre"}},
        {1e-6, {"m"}, {"meter", "metre"}},
    };
    for (size_t i = 0; i < sizeof units / sizeof *units; i++) {
        bool matches = false;
        for (const char *const *symbol = units[i].symbols; *symbol != NULL; symbol++)
            matches |= compare(*symbol, unit) == 0;
        for (const char *const *word = units[i].words; *word != NULL; word++)
            matches |= is_word(*word, unit);
        if (matches)
            return length / units[i].in_one_micrometre;
    }
    return 0;
}

double to_micrometres(double length, const char *unit)
{
    return convert(length, unit, strcmp);
}

double typed_to_micrometres(double length, const char *unit)
{
    return convert(length, unit, strcasecmp);
}

number_text format_number(double number)
{
    number_text result;
    *put_number(result.text, number) = '\0';
    return result;
}

axes_text format_sides(const int64_t *sides, int axes)
{
    axes_text result = {""};
    for (int axis = 0; axis < axes; axis++) {
        const size_t used = strlen(result.text);
        snprintf(result.text + used, sizeof result.text - used, "%s%lld", axis > 0 ? "," : "",
                 (long long)sides[axis]);
    }
    return result;
}

axes_text format_shape(vxp_int3 shape, int axes)
{
    const int64_t sides[] = {shape.z, shape.y, shape.x};
    return format_sides(sides + 3 - axes, axes);
}
