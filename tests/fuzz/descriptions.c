/* A TIFF file's description, by ImageJ, OME or tifffile, and after a NUL its addition. One that is
 * accepted leaves a stack whose every place leads to a directory. */
#include "fuzz.h"
#include "io/stack.h"
#include "io/tiff_set.h"

#ifdef HAVE_TIFF
static void check_stack(const page_stack *stack)
{
    const int64_t *counts = stack->counts;
    fuzz_require(counts[STACK_Z] > 0 && counts[STACK_C] > 0 && counts[STACK_T] > 0);
    fuzz_require(stack->sample_axis >= 0 && stack->sample_axis < STACK_AXIS_COUNT);
    if (stack->directory_of == NULL && stack_size(stack) > (double)stack->directories)
        return;
    const int64_t last =
        stack_place(stack, counts[STACK_Z] - 1, counts[STACK_C] - 1, counts[STACK_T] - 1);
    fuzz_require(last + 1 == (int64_t)stack_size(stack));
    for (int64_t place = 0; stack->directory_of != NULL && place <= last; place++)
        fuzz_require(stack->directory_of[place] >= 0 &&
                     stack->directory_of[place] < stack->directories);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *description = fuzz_text(data, size);
    const size_t rest = (size_t)smaller((int64_t)strlen(description) + 1, (int64_t)size);
    char *addition = fuzz_text(data + rest, size - rest);
    for (int samples = 1; samples <= 3; samples += 2) {
        image_reader reader = {.path = "missing/in.tif"};
        tiff_page pages[13];
        for (int i = 0; i < 13; i++)
            pages[i] = (tiff_page){.width = 5, .height = 4, .samples = (uint16_t)samples};
        tiff_set files = {.path = reader.path, .pages = pages, .count = 13};
        page_stack stack = {.path = reader.path,
                            .reader = &reader,
                            .files = &files,
                            .width = 5,
                            .height = 4,
                            .samples = samples,
                            .pages = 12,
                            .directories = 13,
                            .pixel_size = {0, 1, 1},
                            .counts = {12, 1, 1},
                            .sample_axis = STACK_C,
                            .order = STACK_AXES};
        if (stack_describe(&stack, description, addition) == DONE)
            check_stack(&stack);
        free(stack.directory_of);
    }
    free(addition);
    free(description);
    return 0;
}
#endif
