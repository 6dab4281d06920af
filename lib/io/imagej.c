/* ImageJ's description: lines of key=value. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "formats.h"
#include "stack.h"
#include "text.h"

/* In a description's unit. Beside any other pixel, a z step of 1 was never set. */
#define FINEST_PIXEL_OF_A_UNIT_STEP 0.01
#define COARSEST_PIXEL_OF_A_UNIT_STEP 10

/* Among the numbers of calibration functions. */
#define NO_FUNCTION 20
#define OPTICAL_DENSITY 21

#define BLANKS " \t"
#define LINE_ENDS "\r\n"

typedef struct value_text {
    char text[64];
} value_text;

/* The text after "key=" at the start of a line, or NULL. People edit descriptions, in any editor.
 */
static const char *find_value(const char *description, const char *key)
{
    for (const char *line = description; *line != '\0'; line += strcspn(line, LINE_ENDS)) {
        line += strspn(line, BLANKS LINE_ENDS);
        if (!starts_with(line, key))
            continue;
        const char *sign = line + strlen(key) + strspn(line + strlen(key), BLANKS);
        if (*sign == '=')
            return sign + 1 + strspn(sign + 1, BLANKS);
    }
    return NULL;
}

static value_text value_of(const char *description, const char *key, const char *otherwise)
{
    const char *found = find_value(description, key);
    const char *start = found != NULL ? found : otherwise;
    size_t length = strcspn(start, LINE_ENDS);
    while (length > 0 && strchr(BLANKS, start[length - 1]) != NULL)
        length--;
    value_text value;
    snprintf(value.text, sizeof value.text, "%.*s", (int)length, start);
    return value;
}

static double real_of(const char *description, const char *key, double otherwise)
{
    double real = 0;
    return parse_real(value_of(description, key, "").text, &real) ? real : otherwise;
}

static outcome read_count(const page_stack *stack, const char *description, const char *key,
                          int64_t *count)
{
    const value_text value = value_of(description, key, "1");
    if (!parse_count(value.text, count) || *count == 0)
        return FAIL(stack->path, "ImageJ's description is corrupt: it has %s=%s", key, value.text);
    return DONE;
}

/* Micro-Manager and others give the resolution per centimetre beside a unit that is only for z. But
 * some that give it in their unit leave the tag at centimetres. */
static bool resolution_has_own_unit(const page_stack *stack, const char *unit)
{
    const bool is_microscopic = stack->spacing.x > 0;
    return stack->pixel_size_is_in_cm && (is_microscopic || strcmp(unit, "um") == 0);
}

/* ImageJ leaves out a step of 1, but programs that borrow its format leave out one that they do not
 * know. They lack the `loop` that it writes for every stack or, as tifffile, claim version 1.11a.
 */
static double unstated_depth(const page_stack *stack, const char *description)
{
    return find_value(description, "loop") != NULL && !starts_with(description, "ImageJ=1.11a") &&
                   stack->pixel_size.x >= FINEST_PIXEL_OF_A_UNIT_STEP &&
                   stack->pixel_size.x <= COARSEST_PIXEL_OF_A_UNIT_STEP
               ? 1
               : 0;
}

static void read_spacing(page_stack *stack, const char *description)
{
    const value_text unit = value_of(description, "unit", "");
    if (to_micrometres(1, unit.text) == 0)
        return;
    const char *pixel_unit = resolution_has_own_unit(stack, unit.text) ? "cm" : unit.text;
    /* A stack that was scanned downwards has a negative spacing. */
    const double depth = fabs(real_of(description, "spacing", unstated_depth(stack, description)));
    stack->spacing = vxp_double3_of(
        to_micrometres(depth, value_of(description, "zunit", unit.text).text),
        to_micrometres(stack->pixel_size.y, value_of(description, "yunit", pixel_unit).text),
        to_micrometres(stack->pixel_size.x, pixel_unit));
    stack->spacing_source = "ImageJ's description";
}

/* ImageJ passes over a function with fewer than two coefficients, and one that it cannot save. */
static void read_calibration(value_calibration *calibration, const char *description)
{
    int count = 0;
    for (; count < MOST_COEFFICIENTS; count++) {
        const char key[] = {'c', (char)('0' + count), '\0'};
        if (!parse_real(value_of(description, key, "").text, &calibration->coefficients[count]))
            break;
    }
    const double function = real_of(description, "cf", NO_FUNCTION);
    calibration->function = function;
    calibration->is_set = function == OPTICAL_DENSITY || (function < NO_FUNCTION && count >= 2);
    calibration->clips_at_zero = strcmp(value_of(description, "zeroclip", "").text, "true") == 0;
}

/* Bio-Formats writes pages in the order of its source, and gives neither that nor a version. */
static void warn_of_order(const page_stack *stack, const char *description)
{
    const int64_t *counts = stack->counts;
    if (starts_with(description, "ImageJ=\n") &&
        (counts[STACK_Z] > 1) + (counts[STACK_C] > 1) + (counts[STACK_T] > 1) > 1)
        report(stack->path, "Bio-Formats has not recorded the order of the pages, which is taken "
                            "for XYCZT: convert the source to .ome.tif to be sure");
}

outcome imagej_describe(page_stack *stack, const char *description)
{
    int64_t *counts = stack->counts;
    int64_t images = 0;
    stack->format = "ImageJ TIFF";
    TRY(read_count(stack, description, "images", &images));
    TRY(read_count(stack, description, "slices", &counts[STACK_Z]));
    TRY(read_count(stack, description, "channels", &counts[STACK_C]));
    TRY(read_count(stack, description, "frames", &counts[STACK_T]));
    const value_text order = value_of(description, "order", "default");
    if (!stack_set_order(stack, strcmp(order.text, "default") == 0 ? "CZT" : order.text))
        return FAIL(stack->path, "ImageJ's description is corrupt: it has order=%s", order.text);
    /* Bio-Formats counts the samples of a pixel as channels. */
    if (counts[STACK_C] == stack->samples && stack_size(stack) != (double)stack->pages)
        counts[STACK_C] = 1;
    /* As in ImageJ, images that no axis accounts for are a plain stack. */
    if (stack_size(stack) == 1)
        counts[STACK_Z] = images > 1 && images != stack->samples ? images : stack->pages;
    read_spacing(stack, description);
    if (stack->samples == 1)
        read_calibration(&stack->calibration, description);
    if (!stack->is_plane && stack->given_axes == NULL)
        warn_of_order(stack, description);
    return DONE;
}
