/* tifffile's description of the array that it saved: {"shape": [2, 5, 64, 64], "axes": "TZYX"}, or
 * shape=(5, 64, 64) in old files. The last axes make a page, and the others run across pages. */
#include <ctype.h>
#include <string.h>

#include "../text.h"
#include "formats.h"
#include "stack.h"

#define MOST_AXES 64
#define UNNAMED 'Q'
#define SPACES " \t\r\n"
#define OLD_START "shape=("

/* Without the axes of length 1. */
typedef struct saved_array {
    int axes;
    int64_t lengths[MOST_AXES];
    char letters[MOST_AXES + 1];
    bool lacks_lengths; /* for some of the axes that it names */
} saved_array;

/* From a string's opening quote to its closing one, or to the last character there is. */
static const char *end_of_string(const char *text)
{
    do
        text += text[0] == '\\' && text[1] != '\0' && text[2] != '\0' ? 2 : text[1] != '\0';
    while (text[0] != '"' && text[1] != '\0');
    return text;
}

/* The text after the outermost object's `key` and the punctuation that opens its value, or "". The
 * user's own metadata lies deeper, and may have the same keys. */
static const char *value_after(const char *json, const char *key)
{
    int64_t depth = 0;
    for (const char *at = json; *at != '\0'; at++) {
        if (depth == 1 && starts_with(at, key)) {
            const char *colon = at + strlen(key) + strspn(at + strlen(key), SPACES);
            if (*colon == ':')
                return colon + 1 + strspn(colon + 1, SPACES "[\"");
        }
        depth += (*at == '{') - (*at == '}');
        if (*at == '"')
            at = end_of_string(at);
    }
    return "";
}

static saved_array parse_array(const char *description)
{
    const char *shape = starts_with(description, OLD_START) ? description + strlen(OLD_START)
                                                            : value_after(description, "\"shape\"");
    const char *letters = value_after(description, "\"axes\"");
    const size_t named = strcspn(letters, "\"");
    saved_array array = {0};
    int64_t length = 0;
    const bool has_shape = *shape != '\0';
    size_t i = 0;
    for (; array.axes < MOST_AXES && scan_count(&shape, &length); i++) {
        shape += strspn(shape, "L," SPACES);
        if (length > 1) {
            array.letters[array.axes] =
                (char)(i < named ? toupper((unsigned char)letters[i]) : UNNAMED);
            array.lengths[array.axes++] = length;
        }
    }
    array.lacks_lengths = has_shape && i < named;
    return array;
}

/* How many axes run across pages, or -1 if the shape is not that of these pages. */
static int count_outer_axes(const page_stack *stack, const saved_array *array)
{
    const double page = (double)stack->width * (double)stack->height * (double)stack->samples;
    double elements = 1;
    int outer = array->axes;
    while (outer > 0 && elements < page)
        elements *= (double)array->lengths[--outer];
    return elements == page ? outer : -1;
}

static int axis_of(char letter, int if_unnamed)
{
    if (letter == 'Y' || letter == 'X')
        return -1;
    if (letter == 'S')
        return STACK_C;
    return stack_axis(letter) >= 0 ? stack_axis(letter) : if_unnamed;
}

/* A page is rows and columns, and perhaps samples before or after them. tifffile takes any axis of
 * length 3 or 4 there for colours, so a name such as Z counts for more. */
static bool assign_page_axes(page_stack *stack, const char *letters)
{
    int others = 0;
    for (const char *letter = letters; *letter != '\0'; letter++)
        if (strchr("YXQ", *letter) == NULL) {
            stack->sample_axis = axis_of(*letter, STACK_C);
            others++;
        }
    return others <= (stack->samples > 1) && strstr(letters, "XY") == NULL;
}

/* An axis with no telling name is z, as in a plain stack. Two for one role are ambiguous. */
static bool assign_outer_axes(page_stack *stack, const saved_array *array, int outer)
{
    char order[STACK_AXIS_COUNT + 1] = "";
    stack->counts[STACK_Z] = 1;
    for (int i = outer - 1; i >= 0; i--) {
        const int axis = axis_of(array->letters[i], STACK_Z);
        if (axis < 0 || stack->counts[axis] != 1 || (axis == stack->sample_axis && axis != STACK_C))
            return false;
        stack->counts[axis] = array->lengths[i];
        order[strlen(order)] = STACK_AXES[axis];
    }
    for (int axis = 0; axis < STACK_AXIS_COUNT; axis++)
        if (stack->counts[axis] == 1)
            order[strlen(order)] = STACK_AXES[axis];
    return stack_set_order(stack, order);
}

outcome shaped_describe(page_stack *stack, const char *description)
{
    const saved_array array = parse_array(description);
    const int outer = count_outer_axes(stack, &array);
    /* Other software keeps the description when it crops a stack. */
    if (outer < 0 && !array.lacks_lengths && array.axes <= 3 &&
        strpbrk(array.letters, "TC") == NULL)
        return DONE;
    if (outer < 0)
        return FAIL(stack->path, "the shape in its description does not fit its pages");
    /* A stack that was saved a page at a time describes only the first. */
    if (!assign_page_axes(stack, array.letters + outer) ||
        (outer > 0 && !assign_outer_axes(stack, &array, outer)))
        return FAIL(
            stack->path,
            "cannot tell planes, channels and frames from the axes %s of the saved array%s: "
            "save it with axes such as TZCYX",
            array.letters, strchr(array.letters, UNNAMED) != NULL ? " (Q has no name)" : "");
    return DONE;
}
