/* What the pages of a TIFF file stand for, as its description tells. */
#ifndef VXP_IO_STACK_H
#define VXP_IO_STACK_H

#include "calibration.h"
#include "page.h"

/* The axes that run across pages. STACK_AXES has their letters. */
enum {
    STACK_Z,
    STACK_C,
    STACK_T,
    STACK_AXIS_COUNT
};
#define STACK_AXES "ZCT"

typedef struct page_stack {
    /* What the file itself says. */
    const char *path;
    image_reader *reader;           /* while it is opened, for the choice of a series */
    struct tiff_set *files;         /* which a description may add to */
    bool is_plane, is_footprint;    /* as in image_reader */
    const axis_list *given_axes;    /* likewise */
    int64_t width, height, samples; /* of its first full-size page */
    bool is_planar;                 /* which stores its samples apart */
    int64_t pages;                  /* without thumbnails */
    int64_t directories;            /* with them */
    vxp_double3 pixel_size;         /* from the resolution tags, in no unit; or 0 */
    bool pixel_size_is_in_cm;       /* as those tags have it */

    /* What a description changes. It starts as a plain stack of all the pages. */
    const char *format;
    int64_t counts[STACK_AXIS_COUNT]; /* of pages */
    int sample_axis;                  /* the axis along which each page has `samples` places */
    char order[STACK_AXIS_COUNT + 1]; /* the axes' letters, fastest first */
    int64_t *directory_of;            /* for each place in that order; NULL for the pages in turn */
    /* If the pages' rows and columns are not y and x, the array's axes stand in for the four above.
     * Each has its own letter of STACK_AXES, Y or X, and is longer than 1. */
    axis_list loose;
    axis_list saved;   /* if axes are given: the shape that tifffile saved, for them to name */
    bool is_described; /* by a description that is read, and that says what the axes are */
    bool is_settled;   /* by the metadata of a dialect */
    value_calibration calibration;
    vxp_double3 spacing; /* in micrometres */
    const char *spacing_source;
    plane_set set;
} page_stack;

/* A double, since a description can claim anything. */
static inline double stack_size(const page_stack *stack)
{
    return (double)stack->counts[STACK_Z] * (double)stack->counts[STACK_C] *
           (double)stack->counts[STACK_T];
}

/* Takes an order of the letters Z, C and T, in either case, and says whether it was one. */
bool stack_set_order(page_stack *stack, const char *letters);

/* Gives the stack the size and samples of a page. */
void stack_take_page(page_stack *stack, const tiff_page *page);

void stack_settle(page_stack *stack, const char *order, int64_t z, int64_t channels,
                  int64_t frames);

/* The axis with this upper-case letter, or -1. */
int stack_axis(char letter);

/* Where a page comes in the stack's order. */
int64_t stack_place(const page_stack *stack, int64_t z, int64_t channel, int64_t frame);

/* Applies a description by ImageJ, OME or tifffile. Any other leaves the stack as it is. tifffile
 * puts its own in an `addition` if the user gives one. */
outcome stack_describe(page_stack *stack, const char *description, const char *addition);

outcome imagej_describe(page_stack *stack, const char *description);
outcome ome_describe(page_stack *stack, const char *description, const char *addition);
outcome shaped_describe(page_stack *stack, const char *description);
bool shaped_names_axes(const char *description);

/* Leaves out all but the chosen one of several arrays that tifffile wrote into one file. */
outcome shaped_choose_series(page_stack *stack, TIFF *tiff, byte_source *source, tiff_page *pages);

/* Puts the given axes in place of those that a stack has been described with. */
outcome shaped_take_given_axes(page_stack *stack);

#endif
