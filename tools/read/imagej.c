/* ImageJ's description: lines of key=value. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "../text.h"
#include "stack.h"

typedef struct value_text {
    char text[64];
} value_text;

static value_text value_of(const char *description, const char *key, const char *otherwise)
{
    value_text value;
    snprintf(value.text, sizeof value.text, "\n%s=", key);
    const char *line = strstr(description, value.text);
    const char *start = line != NULL ? line + strlen(value.text) : otherwise;
    snprintf(value.text, sizeof value.text, "%.*s", (int)strcspn(start, "\r\n"), start);
    return value;
}

static outcome read_count(const page_stack *stack, const char *description, const char *key,
                          int64_t *count)
{
    const value_text value = value_of(description, key, "1");
    if (!parse_count(value.text, count) || *count == 0)
        return FAIL(stack->path, "ImageJ's description is corrupt: it has %s=%s", key, value.text);
    return DONE;
}

static void read_spacing(page_stack *stack, const char *description)
{
    const value_text unit = value_of(description, "unit", "");
    if (to_micrometres(1, unit.text) == 0)
        return;
    double depth = 0;
    if (!parse_real(value_of(description, "spacing", "0").text, &depth))
        depth = 0;
    /* A stack that was scanned downwards has a negative spacing. */
    stack->spacing = vxp_double3_of(
        to_micrometres(fabs(depth), value_of(description, "zunit", unit.text).text),
        to_micrometres(stack->pixel_size.y, value_of(description, "yunit", unit.text).text),
        to_micrometres(stack->pixel_size.x, unit.text));
    stack->spacing_source = "ImageJ's description";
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
    return DONE;
}
