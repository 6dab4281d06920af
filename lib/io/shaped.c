/* tifffile's description of the array that it saved: {"shape": [2, 5, 64, 64], "axes": "TZYX"}, or
 * shape=(5, 64, 64) in old files. The last axes make a page, and the others run across pages. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "directory.h"
#include "formats.h"
#include "json.h"
#include "stack.h"
#include "text.h"

#define OLD_START "shape=("

/* tifffile's letters for angles, wavelengths, lifetimes, tiles, positions and the like. */
#define OTHER_AXES "AEHJKLMPRV"

static size_t scan_shape(const char *shape, int64_t *lengths)
{
    size_t count = 0;
    shape += strspn(shape, "[" JSON_SPACES);
    for (; count < MOST_AXES && scan_count(&shape, &lengths[count]); count++)
        shape += strspn(shape, "L," JSON_SPACES);
    return count;
}

/* The letters of a string, or the first of each string in a list. */
static size_t scan_names(const char *description, char *letters)
{
    const char *at = json_value(description, "\"axes\"");
    size_t count = 0;
    if (*at == '"')
        for (at++; count < MOST_AXES && *at != '"' && *at != '\0'; at++)
            letters[count++] = (char)toupper((unsigned char)*at);
    else if (*at == '[')
        for (; count < MOST_AXES && *(at += strspn(at, "[," JSON_SPACES)) == '"' && at[1] != '\0';
             at = json_end_of_string(at) + 1)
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

/* Says whether there is a length for each axis that is named. */
static bool parse_array(const page_stack *stack, const char *description, axis_list *array)
{
    const char *shape = starts_with(description, OLD_START) ? description + strlen(OLD_START)
                                                            : json_value(description, "\"shape\"");
    int64_t lengths[MOST_AXES];
    char letters[MOST_AXES] = "ZYX";
    const size_t count = scan_shape(shape, lengths);
    size_t named = scan_names(description, letters);
    if (named == 0 && stack->is_footprint && count == 3)
        named = 3;
    const size_t front = unnamed_in_front(stack, lengths, count, letters, named);
    for (size_t i = 0; i < count; i++)
        axes_append(array, (char)(i >= front && i - front < named ? letters[i - front] : UNNAMED),
                    larger(lengths[i], 1));
    return *shape == '\0' || count >= named;
}

/* Adds a page's axes, with S for its samples if it has several and they are wanted. */
static void append_page(axis_list *array, const page_stack *stack, bool with_samples)
{
    with_samples &= stack->samples > 1;
    if (with_samples && stack->is_planar)
        axes_append(array, 'S', stack->samples);
    axes_append(array, 'Y', stack->height);
    axes_append(array, 'X', stack->width);
    if (with_samples && !stack->is_planar)
        axes_append(array, 'S', stack->samples);
}

static axis_list page_array(const page_stack *stack, bool with_samples)
{
    axis_list page = {0};
    append_page(&page, stack, with_samples);
    return axes_squeezed(&page);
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
static bool assign_page_axes(page_stack *stack, const axis_list *page, const char *letters)
{
    for (int i = 0; i < page->count; i++) {
        if (page->letters[i] == 'S' && axis_of(letters[i], STACK_C) >= 0)
            stack->sample_axis = axis_of(letters[i], STACK_C);
        else if (letters[i] != page->letters[i] && letters[i] != UNNAMED)
            return false;
    }
    return true;
}

/* An axis with no telling name is z, as in a plain stack. Two for one role are ambiguous. */
static bool assign_outer_axes(page_stack *stack, const axis_list *array, int outer)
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
static void assign_appended_pages(page_stack *stack, const axis_list *array)
{
    const bool names_t = strchr(array->letters, 'T') != NULL;
    if (stack->sample_axis != STACK_C || names_t)
        stack->counts[STACK_Z] = 1;
    if (stack->sample_axis == STACK_C && names_t && strchr(array->letters, 'Z') == NULL)
        stack->counts[STACK_T] = stack->pages;
}

static bool assign_loose_axes(page_stack *stack, const axis_list *array)
{
    axis_list *loose = &stack->loose;
    for (int i = 0; i < array->count; i++) {
        const int axis = axis_of(array->letters[i], STACK_Z);
        const char letter = (char)(axis >= 0 ? STACK_AXES[axis] : array->letters[i]);
        if (strchr(loose->letters, letter) != NULL)
            return false;
        axes_append(loose, letter, array->lengths[i]);
    }
    return true;
}

/* Says whether each page is a plane. */
static bool assign_pages(page_stack *stack, const axis_list *whole, const axis_list *page)
{
    const axis_list array = axes_squeezed(whole);
    const int outer = array.count - page->count;
    if (!assign_page_axes(stack, page, array.letters + outer))
        return false;
    if (outer > 0)
        return assign_outer_axes(stack, &array, outer);
    assign_appended_pages(stack, whole);
    return true;
}

static bool ends_in(const axis_list *array, const axis_list *page)
{
    return array->count >= page->count &&
           memcmp(array->lengths + (array->count - page->count), page->lengths,
                  (size_t)page->count * sizeof *page->lengths) == 0;
}

bool shaped_names_axes(const char *description)
{
    char letters[MOST_AXES];
    return scan_names(description, letters) > 0;
}

/* How many pages the array has that starts at this one; or 0 if none does. */
static outcome count_pages(TIFF *tiff, byte_source *source, const tiff_page *page, double *count)
{
    TRY(page_select(tiff, page));
    char *addition = NULL;
    const outcome result = directory_read_addition(tiff, source, &addition);
    const char *description =
        result == DONE && *addition == '{' ? addition : page_text(tiff, TIFFTAG_IMAGEDESCRIPTION);
    int64_t lengths[MOST_AXES];
    const size_t axes =
        *description == '{' ? scan_shape(json_value(description, "\"shape\""), lengths) : 0;
    free(addition);
    *count = axes > 0;
    for (size_t i = 0; i < axes; i++)
        *count *= (double)lengths[i];
    *count /= (double)page->width * page->height * page->samples;
    return result;
}

/* Single planes that are all alike are one stack that was saved a page at a time. */
outcome shaped_choose_series(page_stack *stack, TIFF *tiff, byte_source *source, tiff_page *pages)
{
    int64_t series = 0, first = 0, end = 0;
    bool is_one_stack = true;
    double left = 0;
    for (int64_t i = 0; i < stack->directories; i++) {
        if (pages[i].is_thumbnail)
            continue;
        if (left == 0) {
            TRY(count_pages(tiff, source, &pages[i], &left));
            is_one_stack &= left == 1 && !pages[i].is_planar && pages[i].width == pages->width &&
                            pages[i].height == pages->height &&
                            pages[i].samples == pages->samples &&
                            page_type(&pages[i]) == page_type(pages);
            if (series++ == stack->reader->choice.series)
                first = i;
        }
        if (!(left-- >= 1))
            return DONE;
        if (series - 1 == stack->reader->choice.series)
            end = i + 1;
    }
    if (series == 1 || is_one_stack || left != 0)
        return DONE;
    for (int64_t i = 0; i < stack->directories; i++)
        pages[i].is_thumbnail |= i < first || i >= end;
    return reader_set_series(stack->reader, series);
}

/* The resolution tags have no z, so a step is stated beside the shape, under ImageJ's names. */
static void read_spacing(page_stack *stack, const char *description)
{
    const char *step = json_value(description, "\"spacing\"");
    double depth = 0;
    if (!stack->pixel_size_is_in_cm || !scan_real(&step, &depth) ||
        !starts_with(json_value(description, "\"unit\""), "\"um\""))
        return;
    stack->spacing = vxp_double3_of(depth, to_micrometres(stack->pixel_size.y, "cm"),
                                    to_micrometres(stack->pixel_size.x, "cm"));
    stack->spacing_source = "tifffile's description and the resolution tags";
}

outcome shaped_describe(page_stack *stack, const char *description)
{
    read_spacing(stack, description);
    axis_list whole = {0};
    const bool has_lengths = parse_array(stack, description, &whole);
    const axis_list array = axes_squeezed(&whole);
    const axis_list page = page_array(stack, true);
    const bool fits = has_lengths && ends_in(&array, &page);
    if (stack->given_axes != NULL) {
        stack->saved = fits ? whole : stack->saved;
        return DONE;
    }
    if (!fits) {
        /* Other software keeps the description when it crops a stack. */
        if (has_lengths && array.count <= 3 && strpbrk(array.letters, "TC") == NULL)
            return DONE;
        return FAIL(stack->path, "the shape in its description does not fit its pages");
    }
    /* tifffile's own user may have anything in the metadata, of which no pages need be meant. */
    stack->is_described = whole.count > 0;
    if (strpbrk(array.letters, OTHER_AXES) != NULL ||
        (!assign_pages(stack, &whole, &page) && !assign_loose_axes(stack, &array)))
        return FAIL(
            stack->path,
            "cannot tell planes, channels and frames from the axes %s of the saved array%s: "
            "name them with --axes, as TZYX or ZCYX",
            array.letters, strchr(array.letters, UNNAMED) != NULL ? " (Q has no name)" : "");
    return DONE;
}

/* Samples that the user leaves out remain channels. */
static bool names_samples(const page_stack *stack, int stored_axes)
{
    const axis_list *given = stack->given_axes;
    bool has_lengths = false;
    for (int i = 0; i < given->count; i++)
        has_lengths |= given->lengths[i] > 0;
    const bool names_all = given->count == stored_axes && !has_lengths;
    if (stack->is_planar)
        return names_all || strstr(given->letters, "CYX") != NULL;
    return given->letters[given->count - 1] != 'X' || (names_all && stack->saved.count > 0);
}

static double size_of(const axis_list *axes)
{
    double size = 1;
    for (int i = 0; i < axes->count; i++)
        size *= (double)axes->lengths[i];
    return size;
}

/* A description of less than the file has is of the first of several pieces. */
static axis_list stored_axes(const page_stack *stack, bool *with_samples)
{
    const axis_list page = page_array(stack, true);
    const axis_list saved = axes_squeezed(&stack->saved);
    axis_list stored = {0};
    if (saved.count > page.count && size_of(&saved) >= size_of(&page) * (double)stack->pages) {
        for (int i = 0; i < saved.count - page.count; i++)
            axes_append(&stored, UNNAMED, saved.lengths[i]);
    } else if (stack->directory_of != NULL || stack_size(stack) >= (double)stack->pages) {
        for (int i = STACK_AXIS_COUNT - 1; i >= 0; i--)
            if (stack->counts[stack_axis(stack->order[i])] > 1)
                axes_append(&stored, UNNAMED, stack->counts[stack_axis(stack->order[i])]);
    } else {
        axes_append(&stored, UNNAMED, stack->pages);
    }
    stored.count = (int)smaller(stored.count, MOST_AXES - 3);
    *with_samples = stack->samples == 1 || names_samples(stack, stored.count + 3);
    append_page(&stored, stack, *with_samples);
    const bool is_all_saved = *with_samples && stack->saved.count == stack->given_axes->count &&
                              size_of(&saved) == size_of(&stored);
    return is_all_saved ? stack->saved : stored;
}

outcome shaped_take_given_axes(page_stack *stack)
{
    bool with_samples = true;
    const axis_list stored = stored_axes(stack, &with_samples);
    axis_list fitted;
    TRY(axes_fit(stack->path, stack->given_axes, &stored, &fitted));
    const axis_list array = axes_squeezed(&fitted);
    const axis_list page = page_array(stack, with_samples);
    const int outer = array.count - page.count;
    stack->counts[STACK_C] = stack->counts[STACK_T] = 1;
    if (ends_in(&array, &page) && assign_page_axes(stack, &page, array.letters + outer) &&
        assign_outer_axes(stack, &array, outer))
        return DONE;
    if (stack->directory_of != NULL || !with_samples)
        return MISUSE(stack->path, "--axes has to end in YX for this file");
    stack->loose = array;
    return DONE;
}
