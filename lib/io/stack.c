#include "stack.h"

#include <ctype.h>
#include <string.h>

#include "formats.h"

bool stack_set_order(page_stack *stack, const char *letters)
{
    if (strlen(letters) != STACK_AXIS_COUNT)
        return false;
    for (int i = 0; i < STACK_AXIS_COUNT; i++)
        stack->order[i] = (char)toupper((unsigned char)letters[i]);
    return strspn(STACK_AXES, stack->order) == STACK_AXIS_COUNT;
}

void stack_take_page(page_stack *stack, const tiff_page *page)
{
    stack->width = page->width;
    stack->height = page->height;
    stack->samples = page->samples;
    stack->is_planar = page->is_planar;
}

void stack_settle(page_stack *stack, const char *order, int64_t z, int64_t channels, int64_t frames)
{
    stack->is_settled = stack_set_order(stack, order);
    stack->counts[STACK_Z] = z;
    stack->counts[STACK_C] = channels;
    stack->counts[STACK_T] = frames;
}

int stack_axis(char letter)
{
    for (int axis = 0; axis < STACK_AXIS_COUNT; axis++)
        if (STACK_AXES[axis] == letter)
            return axis;
    return -1;
}

int64_t stack_place(const page_stack *stack, int64_t z, int64_t channel, int64_t frame)
{
    const int64_t along[] = {[STACK_Z] = z, [STACK_C] = channel, [STACK_T] = frame};
    int64_t place = 0;
    for (int i = STACK_AXIS_COUNT - 1; i >= 0; i--)
        for (int axis = 0; axis < STACK_AXIS_COUNT; axis++)
            if (STACK_AXES[axis] == stack->order[i])
                place = place * stack->counts[axis] + along[axis];
    return place;
}

#ifndef HAVE_EXPAT
outcome ome_describe(page_stack *stack, const char *description, const char *addition)
{
    (void)description, (void)addition;
    return FAIL(stack->path, "this is an OME-TIFF file, but voxpeak was built without Expat");
}
#endif

/* What an editor may have put ahead of the text. */
static const char *skip_lead(const char *text)
{
    static const char byte_order_mark[] = "\uFEFF";
    text += starts_with(text, byte_order_mark) ? strlen(byte_order_mark) : 0;
    return text + strspn(text, " \t\r\n");
}

static bool is_shaped(const char *description)
{
    return starts_with(description, "{") || starts_with(description, "shape=");
}

static bool have_same_axes(const page_stack *a, const page_stack *b)
{
    if (memcmp(a->counts, b->counts, sizeof a->counts) != 0 || a->sample_axis != b->sample_axis ||
        strcmp(a->loose.letters, b->loose.letters) != 0)
        return false;
    /* Axes of one page may stand anywhere in the order. */
    for (const char *left = a->order, *right = b->order; *left != '\0'; left++) {
        if (a->counts[stack_axis(*left)] == 1)
            continue;
        while (b->counts[stack_axis(*right)] == 1)
            right++;
        if (*left != *right++)
            return false;
    }
    return true;
}

/* People copy a description to a new file, for its spacing, and may have rearranged the array. */
static outcome describe_and_compare(page_stack *stack, bool is_ome, const char *description,
                                    const char *addition)
{
    page_stack as_saved = *stack;
    as_saved.pages = as_saved.counts[STACK_Z] = 1; /* or it would account for those appended */
    TRY(is_ome ? ome_describe(stack, description, addition) : imagej_describe(stack, description));
    stack->is_described = true;
    if (stack->given_axes != NULL || !is_shaped(addition) || !shaped_names_axes(addition))
        return DONE;
    TRY(shaped_describe(&as_saved, addition));
    const bool is_a_piece =
        as_saved.loose.letters[0] == '\0' && stack_size(&as_saved) < stack_size(stack);
    if (!is_a_piece && !have_same_axes(stack, &as_saved))
        return FAIL(stack->path, "its two descriptions disagree on planes, channels and frames: "
                                 "save it without the one that was copied from another file");
    return DONE;
}

outcome stack_describe(page_stack *stack, const char *description, const char *addition)
{
    description = skip_lead(description);
    addition = skip_lead(addition);
    if (starts_with(description, "ImageJ=") || starts_with(description, "SCIFIO="))
        return describe_and_compare(stack, false, description, addition);
    /* tifffile's may hold another file's XML among the user's metadata. */
    if (!is_shaped(description) &&
        (strstr(description, "<OME") != NULL || strstr(description, ":OME ") != NULL))
        return describe_and_compare(stack, true, description, addition);
    if (is_shaped(addition))
        return shaped_describe(stack, addition);
    return is_shaped(description) ? shaped_describe(stack, description) : DONE;
}
