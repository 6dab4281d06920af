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
    bool lacks_lengths;    /* for some of the axes that it names */
    bool names_z, names_t; /* of any length */
} saved_array;

/* From a string's opening quote to its closing one, or to the last character there is. */
static const char *end_of_string(const char *text)
{
    do
        text += text[0] == '\\' && text[1] != '\0' && text[2] != '\0' ? 2 : text[1] != '\0';
    while (text[0] != '"' && text[1] != '\0');
    return text;
}

/* The text from the value of the outermost object's `key` on, or "". The user's own metadata lies
 * deeper, and may have the same keys. */
static const char *value_after(const char *json, const char *key)
{
    int64_t depth = 0;
    for (const char *at = json; *at != '\0'; at++) {
        if (depth == 1 && starts_with(at, key)) {
            const char *colon = at + strlen(key) + strspn(at + strlen(key), SPACES);
            if (*colon == ':')
                return colon + 1 + strspn(colon + 1, SPACES);
        }
        depth += (*at == '{') - (*at == '}');
        if (*at == '"')
            at = end_of_string(at);
    }
    return "";
}

static size_t scan_shape(const char *shape, int64_t *lengths)
{
    size_t count = 0;
    shape += strspn(shape, "[" SPACES);
    for (; count < MOST_AXES && scan_count(&shape, &lengths[count]); count++)
        shape += strspn(shape, "L," SPACES);
    return count;
}

/* The letters of a string, or the first of each string in a list. */
static size_t scan_names(const char *description, char *letters)
{
    const char *at = value_after(description, "\"axes\"");
    size_t count = 0;
    if (*at == '"')
        for (at++; count < MOST_AXES && *at != '"' && *at != '\0'; at++)
            letters[count++] = (char)toupper((unsigned char)*at);
    else if (*at == '[')
        for (; count < MOST_AXES && *(at += strspn(at, "[," SPACES)) == '"' && at[1] != '\0';
             at = end_of_string(at) + 1)
            letters[count++] = (char)toupper((unsigned char)at[1]);
    return count;
}

/* tifffile adds axes in front when it joins arrays, and people leave out the colours after X. */
static size_t unnamed_in_front(const page_stack *stack, const int64_t *lengths, size_t count,
                               const char *letters, size_t named)
{
    if (named == 0 || named >= count)
        return 0;
    const bool ends_in_colours =
        lengths[count - 1] == 1 || (stack->samples > 1 && !stack->is_planar);
    return count - named - (letters[named - 1] == 'X' && ends_in_colours);
}

static saved_array parse_array(const page_stack *stack, const char *description)
{
    const char *shape = starts_with(description, OLD_START) ? description + strlen(OLD_START)
                                                            : value_after(description, "\"shape\"");
    int64_t lengths[MOST_AXES];
    char letters[MOST_AXES] = "ZYX";
    const size_t count = scan_shape(shape, lengths);
    size_t named = scan_names(description, letters);
    if (named == 0 && stack->is_footprint && count == 3)
        named = 3;
    const size_t front = unnamed_in_front(stack, lengths, count, letters, named);
    saved_array array = {.lacks_lengths = *shape != '\0' && count < named};
    for (size_t i = 0; i < count; i++) {
        const char letter = (char)(i >= front && i - front < named ? letters[i - front] : UNNAMED);
        array.names_z |= letter == 'Z';
        array.names_t |= letter == 'T';
        if (lengths[i] > 1) {
            array.letters[array.axes] = letter;
            array.lengths[array.axes++] = lengths[i];
        }
    }
    return array;
}

/* A page as an array, with S for its samples. */
static saved_array page_array(const page_stack *stack)
{
    const int64_t lengths[] = {stack->is_planar ? stack->samples : 1, stack->height, stack->width,
                               stack->is_planar ? 1 : stack->samples};
    saved_array page = {0};
    for (int i = 0; i < 4; i++) {
        if (lengths[i] > 1) {
            page.letters[page.axes] = "SYXS"[i];
            page.lengths[page.axes++] = lengths[i];
        }
    }
    return page;
}

static int axis_of(char letter, int if_unnamed)
{
    if (letter == 'Y' || letter == 'X')
        return -1;
    if (letter == 'S')
        return STACK_C;
    return stack_axis(letter) >= 0 ? stack_axis(letter) : if_unnamed;
}

/* Whether rows and columns are y and x. tifffile takes any axis of length 3 or 4 beside them for
 * colours, so a name such as Z counts for more. */
static bool assign_page_axes(page_stack *stack, const saved_array *page, const char *letters)
{
    for (int i = 0; i < page->axes; i++) {
        if (page->letters[i] == 'S' && axis_of(letters[i], STACK_C) >= 0)
            stack->sample_axis = axis_of(letters[i], STACK_C);
        else if (letters[i] != page->letters[i] && letters[i] != UNNAMED)
            return false;
    }
    return true;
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

/* A stack that was saved a page at a time describes only the first. The pages are planes or frames,
 * unless each is a stack itself. Then the description accounts for only one. */
static void assign_appended_pages(page_stack *stack, const saved_array *array)
{
    if (stack->sample_axis != STACK_C || array->names_t)
        stack->counts[STACK_Z] = 1;
    if (stack->sample_axis == STACK_C && array->names_t && !array->names_z)
        stack->counts[STACK_T] = stack->pages;
}

static bool assign_loose_axes(page_stack *stack, const saved_array *array)
{
    loose_axes *loose = &stack->loose;
    for (int i = 0; i < array->axes; i++) {
        const int axis = axis_of(array->letters[i], STACK_Z);
        const char letter = (char)(axis >= 0 ? STACK_AXES[axis] : array->letters[i]);
        if (strchr(loose->letters, letter) != NULL)
            return false;
        loose->letters[i] = letter;
        loose->lengths[i] = array->lengths[i];
    }
    return true;
}

/* Says whether each page is a plane. */
static bool assign_pages(page_stack *stack, const saved_array *array, const saved_array *page)
{
    const int outer = array->axes - page->axes;
    if (!assign_page_axes(stack, page, array->letters + outer))
        return false;
    if (outer > 0)
        return assign_outer_axes(stack, array, outer);
    assign_appended_pages(stack, array);
    return true;
}

static bool ends_in(const saved_array *array, const saved_array *page)
{
    return array->axes >= page->axes &&
           memcmp(array->lengths + (array->axes - page->axes), page->lengths,
                  (size_t)page->axes * sizeof *page->lengths) == 0;
}

bool shaped_names_axes(const char *description)
{
    char letters[MOST_AXES];
    return scan_names(description, letters) > 0;
}

outcome shaped_describe(page_stack *stack, const char *description)
{
    const saved_array array = parse_array(stack, description);
    const saved_array page = page_array(stack);
    if (array.lacks_lengths || !ends_in(&array, &page)) {
        /* Other software keeps the description when it crops a stack. */
        if (!array.lacks_lengths && array.axes <= 3 && strpbrk(array.letters, "TC") == NULL)
            return DONE;
        return FAIL(stack->path, "the shape in its description does not fit its pages");
    }
    if (!assign_pages(stack, &array, &page) && !assign_loose_axes(stack, &array))
        return FAIL(
            stack->path,
            "cannot tell planes, channels and frames from the axes %s of the saved array%s: "
            "save it with axes such as TZCYX",
            array.letters, strchr(array.letters, UNNAMED) != NULL ? " (Q has no name)" : "");
    return DONE;
}
