#include "loose.h"

#include <string.h>

static bool lie_end_to_end(const tiff_page *pages, int64_t count)
{
    for (int64_t i = 0; i < count; i++)
        if (pages[i].is_tiled || pages[i].is_planar != pages->is_planar ||
            pages[i].plain_offset == 0 ||
            pages[i].plain_offset != pages->plain_offset + (uint64_t)i * page_size(pages))
            return false;
    return true;
}

outcome loose_attach(image_reader *reader, TIFF *tiff, const page_stack *stack,
                     const tiff_page *pages)
{
    static const char letters[] = "TCZYX";
    const loose_axes *loose = &stack->loose;
    raw_layout layout = {.offset = (int64_t)pages->plain_offset,
                         .steps = vxp_int3_all(1),
                         .big_endian = TIFFIsBigEndian(tiff)};
    int64_t *const lengths[] = {&reader->frames, &reader->channels, &reader->shape.z,
                                &reader->shape.y, &reader->shape.x};
    int64_t *const steps[] = {&layout.frame_step, &layout.channel_step, &layout.steps.z,
                              &layout.steps.y, &layout.steps.x};
    const int axes = (int)strlen(loose->letters);
    reader->shape = vxp_int3_all(1);
    for (int i = 0; i < axes; i++)
        *lengths[strchr(letters, loose->letters[i]) - letters] = loose->lengths[i];
    if (reader->shape.y > 1 && reader->shape.x > 1)
        memcpy(reader->axes, loose->letters, sizeof reader->axes);
    const double page = (double)stack->width * (double)stack->height * (double)stack->samples;
    if (raw_size(reader) != (double)stack->pages * page * (double)vxp_type_size(reader->type))
        return FAIL(reader->path, "the shape in its description does not fit its pages");
    if (stack->pages != stack->directories || !lie_end_to_end(pages, stack->pages))
        return FAIL(reader->path,
                    "the pages of this %s array are not its planes, and are compressed, tiled or "
                    "packed: save it as .npy, or with axes that end in YX and "
                    "photometric=\"minisblack\"",
                    loose->letters);
    for (int64_t i = axes - 1, step = 1; i >= 0; step *= loose->lengths[i--])
        *steps[strchr(letters, loose->letters[i]) - letters] = step;
    return raw_attach(reader, &layout);
}
